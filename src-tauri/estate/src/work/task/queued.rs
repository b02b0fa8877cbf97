//! The run of a project's queue as it is stored, and what that run makes of one task.

use watchbill_core::Result;
use watchbill_core::base::id::{ProjectId, TaskId};
use watchbill_core::model::{event::Topic, project::Project, queue::QueueRun, session::Session, task::Task};
use watchbill_core::rules::next;
use watchbill_core::rules::queue::{Entry, Stage, Step, WorkerState};

use crate::db::store::{Db, Tx};
use crate::sys::{git, process};
use crate::{projects::policy, sessions::registry};

/// `None` unless the queue is running.
pub(crate) fn queue_run(db: &Db, project: &ProjectId) -> Result<Option<QueueRun>> {
    Ok(db.get::<QueueRun>(&row(project))?.filter(|run| run.terminal.is_none_or(process::is_alive)))
}

pub(crate) fn keep_queue_run(
    tx: &Tx,
    project: &ProjectId,
    run: Option<&QueueRun>,
    activity: &str,
) -> Result<()> {
    run.map_or_else(|| tx.unset(&row(project)), |run| tx.set(&row(project), run))?;
    tx.event(Topic::Tasks, project, None, activity)
}

pub(crate) fn projects_with_a_run(db: &Db) -> Result<Vec<ProjectId>> {
    let sql = "SELECT substr(name, 7) FROM named WHERE name GLOB 'queue/*'";
    db.all(sql, (), |row| row.get::<_, String>(0).map(ProjectId::from))
}

fn row(project: &ProjectId) -> String {
    format!("queue/{project}")
}

pub(crate) fn queue_entry<'a>(db: &Db, task: &'a Task) -> Result<Entry<'a>> {
    let last = task.attempts.last();
    let session = registry::load_if_named(db, last.and_then(|it| it.worker.as_ref()))?;
    let worker = WorkerState::of(last, session.as_ref(), crate::now());
    let is_unused = |it: &Session| task.audit().is_some_and(|audit| it.last_seen_at <= audit.at);
    Ok(Entry {
        task,
        worker,
        has_spare_worker: worker == WorkerState::Idle
            && session.is_some_and(|it| was_launched_for(task, &it) && is_unused(&it)),
        lease_in_conflict: super::is_in_conflict(db, task)?,
        has_open_parents: db.if_readable(open_parents(db, task))?.is_none_or(|it| !it.is_empty()),
        max_attempts: policy::trusted(db, &task.project)?.tasks.max_attempts.0,
    })
}

/// The tasks that it depends on, and that have not landed.
pub(super) fn open_parents(db: &Db, task: &Task) -> Result<Vec<String>> {
    let parents = task.spec.depends_on.iter().map(|id| super::load(db, &task.project, id.as_str()));
    Ok(next::awaited(task, &parents.collect::<Result<Vec<_>>>()?))
}

pub(crate) fn was_launched_for(task: &Task, session: &Session) -> bool {
    task.attempts.iter().any(|it| it.launch.is_some() && it.worker.as_ref() == Some(&session.id))
}

pub(super) fn step_due(db: &Db, task: &Task) -> Result<Option<Step>> {
    let Some(run) = queue_run(db, &task.project)?.filter(|_| !task.is_closed()) else { return Ok(None) };
    Ok(match queue_entry(db, task)?.stage(run.landing) {
        Stage::Due(step) => Some(step),
        Stage::UnderWay | Stage::Waits => None,
    })
}

/// Calls the owner, unless the queue is going to deal with it.
pub(crate) fn alert(tx: &Tx, task: &Task, text: &str) -> Result<()> {
    match tx.if_readable(step_due(tx, task))?.flatten() {
        None | Some(Step::CloseWorker) => tx.event(Topic::Alerts, &task.project, None, text),
        Some(_) => Ok(()),
    }
}

/// The tasks that it depends on, and whose code the commit or branch `start` does not hold.
pub(crate) fn parents_lacking(db: &Db, project: &Project, task: &Task, start: &str) -> Result<Vec<TaskId>> {
    // By their changes, so that the owner may have rebased the target since.
    let holds = |commit: &str| {
        let range = format!("{start}...{commit}");
        let missing = ["rev-list", "--cherry-pick", "--right-only", "--no-merges", "-1", &range, "--"];
        git::act(&project.root, &missing).is_ok_and(|it| it.is_empty())
    };
    let mut lacking = Vec::new();
    for id in &task.spec.depends_on {
        let parent = db.if_readable(super::load(db, &project.id, id.as_str()))?;
        lacking.extend((!parent.is_some_and(|it| it.landed_as().is_some_and(holds))).then(|| id.clone()));
    }
    Ok(lacking)
}
