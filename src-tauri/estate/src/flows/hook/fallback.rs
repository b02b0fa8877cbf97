//! What a hook answers when Watchbill itself has failed.
//!
//! The same rules hold, read from their files. Nobody can be asked without the database, so what would be a question
//! is a refusal.

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};

use watchbill_core::base::{frame::Framed, id::SessionId};
use watchbill_core::model::hook::{HookEvent, Moment, Reply, Tool, Unreadable};
use watchbill_core::model::policy::{self, Policy};
use watchbill_core::model::{health::Health, lane as lanes, project::FOLDER, session::Bounds};
use watchbill_core::prompts::{self, notices, write_gate};
use watchbill_core::{Code, Error};
use watchbill_gate::Verdict;

use super::Answer;
use super::write::{Written, inspect};
use crate::db::rule_files::{self, Projects};
use crate::sys::{faults, files};
use crate::{Estate, Layout, db::open, guard::lease, projects::project, sessions::lane};

/// What holds for one event.
struct Rules {
    projects: Option<Projects>,
    root: PathBuf,
    policy: Policy,
    session: SessionId,
    bounds: Bounds,
}

pub(super) fn without_estate(layout: &Layout, event: &HookEvent, fault: Error) -> Answer {
    let Some(rules) = Rules::in_force(layout, event) else {
        return Answer { carried: None, reply: Reply::Nothing, fault: None };
    };
    let reply = match &event.moment {
        Moment::BeforeTool(tool) => match catch_unwind(|| rules.refusal(layout, event, tool, &fault)) {
            Ok(refusal) => refusal.map_or(Reply::Nothing, Reply::Deny),
            Err(_) => Reply::Deny(notices::stopped_by_fault(
                "this call could not be checked, so it was not run.",
                &fault,
            )),
        },
        Moment::Stop { .. } if !rules.policy.checks.is_empty() => {
            Reply::Warn(notices::ended_unchecked(&fault))
        }
        _ => Reply::Nothing,
    };
    Answer { carried: None, reply, fault: Some(fault) }
}

/// For a call that is still not judged as its harness is about to give up on the hook, and run it.
pub fn out_of_time(layout: &Layout, event: &HookEvent) -> Option<Framed> {
    let fault = Code::Io.because(
        "Watchbill did not answer within its hook's timeout.",
        "If this goes on, raise that timeout in the harness's settings, and run `watchbill doctor`.",
    );
    Rules::in_force(layout, event)?;
    faults::record(layout, &fault);
    Some(notices::stopped_by_fault("this call could not be checked, so it was not run.", &fault))
}

impl Rules {
    /// `None` where Watchbill stops nothing.
    fn in_force(layout: &Layout, event: &HookEvent) -> Option<Self> {
        let own = rule_files::of_session(&layout.estate, event.harness, &event.thread_id);
        let (projects, marked) = (Projects::read(&layout.estate), project::marked_root(&event.cwd));
        let (project, policy) = match &projects {
            Some(all) => {
                let id = own.as_ref().map(|it| &it.project).or_else(|| Some(all.around(&event.cwd)?.0))?;
                (all.project(id), all.policy(id))
            }
            None if marked.is_some() => (None, None),
            None => return None,
        };
        let (session, bounds) = own.map_or((String::new().into(), Bounds::NEW), |it| (it.id, it.bounds));
        if bounds.watch_only || project.as_ref().is_some_and(|it| it.watch_only || it.disconnected) {
            return None;
        }
        let root = project.map(|it| it.root).or(marked).unwrap_or_else(|| event.cwd.clone());
        let mut policy = policy.or_else(|| proposed(&root)).unwrap_or_default();
        policy.rules.extend(bounds.gates());
        Some(Self { projects, root, policy, session, bounds })
    }

    fn refusal(&self, layout: &Layout, event: &HookEvent, tool: &Tool, fault: &Error) -> Option<Framed> {
        let (judgement, writes) = inspect(tool, &self.policy, || layout.place_of(event, &self.policy));
        match judgement {
            Some(judgement) if judgement.verdict == Verdict::Deny => {
                return Some(write_gate::forbidden(&judgement));
            }
            Some(judgement) if judgement.verdict == Verdict::Ask => {
                let what = if tool.command().is_some() { "command" } else { "tool" };
                let why = format!("this {what} needs the owner's approval, which can't be asked for now.");
                return Some(notices::stopped_by_fault(&why, fault));
            }
            _ => {}
        }
        if self.bounds.health == Health::RotateRequired && event.lane.is_none() && !tool.may_call_watchbill()
        {
            return Some(write_gate::past_hard_limit());
        }
        let around = |folder: &Path| {
            let (id, checkout) = self.projects.as_ref()?.around(folder)?;
            Some((self.projects.as_ref()?.project(id).filter(|it| !it.disconnected)?, checkout))
        };
        let written =
            Written::new(event, writes, |writes| lease::needs_by(writes, |it| Ok(around(it)))).ok()?;
        written
            .refusal(layout, &self.root, &self.bounds, false)
            .or_else(|| self.by_others(layout, tool, &written))
    }

    /// Leases and running lanes are known only to the database. One that is locked or full can still be read.
    fn by_others(&self, layout: &Layout, tool: &Tool, written: &Written) -> Option<Framed> {
        if written.needs.is_empty() && tool.spawns().is_empty() {
            return None;
        }
        let db = Estate::open_existing(layout).ok().flatten().map(|estate| estate.db);
        let open = db.as_ref().and_then(|db| lane::open(db, &self.session).ok()).unwrap_or_default();
        let refusal = |spawn| {
            prompts::lane::refusal(spawn, &self.policy.lanes, lanes::at_once(&open), self.bounds.health)
        };
        tool.spawns()
            .iter()
            .find_map(refusal)
            .or_else(|| lease::obstacle(&db?, &self.session, &written.needs).ok()?)
    }
}

/// The policy on disk, where the trusted one is lost. Nothing of it is run, and its rules can only tighten.
fn proposed(root: &Path) -> Option<Policy> {
    let text = files::read_edited(&root.join(FOLDER).join(policy::FILE)).ok()??;
    Policy::parse(policy::FILE, &text).ok()
}

/// For input that could not be read as an event.
pub fn unreadable(layout: &Layout, input: Unreadable) -> Answer {
    let is_watched = |folder: &Path| match Projects::read(&layout.estate) {
        Some(all) => {
            all.around(folder).is_some_and(|(id, _)| all.project(id).is_none_or(|it| !it.disconnected))
        }
        None => open::exists(layout) && project::marked_root(folder).is_some(),
    };
    if !input.cwd.or_else(|| std::env::current_dir().ok()).is_some_and(|folder| is_watched(&folder)) {
        return Answer { carried: None, reply: Reply::Nothing, fault: None };
    }
    faults::record(layout, &input.error);
    let reply = match input.may_run_command {
        true => Reply::Deny(notices::stopped_by_fault(
            "this command could not be checked, so it was not run.",
            &input.error,
        )),
        false => Reply::Nothing,
    };
    Answer { carried: None, reply, fault: Some(input.error) }
}
