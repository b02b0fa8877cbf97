//! Requests for the owner's button, and the decisions on them.

mod grant;
mod prompt;
mod wait;

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{ApprovalId, Digest, ProjectId, SessionId};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_core::model::event::Topic;
use watchbill_core::model::session::{StatusEvent, Wait};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Result};
use watchbill_harness::{Quirk, has_quirk};

use crate::db::store::{Db, Keep, Tx, json};
use crate::{Estate, db::outcomes, sessions::registry, sys::process, sys::window::Window};

pub(crate) use self::grant::grant;
pub use self::grant::{revoke_standing_grant, standing_grants};
pub(crate) use self::{
    grant::apply,
    prompt::{Prompt, relay, require_listener},
    wait::{conclude, join, reach, use_yes, wait_for_button},
};

const HISTORY_SHOWN: i64 = 200;

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Inbox {
    /// Oldest first, so that a new card moves none that is already there.
    pub open: Vec<Approval>,
    /// Newest first.
    pub history: Vec<Approval>,
}

/// All of a project's requests, oldest first.
pub fn approvals(estate: &Estate, project: &ProjectId) -> Result<Vec<Approval>> {
    let sql = "SELECT doc FROM approvals WHERE project = ? ORDER BY rowid";
    renamed(&estate.db, estate.db.docs(sql, [project.as_str()])?)
}

/// An open card follows its session's rename. These are plain titles, since a session can list its project's requests.
fn renamed(db: &Db, mut cards: Vec<Approval>) -> Result<Vec<Approval>> {
    for card in cards.iter_mut().filter(|card| card.state.is_open()) {
        let asker = db.if_readable(registry::load_if_named(db, card.session.as_ref()))?.flatten();
        if let Some(asker) = asker.filter(|it| it.renamed) {
            card.asker = asker.title;
        }
    }
    Ok(cards)
}

pub fn open_approvals(estate: &Estate) -> Result<Vec<Approval>> {
    let sql = "SELECT doc FROM approvals WHERE state IN ('WAITING', 'UNANSWERED')
               AND project NOT IN (SELECT id FROM projects WHERE doc ->> 'disconnected') ORDER BY rowid";
    renamed(&estate.db, estate.db.docs(sql, ())?)
}

pub fn inbox(estate: &Estate) -> Result<Inbox> {
    Ok(Inbox { open: open_approvals(estate)?, history: history(estate, None)? })
}

/// A page of the settled requests, newest first. It is empty past the oldest.
pub(crate) fn history(estate: &Estate, older_than: Option<&ApprovalId>) -> Result<Vec<Approval>> {
    let sql = "SELECT doc FROM approvals WHERE state NOT IN ('WAITING', 'UNANSWERED')
               AND rowid < ifnull((SELECT rowid FROM approvals WHERE id = ?), 1 << 62) ORDER BY rowid DESC LIMIT ?";
    estate.db.docs(sql, (older_than.map(ApprovalId::as_str), HISTORY_SHOWN))
}

/// A request went unanswered, and the owner has not touched the window since.
pub fn owner_is_away(estate: &Estate) -> Result<bool> {
    Ok(estate.db.get("owner_away")?.unwrap_or(false))
}

/// Withdraws a request whose hook has gone, as after Esc, or whose asker has, and expires a yes that was not used in time.
pub(crate) fn settle_approvals(estate: &Estate) -> Result<()> {
    prompt::settle_prompts(estate)?;
    let unsettled = "SELECT doc FROM approvals WHERE state IN ('WAITING', 'UNANSWERED', 'APPROVED')";
    for seen in estate.db.docs::<Approval>(unsettled, ())? {
        // A hook outlives a harness that was killed, and would go on waiting for nobody.
        let asker = registry::load_if_named(&estate.db, seen.session.as_ref());
        let Some(asker) = estate.db.if_readable(asker)? else { continue };
        let has_left = asker.as_ref().is_some_and(|it| {
            !it.is_live() || has_quirk(it.harness, Quirk::HooksOutliveTurn) && it.turn_started_at.is_none()
        });
        let is_orphan = |hook| has_left || !process::is_alive(hook);
        let step = match seen.state {
            ApprovalState::Waiting if seen.waiter.is_some_and(is_orphan) => Move::Withdraw,
            _ if asker.as_ref().is_some_and(|it| seen.is_moot_after(it.ending)) => Move::Withdraw,
            ApprovalState::Approved if !seen.is_usable(crate::now()) => Move::Expire,
            _ => continue,
        };
        estate.db.write(Keep::Fact, |tx| {
            let mut approval = load(tx, &seen.id)?;
            if approval != seen {
                return Ok(());
            }
            if approval.kind == ApprovalKind::Question {
                registry::tell(tx, approval.session.as_ref(), approval.withdrawal())?;
            }
            advance(tx, &mut approval, step)
        })?;
    }
    Ok(())
}

pub(crate) fn set_owner_away(tx: &Tx, away: bool) -> Result<()> {
    tx.set("owner_away", &away)
}

/// `None` for a prompt that has left its terminal, or after a restore from before the request was made.
pub(crate) fn find(db: &Db, id: &ApprovalId) -> Result<Option<Approval>> {
    db.doc("SELECT doc FROM approvals WHERE id = ?", [id.as_str()])
}

pub(crate) fn load(db: &Db, id: &ApprovalId) -> Result<Approval> {
    find(db, id)?.ok_or_else(|| {
        Code::NotFound.because(format!("There is no request {id}."), "Look in the Inbox again.")
    })
}

/// The request for exactly this content that can still be decided or used.
pub(crate) fn unsettled(db: &Db, digest: &Digest) -> Result<Option<Approval>> {
    db.doc(
        "SELECT doc FROM approvals WHERE state IN ('WAITING', 'UNANSWERED', 'APPROVED') AND digest = ?",
        [digest.as_str()],
    )
}

/// The session's requests to make a call, oldest first.
pub(crate) fn calls_of(db: &Db, session: &SessionId) -> Result<Vec<Approval>> {
    let sql = "SELECT doc FROM approvals WHERE doc ->> 'session' = ? AND doc ->> 'kind' IN ('command', 'tool', 'prompt') \
               ORDER BY rowid";
    db.docs(sql, [session.as_str()])
}

pub(crate) fn open_of_kind(db: &Db, project: &ProjectId, kind: ApprovalKind) -> Result<Vec<Approval>> {
    let sql = "SELECT doc FROM approvals WHERE state IN ('WAITING', 'UNANSWERED') AND project = ? AND doc ->> 'kind' = ?";
    db.docs(sql, [project.as_str(), kind.as_str()])
}

/// Takes back the open cards of a kind that no longer ask anything.
pub(crate) fn withdraw(
    tx: &Tx,
    project: &ProjectId,
    kind: ApprovalKind,
    is_moot: impl Fn(&Approval) -> bool,
) -> Result<()> {
    let open = open_of_kind(tx, project, kind)?;
    open.into_iter().filter(is_moot).try_for_each(|mut card| advance(tx, &mut card, Move::Withdraw))
}

/// Says no to each request at which a hook of this session is waiting.
pub(crate) fn deny_waiting(tx: &Tx, session: &SessionId) -> Result<()> {
    let sql = "SELECT doc FROM approvals WHERE state = 'WAITING' AND doc ->> 'session' = ? AND doc ->> 'waiter' NOT NULL";
    tx.docs::<Approval>(sql, [session.as_str()])?
        .into_iter()
        .try_for_each(|card| advance(tx, &mut Approval { decided_at: Some(tx.now), ..card }, Move::Deny))
}

/// Records a yes that takes effect in the same transaction.
pub(crate) fn carry_out(tx: &Tx, card: &mut Approval) -> Result<()> {
    (card.state, card.decided_at) = (card.state.after(Move::Approve)?, Some(tx.now));
    advance(tx, card, Move::Use)
}

pub(crate) fn advance(tx: &Tx, approval: &mut Approval, step: Move) -> Result<()> {
    approval.state = approval.state.after(step)?;
    if matches!(step, Move::GiveUp | Move::FailToSave) {
        let text = format!("{}: {}", approval.state.in_words(), approval.summary);
        outcomes::note(tx, AwayOutcome::Denied, &*approval, &text)?;
    }
    if approval.state != ApprovalState::Waiting {
        (approval.waiter, approval.deadline) = (None, None);
    }
    save(tx, approval)
}

/// Stores a request, and keeps its session blocked for exactly as long as a hook waits on it.
pub(crate) fn save(tx: &Tx, approval: &Approval) -> Result<()> {
    tx.run(
        "INSERT INTO approvals (id, project, state, digest, doc) VALUES (?1, ?2, ?3, ?4, ?5)
         ON CONFLICT (id) DO UPDATE SET state = ?3, doc = ?5",
        (
            approval.id.as_str(),
            approval.project.as_str(),
            approval.state.as_str(),
            approval.digest.as_str(),
            json(approval)?,
        ),
    )?;
    if let Some(id) = &approval.session {
        let mut session = registry::load(tx, id)?;
        let key = approval.id.to_string();
        let sign = match approval.deadline {
            Some(_) => StatusEvent::Waiting(Wait { key, what: approval.summary.clone() }),
            None => StatusEvent::DoneWaiting(key),
        };
        session.observe(sign, tx.now);
        registry::record(tx, &session, "")?;
    }
    let line = format!("{}: {}", approval.state.in_words(), approval.summary);
    tx.event(Topic::Approvals, &approval.project, approval.session.as_ref(), &line)
}

pub fn owner_is_back(estate: &Estate, _: &Window) -> Result<()> {
    if !owner_is_away(estate)? {
        return Ok(());
    }
    estate.db.write(Keep::Fact, |tx| {
        set_owner_away(tx, false)?;
        tx.estate_event(Topic::Approvals, "The owner is back")
    })
}
