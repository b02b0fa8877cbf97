//! What each hook does.

mod dialog;
mod fallback;
mod lanes;
mod points;
mod queue;
mod start;
mod stop;
mod tool;
mod write;

use std::{cell::Cell, path::PathBuf, time::Instant};

use watchbill_core::base::id::SessionId;
use watchbill_core::model::hook::{HookEvent, Moment, Reply, StartCause, Tool};
use watchbill_core::model::project::{Head, Project};
use watchbill_core::model::session::{Bounds, Session, StatusEvent};
use watchbill_core::model::{policy::Policy, process::Process};
use watchbill_core::{Error, Result};
use watchbill_harness::{Quirk, adapter, has_quirk};

use crate::db::store::{Keep, Tx};
use crate::flows::{life, moved, settle};
use crate::projects::{policy, project};
use crate::sessions::registry::{self, Actor, Caller};
use crate::sessions::{pane, wake};
use crate::sys::{faults, git, process};
use crate::work::{handoff, task, worktree};
use crate::{Estate, Layout, guard::lease, views::copies};

pub use self::fallback::{out_of_time, unreadable};

/// What `doctor` sends to an installed hook. No harness's input looks like it.
pub const PROBE: &str = "watchbill-probe";

const TRIES: usize = 5;

pub fn probe_answer(layout: &Layout) -> String {
    format!("watchbill {} on {}", env!("CARGO_PKG_VERSION"), layout.estate.display())
}

pub struct Answer {
    pub reply: Reply,
    /// A failure of Watchbill's own, which has been recorded if it could be.
    pub fault: Option<Error>,
    /// The reply holds notices for this session, which this process has taken.
    carried: Option<(Estate, SessionId, Process)>,
}

impl Answer {
    /// Until this is called, what the reply carries stays in the queue.
    pub fn was_printed(&self) {
        let Some((estate, session, hook)) = &self.carried else { return };
        // Giving up on a busy database would have the session told twice.
        let tries = std::iter::repeat_with(|| queue::told(estate, session, *hook).err()).take(TRIES);
        if let Some(fault) = tries.collect::<Option<Vec<Error>>>().and_then(|mut faults| faults.pop()) {
            faults::record(&estate.layout, &fault);
        }
    }
}

/// Never fails: on a fault, ordinary work goes on, and a command that needs approval is stopped.
pub fn answer(layout: &Layout, event: &HookEvent) -> Answer {
    let started = Instant::now();
    let attempt = || {
        let nothing = Answer { reply: Reply::Nothing, fault: None, carried: None };
        let Some(estate) = Estate::open_existing(layout)? else { return Ok(nothing) };
        let rooted = lanes::rooted(&estate.db, event)?;
        let (reply, carrying) = match Hook::arrive(&estate, rooted.as_ref().unwrap_or(event), started)? {
            Some(hook) => (hook.run()?, hook.carrying.take()),
            None => (Reply::Nothing, None),
        };
        copies::refresh_outdated(&estate);
        wake::start_those_due(&estate);
        let Some((session, hook)) = carrying else {
            // The process is about to exit, which closes the database sooner than SQLite frees its schema.
            std::mem::forget(estate);
            return Ok(Answer { reply, ..nothing });
        };
        Ok(Answer { reply, fault: None, carried: Some((estate, session, hook)) })
    };
    let outcome =
        std::panic::catch_unwind(attempt).unwrap_or_else(|_| Err(Error::internal("a hook panicked")));
    match outcome {
        Ok(answer) => answer,
        Err(error) => {
            faults::record(layout, &error);
            fallback::without_estate(layout, event, error)
        }
    }
}

/// One event, in a registered project.
pub(crate) struct Hook<'a> {
    estate: &'a Estate,
    event: &'a HookEvent,
    started: Instant,
    project: Project,
    /// Where the session works.
    checkout: PathBuf,
    /// Where its commands start. That is another checkout only for one that could not move to its given worktree.
    shell_checkout: PathBuf,
    policy: Policy,
    /// The session as it stood before this event, if it was registered.
    known: Option<Session>,
    carrying: Cell<Option<(SessionId, Process)>>,
}

impl<'a> Hook<'a> {
    /// `None` outside every project. A session stays in its project wherever its shell wanders.
    fn arrive(estate: &'a Estate, event: &'a HookEvent, started: Instant) -> Result<Option<Self>> {
        let known = registry::by_thread(&estate.db, event.harness, &event.thread_id)?;
        let (project, checkout) = match (moved::project_around(estate, &event.cwd)?, &known) {
            (Some(found), Some(session)) if found.0.id == session.project => found,
            (_, Some(session)) => (project::get(estate, &session.project)?, session.checkout.clone()),
            (Some(found), None) => found,
            (None, None) => return Ok(None),
        };
        if project.disconnected {
            return Ok(None);
        }
        // No hook has come from an imported session, so any hook opens it, as it would a new one.
        let known = known.filter(|session| !session.is_history);
        let mut policy = policy::trusted(&estate.db, &project.id)?;
        policy.rules.extend(known.as_ref().map_or(Bounds::NEW, Session::bounds).gates());
        let given =
            known.as_ref().and_then(|session| session.tracking.worktrees.get(&project.id)).filter(|path| {
                event.lane.is_none()
                    && has_quirk(event.harness, Quirk::StaysPut)
                    && path.join(".git").exists()
            });
        let (checkout, shell_checkout) = (given.unwrap_or(&checkout).clone(), checkout);
        let carrying = Cell::default();
        Ok(Some(Self { estate, event, started, project, checkout, shell_checkout, policy, known, carrying }))
    }

    fn run(&self) -> Result<Reply> {
        let reply = self.signed(self.dispatch()?)?;
        if !matches!(self.event.moment, Moment::End(_)) {
            worktree::adopt_if_new(self.estate, &self.project, &self.policy, &self.checkout);
        }
        let is_worker = self.known.as_ref().is_some_and(|session| session.tracking.assignment.is_some());
        // The reply stands if this fails.
        if is_worker
            && !matches!(self.event.moment, Moment::BeforeTool(_))
            && let Err(fault) = task::settle_tasks(self.estate)
        {
            faults::record(&self.estate.layout, &fault);
        }
        Ok(reply)
    }

    fn dispatch(&self) -> Result<Reply> {
        match &self.event.moment {
            Moment::Start(cause) => self.start(*cause),
            Moment::Prompt(prompt) => self.prompt(prompt),
            Moment::BeforeTool(_) if self.is_interrupted() => self.interrupt(),
            Moment::BeforeTool(tool @ Tool::Question(asking))
                if has_quirk(self.event.harness, Quirk::AsksPastHooks) =>
            {
                match self.before_tool(tool)? {
                    Reply::Nothing => self.ask_ahead(tool, asking),
                    refusal => Ok(refusal),
                }
            }
            Moment::BeforeTool(tool) => self.before_tool(tool),
            Moment::AfterTool(tool) => self.after_tool(tool),
            Moment::ToolFailed { command, interrupted } => self.tool_failed(command.clone(), *interrupted),
            Moment::Dialog(dialog) => self.dialog(dialog),
            Moment::Idle => self.note(StatusEvent::TurnOver, ""),
            Moment::Failed(failure) => self.fail(failure),
            Moment::BeforeCompaction => self.before_compaction(),
            Moment::Stop { background } => self.stop(background.as_deref()),
            Moment::LaneStart(lane) => self.lane_start(lane),
            Moment::LaneStop(lane) => self.lane_stop(lane),
            Moment::End(ending) => self.end(*ending),
        }
    }

    fn note(&self, sign: StatusEvent, activity: &str) -> Result<Reply> {
        self.update(Keep::Activity, None, |tx, session| {
            session.observe(sign, tx.now);
            if session.turn_started_at.is_none() && session.vitals.live_lanes == 0 {
                session.tracking.changing.clear();
                lease::release(tx, session)?;
            }
            registry::record(tx, session, activity).map(|()| Reply::Nothing)
        })
    }

    /// Runs `change` on the session in one transaction, having registered or reopened it if need be.
    /// Processes and git are asked only then, or when the session has moved, and never under the write lock.
    fn update<T>(
        &self,
        keep: Keep,
        head: Option<Head>,
        change: impl FnOnce(&Tx, &mut Session) -> Result<T>,
    ) -> Result<T> {
        let opens = match (&self.event.moment, &self.known) {
            (Moment::Start(StartCause::Compaction), Some(session)) => !session.is_live(),
            (Moment::Start(_), _) | (_, None) => true,
            (Moment::Prompt(_) | Moment::BeforeTool(_), Some(session)) => !session.is_live(),
            // Other events can trail in after the end, and prove no new life.
            _ => false,
        };
        if opens && !matches!(self.event.moment, Moment::Start(_)) {
            settle::settle(self.estate)?;
        }
        // A process that many sessions share tells neither who is calling nor who is alive.
        let is_shared =
            |it: &Process| (adapter(self.event.harness).is_shared_server)(&process::arguments(it.pid));
        let process = opens.then(process::harness).flatten().filter(|it| !is_shared(it));
        // A lane can work in a worktree of its own while its session stays put.
        let is_own = self.event.lane.is_none() || self.known.is_none();
        let has_moved = self.known.as_ref().is_none_or(|session| session.checkout != self.checkout);
        let head = head.or_else(|| (is_own && has_moved).then(|| self.head())).filter(|_| is_own);
        let compaction = (opens || matches!(self.event.moment, Moment::Prompt(_))).then(|| {
            (adapter(self.event.harness).compaction)(
                &self.estate.layout.user,
                &self.checkout,
                process::arguments,
            )
        });
        let (outcome, rotation_due) = self.estate.db.write(keep, |tx| {
            let mut session = match &self.known {
                Some(session) if !opens => registry::load(tx, &session.id)?,
                _ => Session {
                    pane: process.and_then(|_| pane::around_hook(&self.estate.layout)),
                    ..life::open(tx, &self.project, &self.checkout, self.event, process)?
                },
            };
            if let Some(head) = head {
                registry::place(&mut session, &self.project, &self.checkout, head);
            }
            session.last_seen_at = tx.now;
            if self.event.lane.is_none() {
                session.tracking.compaction = compaction.unwrap_or(session.tracking.compaction);
                session.tracking.compaction.tokens =
                    self.event.compacts_at.or(session.tracking.compaction.tokens);
                session.tracking.bypasses_prompts =
                    self.event.bypasses_prompts.unwrap_or(session.tracking.bypasses_prompts);
                session.model = self.event.model.clone().or(session.model);
                session.vitals.context_window = self.event.context_window.or(session.vitals.context_window);
                session.tracking.transcript = self.event.transcript.clone().or(session.tracking.transcript);
            }
            let outcome = change(tx, &mut session)?;
            Ok((outcome, session.tracking.rotation_due.then_some(session.id)))
        })?;
        // Drafting asks git, so it waits for the write lock to be free. The reply stands if it fails.
        if let Some(Err(fault)) = rotation_due.map(|id| handoff::offer_rotation(self.estate, &id)) {
            faults::record(&self.estate.layout, &fault);
        }
        Ok(outcome)
    }

    /// For a second change in one hook, to a session that `update` has already seen to.
    fn update_again<T>(
        &self,
        session: &Session,
        change: impl FnOnce(&Tx, &mut Session) -> Result<T>,
    ) -> Result<T> {
        self.estate.db.write(Keep::Activity, |tx| {
            let mut session = registry::load(tx, &session.id)?;
            let outcome = change(tx, &mut session)?;
            registry::save(tx, &session).map(|()| outcome)
        })
    }

    fn head(&self) -> Head {
        if self.project.is_git { git::head(&self.checkout) } else { Head::default() }
    }

    /// The key under which this event's lane, or the session itself, waits for the owner.
    fn waiter(&self) -> String {
        self.event.lane.clone().unwrap_or_default()
    }

    fn is_watch_only(&self, session: &Session) -> bool {
        self.project.watch_only || session.watch_only
    }

    fn caller(&self, session: &Session) -> Caller {
        Caller {
            actor: Actor::Session(session.id.clone()),
            project: self.project.clone(),
            checkout: self.checkout.clone(),
            is_lane: false,
            epoch: None,
        }
    }
}
