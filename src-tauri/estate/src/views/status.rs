//! `status` and `recover`: where a project's work stands, from stored state alone.

use std::{cmp::Reverse, collections::BTreeSet};

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::lease::{Lease, LeaseState};
use watchbill_core::model::project::Project;
use watchbill_core::model::session::{self, Session};
use watchbill_core::model::task::{Party, Task, TaskState};
use watchbill_core::model::{completion::GateState, harness::Harness, health::Health, notice::Delivery};
use watchbill_core::rules::next::{self, Action, Next, Standing};
use watchbill_core::{Error, Result};

use crate::guard::{completion, lease};
use crate::sessions::registry::{self, Caller};
use crate::work::task::{self, TaskSummary};
use crate::{Estate, db::store::Db, sessions::harnesses};

#[derive(Debug, Serialize, Deserialize, Type)]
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

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Identity {
    pub id: SessionId,
    pub title: String,
    pub harness: Harness,
    pub thread_id: String,
    pub host_id: watchbill_core::base::id::HostId,
    pub status: session::Status,
    pub health: Health,
    pub checkout: std::path::PathBuf,
    pub task: Option<watchbill_core::base::id::TaskId>,
    pub predecessor: Option<SessionId>,
    pub live_lanes: u32,
}

pub(crate) fn status(estate: &Estate, caller: &Caller) -> Result<Situation> {
    let project = &caller.project.id;
    let (mut live, mut tasks) =
        (registry::live_in(&estate.db, project)?, task::tasks(estate, Some(project))?);
    let mut gone = last_checked(&estate.db, project, &live)?;
    completion::update_gates(estate, &caller.project, live.iter_mut().chain(&mut gone))?;
    tasks.retain(|task| task.standing != Standing::Done);
    for task in tasks.iter_mut().filter(|task| task.state == TaskState::Audited) {
        *task = task::detail(estate, project, task.id.as_str())?.summary;
    }
    tasks = tasks.into_iter().map(|task| task.seen_by(caller)).collect();
    let asker = live.iter().find(|it| caller.actor.session() == Some(&it.id));
    let mut leases = lease::leases(estate, Some(project))?;
    leases.retain(|lease| !lease.holds.is_empty());
    let (mut read_back, mut uncertain) = (Vec::new(), Vec::new());
    for session in live.iter().chain(gone.iter().filter(|_| asker.is_none())) {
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
        uncertain.extend(unknowns.iter().filter(|it| it.0).map(|it| format!("{}: {}", session.title, it.1)));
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
    uncertain.extend(conflicts.map(|it| format!("{}: what a dead worker left there", it.checkout.display())));
    let by_tasks = (
        tasks.iter().map(|task| task.standing).min().unwrap_or(Standing::Done),
        next::most_pressing(tasks.iter().map(|task| task.next.clone())),
    );
    let besides = next::besides_tasks(&live, &gone, caller.actor.session()).filter(|_| tasks.is_empty());
    let (mut standing, mut next) = besides.unwrap_or(by_tasks);
    // What can't be seen is not known to be done.
    for (error, text) in blind_spots(estate, &caller.project, asker.map(|it| it.harness))? {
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
/// A session hears only of its own harness.
fn blind_spots(
    estate: &Estate,
    project: &Project,
    only: Option<Harness>,
) -> Result<Vec<(String, &'static str)>> {
    if project.disconnected {
        let what = format!("{} is disconnected, so nothing in it is seen", project.name);
        return Ok(vec![(what, "The project is disconnected. `watchbill init` connects it again")]);
    }
    let off = harnesses::hooks_off_in(estate, project, only)?
        .into_iter()
        .map(|it| (it.message, "Some hooks are off. Run `watchbill doctor`"));
    let unread = unreadable_work(estate, &project.id)
        .map(|it| (it.message, "A task or a session can't be read. Run `watchbill doctor`"));
    Ok(unread.into_iter().chain(off).collect())
}

/// Why an open task or a live session is left out, if one is.
fn unreadable_work(estate: &Estate, project: &ProjectId) -> Option<Error> {
    let (db, open) = (&estate.db, "SELECT doc FROM tasks WHERE project = ? AND open = 1");
    db.whole(|| db.docs::<Task>(open, [project.as_str()]).and_then(|_| registry::live_in(db, project))).err()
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
