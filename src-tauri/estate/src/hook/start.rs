//! What a session is told as it opens and as a turn begins, and what is kept before a compaction.

use watchbill_core::{
    Result,
    frame::Framed,
    health::HealthMoment,
    hook::{Reply, StartCause},
    laws,
    packet::Size,
    session::Sign,
};

use super::Hook;
use crate::{git, health, lane, registry, store::Keep};

impl Hook<'_> {
    pub(super) fn start(&self, cause: StartCause) -> Result<Reply> {
        self.estate.settle()?;
        let tree = git::state(&self.project, &self.checkout);
        let head = tree.known().map(|tree| tree.head.clone());
        let (session, has_checkpoint) = self.update(Keep::Activity, head, |tx, session| {
            let (activity, moment) = match cause {
                StartCause::Fresh => ("Started", HealthMoment::Start),
                StartCause::Resume => ("Resumed", HealthMoment::Start),
                StartCause::Clear => ("Started afresh after /clear", HealthMoment::Start),
                StartCause::Compaction => ("Compacted its context", HealthMoment::AfterCompaction),
            };
            if cause == StartCause::Compaction {
                // The replies so far measure the context that has just been emptied.
                health::measure(tx, session)?;
                session.vitals.context_tokens = None;
            }
            session.tracking.has_replied = false;
            tree.known().into_iter().for_each(|tree| session.tracking.believe(tree));
            health::review(tx, session, &self.policy, moment)?;
            let has_checkpoint = std::mem::take(&mut session.tracking.checkpoint_due);
            registry::record(tx, session, activity).map(|()| (session.clone(), has_checkpoint))
        })?;
        let laws = laws::opening(&self.estate.site.command(), &self.policy, self.is_watch_only(&session));
        let packet = self.estate.packet_with(&self.caller(&session), tree, Size::Opening, has_checkpoint)?;
        let opening = laws.then(packet);
        if session.tracking.notices.is_empty() {
            return Ok(Reply::Context(opening));
        }
        self.update_again(&session, |tx, session| self.with_notices(tx, opening, session))
    }

    pub(super) fn prompt(&self, prompt: &str) -> Result<Reply> {
        let (session, reply) = self.update(Keep::Activity, None, |tx, session| {
            session.observe(Sign::TurnBegan, tx.now);
            session.tracking.blocks = 0;
            lane::forget_asked(tx, session, None)?;
            health::review(tx, session, &self.policy, HealthMoment::MaterialTransition)?;
            let tracking = &mut session.tracking;
            let is_due = self.policy.nudges.ledger && tracking.has_unlogged_work && !tracking.was_reminded;
            tracking.was_reminded |= is_due;
            let nudges = [is_due.then(laws::ledger_reminder), laws::route(&self.policy.routes, prompt)];
            let reply = self.with_notices(tx, nudges.into_iter().flatten().collect::<Framed>(), session)?;
            registry::record(tx, session, "Got a prompt").map(|()| (session.clone(), reply))
        })?;
        self.estate.note_baseline(&self.project, &session, &self.policy)?;
        Ok(reply)
    }

    pub(super) fn before_compaction(&self) -> Result<Reply> {
        self.update(Keep::Fact, None, |tx, session| {
            if self.event.lane.is_some() {
                return Ok(Reply::Nothing);
            }
            session.vitals.compactions += 1;
            session.take_checkpoint(tx.now);
            session.tracking.checkpoint_due = true;
            registry::record(tx, session, "Checkpointed, ahead of a compaction").map(|()| Reply::Nothing)
        })
    }
}
