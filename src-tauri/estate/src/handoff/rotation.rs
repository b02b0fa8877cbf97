//! A rotation. Each step is one transaction, and the source stays the owner of its work until the last.

use watchbill_core::{
    Code, Result,
    approval::ApprovalKind,
    frame::Framed,
    handoff::{self, Handoff, HandoffState, Heir},
    id::{Digest, HandoffId},
    launch::{Launch, LaunchState},
    notice::{Notice, Parcel},
    session::{Fence, FenceKind, NUMBERED, Session},
};

use super::{compose, load, save};
use crate::{
    Estate, approval, content, launch, lease, ledger, project,
    registry::{self, Actor, Caller},
    store::{Keep, Tx},
    window::Window,
};

const FIRST_PROMPT: &str = "You are taking over from another session. Read the handoff that Watchbill gives you, \
                            acknowledge it, and take its first safe action.";

impl Estate {
    /// Seals the handoff if need be, stops its source from writing, and starts or names one successor.
    pub fn approve_rotation(
        &self,
        _: &Window,
        id: &HandoffId,
        previewed: &Digest,
        heir: &Heir,
    ) -> Result<Handoff> {
        self.settle()?;
        let seen = load(&self.db, id)?;
        let sealing = (seen.state == HandoffState::Draft).then(|| self.sealing(&seen)).transpose()?;
        self.appoint(&seen, heir, |tx, handoff| {
            if handoff.state > HandoffState::Sealed {
                return Err(Code::Stale.because(
                    format!("This rotation was decided already: it is {}.", handoff.state),
                    "Nothing was changed. A rotation has one successor.",
                ));
            }
            handoff.must_be(previewed)?;
            sealing
                .filter(|_| handoff.state == HandoffState::Draft)
                .map_or(Ok(()), |it| it.apply(tx, handoff))?;
            handoff.move_to(HandoffState::Approved, tx.now)?;
            fence_source(tx, handoff)?;
            let mut card = compose::card(tx, handoff)?;
            card.detail = format!("Handoff {}", handoff.snapshot.digest);
            approval::carry_out(tx, &mut card)
        })
    }

    /// For an approved rotation that has no successor, and none on the way.
    pub fn choose_successor(&self, _: &Window, id: &HandoffId, heir: &Heir) -> Result<Handoff> {
        self.settle()?;
        self.appoint(&load(&self.db, id)?, heir, |_, handoff| {
            match (handoff.state, &handoff.successor, &handoff.launch) {
                (HandoffState::Approved, None, None) => Ok(()),
                _ => Err(Code::Stale
                    .because("This rotation is not waiting for a successor.", "Cancel it to start over.")),
            }
        })
    }

    /// Leaves the source as it was before, and the successor as an ordinary session.
    pub fn cancel_handoff(&self, actor: &Actor, id: &HandoffId) -> Result<Handoff> {
        actor.must_be_owner("cancel a handoff")?;
        let (handoff, unstarted) = self.db.write(Keep::Fact, |tx| {
            let mut handoff = load(tx, id)?;
            handoff.move_to(HandoffState::Cancelled, tx.now)?;
            save(tx, &handoff, "Its handoff was cancelled")?;
            approval::withdraw(tx, &handoff.project, ApprovalKind::Rotation, |card| {
                card.subject.as_deref() == Some(id.as_str())
            })?;
            for session in [&handoff.source].into_iter().chain(&handoff.successor) {
                unfence(tx, registry::load(tx, session)?, id)?;
            }
            let launch = handoff.launch.as_ref().map(|launch| launch::load(tx, launch)).transpose()?;
            let unstarted = launch.filter(|launch| launch.state.is_pending());
            if let Some(launch) = unstarted.clone() {
                launch::fail(tx, launch, LaunchState::Cancelled, "Its rotation was cancelled.".to_owned())?;
            }
            Ok((handoff, unstarted))
        })?;
        unstarted.iter().for_each(|launch| self.clear_away(&launch.id));
        Ok(handoff)
    }

    /// Gives the successor all of its handoff, which delivers one that a hook could only announce.
    pub fn fetch_handoff(&self, caller: &Caller, id: &HandoffId) -> Result<Framed> {
        self.as_successor(caller, id, |tx, handoff, successor| {
            if handoff.state == HandoffState::Approved {
                handoff.move_to(HandoffState::Delivered, tx.now)?;
            }
            successor.untell(Parcel::Handoff(id.clone()));
            Ok("")
        })
        .map(|handoff| handoff.delivery())
    }

    /// The successor's echo of the digest. Role and leases move, and the source is archived, in this one transaction.
    pub fn acknowledge_handoff(&self, caller: &Caller, id: &HandoffId, digest: &Digest) -> Result<Handoff> {
        let handoff = self.as_successor(caller, id, |tx, handoff, successor| {
            handoff.must_be(digest)?;
            if handoff.state == HandoffState::Approved {
                return Err(Code::Refused.because("You have not read this handoff yet.", "Fetch it first."));
            }
            handoff.move_to(HandoffState::Acknowledged, tx.now)?;
            take_over(tx, handoff, successor)?;
            handoff.move_to(HandoffState::Complete, tx.now).map(|()| "Its successor took over")
        })?;
        self.refresh_copies(&self.project(&handoff.project)?);
        Ok(handoff)
    }

    fn appoint(
        &self,
        seen: &Handoff,
        heir: &Heir,
        first: impl FnOnce(&Tx, &mut Handoff) -> Result<()>,
    ) -> Result<Handoff> {
        let drift = self.drift(seen)?;
        let (handoff, launch) = self.db.write(Keep::Fact, |tx| {
            let mut handoff = load(tx, &seen.id)?;
            first(tx, &mut handoff)?;
            (handoff.heir, handoff.problem, handoff.drift) = (Some(heir.clone()), None, drift);
            let launch = self.call_heir(tx, &mut handoff, heir)?;
            save(tx, &handoff, "Its rotation was approved").map(|()| (handoff, launch))
        })?;
        launch.iter().try_for_each(|launch| self.drive(launch).map(drop))?;
        self.refresh_copies(&self.project(&handoff.project)?);
        load(&self.db, &handoff.id)
    }

    fn call_heir(&self, tx: &Tx, handoff: &mut Handoff, heir: &Heir) -> Result<Option<Launch>> {
        let unfit =
            |why: String| Err(Code::Refused.because(why, "Nothing was changed. Choose another successor."));
        match heir {
            Heir::Launch { harness, model } => {
                let planned =
                    self.plan_launch(&handoff.project, *harness, &handoff.checkout, model.as_deref())?;
                let mut launch = Launch { handoff: Some(handoff.id.clone()), ..planned };
                handoff.launch = Some(launch.id.clone());
                self.order(tx, &mut launch, false, Some(FIRST_PROMPT)).map(|()| Some(launch))
            }
            Heir::Session { id } => {
                let mut session = self.session(id)?;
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
            Heir::NextClear => {
                unfit(format!("{} has closed, so it will not be cleared.", handoff.source_title))
            }
        }
    }

    /// Runs `step` for the successor alone, with the drift as it is now.
    fn as_successor(
        &self,
        caller: &Caller,
        id: &HandoffId,
        step: impl FnOnce(&Tx, &mut Handoff, &mut Session) -> Result<&'static str>,
    ) -> Result<Handoff> {
        let (session, seen) = (super::session_of(caller)?, load(&self.db, id)?);
        let mut drift = self.drift(&seen)?;
        self.db.write(Keep::Fact, |tx| {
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
            save(tx, &handoff, activity).map(|()| handoff)
        })
    }

    fn drift(&self, handoff: &Handoff) -> Result<Vec<String>> {
        let Some(pinned) = &handoff.pinned else { return Ok(Vec::new()) };
        Ok(handoff::drift(pinned, content::of(&self.project(&handoff.project)?, &handoff.checkout).as_ref()))
    }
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
    session.untell(Parcel::Handoff(id.clone()));
    session.tell(Framed::say(match fence.kind {
        FenceKind::Inheriting => "the owner cancelled the handoff. That work is not yours.",
        _ => "the owner cancelled the rotation. The work is still yours, and you can write again.",
    }));
    registry::record(tx, &session, "")
}

fn elsewhere(handoff: &Handoff, successor: &Session) -> Option<String> {
    let (work, own) = (handoff.checkout.display(), successor.checkout.display());
    (handoff.checkout != successor.checkout).then(|| format!("the work is in {work}, while you are in {own}"))
}

fn bind(tx: &Tx, handoff: &mut Handoff, successor: &mut Session) {
    (handoff.successor, handoff.steps.successor_seen) = (Some(successor.id.clone()), Some(tx.now));
    handoff.drift.extend(elsewhere(handoff, successor));
    successor.fence = Some(Fence { kind: FenceKind::Inheriting, handoff: handoff.id.clone() });
    successor.tell(Notice::carrying(
        Parcel::Handoff(handoff.id.clone()),
        handoff.delivery(),
        handoff.announcement(),
    ));
}

fn take_over(tx: &Tx, handoff: &Handoff, successor: &mut Session) -> Result<()> {
    let mut source = registry::load(tx, &handoff.source)?;
    let role = source.role.clone();
    lease::pass(tx, &mut source, successor)?;
    crate::task::pass(tx, &mut source, successor)?;
    source.fence = Some(Fence { kind: FenceKind::Archived, handoff: handoff.id.clone() });
    source.tracking.closed_out = true;
    source.take_role(&project::load(tx, &source.project)?.name, format!("FORMER {role}"));
    source.tell(Framed::say("a successor has taken over this session's work. Change nothing more."));
    registry::record(tx, &source, "Archived")?;

    (successor.fence, successor.predecessor) = (None, Some(source.id));
    successor.tracking.plan.goal = successor.tracking.plan.goal.take().or(source.tracking.plan.goal);
    // A dead source's number can have gone to a newcomer since.
    let live = registry::live_in(tx, &handoff.project)?;
    let is_reused = role.starts_with(NUMBERED) && live.iter().any(|other| other.role == role);
    let role = if is_reused { successor.role.clone() } else { role };
    registry::give_role(tx, successor, &role)?;
    let digest = &handoff.snapshot.digest.as_str()[..12];
    ledger::note(
        tx,
        &handoff.project,
        &format!("A new {role} took over from {}, by handoff {digest}", handoff.source_title),
    )
}

pub fn successor_started(tx: &Tx, id: &HandoffId, session: &mut Session) -> Result<()> {
    let mut handoff = load(tx, id)?;
    if handoff.state != HandoffState::Approved || handoff.successor.is_some() {
        return Ok(());
    }
    bind(tx, &mut handoff, session);
    save(tx, &handoff, "Its successor started")
}

/// `session` follows a `/clear` of `cleared`.
pub fn follow_clear(tx: &Tx, cleared: &Session, session: &mut Session) -> Result<()> {
    match super::active(tx, &cleared.id)? {
        Some(handoff) if handoff.heir == Some(Heir::NextClear) => successor_started(tx, &handoff.id, session),
        _ => Ok(()),
    }
}

/// A hook has handed the whole of it over.
pub fn delivered(tx: &Tx, id: &HandoffId) -> Result<()> {
    let mut handoff = load(tx, id)?;
    match handoff.move_to(HandoffState::Delivered, tx.now) {
        Ok(()) => save(tx, &handoff, ""),
        Err(_) => Ok(()),
    }
}

pub fn stall(tx: &Tx, id: &HandoffId, why: String) -> Result<()> {
    let mut handoff = load(tx, id)?;
    if handoff.state.is_over() {
        return Ok(());
    }
    tx.alert(
        &registry::load(tx, &handoff.source)?,
        &format!("The rotation of {} has stalled", handoff.source_title),
    )?;
    handoff.lose_successor(why);
    save(tx, &handoff, "")
}

/// No second successor is started unasked, so a rotation that loses its successor waits for the owner.
pub fn session_closed(tx: &Tx, session: &mut Session, was_cleared: bool) -> Result<()> {
    let Some(Fence { kind, handoff: id }) = session.fence.clone() else { return Ok(()) };
    let handoff = load(tx, &id)?;
    match kind {
        FenceKind::Inheriting => {
            session.fence = None;
            session.untell(Parcel::Handoff(id.clone()));
            stall(tx, &id, "The successor closed before it acknowledged the handoff.".to_owned())
        }
        FenceKind::HandingOver
            if !was_cleared && handoff.heir == Some(Heir::NextClear) && handoff.successor.is_none() =>
        {
            stall(tx, &id, "The source closed without a /clear.".to_owned())
        }
        _ => Ok(()),
    }
}
