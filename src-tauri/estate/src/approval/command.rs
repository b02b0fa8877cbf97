//! A hook asks the owner about a command, and waits for the button.

use std::{
    path::Path,
    thread,
    time::{Duration, Instant},
};

use watchbill_core::{
    Result,
    approval::{self, Approval, ApprovalKind, ApprovalState, Move, Reach},
    gate::Judgement,
    hook::Reply,
    id::Digest,
    limits, secret,
    session::Session,
    text,
    time::Timestamp,
};

use super::advance;
use crate::{
    Estate, new_id, process,
    store::{Keep, Tx},
    window,
};

const LOOK_EVERY: Duration = Duration::from_millis(10);

pub struct Request<'a> {
    pub session: &'a Session,
    pub command: &'a str,
    pub folder: &'a Path,
    pub judgement: &'a Judgement,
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

    /// Returns by `deadline`, and lets the command through only on the owner's yes.
    pub(crate) fn ask(&self, request: &Request, harness_can_ask: bool, deadline: Instant) -> Result<Reply> {
        let reach = || {
            Ok(Reach {
                window_open: window::is_open(&self.site),
                owner_away: self.owner_is_away()?,
                harness_can_ask,
            })
        };
        let waiter = process::this();
        let mut approval = self.db.write(Keep::Fact, |tx| {
            let mut approval = join_or_file(tx, request)?;
            if approval.state == ApprovalState::Approved {
                advance(tx, &mut approval, Move::Use)?;
            } else {
                let until = tx.now.plus(deadline.saturating_duration_since(Instant::now()));
                (approval.waiter, approval.deadline) = (waiter, Some(until));
                advance(tx, &mut approval, approval::route(reach()?))?;
            }
            Ok(approval)
        })?;
        if approval.state == ApprovalState::Waiting {
            self.wait_for_change(&approval, deadline)?;
            approval = self.db.write(Keep::Fact, |tx| conclude(tx, &approval, reach()?))?;
        }
        Ok(approval.reply(request.judgement.safer.as_deref()))
    }

    fn wait_for_change(&self, approval: &Approval, deadline: Instant) -> Result<()> {
        let mut seen = None;
        while Instant::now() < deadline && window::is_open(&self.site) {
            let version = Some(self.db.data_version()?);
            if version != seen && super::load(&self.db, &approval.id)?.state != ApprovalState::Waiting {
                break;
            }
            seen = version;
            thread::sleep(LOOK_EVERY);
        }
        Ok(())
    }
}

/// A repeat joins the card that is already there, and finds a late approval that way.
fn join_or_file(tx: &Tx, request: &Request) -> Result<Approval> {
    match super::unsettled(tx, &request.digest())? {
        Some(mut stale) if stale.state == ApprovalState::Approved && !stale.is_usable(tx.now) => {
            advance(tx, &mut stale, Move::Expire)?;
        }
        Some(earlier) => return Ok(Approval { times_asked: earlier.times_asked + 1, ..earlier }),
        None => {}
    }
    Ok(request.card(ApprovalState::Waiting, tx.now))
}

/// What this hook's wait came to. It is settled under the write lock, so a last-moment click is not lost.
fn conclude(tx: &Tx, waited_on: &Approval, reach: Reach) -> Result<Approval> {
    let mut approval = super::load(tx, &waited_on.id)?;
    match approval.state {
        ApprovalState::Approved => advance(tx, &mut approval, Move::Use)?,
        // Two calls waited on one card, and the other has used its one yes.
        ApprovalState::Used => approval.state = ApprovalState::Withdrawn,
        ApprovalState::Waiting if reach.window_open => {
            super::set_owner_away(tx, true)?;
            advance(tx, &mut approval, Move::GiveUp)?;
        }
        ApprovalState::Waiting => advance(tx, &mut approval, approval::route(reach))?,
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
    let sql = "SELECT state IN ('WAITING', 'UNANSWERED', 'DENIED', 'WITHDRAWN') FROM approvals WHERE digest = ?
               AND state IN ('WAITING', 'UNANSWERED', 'DENIED', 'WITHDRAWN', 'USED', 'HANDED_OVER') ORDER BY rowid DESC LIMIT 1";
    Ok(db.all(sql, [digest(session, folder, command).as_str()], |row| row.get(0))?.pop())
}
