//! `status` and `recover`: where a project's work stands, from stored state alone.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Error, Result,
    completion::GateState,
    id::{ProjectId, SessionId},
    lease::{Lease, LeaseState},
    project::Project,
    session::{self, Health, Session},
    task::{
        Delivery, Task, TaskState,
        next::{self, Action, Next, Standing},
        recovery::Party,
    },
};

use super::{TaskSummary, change_lease, last_attempt, load, pin, save};
use crate::{
    Estate,
    registry::{self, Caller},
    store::{Db, Keep},
};

#[derive(Debug, Serialize, Type)]
pub struct Situation {
    pub project: String,
    /// The live ones.
    pub sessions: Vec<Identity>,
    /// The open ones. Each links its receiver to its worker.
    pub tasks: Vec<TaskSummary>,
    pub leases: Vec<Lease>,
    pub read_back: Vec<String>,
    pub uncertain: Vec<String>,
    /// What `recover` has just settled.
    pub recovered: Vec<String>,
    pub standing: Standing,
    pub next: Next,
}

#[derive(Debug, Serialize, Type)]
pub struct Identity {
    pub id: SessionId,
    pub title: String,
    pub harness: session::Harness,
    pub thread_id: String,
    pub host_id: watchbill_core::id::HostId,
    pub status: session::Status,
    pub health: Health,
    pub checkout: std::path::PathBuf,
    pub task: Option<watchbill_core::id::TaskId>,
    pub predecessor: Option<SessionId>,
    pub live_lanes: u32,
}

impl Estate {
    pub fn status(&self, caller: &Caller) -> Result<Situation> {
        self.settle()?;
        let project = &caller.project.id;
        let (mut live, mut tasks) = (registry::live_in(&self.db, project)?, self.tasks(Some(project))?);
        let mut gone = last_checked(&self.db, project, &live)?;
        self.update_gates(&caller.project, live.iter_mut().chain(&mut gone))?;
        tasks.retain(|task| task.standing != Standing::Done);
        for task in tasks.iter_mut().filter(|task| task.state == TaskState::Audited) {
            *task = self.task(project, task.id.as_str())?.summary;
        }
        let mut leases = self.leases(Some(project))?;
        leases.retain(|lease| !lease.holds.is_empty());
        let (mut read_back, mut uncertain) = (Vec::new(), Vec::new());
        for session in live.iter().chain(&gone) {
            if let Some(gate) = &session.gate {
                let is_known = matches!(gate.state, GateState::Green | GateState::Red | GateState::NotEarned);
                let list = if is_known { &mut read_back } else { &mut uncertain };
                list.push(format!("{}: its checks are {}", session.title, gate.line()));
            }
        }
        for session in &live {
            read_back.push(format!("{}: its last hook came at {}", session.title, session.last_seen_at));
            let unknowns = [
                (session.status == session::Status::Unknown, "whether it still runs"),
                (matches!(session.health, Health::Unknown | Health::Unsupported), "its health"),
            ];
            uncertain
                .extend(unknowns.iter().filter(|it| it.0).map(|it| format!("{}: {}", session.title, it.1)));
        }
        for TaskSummary { id, delivery, state, verdict, .. } in &tasks {
            match delivery {
                Some(Delivery::Queued) => uncertain.push(format!("{id}: queued, and not delivered")),
                Some(Delivery::Delivered) => {
                    uncertain.push(format!("{id}: delivered, and its digest not echoed"))
                }
                Some(Delivery::Acknowledged) => read_back.push(format!("{id}: its worker echoed the digest")),
                _ => {}
            }
            read_back.extend(verdict.map(|verdict| format!("{id}: audited, with the verdict {verdict}")));
            uncertain.extend(
                (*state == TaskState::Reported)
                    .then(|| format!("{id}: reported as finished, which is only a claim")),
            );
        }
        let conflicts = leases.iter().filter(|lease| lease.state == LeaseState::Conflict);
        uncertain
            .extend(conflicts.map(|it| format!("{}: what a dead worker left there", it.checkout.display())));
        let by_tasks = (
            tasks.iter().map(|task| task.standing).min().unwrap_or(Standing::Done),
            next::most_pressing(tasks.iter().map(|task| task.next.clone())),
        );
        let besides = next::besides_tasks(&live, &gone, caller.actor.session()).filter(|_| tasks.is_empty());
        let (mut standing, mut next) = besides.unwrap_or(by_tasks);
        // What can't be seen is not known to be done.
        for (error, text) in self.blind_spots(&caller.project)? {
            uncertain.push(error);
            if standing == Standing::Done {
                standing = Standing::Blocked;
                next = Next {
                    task: None,
                    action: Action::Decide,
                    who: Party::Owner,
                    text: text.to_owned(),
                    needs_owner: true,
                };
            }
        }
        Ok(Situation {
            project: caller.project.name.clone(),
            standing,
            next,
            sessions: live.into_iter().map(identity).collect(),
            recovered: Vec::new(),
            tasks,
            leases,
            read_back,
            uncertain,
        })
    }

    /// What keeps Watchbill from seeing all of a project's work, each with what to do about it.
    fn blind_spots(&self, project: &Project) -> Result<Vec<(String, &'static str)>> {
        if project.disconnected {
            let what = format!("{} is disconnected, so nothing in it is seen", project.name);
            return Ok(vec![(what, "The project is disconnected. `watchbill init` connects it again")]);
        }
        let off = self
            .hooks_off_in(project)?
            .into_iter()
            .map(|it| (it.message, "Some hooks are off. Run `watchbill doctor`"));
        let unread = self
            .unreadable_work(&project.id)
            .map(|it| (it.message, "A task or a session can't be read. Run `watchbill doctor`"));
        Ok(unread.into_iter().chain(off).collect())
    }

    /// Why an open task or a live session is left out, if one is.
    fn unreadable_work(&self, project: &ProjectId) -> Option<Error> {
        let (db, open) = (&self.db, "SELECT doc FROM tasks WHERE project = ? AND open = 1");
        db.whole(|| db.docs::<Task>(open, [project.as_str()]).and_then(|_| registry::live_in(db, project)))
            .err()
    }

    /// Settles dead workers' leases and starts lost or stale audits again. It never picks, retries or sends a task.
    pub fn recover(&self, caller: &Caller) -> Result<Situation> {
        registry::admit(&self.db, caller)?;
        let mut recovered = Vec::new();
        for task in self.status(caller)?.tasks {
            let task_now = || load(&self.db, &task.project, task.id.as_str());
            match task.next.action {
                Action::SettleLease => recovered.push(self.settle_lease(caller, &task_now()?)?),
                Action::Audit => {
                    self.ask_for_audit(&task.project, task.id.as_str())?;
                    recovered.push(format!("Started the audit of {} again", task.id));
                }
                _ => {}
            }
        }
        Ok(Situation { recovered, ..self.status(caller)? })
    }

    /// What the worker left is pinned first, and stays in the checkout for the next attempt.
    fn settle_lease(&self, caller: &Caller, seen: &Task) -> Result<String> {
        let there = seen.attempts.last().filter(|attempt| attempt.checkout.is_dir());
        let pinned = there.map(|attempt| pin::pin(&caller.project, seen, attempt)).transpose();
        let kept = match &pinned {
            Ok(Some(pin)) => format!("Its work is kept as {}", pin.commit),
            Ok(None) => "Its checkout is gone".to_owned(),
            Err(error) => format!("Its work is only in its checkout: {}", error.message),
        };
        let pinned = pinned.ok().flatten();
        self.db.write(Keep::Fact, |tx| {
            let mut task = load(tx, &seen.project, seen.id.as_str())?;
            if !super::is_in_conflict(tx, &task)? {
                return Ok(());
            }
            let attempt = last_attempt(&mut task)?;
            (attempt.left, attempt.tree) = pinned.map_or((None, None), |it| (it.content, Some(it.tree)));
            change_lease(tx, &seen.project, &attempt.checkout, |lease| lease.release_for(&seen.id))?;
            save(tx, &task, "")
        })?;
        Ok(format!("Released the lease of the dead worker of {}. {kept}", seen.id))
    }
}

/// For each checkout in which no live session has been checked, the closed one that was checked last.
fn last_checked(db: &Db, project: &ProjectId, live: &[Session]) -> Result<Vec<Session>> {
    let mut covered: BTreeSet<_> =
        live.iter().filter(|it| it.gate.is_some()).map(|it| it.checkout.clone()).collect();
    let mut closed = registry::recently_closed(db, project)?;
    closed.sort_by_key(|it| Reverse(it.gate.as_ref().map(|gate| gate.at)));
    closed.retain(|it| it.gate.is_some() && it.checkout.is_dir() && covered.insert(it.checkout.clone()));
    Ok(closed)
}

fn identity(session: Session) -> Identity {
    Identity {
        id: session.id,
        title: session.title,
        harness: session.harness,
        thread_id: session.thread_id,
        host_id: session.host_id,
        status: session.status,
        health: session.health,
        checkout: session.checkout,
        task: session.tracking.assignment.map(|work| work.task),
        predecessor: session.predecessor,
        live_lanes: session.vitals.live_lanes,
    }
}
