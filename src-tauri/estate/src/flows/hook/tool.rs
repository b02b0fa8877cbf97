//! Around a tool call. For one that only reads, that is one transaction, with no git call and no sync.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use watchbill_core::base::frame::Framed;
use watchbill_core::model::approval::{Approval, ApprovalState};
use watchbill_core::model::health::{Health, HealthMoment, Release};
use watchbill_core::model::hook::{Reply, Tool};
use watchbill_core::model::session::{Call, Changing, OPEN_QUESTION, Session, StatusEvent, Wait};
use watchbill_core::model::{self, project};
use watchbill_core::prompts::{notices, write_gate};
use watchbill_core::rules::{away::AwayOutcome, health::Assessment};
use watchbill_core::{Result, rules};
use watchbill_gate::{Judgement, Place, Verdict, Writes};
use watchbill_harness::{Quirk, adapter, has_quirk};

use super::{Hook, write::inspect};
use crate::db::store::{Keep, Tx};
use crate::guard::ask::{self, Request, Timing};
use crate::guard::{gate, lease};
use crate::sessions::{health, lane, registry};
use crate::{db::outcomes, flows::life, guard::undo::Setting, peers::peer, work::task};

const CALLS_KEPT: usize = 16;

impl Hook<'_> {
    pub(super) fn before_tool(&self, tool: &Tool) -> Result<Reply> {
        self.wait_for_a_place()?;
        let (mut judgement, writes) = inspect(tool, &self.policy, || self.place());
        let written = self.written(writes)?;
        let action = tool.describe(|path| self.name_of(path));
        let is_denied = judgement.as_ref().is_some_and(|it| it.verdict == Verdict::Deny);
        let changing = self.changing(tool, &written, &action).filter(|_| !is_denied);
        let before = changing.as_ref().map(|call| self.point_before(call)).unwrap_or_default();
        let place = || {
            let place = self.place();
            Place {
                largest_saved: before.crowded_out.map_or(place.largest_saved, |size| size.saturating_sub(1)),
                ..place
            }
        };
        if before.crowded_out.is_some() {
            judgement = inspect(tool, &self.policy, place).0;
        }
        let is_gated = judgement.as_ref().is_some_and(|judgement| judgement.verdict != Verdict::Allow);
        let is_held = is_gated || judgement.as_ref().is_some_and(|judgement| judgement.excuse.is_some());
        let (session, refusal) = self.update(Keep::Activity, None, |tx, session| {
            self.leave_last_call(tx, session)?;
            let refusal = match &judgement {
                Some(judgement) if judgement.verdict == Verdict::Deny => {
                    Some(write_gate::forbidden(judgement))
                }
                _ if self.is_past_halt(session, tool) => Some(write_gate::past_hard_limit()),
                _ => match self.admit_lane(tx, session)?.or(self.spawn_gate(tx, session, tool)?) {
                    None => self.write_gate(tx, session, tool, &written, is_gated)?,
                    refusal => refusal,
                },
            };
            let outcome = match (&refusal, self.is_watch_only(session)) {
                (None, _) => "",
                (Some(_), false) => "Refused: ",
                (Some(_), true) => "Would be refused, but for Watch only: ",
            };
            let refusal = refusal.filter(|_| !self.is_watch_only(session));
            task::note_call(tx, session)?;
            if self.is_watch_only(session) {
                task::note_effect(tx, session, &written.writes, is_gated.then_some(&action))?;
            }
            if !tool.runs_beside_others()
                || !model::session::dialogs::is_pending(&session.tracking.dialogs, &self.waiter())
            {
                session.observe(StatusEvent::DoneWaiting(self.waiter()), tx.now);
            }
            if self.event.lane.is_none() {
                session.observe(StatusEvent::Working(Some(action.clone())), tx.now);
            }
            if refusal.is_none() {
                self.note_call(tx, session, tool, &action)?;
                changing
                    .clone()
                    .filter(|_| !is_held)
                    .into_iter()
                    .for_each(|call| self.begin_changing(session, call));
            } else {
                outcomes::note(tx, AwayOutcome::Denied, &*session, &format!("Refused: {action}"))?;
            }
            registry::record(tx, session, &format!("{outcome}{action}"))?;
            Ok((session.clone(), refusal))
        })?;

        let mut request = None;
        let reply = match (refusal, tool, judgement) {
            (Some(refusal), ..) => Ok(Reply::Deny(refusal)),
            (_, Tool::Shell { command } | Tool::LikeShell { command, .. }, Some(judgement)) if is_held => {
                let setting = Setting {
                    project: &self.project,
                    checkout: &self.shell_checkout,
                    place: &place(),
                    has_point: before.has_point,
                };
                let (reply, saved_for) = self.put_to_owner(&session, command, &judgement, &setting)?;
                request = saved_for.map(|it| (it.id, it.state != ApprovalState::Excused));
                let refuse = |tx: &Tx, session: &mut Session, why| {
                    self.give_back(tx, session, tool)?;
                    self.end_call(tx, session).map(|()| Reply::Deny(why))
                };
                match reply {
                    // Its lease can have passed to another session while it waited.
                    Reply::Allow(yes) => self.update_again(&session, |tx, session| {
                        let refusal = self.write_gate(tx, session, tool, &written, true)?;
                        refusal.map_or(Ok(Reply::Allow(yes)), |why| refuse(tx, session, why))
                    }),
                    Reply::Deny(no) => self.update_again(&session, |tx, session| refuse(tx, session, no)),
                    other => Ok(other),
                }
            }
            (_, Tool::Mcp { input, .. }, Some(judgement)) => {
                let card = ask::card(&session, &self.event.cwd, &action, input, &judgement);
                if self.is_watch_only(&session) {
                    return ask::note_unasked_call(self.estate, card).map(|()| Reply::Nothing);
                }
                let card =
                    ask::ask_about_call(self.estate, card, self.event.can_ask, self.timing().wait_until)?;
                request = Some((card.id.clone(), true));
                Ok(card.reply(judgement.safer.as_deref()))
            }
            // They only add to the record, so a permission prompt for each would teach people to turn them off.
            (_, Tool::Own(_), _) => Ok(Reply::Allow(notices::own_tool())),
            _ => Ok(Reply::Nothing),
        }?;
        // A call that waited for the owner begins only now.
        let held = changing.filter(|_| is_held && !matches!(reply, Reply::Deny(_)));
        let held = held.map(|call| Changing { commits: self.expected_commits(tool), ..call });
        if held.is_some() || matches!(reply, Reply::Ask(_)) {
            self.update_again(&session, |_, session| {
                held.into_iter().for_each(|call| {
                    self.begin_changing(session, Changing { request: request.take(), ..call })
                });
                if matches!(reply, Reply::Ask(_)) {
                    session.tracking.handed_over.insert(tool.identity());
                    self.note_asked(session, tool);
                }
                Ok(())
            })?;
        }
        Ok(reply)
    }

    /// Where no hook can end a turn, the calls that would carry it on are refused.
    fn is_past_halt(&self, session: &Session, tool: &Tool) -> bool {
        has_quirk(session.harness, Quirk::CannotHalt)
            && session.health == Health::RotateRequired
            && self.event.lane.is_none()
            && !tool.may_call_watchbill()
    }

    fn note_call(&self, tx: &Tx, session: &mut Session, tool: &Tool, action: &str) -> Result<()> {
        match tool {
            Tool::Question(_) => session
                .observe(StatusEvent::Waiting(Wait { key: self.waiter(), what: action.to_owned() }), tx.now),
            Tool::OpenQuestion(_) => session.observe(
                StatusEvent::Waiting(Wait { key: OPEN_QUESTION.to_owned(), what: action.to_owned() }),
                tx.now,
            ),
            Tool::Spawn(spawn, _) => lane::ask(tx, session, spawn, self.event.call.as_ref())?,
            Tool::SendOn(_) => self.send_on(tx, session, tool)?,
            Tool::UnseenLane(_) => {
                session.tracking.unseen_lanes += 1;
                session.tracking.has_uncounted_lane = true;
            }
            _ if tool.may_call_watchbill() => {
                let calls = &mut session.tracking.calls;
                calls.insert(0, Call { id: self.event.call.clone(), lane: self.event.lane.clone() });
                calls.truncate(CALLS_KEPT);
            }
            _ => {}
        }
        Ok(())
    }

    fn put_to_owner(
        &self,
        session: &Session,
        command: &str,
        judgement: &Judgement,
        setting: &Setting,
    ) -> Result<(Reply, Option<Approval>)> {
        let permits = &gate::permits(command, setting.place, setting.checkout).unwrap_or_default();
        let request = Request { permits, session, command, folder: &self.event.cwd, judgement };
        match self.is_watch_only(session) {
            true if judgement.excuse.is_some() => Ok((Reply::Nothing, None)),
            true => ask::note_unasked(self.estate, &request).map(|()| (Reply::Nothing, None)),
            false => ask::ask(self.estate, &request, setting, self.event.can_ask, self.timing()),
        }
    }

    pub(super) fn timing(&self) -> Timing {
        let limit = (adapter(self.event.harness).hook_limit)(&self.estate.layout.user, &self.event.moment);
        let after = |most| self.started + rules::reach::patience(most, limit);
        Timing { wait_until: after(self.policy.approvals.wait()), deadline: after(limit) }
    }

    pub(super) fn after_tool(&self, tool: &Tool) -> Result<Reply> {
        let (writes, changed) = (self.writes_of(tool), self.point_after());
        self.note_unexpected_commits(tool);
        let head = (!writes.trees.is_empty()).then(|| self.head());
        let mut unopened = None;
        let reply = self.update(Keep::Activity, head, |tx, session| {
            if !session.tracking.dialogs.is_empty() {
                model::session::dialogs::close(
                    &mut session.tracking.dialogs,
                    &self.waiter(),
                    Some(&tool.identity()),
                );
            }
            self.note_changed(tx, session, &changed)?;
            self.end_changing(session);
            self.end_having_run(tx, session, tool, &writes)?;
            match tool {
                Tool::Todo(change) if self.event.lane.is_none() => {
                    session.tracking.plan.apply(change.clone())
                }
                Tool::Spawn(_, Some(started)) => drop(lane::sight(tx, session, started, false)?),
                Tool::UnseenLane(_) => {
                    session.tracking.unseen_lanes = session.tracking.unseen_lanes.saturating_sub(1)
                }
                _ => {}
            }
            let assessment = health::review(tx, session, &self.policy, HealthMoment::MaterialTransition)?;
            if self.is_interrupted() {
                return self.end_interrupted(tx, session);
            }
            if let Some(why) = self.reason_to_halt(session, tool, &assessment) {
                life::end_turn(tx, session, &format!("Its turn was ended: {why}"), Release::Unknown)?;
                return Ok(Reply::Halt(notices::halted(&why)));
            }
            let reply = Reply::context(self.with_notices(Framed::default(), session));
            unopened = session.tracking.opening_due.then(|| session.clone());
            registry::record(tx, session, "").map(|()| reply)
        })?;
        Ok(match unopened {
            Some(session) => self.with_late_opening(&session, reply),
            None => reply,
        })
    }

    fn end_having_run(&self, tx: &Tx, session: &mut Session, tool: &Tool, writes: &Writes) -> Result<()> {
        let was_let_through = session.tracking.writing.iter().any(|call| call.id == self.event.call);
        self.end_call(tx, session)?;
        let unapproved = match tool {
            Tool::Shell { command } if session.tracking.assignment.is_some() => {
                // One that was forbidden, or that no hook saw coming, has left no request. A write that was let
                // through is not judged again: it can have changed the folder that its paths start from.
                let slipped =
                    || !was_let_through && gate::inspect(command, &self.place()).0.verdict != Verdict::Allow;
                let was_refused = ask::was_refused(tx, session, &self.event.cwd, command)?;
                was_refused.unwrap_or_else(slipped).then_some(command.as_str())
            }
            _ => None,
        };
        task::note_effect(tx, session, writes, unapproved)?;
        self.note_touched(tx, session, &writes.files)?;
        if !writes.trees.is_empty() {
            session.tracking.believes.iter_mut().for_each(|tree| tree.dirty.clear());
        }
        Ok(())
    }

    fn note_changed(&self, tx: &Tx, session: &mut Session, files: &[PathBuf]) -> Result<()> {
        if !files.is_empty() && session.turn_started_at.is_some() {
            lease::take_afterwards(tx, session, files)?;
        }
        self.note_touched(tx, session, files)
    }

    fn note_touched(&self, tx: &Tx, session: &mut Session, files: &[PathBuf]) -> Result<()> {
        let is_work = |file: &&PathBuf| {
            file.starts_with(&self.checkout) && !file.starts_with(self.checkout.join(project::FOLDER))
        };
        for file in files.iter().filter(is_work) {
            peer::note_touched(tx, session, &self.name_of(file))?;
            session.touch(self.name_of(file), tx.now);
        }
        Ok(())
    }

    /// Just after one of its own tool calls, a session has no write in flight. It can always use Watchbill's tools.
    fn reason_to_halt(&self, session: &Session, tool: &Tool, assessment: &Assessment) -> Option<String> {
        if self.event.lane.is_some() || self.is_watch_only(session) || tool.may_call_watchbill() {
            return None;
        }
        let why = match assessment.health {
            Health::RotateRequired => "the session is past a hard limit",
            _ if assessment.is_blind
                && self.policy.health.require_measurable
                && session.tracking.has_replied =>
            {
                "the policy requires a limit that can't be measured"
            }
            _ => return None,
        };
        Some(format!("{why} ({})", assessment.reasons.join("; ")))
    }

    pub(super) fn tool_failed(&self, command: Option<String>, interrupted: bool) -> Result<Reply> {
        let ran = command.map(|command| Tool::Shell { command }).map(|tool| (self.writes_of(&tool), tool));
        let changed = self.point_after();
        let head = ran.as_ref().filter(|(writes, _)| !writes.trees.is_empty()).map(|_| self.head());
        self.update(Keep::Activity, head, |tx, session| {
            model::session::dialogs::close(&mut session.tracking.dialogs, &self.waiter(), None);
            self.note_changed(tx, session, &changed)?;
            self.end_changing(session);
            match &ran {
                Some((writes, tool)) => self.end_having_run(tx, session, tool, writes)?,
                None => self.end_call(tx, session)?,
            }
            if let Some(call) = &self.event.call {
                lane::forget_asked(tx, session, Some(call))?;
            }
            if interrupted && self.event.lane.is_none() {
                session.note_interruption();
                life::end_turn(tx, session, "Interrupted", Release::Unknown)?;
                session.tracking.was_interrupted = true;
            }
            registry::record(tx, session, "")
        })?;
        Ok(Reply::Nothing)
    }

    fn end_call(&self, tx: &Tx, session: &mut Session) -> Result<()> {
        if !model::session::dialogs::is_pending(&session.tracking.dialogs, &self.waiter()) {
            session.observe(StatusEvent::DoneWaiting(self.waiter()), tx.now);
        }
        let is_other = |call: &Call| (&call.id, &call.lane) != (&self.event.call, &self.event.lane);
        let writes_before = session.tracking.writing.len();
        session.tracking.calls.retain(is_other);
        session.tracking.writing.retain(is_other);
        session.tracking.gains.retain(|it| is_other(&it.call));
        if writes_before > 0 { lease::narrow(tx, session) } else { Ok(()) }
    }

    pub(super) fn place(&self) -> Place {
        // Times are stored to the millisecond, and a repository must not pass for newer than it is.
        let began = |it: &Session| UNIX_EPOCH + Duration::from_millis(it.started_at.unix_millis() as u64 + 1);
        Place {
            session_began: self.known.as_ref().map(began),
            ..self.estate.layout.place_of(self.event, &self.policy)
        }
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.checkout)
            .map_or_else(|_| self.estate.layout.short(path), |inner| inner.display().to_string())
    }
}
