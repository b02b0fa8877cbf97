//! The end of a turn, of a lane and of a session.

use std::time::Duration;

use watchbill_core::base::frame::Framed;
use watchbill_core::model::completion::{CheckResult, CheckState, GateState};
use watchbill_core::model::health::{HealthMoment, Release};
use watchbill_core::model::hook::{Background, LaneSighting, Moment, Reply};
use watchbill_core::model::session::{Ending, Session, StatusEvent};
use watchbill_core::model::{policy::Check, quota::TurnFailure};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Result, prompts, rules};
use watchbill_harness::{Quirk, adapter, has_quirk};

use super::Hook;
use crate::db::store::{Keep, Tx};
use crate::guard::{completion, lease};
use crate::sessions::{health, lane, quota, registry};
use crate::{db::outcomes, flows::commits, flows::life, sys::process, views::copies, work::worktree};

impl Hook<'_> {
    pub(super) fn stop(&self, background: Option<&[Background]>) -> Result<Reply> {
        self.point_at_rest();
        let checks = match &self.known {
            Some(session) if session.tracking.is_stopping => Vec::new(),
            // A worker's gate ran as it reported.
            Some(session) if session.tracking.assignment.as_ref().is_some_and(|work| work.has_reported) => {
                Vec::new()
            }
            // They would fail for want of what is being installed.
            Some(_) if worktree::is_being_set_up(&self.checkout) => {
                let untried = |check: &Check| CheckResult {
                    name: check.name.0.clone(),
                    state: CheckState::Unknown,
                    why: "the worktree was still being set up".to_owned(),
                };
                self.policy.checks.iter().map(untried).collect()
            }
            Some(session) if session.is_live() && !self.policy.checks.is_empty() => {
                let limit =
                    (adapter(self.event.harness).hook_limit)(&self.estate.layout.user, &self.event.moment);
                let deadline = self.started + rules::reach::patience(Duration::MAX, limit);
                completion::check_turn(self.estate, &self.project, session, &self.policy, deadline)?
            }
            _ => Vec::new(),
        };
        let keep = if checks.is_empty() { Keep::Activity } else { Keep::Fact };
        let mut has_banked = false;
        let (session, reply) = self.update(keep, Some(self.head()), |tx, session| {
            let banked = lane::banked_count(tx, &session.project)?;
            if let Some(running) = background.filter(|running| !running.contains(&Background::Lanes)) {
                lane::lose(tx, session, |lane| !running.contains(&Background::One(lane.clone())))?;
            }
            has_banked = lane::banked_count(tx, &session.project)? > banked;
            lane::forget_asked(tx, session, None)?;
            session.tracking.has_replied = true;
            session.tracking.changing.retain(|it| it.call.lane != self.event.lane);
            health::review(tx, session, &self.policy, HealthMoment::BeforeCloseout)?;
            let gate = self.gate(tx, session, checks)?;
            let (reply, activity) = match gate {
                Reply::Block(why) => (Reply::Block(why), "Its stop was not earned"),
                // What came during its last reply would otherwise be stranded.
                gate if session.is_live() && session.has_waking_notice() => {
                    let waiting = self.with_notices(Framed::default(), session);
                    (
                        if waiting.is_empty() { gate } else { Reply::GoOn(waiting) },
                        "Goes on, with what waited for it",
                    )
                }
                gate => (gate, ""),
            };
            if matches!(reply, Reply::Block(_) | Reply::GoOn(_)) {
                session.tracking.is_stopping = false;
                session.tracking.expects_echo = has_quirk(session.harness, Quirk::EchoesBlock);
                registry::record(tx, session, activity)?;
            } else {
                session.tracking.is_unread = true;
                completion::let_go(tx, session)?;
                let release = match rules::health::release(
                    session.vitals.live_lanes,
                    background.map(<[Background]>::len),
                ) {
                    Release::Unknown if has_quirk(session.harness, Quirk::HidesBackground) => {
                        Release::Unsupported
                    }
                    seen => seen,
                };
                life::end_turn(tx, session, "Finished its turn", release)?;
                // A turn that ends red has been noted as failed.
                if !matches!(reply, Reply::Warn(_)) {
                    outcomes::note(tx, AwayOutcome::Finished, &*session, "Finished its turn")?;
                }
            }
            Ok((session.clone(), reply))
        })?;
        health::read_late_usage(self.estate, &session)?;
        if keep == Keep::Fact || has_banked {
            copies::refresh_copies(self.estate, &self.project);
        }
        Ok(reply)
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.event.lane.is_none() && self.known.as_ref().is_some_and(|it| it.tracking.is_stopping)
    }

    pub(super) fn interrupt(&self) -> Result<Reply> {
        self.update(Keep::Activity, None, |tx, session| self.end_interrupted(tx, session))
    }

    /// Where no hook can end a turn, each call is refused until the model ends it.
    pub(super) fn end_interrupted(&self, tx: &Tx, session: &mut Session) -> Result<Reply> {
        let reason = prompts::steering::interruption();
        if !has_quirk(session.harness, Quirk::CannotHalt) {
            return life::end_turn(tx, session, "Interrupted", Release::Unknown)
                .map(|()| Reply::Halt(reason));
        }
        let is_ahead = matches!(self.event.moment, Moment::BeforeTool(_));
        registry::save(tx, session)
            .map(|()| if is_ahead { Reply::Deny(reason) } else { Reply::Context(reason) })
    }

    pub(super) fn fail(&self, failure: &TurnFailure) -> Result<Reply> {
        self.update(Keep::Activity, None, |tx, session| {
            // The transcript goes first, since it may know when the limit resets.
            health::review(tx, session, &self.policy, HealthMoment::MaterialTransition)?;
            quota::note_failure(tx, session, failure, tx.now)?;
            registry::save(tx, session)
        })?;
        self.note(StatusEvent::TurnOver, "")
    }

    fn gate(&self, tx: &Tx, session: &mut Session, checks: Vec<CheckResult>) -> Result<Reply> {
        if checks.is_empty() {
            // A turn that has undone its change no longer owes the check that blocked it.
            session.gate.take_if(|gate| gate.state == GateState::NotEarned);
            return Ok(Reply::Nothing);
        }
        let gate =
            completion::conclude(tx, &self.estate.layout, session, &self.project, &self.policy, checks)?;
        Ok(match (gate.state, completion::first_failure(tx, session, &gate)?) {
            (GateState::NotEarned, Some(run)) => {
                Reply::Block(prompts::completion::failure(prompts::completion::AT_STOP, &run))
            }
            (GateState::Red, _) => Reply::Warn(prompts::notices::ended_failing(&gate)),
            _ => Reply::Nothing,
        })
    }

    pub(super) fn lane_start(&self, seen: &LaneSighting) -> Result<Reply> {
        self.update(Keep::Activity, None, |tx, session| {
            let lane = lane::start(tx, session, seen)?;
            health::review(tx, session, &self.policy, HealthMoment::MaterialTransition)?;
            registry::record(tx, session, &format!("A lane started: {}", lane.label()))
                .map(|()| Reply::Nothing)
        })
    }

    pub(super) fn lane_stop(&self, seen: &LaneSighting) -> Result<Reply> {
        self.update(Keep::Fact, None, |tx, session| {
            let is_first = lane::finish(tx, session, seen)?;
            session.tracking.writing.retain(|call| call.lane.as_ref() != Some(&seen.thread_id));
            session.tracking.changing.retain(|it| it.call.lane.as_ref() != Some(&seen.thread_id));
            health::review(tx, session, &self.policy, HealthMoment::MaterialTransition)?;
            if session.turn_started_at.is_none() && session.vitals.live_lanes == 0 {
                lease::release(tx, session)?;
            }
            registry::record(tx, session, if is_first { "A lane finished, and was banked" } else { "" })
        })?;
        copies::refresh_copies(self.estate, &self.project);
        Ok(Reply::Nothing)
    }

    pub(super) fn end(&self, ending: Ending) -> Result<Reply> {
        self.known.iter().for_each(|session| commits::record_unended(self.estate, session));
        let has_spent = self.update(Keep::Fact, Some(self.head()), |tx, session| {
            life::close(tx, session, ending).map(|()| session.tracking.meter.counted > 0)
        })?;
        copies::refresh_copies(self.estate, &self.project);
        // It sums weeks of sessions, and a harness that is closing waits only a moment.
        if has_spent {
            process::detach(&self.estate.layout, &["copy-spend", self.project.id.as_str()]);
        }
        Ok(Reply::Nothing)
    }
}
