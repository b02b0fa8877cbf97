//! Drafting a handoff, adding to it, editing it and sealing it.

use watchbill_core::base::id::{Digest, HandoffId, SessionId};
use watchbill_core::base::limits;
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::handoff::{Handoff, HandoffState, Section, SectionName, Snapshot, Steps};
use watchbill_core::model::session::{FenceKind, Session};
use watchbill_core::model::{completion::Content, ledger::stored, record::RecordKind};
use watchbill_core::prompts::handoff_draft as draft;
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use crate::Estate;
use crate::db::store::{Keep, Tx};
use crate::guard::{approval, completion};
use crate::projects::{goal, ledger, policy, project, record};
use crate::sessions::registry::{self, Actor, Caller};
use crate::sessions::{handoff_rows, lane};
use crate::sys::{content, git};

const ENTRIES_OFFERED: usize = 60;
const RECORDS_OFFERED: usize = 12;
const DECISIONS_SHOWN: usize = 8;

/// Drafts a handoff, or brings the draft that is there up to date. One that is sealed is returned as it is.
pub(crate) fn draft_handoff(estate: &Estate, actor: &Actor, source: &SessionId) -> Result<Handoff> {
    let session = registry::load(&estate.db, source)?;
    session.must_have_been_seen()?;
    let is_anothers = actor.session().is_some_and(|caller| caller != source);
    let caller = registry::load_if_named(&estate.db, actor.session())?;
    if is_anothers && session.is_live() || caller.is_some_and(|it| it.project != session.project) {
        return Err(super::not_yours());
    }
    if session.is_fenced(FenceKind::Archived) || session.is_fenced(FenceKind::Inheriting) {
        return Err(Code::Refused.because(
            format!("{} has no work of its own to hand off: it is part of another rotation.", session.title),
            "Hand off the session that has the work now.",
        ));
    }
    let facts = facts(estate, &session)?;
    estate.db.write(Keep::Fact, |tx| {
        let (handoff, activity) = match super::active(tx, source)? {
            Some(sealed) if sealed.state != HandoffState::Draft => {
                return if is_anothers { Err(super::not_yours()) } else { Ok(sealed) };
            }
            Some(earlier) => (
                fresh(earlier.id, &session, draft::compose(&facts, Some(&earlier.snapshot)), earlier.steps),
                "",
            ),
            None => {
                let steps = Steps { drafted: tx.now, ..Steps::default() };
                (
                    fresh(crate::new_id(), &session, draft::compose(&facts, None), steps),
                    "A handoff was drafted",
                )
            }
        };
        handoff_rows::save(tx, &handoff, activity).map(|()| handoff)
    })
}

/// A session's own addition to its draft. It is a claim, and the owner can leave it out.
pub(crate) fn add_to_handoff(
    estate: &Estate,
    caller: &Caller,
    name: SectionName,
    text: &str,
) -> Result<Handoff> {
    let text = stored("The addition", text)?;
    let draft = draft_handoff(estate, &caller.actor, super::session_of(caller)?)?;
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let handoff = revised(tx, &draft.id, |section| {
            if section.name == name {
                section.claims.push(draft::addition(section, text.clone()));
            }
        })?;
        handoff.snapshot.must_fit()?;
        handoff_rows::save(tx, &handoff, "Added to its handoff").map(|()| handoff)
    })
}

/// The owner's words for one section. They are kept even past the word limit, which only sealing enforces.
pub fn write_handoff(estate: &Estate, id: &HandoffId, name: SectionName, text: &str) -> Result<Handoff> {
    limits::within("The section", text.len(), limits::BRIEF)?;
    revise(estate, id, |section| {
        if section.name == name {
            section.owner = secret::mask(text);
        }
    })
}

pub fn tick_handoff(estate: &Estate, id: &HandoffId, key: &str, included: bool) -> Result<Handoff> {
    revise(estate, id, |section| {
        section.claims.iter_mut().filter(|item| item.key == key).for_each(|item| item.included = included);
    })
}

/// Fixes the content under its digest, and starts nothing. `previewed` is the digest of what the caller read.
pub fn seal_handoff(
    estate: &Estate,
    actor: &Actor,
    id: &HandoffId,
    previewed: Option<&Digest>,
) -> Result<Handoff> {
    let draft = super::show(estate, actor, id)?;
    let sealing = sealing(estate, &draft)?;
    let handoff = estate.db.write(Keep::Fact, |tx| {
        let mut handoff = handoff_rows::load(tx, id)?;
        handoff.must_be(previewed.unwrap_or(&draft.snapshot.digest))?;
        sealing.apply(tx, &mut handoff)?;
        handoff_rows::save(tx, &handoff, "Its handoff was sealed").map(|()| handoff)
    })?;
    estate.outdate_copies(&handoff.project);
    Ok(handoff)
}

pub(super) fn sealing(estate: &Estate, draft: &Handoff) -> Result<Sealing> {
    let session = registry::load(&estate.db, &draft.source)?;
    Ok(Sealing {
        from: draft.snapshot.digest.clone(),
        snapshot: draft::with_fresh_facts(&facts(estate, &session)?, &draft.snapshot),
        pinned: content::of(&project::get(estate, &draft.project)?, &session.checkout),
        checkout: session.checkout,
    })
}

/// For a session whose health has worsened: drafts its handoff, and puts the rotation before the owner.
pub(crate) fn offer_rotation(estate: &Estate, id: &SessionId) -> Result<()> {
    let is_fenced = registry::load(&estate.db, id)?.fence.is_some();
    let draft = (!is_fenced).then(|| draft_handoff(estate, &Actor::Owner, id)).transpose()?;
    estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        let was_due = std::mem::take(&mut session.tracking.rotation_due);
        registry::save(tx, &session)?;
        let Some(draft) = draft.filter(|_| was_due && session.fence.is_none()) else { return Ok(()) };
        let reason = format!("It is {} ({}).", session.health.in_words(), session.vitals.reasons.join("; "));
        approval::save(tx, &Approval { reason, ..card(tx, &draft)? })
    })
}

fn revise(estate: &Estate, id: &HandoffId, change: impl Fn(&mut Section)) -> Result<Handoff> {
    estate.db.write(Keep::Fact, |tx| {
        let handoff = revised(tx, id, change)?;
        handoff_rows::save(tx, &handoff, "").map(|()| handoff)
    })
}

fn facts<'a>(estate: &Estate, session: &'a Session) -> Result<draft::Facts<'a>> {
    let (db, project) = (&estate.db, project::get(estate, &session.project)?);
    let mut entries = ledger::newest(db, &project.id, None, i64::MAX, 4 * ENTRIES_OFFERED)?;
    // Another session's entries are its own work, unless this one took that work over.
    entries.retain(|it| {
        it.session.as_ref().is_none_or(|by| *by == session.id || Some(by) == session.predecessor.as_ref())
    });
    entries.truncate(ENTRIES_OFFERED);
    entries.reverse();
    let mut records = Vec::new();
    for kind in RecordKind::ALL {
        records.extend(record::standing(db, &project.id, *kind, RECORDS_OFFERED)?);
    }
    let range = session.base.as_ref().map_or("HEAD".to_owned(), |base| format!("{base}..HEAD"));
    let log = ["log", "-10", "--reverse", "--no-show-signature", "--format=%h %s", &range, "--"];
    let commits = project.is_git.then(|| git::text(&session.checkout, &log)).flatten().unwrap_or_default();
    let checks = policy::trusted(db, &project.id)?.checks;
    let mut checked = session.clone();
    completion::update_gates(estate, &project, [&mut checked])?;
    Ok(draft::Facts {
        session,
        gate: checked.gate,
        tree: git::state(&project, &session.checkout),
        goal: secret::mask(&goal::current(estate, &project)?.text),
        checks: checks.into_iter().map(|check| (check.name.0, secret::mask_command(&check.run.0))).collect(),
        commits: secret::mask(&commits).lines().map(String::from).collect(),
        approvals: approval::commands_of(db, &session.id, DECISIONS_SHOWN)?,
        lanes: lane::open(db, &session.id)?,
        entries,
        records,
    })
}

/// What sealing needs from git, gathered before the write lock is taken.
pub(crate) struct Sealing {
    from: Digest,
    snapshot: Snapshot,
    pinned: Option<Content>,
    checkout: std::path::PathBuf,
}

impl Sealing {
    pub fn apply(self, tx: &Tx, handoff: &mut Handoff) -> Result<()> {
        handoff.must_be(&self.from)?;
        handoff.move_to(HandoffState::Sealed, tx.now)?;
        (handoff.snapshot, handoff.pinned, handoff.checkout) = (self.snapshot, self.pinned, self.checkout);
        handoff.snapshot.must_fit()
    }
}

/// The rotation's open card, or a new one.
pub(super) fn card(tx: &Tx, handoff: &Handoff) -> Result<Approval> {
    let digest = Digest::of_parts(&["rotation", handoff.id.as_str()]);
    Ok(approval::unsettled(tx, &digest)?.unwrap_or_else(|| Approval {
        session: Some(handoff.source.clone()),
        subject: Some(handoff.id.to_string()),
        asker: handoff.source_title.clone(),
        summary: format!("Hand the work of {} to a fresh session", handoff.source_title),
        folder: handoff.checkout.clone(),
        reason: "You asked for it.".to_owned(),
        act: "rotation".to_owned(),
        ..Approval::new(crate::new_id(), ApprovalKind::Rotation, handoff.project.clone(), digest, tx.now)
    }))
}

fn revised(tx: &Tx, id: &HandoffId, change: impl Fn(&mut Section)) -> Result<Handoff> {
    let mut handoff = handoff_rows::load(tx, id)?;
    handoff.must_be_draft()?;
    handoff.snapshot.sections.iter_mut().for_each(change);
    handoff.snapshot = Snapshot::of(&handoff.source_title, handoff.snapshot.sections);
    Ok(handoff)
}

fn fresh(id: HandoffId, session: &Session, snapshot: Snapshot, steps: Steps) -> Handoff {
    Handoff {
        id,
        project: session.project.clone(),
        source: session.id.clone(),
        source_title: session.title.clone(),
        checkout: session.checkout.clone(),
        state: HandoffState::Draft,
        snapshot,
        pinned: None,
        heir: None,
        launch: None,
        successor: None,
        drift: Vec::new(),
        problem: None,
        steps,
    }
}
