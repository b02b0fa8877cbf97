//! A hook asks the owner about a command, and waits for the button.

use std::{path::Path, time::Instant};

use watchbill_core::base::{id::Digest, limits, text, time::Timestamp};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_core::model::{hook::Reply, loss::Loss, session::Session};
use watchbill_core::{Result, rules};
use watchbill_gate::{Judgement, secret};

use crate::db::store::{Db, Keep, Tx};
use crate::guard::approval::{
    advance, apply, conclude, join, load, save, unsettled, use_yes, wait_for_button,
};
use crate::guard::undo::{self, Measurement, Setting};
use crate::{Estate, sys::process};

const SAVED: &str = "Saved what the command would destroy";

pub struct Request<'a> {
    pub session: &'a Session,
    pub command: &'a str,
    pub folder: &'a Path,
    pub judgement: &'a Judgement,
    /// What standing grants would have to cover.
    pub permits: &'a [watchbill_core::model::grant::Permit],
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
            summary: secret::command_excerpt(self.command, 200),
            detail: secret::mask_command(&text::clip(self.command, limits::COMMAND)),
            folder: self.folder.to_owned(),
            rule: self.judgement.rule.clone(),
            reason: secret::mask(&self.judgement.reason),
            act: self.judgement.act.clone().unwrap_or_else(|| "command".to_owned()),
            ..Approval::new(
                crate::new_id(),
                ApprovalKind::Command,
                self.session.project.clone(),
                self.digest(),
                now,
            )
        }
    }
}

/// Under Watch only, keeps what would have been asked.
pub(crate) fn note_unasked(estate: &Estate, request: &Request) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| save(tx, &request.card(ApprovalState::Watched, tx.now)))
}

/// Returns by the deadline. It lets the command through only once its loss is saved, and only on the owner's yes, unless
/// the gate excuses it or all that it destroys is the session's own. Gives the request too, unless it was excused
/// with nothing to save.
pub(crate) fn ask(
    estate: &Estate,
    request: &Request,
    setting: &Setting,
    harness_can_ask: bool,
    timing: Timing,
) -> Result<(Reply, Option<Approval>)> {
    let measure =
        || undo::measure_loss(estate, &request.session.id, request.command, setting, timing.deadline);
    let mut measured = measure()?;
    if let Some(excused) = excuse(estate, request, &measured, setting, timing.deadline)? {
        return Ok((Reply::Nothing, Some(excused).filter(|it| it.saved.is_some())));
    }
    let mut approval = loop {
        let approval = ask_once(estate, request, harness_can_ask, timing.wait_until, &mut measured, measure)?;
        if approval.state != ApprovalState::Outgrown {
            break approval;
        }
        measured.loss.has_grown = true;
    };
    if matches!(approval.state, ApprovalState::Used | ApprovalState::HandedOver) {
        match undo::save_work(estate, &approval.id, &measured, setting, timing.deadline) {
            Ok(None) => {}
            Ok(Some(saved)) => {
                approval = estate.db.write(Keep::Fact, |tx| undo::record(tx, &approval.id, saved, SAVED))?
            }
            Err(failure) => {
                approval.save_failure = Some(failure.message);
                estate.db.write(Keep::Fact, |tx| advance(tx, &mut approval, Move::FailToSave))?;
            }
        }
    }
    Ok((approval.reply(request.judgement.safer.as_deref()), Some(approval)))
}

/// `None` if the owner has to be asked after all.
fn excuse(
    estate: &Estate,
    request: &Request,
    measured: &Measurement,
    setting: &Setting,
    deadline: Instant,
) -> Result<Option<Approval>> {
    let own = measured.is_own.then_some("It discards only what this session alone made, and that is saved.");
    let Some(why) = request.judgement.excuse.as_deref().or(own) else { return Ok(None) };
    // What the owner has been asked, they decide.
    if unsettled(&estate.db, &request.digest())?.is_some() {
        return Ok(None);
    }
    let card = Approval {
        reason: secret::mask(why),
        loss: Some(measured.loss.clone()),
        ..request.card(ApprovalState::Excused, crate::now())
    };
    let Ok(saved) = undo::save_work(estate, &card.id, measured, setting, deadline) else { return Ok(None) };
    let card = Approval { saved, ..card };
    estate.db.write(Keep::Fact, |tx| save(tx, &card)).map(|()| Some(card))
}

/// Leaves in `measured` what would be lost at the moment of its outcome.
fn ask_once(
    estate: &Estate,
    request: &Request,
    harness_can_ask: bool,
    deadline: Instant,
    measured: &mut Measurement,
    measure: impl Fn() -> Result<Measurement>,
) -> Result<Approval> {
    let reach = || crate::guard::approval::reach(estate, harness_can_ask);
    let waiter = process::this();
    let mut approval = estate.db.write(Keep::Fact, |tx| {
        let mut approval = join_or_file(tx, request, &measured.loss)?;
        // Under a grant nobody reads the card, so work that can't be saved is still put to the owner.
        if measured.loss.unsaved.is_empty() {
            apply(tx, &mut approval, request.permits)?;
        }
        if approval.state == ApprovalState::Approved {
            use_yes(tx, &mut approval, &measured.loss)?;
        } else {
            let until = tx.now.plus(deadline.saturating_duration_since(Instant::now()));
            (approval.waiter, approval.deadline) = (waiter, Some(until));
            advance(tx, &mut approval, rules::reach::route(reach()?))?;
        }
        Ok(approval)
    })?;
    if approval.state == ApprovalState::Waiting {
        wait_for_button(estate, &approval.id, deadline)?;
        if load(&estate.db, &approval.id)?.state != ApprovalState::Denied {
            *measured = measure()?;
        }
        approval =
            estate.db.write(Keep::Fact, |tx| conclude(tx, &approval, reach()?, Some(&measured.loss)))?;
    }
    Ok(approval)
}

fn join_or_file(tx: &Tx, request: &Request, loss: &Loss) -> Result<Approval> {
    let Some(mut approval) = join(tx, &request.digest())? else {
        return Ok(Approval { loss: Some(loss.clone()), ..request.card(ApprovalState::Waiting, tx.now) });
    };
    // A yes stays bound to the loss that its card showed.
    if approval.state.is_open() {
        approval.show(loss);
    }
    Ok(approval)
}

fn digest(session: &Session, folder: &Path, command: &str) -> Digest {
    Digest::of_parts(&[session.id.as_str(), &folder.to_string_lossy(), command])
}

/// Whether the last request for this command was refused, if there was one. It can have run all the same, if its
/// hook timed out.
pub(crate) fn was_refused(db: &Db, session: &Session, folder: &Path, command: &str) -> Result<Option<bool>> {
    let sql = "SELECT state IN ('WAITING', 'UNANSWERED', 'DENIED', 'WITHDRAWN', 'NOT_SAVED') FROM approvals WHERE digest = ?
               AND state IN ('WAITING', 'UNANSWERED', 'DENIED', 'WITHDRAWN', 'NOT_SAVED', 'USED', 'HANDED_OVER', 'EXCUSED') ORDER BY rowid DESC LIMIT 1";
    Ok(db.all(sql, [digest(session, folder, command).as_str()], |row| row.get(0))?.pop())
}
