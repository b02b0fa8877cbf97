//! Drafting a handoff, adding to it and editing it.

use watchbill_core::base::id::{Digest, HandoffId, SessionId};
use watchbill_core::base::limits;
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::handoff::{Handoff, HandoffState, Section, SectionName, Snapshot, Steps};
use watchbill_core::model::ledger::stored;
use watchbill_core::model::session::{FenceKind, Session};
use watchbill_core::prompts::handoff_draft;
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::facts;
use crate::db::store::{Keep, Tx};
use crate::sessions::handoff_rows;
use crate::sessions::registry::{self, Actor, Caller};
use crate::{Estate, guard::approval, projects::project, sys::content};

/// Drafts a handoff, or brings the draft that is there up to date. One that is sealed is returned as it is.
pub(crate) fn draft_handoff(estate: &Estate, actor: &Actor, source: &SessionId) -> Result<Handoff> {
    let session = registry::load(&estate.db, source)?;
    session.must_have_been_seen()?;
    let is_anothers = actor.session().is_some_and(|caller| caller != source);
    let caller = registry::load_if_named(&estate.db, actor.session())?;
    if is_anothers && session.is_live() || caller.is_some_and(|it| it.project != session.project) {
        return Err(super::not_yours());
    }
    match redraft(estate, &session, *actor == Actor::Owner)? {
        draft if is_anothers && draft.state == HandoffState::Draft => Ok(draft.for_anyone()),
        _ if is_anothers => Err(super::not_yours()),
        handoff => Ok(super::as_read_by(actor, handoff)),
    }
}

fn redraft(estate: &Estate, session: &Session, is_for_owner: bool) -> Result<Handoff> {
    must_have_work(session)?;
    let checkout = facts::checkout_of(&estate.db, session)?;
    // First, so that whatever changes meanwhile counts as a later change.
    let pinned = content::of(&project::get(estate, &session.project)?, &checkout);
    let facts = facts::gather(estate, session, &checkout, is_for_owner)?;
    estate.db.write(Keep::Fact, |tx| {
        let (draft, activity) = match super::active(tx, &session.id)? {
            Some(sealed) if sealed.state != HandoffState::Draft => return Ok(sealed),
            Some(earlier) => {
                let snapshot = handoff_draft::compose(&facts, Some(&earlier.snapshot));
                (Handoff { snapshot, source_title: session.title.clone(), ..earlier }, "")
            }
            None => (new_draft(tx, session, handoff_draft::compose(&facts, None)), "A handoff was drafted"),
        };
        let draft = Handoff { checkout: checkout.clone(), pinned, ..draft };
        handoff_rows::save(tx, &draft, activity).map(|()| draft)
    })
}

pub(super) fn must_have_work(session: &Session) -> Result<()> {
    if session.is_fenced(FenceKind::Archived) || session.is_fenced(FenceKind::Inheriting) {
        return Err(Code::Refused.because(
            format!("{} has no work of its own to hand off: it is part of another rotation.", session.title),
            "Hand off the session that has the work now.",
        ));
    }
    Ok(())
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
                section.claims.push(handoff_draft::addition(section, &text));
            }
        })?;
        handoff.snapshot.must_fit()?;
        handoff_rows::save(tx, &handoff, "Added to its handoff").map(|()| handoff.as_sent())
    })
}

/// The owner's words for one section. A draft that is too long already can still be shortened.
pub fn write_handoff(estate: &Estate, id: &HandoffId, name: SectionName, text: &str) -> Result<Handoff> {
    limits::within("The section", text.len(), limits::BRIEF)?;
    estate.db.write(Keep::Fact, |tx| {
        let before = handoff_rows::load(tx, id)?.snapshot.markdown.len();
        let handoff = revised(tx, id, |section| {
            if section.name == name {
                section.owner = secret::mask(text);
            }
        })?;
        if handoff.snapshot.markdown.len() > before {
            handoff.snapshot.must_fit()?;
        }
        handoff_rows::save(tx, &handoff, "").map(|()| handoff)
    })
}

pub fn tick_handoff(estate: &Estate, id: &HandoffId, key: &str, included: bool) -> Result<Handoff> {
    revise(estate, id, |section| {
        section.claims.iter_mut().filter(|item| item.key == key).for_each(|item| item.included = included);
    })
}

/// For a session whose health has worsened: drafts its handoff, and puts the rotation before the owner.
pub(crate) fn offer_rotation(estate: &Estate, id: &SessionId) -> Result<()> {
    let seen = registry::load(&estate.db, id)?;
    let draft = seen.fence.is_none().then(|| redraft(estate, &seen, false)).transpose()?;
    estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, id)?;
        let was_due = std::mem::take(&mut session.tracking.rotation_due);
        registry::save(tx, &session)?;
        let Some(draft) = draft.filter(|_| was_due && session.fence.is_none()) else { return Ok(()) };
        let reason = format!("It is {} ({}).", session.health.in_words(), session.vitals.reasons.join("; "));
        approval::save(tx, &Approval { reason, ..card(tx, &draft)? })
    })
}

pub(super) fn revise(estate: &Estate, id: &HandoffId, change: impl Fn(&mut Section)) -> Result<Handoff> {
    estate.db.write(Keep::Fact, |tx| {
        let handoff = revised(tx, id, change)?;
        handoff_rows::save(tx, &handoff, "").map(|()| handoff)
    })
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

pub(super) fn new_draft(tx: &Tx, session: &Session, snapshot: Snapshot) -> Handoff {
    Handoff {
        id: crate::new_id(),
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
        steps: Steps { drafted: tx.now, ..Steps::default() },
        crossing: None,
    }
}
