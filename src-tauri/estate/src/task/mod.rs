//! Tasks: writing one, delegating it, the worker's part, the owner's decisions, and integration.

mod add;
mod assign;
mod decide;
mod delegate;
mod integrate;
mod pin;
mod retry;
mod review;
mod runner;
mod settle;
mod status;
mod view;
mod watch;
mod work;

use std::path::Path;

use watchbill_core::{
    Code, Result,
    event::Topic,
    id::{ProjectId, TaskId},
    lease::{Lease, LeaseState},
    task::{Attempt, Task, TaskState},
};

pub(crate) use self::{
    add::decided,
    assign::{delivered, worker_started},
    pin::{content_of, hashed, kept as pinned},
    runner::Bench,
    settle::pass,
    watch::{note_call, note_effect},
};
pub use self::{
    decide::Raise,
    delegate::Preview,
    status::Situation,
    view::{TaskDetail, TaskSummary},
};
use crate::{
    lease,
    storage::numbers,
    store::{Db, Tx, json},
};

pub(crate) fn load(db: &Db, project: &ProjectId, id: &str) -> Result<Task> {
    let sql = "SELECT doc FROM tasks WHERE project = ? AND id = upper(?)";
    if let Some(task) = db.doc(sql, [project.as_str(), id.trim()])? {
        return Ok(task);
    }
    let titled =
        "SELECT id FROM tasks WHERE project = ? AND instr(lower(doc ->> '$.spec.title'), lower(?)) LIMIT 8";
    let candidates: Vec<String> = db.all(titled, [project.as_str(), id.trim()], |row| row.get(0))?;
    Err(match candidates[..] {
        [] => Code::NotFound
            .because(format!("There is no task \"{id}\"."), "`watchbill task list` shows their ids."),
        _ => Code::Inexact.because(
            format!("\"{id}\" is a title, and only an id names a task."),
            format!("Use one of: {}.", candidates.join(", ")),
        ),
    })
}

/// Those that are not integrated, oldest first. A stopped one still matters to what depends on it.
fn unfinished(db: &Db, project: &ProjectId) -> Result<Vec<Task>> {
    let sql = "SELECT doc FROM tasks WHERE project = ? AND (open = 1 OR doc ->> 'state' = 'STOPPED') ORDER BY rowid";
    db.docs(sql, [project.as_str()])
}

pub(crate) fn busy(db: &Db) -> Result<Vec<Task>> {
    db.docs("SELECT doc FROM tasks WHERE busy = 1", ())
}

pub(crate) fn save(tx: &Tx, task: &Task, activity: &str) -> Result<()> {
    let last = task.attempts.last();
    let is_unwound = last.is_some_and(|it| it.usage.release.is_none());
    let is_busy = is_unwound || task.runner.is_some() || task.state == TaskState::Reported;
    tx.run(
        "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (project, id) DO UPDATE SET open = ?3, busy = ?4, doc = ?5",
        (task.project.as_str(), task.id.as_str(), !task.is_closed(), is_busy, json(task)?),
    )?;
    let worker = last.and_then(|it| it.worker.as_ref()).filter(|_| !activity.is_empty());
    tx.event(Topic::Tasks, &task.project, worker, &format!("{} {activity}", task.id))
}

pub(crate) fn last_attempt(task: &mut Task) -> Result<&mut Attempt> {
    let none = Code::Refused.because(format!("{} has not been delegated.", task.id), "Delegate it first.");
    task.attempts.last_mut().ok_or(none)
}

/// Its worker died, and the lease has not been settled.
fn is_in_conflict(db: &Db, task: &Task) -> Result<bool> {
    let lease = task.attempts.last().map(|it| lease::load(db, &task.project, &it.checkout)).transpose()?;
    Ok(lease.is_some_and(|it| it.state == LeaseState::Conflict && it.is_held_for(&task.id)))
}

fn change_lease<T>(
    tx: &Tx,
    project: &ProjectId,
    checkout: &Path,
    change: impl FnOnce(&mut Lease) -> T,
) -> Result<T> {
    let mut lease = lease::load(tx, project, checkout)?;
    let outcome = change(&mut lease);
    lease::save(tx, &lease).map(|()| outcome)
}

/// `in_repository` is from [`numbers::last_task_in`].
fn next_id(db: &Db, project: &ProjectId, in_repository: i64) -> Result<TaskId> {
    Ok(format!("T-{}", numbers::next(db, "tasks", project, "T")?.max(in_repository + 1)).into())
}
