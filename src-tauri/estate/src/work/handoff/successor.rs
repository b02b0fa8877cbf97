//! The successor's part in a rotation: it arrives, reads, acknowledges and takes over, or is lost on the way.

use std::{thread, time::Duration};

use watchbill_core::base::frame::Framed;
use watchbill_core::base::id::{Digest, HandoffId};
use watchbill_core::model::handoff::{Handoff, HandoffState, Heir};
use watchbill_core::model::notice::{Deliverable, Notice};
use watchbill_core::model::session::{Fence, FenceKind, NUMBERED, Session};
use watchbill_core::prompts::{self, handoff_draft::OWN_GOAL};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Result};

use super::rotation;
use crate::db::store::{Keep, Tx};
use crate::projects::{ledger, project};
use crate::sessions::handoff_rows::{self, load, save};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, db::outcomes, guard::lease, work::task};

/// How often, a tenth of a second apart, an acknowledgement looks for the answer of a source on another host.
const LOOKS: u32 = 80;

/// Gives the successor all of its handoff, which delivers one that a hook could only announce.
pub(crate) fn fetch_handoff(estate: &Estate, caller: &Caller, id: &HandoffId) -> Result<Framed> {
    as_successor(estate, caller, id, |tx, handoff, successor| {
        if handoff.state == HandoffState::Approved {
            handoff.move_to(HandoffState::Delivered, tx.now)?;
        }
        successor.untell(Deliverable::Handoff(id.clone()));
        Ok("")
    })
    .map(|handoff| handoff.delivery())
}

/// The successor's echo of the digest. Role and leases move, and the source is archived, in this one transaction.
/// A source on another host has to hear of it first.
pub(crate) fn acknowledge_handoff(
    estate: &Estate,
    caller: &Caller,
    id: &HandoffId,
    digest: &Digest,
) -> Result<Handoff> {
    let mut handoff = as_successor(estate, caller, id, |tx, handoff, successor| {
        handoff.must_be(digest)?;
        if handoff.state == HandoffState::Approved {
            return Err(Code::Refused.because("You have not read this handoff yet.", "Fetch it first."));
        }
        if handoff.state != HandoffState::Acknowledged {
            handoff.move_to(HandoffState::Acknowledged, tx.now)?;
        }
        if let Some(crossing) = &mut handoff.crossing {
            crossing.echo = Some(digest.clone());
            return Ok("Acknowledged its handoff");
        }
        task::wind_up_reports(estate, tx, &registry::load(tx, &handoff.source)?)?;
        take_over(tx, handoff, successor)?;
        outcomes::note(tx, AwayOutcome::Finished, &*handoff, "Its successor took over")?;
        handoff.move_to(HandoffState::Complete, tx.now).map(|()| "Its successor took over")
    })?;
    for _ in 0..LOOKS {
        if handoff.state != HandoffState::Acknowledged {
            break;
        }
        thread::sleep(Duration::from_millis(100));
        handoff = load(&estate.db, id)?;
    }
    estate.outdate_copies(&handoff.project);
    Ok(handoff)
}

/// Runs `step` for the successor alone, with the drift as it is now.
fn as_successor(
    estate: &Estate,
    caller: &Caller,
    id: &HandoffId,
    step: impl FnOnce(&Tx, &mut Handoff, &mut Session) -> Result<&'static str>,
) -> Result<Handoff> {
    let (session, seen) = (super::session_of(caller)?, load(&estate.db, id)?);
    let mut drift = rotation::drift(estate, &seen)?;
    estate.db.write(Keep::Fact, |tx| {
        let (mut handoff, mut successor) = (load(tx, id)?, registry::load(tx, session)?);
        if handoff.successor.as_ref() != Some(session) || handoff.state == HandoffState::Cancelled {
            return Err(super::not_yours());
        }
        registry::check_epoch(tx, caller)?;
        if handoff.state != HandoffState::Complete {
            drift.extend(elsewhere(&handoff, &successor));
            handoff.drift = drift;
        }
        let activity = step(tx, &mut handoff, &mut successor)?;
        registry::record(tx, &successor, "")?;
        save(tx, &handoff, activity).map(|()| handoff.as_sent())
    })
}

fn elsewhere(handoff: &Handoff, successor: &Session) -> Option<String> {
    let (work, own) = (handoff.checkout.display(), successor.checkout.display());
    (handoff.checkout != successor.checkout).then(|| format!("the work is in {work}, while you are in {own}"))
}

pub(super) fn bind(tx: &Tx, handoff: &mut Handoff, successor: &mut Session) {
    (handoff.successor, handoff.steps.successor_seen) = (Some(successor.id.clone()), Some(tx.now));
    handoff.drift.extend(elsewhere(handoff, successor));
    handoff.crossing.iter_mut().for_each(|it| it.successor_title = Some(successor.title.clone()));
    let unticked = handoff.snapshot.items().filter(|item| !item.included && !item.is_private);
    successor.tracking.left_out.extend(unticked.map(|item| item.key.clone()));
    successor.fence = Some(Fence { kind: FenceKind::Inheriting, handoff: handoff.id.clone() });
    successor.tell(Notice::carrying(
        Deliverable::Handoff(handoff.id.clone()),
        handoff.delivery(),
        handoff.announcement(),
    ));
}

fn take_over(tx: &Tx, handoff: &Handoff, successor: &mut Session) -> Result<()> {
    let mut source = registry::load(tx, &handoff.source)?;
    let role = source.role.clone();
    lease::pass(tx, &mut source, successor)?;
    task::pass(tx, &mut source, successor)?;
    archive(tx, handoff, &mut source)?;
    successor.predecessor = Some(source.id);
    // A dead source's number can have gone to a newcomer since.
    let live = registry::live_in(tx, &handoff.project)?;
    let is_reused = role.starts_with(NUMBERED) && live.iter().any(|other| other.role == role);
    let role = if is_reused { successor.role.clone() } else { role };
    inherit(tx, handoff, successor, &role)
}

pub(super) fn archive(tx: &Tx, handoff: &Handoff, source: &mut Session) -> Result<()> {
    source.fence = Some(Fence { kind: FenceKind::Archived, handoff: handoff.id.clone() });
    source.tracking.closed_out = true;
    source.take_role(&project::load(tx, &source.project)?.name, format!("FORMER {}", source.role));
    source.tell(Notice::quiet(prompts::handoff::taken_over()));
    registry::record(tx, source, "Archived")
}

/// The caller saves the successor.
pub(super) fn inherit(tx: &Tx, handoff: &Handoff, successor: &mut Session, role: &str) -> Result<()> {
    successor.fence = None;
    let goal = handoff.snapshot.items().find(|item| item.key == OWN_GOAL && item.included);
    successor.tracking.plan.goal = successor.tracking.plan.goal.take().or(goal.map(|it| it.text.clone()));
    registry::give_role(tx, successor, role)?;
    let digest = &handoff.snapshot.digest.as_str()[..12];
    ledger::note(
        tx,
        &handoff.project,
        &format!("A new {role} took over from {}, by handoff {digest}", handoff.source_title),
    )
}

pub(crate) fn successor_started(tx: &Tx, id: &HandoffId, session: &mut Session) -> Result<()> {
    let mut handoff = load(tx, id)?;
    if handoff.state != HandoffState::Approved || handoff.successor.is_some() {
        return Ok(());
    }
    bind(tx, &mut handoff, session);
    save(tx, &handoff, "Its successor started")
}

/// `session` follows a `/clear` of `cleared`.
pub(crate) fn follow_clear(tx: &Tx, cleared: &Session, session: &mut Session) -> Result<()> {
    match super::active(tx, &cleared.id)? {
        Some(handoff) if handoff.heir == Some(Heir::NextClear) => successor_started(tx, &handoff.id, session),
        _ => Ok(()),
    }
}

/// A hook has handed the whole of it over.
pub(crate) fn delivered(tx: &Tx, id: &HandoffId) -> Result<()> {
    let mut handoff = load(tx, id)?;
    match handoff.move_to(HandoffState::Delivered, tx.now) {
        Ok(()) => save(tx, &handoff, ""),
        Err(_) => Ok(()),
    }
}

/// No second successor is started unasked, so a rotation that loses its successor waits for the owner.
pub(crate) fn session_closed(tx: &Tx, session: &mut Session, was_cleared: bool) -> Result<()> {
    let Some(Fence { kind, handoff: id }) = session.fence.clone() else { return Ok(()) };
    let handoff = load(tx, &id)?;
    match kind {
        // Its source's host may have given the work up by now, and a closed session can be resumed.
        FenceKind::Inheriting if handoff.state == HandoffState::Acknowledged => Ok(()),
        FenceKind::Inheriting => {
            session.fence = None;
            session.untell(Deliverable::Handoff(id.clone()));
            handoff_rows::stall(
                tx,
                &id,
                "The successor closed before it acknowledged the handoff.".to_owned(),
            )
        }
        FenceKind::HandingOver
            if !was_cleared && handoff.heir == Some(Heir::NextClear) && handoff.successor.is_none() =>
        {
            handoff_rows::stall(tx, &id, "The source closed without a /clear.".to_owned())
        }
        _ => Ok(()),
    }
}
