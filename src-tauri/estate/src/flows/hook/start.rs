//! What a session is told as it opens and as a turn begins, and what is kept before a compaction.

use watchbill_core::Result;
use watchbill_core::base::{frame::Framed, limits::REPLY_BYTES};
use watchbill_core::model::health::HealthMoment;
use watchbill_core::model::hook::{Moment, Reply, StartCause};
use watchbill_core::model::notice::Deliverable;
use watchbill_core::model::project::{Observed, TreeState};
use watchbill_core::model::session::{OPEN_QUESTION, Session, StatusEvent};
use watchbill_core::prompts::{opening, packet::Size, steering};
use watchbill_harness::{Quirk, has_quirk};

use super::{Hook, queue};
use crate::flows::{life, settle, upkeep};
use crate::sessions::{health, lane, registry};
use crate::sys::{faults, git};
use crate::{db::store::Keep, guard::completion, views::packet};

impl Hook<'_> {
    pub(super) fn start(&self, cause: StartCause) -> Result<Reply> {
        settle::settle(self.estate)?;
        let tree = git::state(&self.project, &self.checkout);
        let head = tree.known().map(|tree| tree.head.clone());
        let opened = self.update(Keep::Activity, head, |tx, session| {
            if life::start_trails_prompt(session, self.event) {
                return registry::save(tx, session).map(|()| None);
            }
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
            // Its opening has the goal.
            session.untell(Deliverable::Goal);
            tree.known().into_iter().for_each(|tree| session.tracking.believe(tree));
            health::review(tx, session, &self.policy, moment)?;
            // A launch is likely to have a prompt on its command line.
            session.tracking.opening_due = has_quirk(self.event.harness, Quirk::LosesOpening)
                && (cause != StartCause::Fresh || session.terminal.is_some());
            if session.tracking.opening_due {
                return registry::record(tx, session, activity).map(|()| None);
            }
            let has_checkpoint = std::mem::take(&mut session.tracking.checkpoint_due);
            registry::record(tx, session, activity).map(|()| Some((session.clone(), has_checkpoint)))
        })?;
        let Some((session, has_checkpoint)) = opened else { return Ok(Reply::Nothing) };
        let opening = self.opening(&session, tree, has_checkpoint)?;
        if session.tracking.notices.is_empty() {
            return Ok(Reply::Context(opening));
        }
        self.update_again(&session, |_, session| Ok(Reply::Context(self.with_notices(opening, session))))
    }

    fn opening(&self, session: &Session, tree: Observed<TreeState>, has_checkpoint: bool) -> Result<Framed> {
        let own = opening::introduction(
            session.owner_mark(),
            &self.estate.layout.command(),
            self.is_watch_only(session),
        );
        Ok(own.then(packet::packet_with(
            self.estate,
            &self.caller(session),
            tree,
            Size::Opening,
            has_checkpoint,
        )?))
    }

    /// Puts an opening that no start hook could deliver in front of `reply`. That stands if this fails.
    pub(super) fn with_late_opening(&self, session: &Session, reply: Reply) -> Reply {
        let said = match &reply {
            _ if !session.tracking.opening_due || session.tracking.unseen_lanes > 0 => return reply,
            Reply::Context(said) => said.clone(),
            Reply::Nothing => Framed::default(),
            _ => return reply,
        };
        let tree = git::state(&self.project, &self.checkout);
        let opened =
            self.opening(session, tree.clone(), session.tracking.checkpoint_due).and_then(|opening| {
                // A harness can cut what follows a tool's output. The opening then goes with the next.
                let is_too_long =
                    !said.is_empty() && opening.as_str().len() + said.as_str().len() > REPLY_BYTES;
                if is_too_long && matches!(self.event.moment, Moment::AfterTool(_)) {
                    return Ok(Reply::Context(said));
                }
                self.update_again(session, |_, session| {
                    tree.known().into_iter().for_each(|tree| session.tracking.believe(tree));
                    (session.tracking.opening_due, session.tracking.checkpoint_due) = (false, false);
                    Ok(Reply::Context(opening.then(said)))
                })
            });
        opened.inspect_err(|fault| faults::record(&self.estate.layout, fault)).unwrap_or(reply)
    }

    pub(super) fn prompt(&self, prompt: &str) -> Result<Reply> {
        if self.known.as_ref().is_some_and(|session| session.tracking.expects_echo) {
            return self.update(Keep::Activity, None, |tx, session| {
                session.tracking.expects_echo = false;
                registry::save(tx, session).map(|()| Reply::Nothing)
            });
        }
        let is_bell = prompt.trim() == steering::BELL;
        // With nothing behind it, the bell would only spend a turn.
        if is_bell && self.known.as_ref().is_some_and(|it| it.is_live() && it.tracking.notices.is_empty()) {
            return self.update(Keep::Activity, None, |tx, session| {
                session.tracking.ring = None;
                registry::save(tx, session).map(|()| Reply::Block(steering::nothing_waits()))
            });
        }
        let routes = if is_bell { &[] } else { &self.policy.routes[..] };
        // A prompt can be queued while a call runs.
        if self.known.as_ref().is_none_or(|session| session.tracking.changing.is_empty()) {
            self.point_at_rest();
        }
        let (session, reply) = self.update(Keep::Activity, None, |tx, session| {
            session.observe(StatusEvent::TurnBegan, tx.now);
            session.observe(StatusEvent::DoneWaiting(OPEN_QUESTION.to_owned()), tx.now);
            session.tracking.blocks = 0;
            session.let_replies_wake(true);
            if !is_bell {
                session.tracking.check_wakes = 0;
            }
            lane::forget_asked(tx, session, None)?;
            health::review(tx, session, &self.policy, HealthMoment::MaterialTransition)?;
            queue::note_receipts(tx, session, prompt)?;
            let tracking = &mut session.tracking;
            // Its lanes hear of nothing, and may still be at the task.
            let ended = tracking.withdrawn.take_if(|_| session.vitals.live_lanes == 0);
            let ended = ended.map(|work| watchbill_core::prompts::task::withdrawn(&work.task));
            let nudges = [ended, opening::route(routes, prompt)];
            let mut said = self.with_notices(nudges.into_iter().flatten().collect(), session);
            if self.awaits_the_turns_end(&said, session, is_bell) {
                said = said.then(steering::end_this_turn());
            }
            let reply = Reply::context(said);
            registry::record(tx, session, "Got a prompt").map(|()| (session.clone(), reply))
        })?;
        // A session can outlast many days with the window closed.
        upkeep::start_upkeep_if_due(self.estate);
        completion::note_baseline(self.estate, &self.project, &session, &self.policy)?;
        Ok(self.with_late_opening(&session, reply))
    }

    pub(super) fn before_compaction(&self) -> Result<Reply> {
        self.update(Keep::Fact, None, |tx, session| {
            if self.event.lane.is_some() {
                return Ok(Reply::Nothing);
            }
            // Claude Code announces each try at a summary, and they are all for one compaction.
            session.vitals.compactions += u32::from(!session.tracking.checkpoint_due);
            session.take_checkpoint(tx.now);
            session.tracking.checkpoint_due = true;
            registry::record(tx, session, "Checkpointed, ahead of a compaction").map(|()| Reply::Nothing)
        })
    }
}
