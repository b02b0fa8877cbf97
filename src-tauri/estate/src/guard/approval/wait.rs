//! How a hook waits for the button.

use std::thread;
use std::time::{Duration, Instant};

use watchbill_core::base::id::{ApprovalId, Digest};
use watchbill_core::model::approval::{Approval, ApprovalState, Move};
use watchbill_core::model::loss::Loss;
use watchbill_core::rules::reach::Reach;
use watchbill_core::{Result, rules};

use super::advance;
use crate::{Estate, db::store::Tx, sys::window};

const LOOK_EVERY: Duration = Duration::from_millis(10);

pub(crate) fn reach(estate: &Estate, harness_can_ask: bool) -> Result<Reach> {
    Ok(Reach {
        window_open: window::is_open(&estate.layout),
        owner_away: super::owner_is_away(estate)?,
        harness_can_ask,
    })
}

pub(crate) fn wait_for_button(estate: &Estate, id: &ApprovalId, deadline: Instant) -> Result<()> {
    wait_while(estate, deadline, || Ok(super::load(&estate.db, id)?.state == ApprovalState::Waiting))
}

/// Returns at `deadline`, when the window closes, or when a change to the database makes `is_pending` false.
pub(super) fn wait_while(
    estate: &Estate,
    deadline: Instant,
    is_pending: impl Fn() -> Result<bool>,
) -> Result<()> {
    let mut seen = None;
    while Instant::now() < deadline && window::is_open(&estate.layout) {
        let version = Some(estate.db.data_version()?);
        if version != seen && !is_pending()? {
            break;
        }
        seen = version;
        thread::sleep(LOOK_EVERY);
    }
    Ok(())
}

/// A repeat joins the card that is already there, and finds a late approval that way.
pub(crate) fn join(tx: &Tx, digest: &Digest) -> Result<Option<Approval>> {
    match super::unsettled(tx, digest)? {
        Some(mut stale) if stale.state == ApprovalState::Approved && !stale.is_usable(tx.now) => {
            advance(tx, &mut stale, Move::Expire).map(|()| None)
        }
        earlier => Ok(earlier.map(|it| Approval { times_asked: it.times_asked + 1, ..it })),
    }
}

pub(crate) fn use_yes(tx: &Tx, approval: &mut Approval, loss: &Loss) -> Result<()> {
    if approval.loss.as_ref().is_some_and(|shown| loss.exceeds(shown)) {
        return advance(tx, approval, Move::Outgrow);
    }
    approval.show(loss);
    advance(tx, approval, Move::Use)
}

/// What this hook's wait came to. It is settled under the write lock, so a last-moment click is not lost.
pub(crate) fn conclude(tx: &Tx, waited_on: &Approval, reach: Reach, loss: Option<&Loss>) -> Result<Approval> {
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
            advance(tx, &mut approval, rules::reach::route(reach))?;
        }
        _ => {}
    }
    Ok(approval)
}
