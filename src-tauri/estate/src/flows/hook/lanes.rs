//! The spawn gate: for a lane that is asked for, one that is sent on again, and one that starts with no request.

use std::{thread, time::Duration};

use watchbill_core::base::frame::Framed;
use watchbill_core::model::lane::{Lane, LaneState, Spawn};
use watchbill_core::model::{hook::HookEvent, hook::Tool, lane as lanes, session::Session};
use watchbill_core::{Result, prompts};
use watchbill_harness::{Quirk, adapter, has_quirk};

use super::Hook;
use crate::db::store::{Db, Tx};
use crate::sessions::{health, lane, registry};

const LOOK_EVERY: Duration = Duration::from_millis(200);

impl Hook<'_> {
    pub(super) fn spawn_gate(&self, tx: &Tx, session: &Session, tool: &Tool) -> Result<Option<Framed>> {
        let again = resting(tx, session, tool)?.map(|it| it.spawn.unwrap_or_default());
        let spawns: Vec<&Spawn> = tool.spawns().iter().chain(&again).collect();
        if spawns.is_empty() {
            return Ok(None);
        }
        // A request that is delivered twice must not be counted against itself.
        let Some(mut others) = counted(tx, session)? else { return Ok(Some(uncounted())) };
        others.retain(|it| self.event.call.is_none() || lane::call_of(it) != self.event.call.as_ref());
        let at_once = lanes::at_once(&others);
        Ok(spawns
            .iter()
            .find_map(|spawn| prompts::lane::refusal(spawn, &self.policy.lanes, at_once, session.health)))
    }

    /// For a call that has passed the gate.
    pub(super) fn send_on(&self, tx: &Tx, session: &mut Session, tool: &Tool) -> Result<()> {
        let Some(mut lane) = resting(tx, session, tool)? else { return Ok(()) };
        lane::set_running(tx, &mut lane)?;
        health::measure(tx, session)
    }

    /// No hook can keep a workflow from starting its lanes, so those past the limit wait at their first tool call.
    pub(super) fn wait_for_a_place(&self) -> Result<()> {
        let Some(session) = self.known.as_ref().filter(|it| !self.is_watch_only(it)) else { return Ok(()) };
        let db = &self.estate.db;
        let lane = self.calling_lane(db, session)?;
        let Some(lane) = lane.filter(|lane| self.unasked(lane).is_some()) else { return Ok(()) };
        let (most, deadline) = (self.policy.lanes.max_at_once, self.timing().deadline);
        while most > 0
            && lanes::ahead_of(&lane, &lane::open(db, &session.id)?) >= most
            && std::time::Instant::now() < deadline
        {
            thread::sleep(LOOK_EVERY);
        }
        Ok(())
    }

    /// A lane that calls a tool is running, whatever was thought of it. One that nothing asked for is judged now.
    pub(super) fn admit_lane(&self, tx: &Tx, session: &mut Session) -> Result<Option<Framed>> {
        let Some(mut lane) = self.calling_lane(tx, session)? else { return Ok(None) };
        if lane.state == LaneState::Running && lane.tracking.is_admitted {
            return Ok(None);
        }
        let mut refusal = None;
        if let Some((spawn, transcript)) = self.unasked(&lane) {
            refusal = match counted(tx, session)? {
                Some(open) => prompts::lane::refusal(
                    &spawn,
                    &self.policy.lanes,
                    lanes::ahead_of(&lane, &open),
                    session.health,
                ),
                None => Some(uncounted()),
            };
            (lane.spawn, lane.tracking.transcript) = (Some(lane::as_kept(&spawn)), Some(transcript));
        }
        lane.tracking.is_admitted = refusal.is_none();
        lane::set_running(tx, &mut lane)?;
        health::measure(tx, session)?;
        Ok(refusal.map(|why| why.then(prompts::lane::refused_lane_is_you())))
    }

    fn calling_lane(&self, db: &Db, session: &Session) -> Result<Option<Lane>> {
        self.event.lane.as_ref().map_or(Ok(None), |thread| lane::by_thread(db, &session.id, thread))
    }

    fn unasked(&self, lane: &Lane) -> Option<(Spawn, std::path::PathBuf)> {
        let thread = lane.thread_id.as_ref().filter(|_| !lane.tracking.is_admitted)?;
        (adapter(self.event.harness).unasked_lane)(self.event.transcript.as_ref()?, thread)
    }
}

/// The same event under its session's id, if it names only the lane that started its own.
pub(super) fn rooted(db: &Db, event: &HookEvent) -> Result<Option<HookEvent>> {
    let Some(own) = event.lane.as_ref().filter(|_| has_quirk(event.harness, Quirk::LanesNameOnlyParent))
    else {
        return Ok(None);
    };
    let Some(id) = lane::session_of(db, &event.thread_id)?.or(lane::session_of(db, own)?) else {
        return Ok(None);
    };
    let session = registry::load(db, &id)?;
    Ok(Some(HookEvent { thread_id: session.thread_id, transcript: None, ..event.clone() }))
}

/// The lane that a call would set going again.
fn resting(db: &Db, session: &Session, tool: &Tool) -> Result<Option<Lane>> {
    let Tool::SendOn(name) = tool else { return Ok(None) };
    Ok(lane::named(db, &session.id, name)?.filter(|lane| lane.state != LaneState::Running))
}

/// The session's open lanes. `None` if one can't be read, since it may be running.
fn counted(tx: &Tx, session: &Session) -> Result<Option<Vec<lanes::Lane>>> {
    tx.if_readable(tx.whole(|| lane::open(tx, &session.id)))
}

fn uncounted() -> Framed {
    watchbill_core::prompts::write_gate::unreadable("this session's lanes")
}
