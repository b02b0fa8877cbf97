//! A hook asks the owner about a command, and waits for the button.

use std::{path::Path, time::Instant};

use watchbill_core::{
    Result,
    approval::{self, Approval, ApprovalKind, ApprovalState, Move, Reach},
    gate::{Judgement, Place},
    hook::Reply,
    id::Digest,
    limits,
    loss::Loss,
    secret,
    session::Session,
    text,
    time::Timestamp,
};

use super::advance;
use crate::{
    Estate, new_id, process,
    store::{Keep, Tx},
    undo::Measurement,
    window,
};

pub struct Request<'a> {
    pub session: &'a Session,
    pub command: &'a str,
    pub folder: &'a Path,
    pub judgement: &'a Judgement,
    /// What standing grants would have to cover.
    pub permits: &'a [watchbill_core::grant::Permit],
}

#[derive(Clone, Copy)]
pub struct Timing {
    pub wait_until: Instant,
    /// For waiting, measuring and saving together.
    pub deadline: Instant,
}

impl Request<'_> {
    fn digest(&self) -> Digest {
        digest(self.session, self.folder, self.command)
    }

    fn card(&self, state: ApprovalState, now: Timestamp) -> Approval {
        Approval {
            state,
            session: Some(self.session.id.clone()),
            asker: self.session.title.clone(),
            summary: secret::excerpt(self.command, 200),
            detail: secret::mask(&text::clip(self.command, limits::COMMAND)),
            folder: self.folder.to_owned(),
            rule: self.judgement.rule.clone(),
            reason: secret::mask(&self.judgement.reason),
            act: self.judgement.act.clone().unwrap_or_else(|| "command".to_owned()),
            ..Approval::new(new_id(), ApprovalKind::Command, self.session.project.clone(), self.digest(), now)
        }
    }
}

impl Estate {
    /// Under Watch only, keeps what would have been asked.
    pub(crate) fn note_unasked(&self, request: &Request) -> Result<()> {
        self.db.write(Keep::Fact, |tx| super::save(tx, &request.card(ApprovalState::Watched, tx.now)))
    }

    /// Returns by the deadline. It lets the command through only on the owner's yes, and only once its loss is saved.
    pub(crate) fn ask(
        &self,
        request: &Request,
        place: &Place,
        harness_can_ask: bool,
        timing: Timing,
    ) -> Result<Reply> {
        let measure = || self.measure(&request.session.project, request.command, place, timing.deadline);
        let mut measured = measure()?;
        let mut approval = loop {
            let approval =
                self.ask_once(request, harness_can_ask, timing.wait_until, &mut measured, measure)?;
            if approval.state != ApprovalState::Outgrown {
                break approval;
            }
            measured.loss.has_grown = true;
        };
        if matches!(approval.state, ApprovalState::Used | ApprovalState::HandedOver)
            && let Err(failure) = self.save_work(&approval.id, &measured, timing.deadline)
        {
            approval.save_failure = Some(failure.message);
            self.db.write(Keep::Fact, |tx| advance(tx, &mut approval, Move::FailToSave))?;
        }
        Ok(approval.reply(request.judgement.safer.as_deref()))
    }

    /// Leaves in `measured` what would be lost at the moment of its outcome.
    fn ask_once(
        &self,
        request: &Request,
        harness_can_ask: bool,
        deadline: Instant,
        measured: &mut Measurement,
        measure: impl Fn() -> Result<Measurement>,
    ) -> Result<Approval> {
        let reach = || {
            Ok(Reach {
                window_open: window::is_open(&self.site),
                owner_away: self.owner_is_away()?,
                harness_can_ask,
            })
        };
        let waiter = process::this();
        let mut approval = self.db.write(Keep::Fact, |tx| {
            let mut approval = join_or_file(tx, request, &measured.loss)?;
            // Under a grant nobody reads the card, so work that can't be saved is still put to the owner.
            if measured.loss.unsaved.is_empty() {
                super::grant::apply(tx, &mut approval, request.permits)?;
            }
            if approval.state == ApprovalState::Approved {
                use_yes(tx, &mut approval, &measured.loss)?;
            } else {
                let until = tx.now.plus(deadline.saturating_duration_since(Instant::now()));
                (approval.waiter, approval.deadline) = (waiter, Some(until));
                advance(tx, &mut approval, approval::route(reach()?))?;
            }
            Ok(approval)
        })?;
        if approval.state == ApprovalState::Waiting {
            self.wait_while(deadline, || {
                Ok(super::load(&self.db, &approval.id)?.state == ApprovalState::Waiting)
            })?;
            if super::load(&self.db, &approval.id)?.state != ApprovalState::Denied {
                *measured = measure()?;
            }
            approval =
                self.db.write(Keep::Fact, |tx| conclude(tx, &approval, reach()?, Some(&measured.loss)))?;
        }
        Ok(approval)
    }
}

/// A repeat joins the card that is already there, and finds a late approval that way.
fn join_or_file(tx: &Tx, request: &Request, loss: &Loss) -> Result<Approval> {
    match super::unsettled(tx, &request.digest())? {
        Some(mut stale) if stale.state == ApprovalState::Approved && !stale.is_usable(tx.now) => {
            advance(tx, &mut stale, Move::Expire)?;
        }
        Some(mut earlier) => {
            earlier.times_asked += 1;
            // A yes stays bound to the loss that its card showed.
            if earlier.state.is_open() {
                earlier.show(loss);
            }
            return Ok(earlier);
        }
        None => {}
    }
    Ok(Approval { loss: Some(loss.clone()), ..request.card(ApprovalState::Waiting, tx.now) })
}

fn use_yes(tx: &Tx, approval: &mut Approval, loss: &Loss) -> Result<()> {
    if approval.loss.as_ref().is_some_and(|shown| loss.exceeds(shown)) {
        return advance(tx, approval, Move::Outgrow);
    }
    approval.show(loss);
    advance(tx, approval, Move::Use)
}

/// What this hook's wait came to. It is settled under the write lock, so a last-moment click is not lost.
pub(super) fn conclude(tx: &Tx, waited_on: &Approval, reach: Reach, loss: Option<&Loss>) -> Result<Approval> {
    let mut approval = super::load(tx, &waited_on.id)?;
    match approval.state {
        ApprovalState::Approved => match loss {
            Some(loss) => use_yes(tx, &mut approval, loss)?,
            None => advance(tx, &mut approval, Move::Use)?,
        },
        // Two calls waited on one card, and the other has used its one yes.
        ApprovalState::Used | ApprovalState::Outgrown => approval.state = ApprovalState::Withdrawn,
        ApprovalState::Waiting if reach.window_open => {
            super::set_owner_away(tx, true)?;
            advance(tx, &mut approval, Move::GiveUp)?;
        }
        ApprovalState::Waiting => {
            loss.into_iter().for_each(|loss| approval.show(loss));
            advance(tx, &mut approval, approval::route(reach))?;
        }
        _ => {}
    }
    Ok(approval)
}

fn digest(session: &Session, folder: &Path, command: &str) -> Digest {
    Digest::of_parts(&[session.id.as_str(), &folder.to_string_lossy(), command])
}

/// Whether the last request for this command was refused, if there was one. It can have run all the same, if its
/// hook timed out.
pub fn was_refused(
    db: &crate::store::Db,
    session: &Session,
    folder: &Path,
    command: &str,
) -> Result<Option<bool>> {
    let sql = "SELECT state IN ('WAITING', 'UNANSWERED', 'DENIED', 'WITHDRAWN', 'NOT_SAVED') FROM approvals WHERE digest = ?
               AND state IN ('WAITING', 'UNANSWERED', 'DENIED', 'WITHDRAWN', 'NOT_SAVED', 'USED', 'HANDED_OVER') ORDER BY rowid DESC LIMIT 1";
    Ok(db.all(sql, [digest(session, folder, command).as_str()], |row| row.get(0))?.pop())
}
