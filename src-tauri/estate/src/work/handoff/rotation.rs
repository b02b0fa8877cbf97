//! The owner's part in a rotation. Each step is one transaction, and the source keeps its work until the last.

use watchbill_core::base::id::{Digest, HandoffId};
use watchbill_core::model::approval::ApprovalKind;
use watchbill_core::model::handoff::{self, Crossing, Handoff, HandoffState, Heir};
use watchbill_core::model::launch::{Launch, LaunchState};
use watchbill_core::model::notice::{Deliverable, Notice};
use watchbill_core::model::session::{Fence, FenceKind, Session};
use watchbill_core::prompts::handoff::{FIRST_PROMPT, cancelled};
use watchbill_core::{Code, Result};

use super::{compose, crossing, seal, successor::bind};
use crate::db::store::{Keep, Tx};
use crate::sessions::handoff_rows::{load, save};
use crate::sessions::{launch, registry, sight};
use crate::{Estate, guard::approval, projects::project, sys::content, sys::window::Window};

/// Seals the handoff if need be, stops its source from writing, and starts or names one successor.
pub fn approve_rotation(
    estate: &Estate,
    _: &Window,
    id: &HandoffId,
    previewed: &Digest,
    heir: &Heir,
) -> Result<Handoff> {
    let seen = load(&estate.db, id)?;
    seen.must_be(previewed)?;
    approve(estate, &seen, heir, None)
}

/// With `to`, the successor is started on that host and not here.
pub(super) fn approve(estate: &Estate, seen: &Handoff, heir: &Heir, to: Option<Crossing>) -> Result<Handoff> {
    seal::must_lack_nothing(estate, seen)?;
    appoint(estate, seen, heir, to, |tx, handoff| {
        if handoff.state > HandoffState::Sealed {
            return Err(Code::Stale.because(
                format!("This rotation was decided already: it is {}.", handoff.state),
                "Nothing was changed. A rotation has one successor.",
            ));
        }
        handoff.must_be(&seen.snapshot.digest)?;
        if handoff.state == HandoffState::Draft {
            seal::seal(tx, handoff)?;
        }
        handoff.move_to(HandoffState::Approved, tx.now)?;
        fence_source(tx, handoff)?;
        let mut card = compose::card(tx, handoff)?;
        card.detail = format!("Handoff {}", handoff.snapshot.digest);
        approval::carry_out(tx, &mut card)
    })
}

/// For an approved rotation that has no successor, and none on the way.
pub fn choose_successor(estate: &Estate, _: &Window, id: &HandoffId, heir: &Heir) -> Result<Handoff> {
    choose_again(estate, &load(&estate.db, id)?, heir, None)
}

pub(super) fn choose_again(
    estate: &Estate,
    seen: &Handoff,
    heir: &Heir,
    to: Option<Crossing>,
) -> Result<Handoff> {
    appoint(estate, seen, heir, to, |_, handoff| match (handoff.state, &handoff.successor, &handoff.launch) {
        (HandoffState::Approved, None, None) if !handoff.is_moving() => Ok(()),
        _ => {
            Err(Code::Stale
                .because("This rotation is not waiting for a successor.", "Cancel it to start over."))
        }
    })
}

/// Leaves the source as it was before, and the successor as an ordinary session.
pub fn cancel_handoff(estate: &Estate, id: &HandoffId) -> Result<Handoff> {
    cancel(estate, id, false)
}

pub(super) fn cancel(estate: &Estate, id: &HandoffId, is_sources_word: bool) -> Result<Handoff> {
    let (handoff, unstarted) = estate.db.write(Keep::Fact, |tx| {
        let mut handoff = load(tx, id)?;
        if handoff.state == HandoffState::Acknowledged && !is_sources_word {
            return Err(Code::Stale.because(
                "Its successor has acknowledged, and the source's host may have given the work up already.",
                "Nothing was changed. Cancel it on that host.",
            ));
        }
        handoff.move_to(HandoffState::Cancelled, tx.now)?;
        save(tx, &handoff, "Its handoff was cancelled")?;
        approval::withdraw(tx, &handoff.project, ApprovalKind::Rotation, |card| {
            card.subject.as_deref() == Some(id.as_str())
        })?;
        for session in
            (!handoff.is_arrival()).then_some(&handoff.source).into_iter().chain(&handoff.successor)
        {
            unfence(tx, registry::load(tx, session)?, id)?;
        }
        let launch = handoff.launch.as_ref().map(|launch| launch::load(tx, launch)).transpose()?;
        let unstarted = launch.filter(|launch| launch.state.is_pending());
        if let Some(launch) = unstarted.clone() {
            launch::fail(tx, launch, LaunchState::Cancelled, "Its rotation was cancelled.".to_owned())?;
        }
        Ok((handoff, unstarted))
    })?;
    unstarted.iter().for_each(|launch| launch::clear_away(estate, &launch.id));
    handoff.crossing.iter().for_each(|it| crossing::discard(estate, it));
    Ok(handoff)
}

fn appoint(
    estate: &Estate,
    seen: &Handoff,
    heir: &Heir,
    to: Option<Crossing>,
    first: impl FnOnce(&Tx, &mut Handoff) -> Result<()>,
) -> Result<Handoff> {
    let drift = drift(estate, seen)?;
    let (handoff, launch) = estate.db.write(Keep::Fact, |tx| {
        let mut handoff = load(tx, &seen.id)?;
        first(tx, &mut handoff)?;
        (handoff.heir, handoff.problem, handoff.drift) = (Some(heir.clone()), None, drift);
        handoff.crossing = to;
        let launch = if handoff.is_moving() { None } else { call_heir(estate, tx, &mut handoff, heir)? };
        save(tx, &handoff, "Its rotation was approved").map(|()| (handoff, launch))
    })?;
    launch.iter().try_for_each(|launch| launch::drive(estate, launch).map(drop))?;
    estate.outdate_copies(&handoff.project);
    load(&estate.db, &handoff.id)
}

pub(super) fn call_heir(
    estate: &Estate,
    tx: &Tx,
    handoff: &mut Handoff,
    heir: &Heir,
) -> Result<Option<Launch>> {
    let unfit =
        |why: String| Err(Code::Refused.because(why, "Nothing was changed. Choose another successor."));
    match heir {
        Heir::Launch { harness, model } => {
            let planned =
                launch::plan_launch(estate, &handoff.project, *harness, &handoff.checkout, model.as_deref())?;
            let mut launch = Launch { handoff: Some(handoff.id.clone()), ..planned };
            handoff.launch = Some(launch.id.clone());
            launch::order(estate, tx, &mut launch, None, Some(FIRST_PROMPT)).map(|()| Some(launch))
        }
        Heir::Session { id } => {
            let mut session = sight::session(estate, id)?;
            if !session.is_live() || session.fence.is_some() || session.project != handoff.project {
                return unfit(format!(
                    "{} is closed, in another project, or part of a rotation.",
                    session.title
                ));
            }
            bind(tx, handoff, &mut session);
            registry::record(tx, &session, "Chosen as a successor").map(|()| None)
        }
        Heir::NextClear if registry::load(tx, &handoff.source)?.is_live() => Ok(None),
        Heir::NextClear => unfit(format!("{} has closed, so it will not be cleared.", handoff.source_title)),
    }
}

pub(super) fn drift(estate: &Estate, handoff: &Handoff) -> Result<Vec<String>> {
    let Some(pinned) = &handoff.pinned else { return Ok(Vec::new()) };
    Ok(handoff::drift(
        pinned,
        content::of(&project::get(estate, &handoff.project)?, &handoff.checkout).as_ref(),
    ))
}

fn fence_source(tx: &Tx, handoff: &Handoff) -> Result<()> {
    let mut source = registry::load(tx, &handoff.source)?;
    if source.fence.is_some() {
        return Err(Code::Refused.because(
            format!("{} is part of another rotation.", source.title),
            "Finish or cancel that one.",
        ));
    }
    if source.is_live() && !source.tracking.writing.is_empty() {
        return Err(Code::Refused.because(
            format!("{} has a write in flight.", source.title),
            "Nothing was changed. Wait for it to end, or press Esc in its terminal.",
        ));
    }
    source.fence = Some(Fence { kind: FenceKind::HandingOver, handoff: handoff.id.clone() });
    registry::record(tx, &source, "")
}

fn unfence(tx: &Tx, mut session: Session, id: &HandoffId) -> Result<()> {
    let Some(fence) = session.fence.take_if(|fence| fence.handoff == *id) else { return Ok(()) };
    session.untell(Deliverable::Handoff(id.clone()));
    session.tell(Notice::quiet(cancelled(fence.kind == FenceKind::Inheriting)));
    registry::record(tx, &session, "")
}
