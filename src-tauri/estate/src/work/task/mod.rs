//! Tasks: writing one, delegating it, the worker's part, the owner's decisions, and integration.

mod add;
mod adopt;
mod assign;
mod audit;
mod commits;
mod decide;
mod delegate;
mod edit;
mod evidence;
mod integrate;
mod kept_packs;
mod merge;
mod old_pins;
mod pin;
mod proposal;
mod queued;
mod retry;
mod review;
mod runner;
mod runs;
mod scratch;
mod settle;
mod succession;
mod terms;
mod trial;
mod view;
mod watch;
mod work;

use std::path::{Path, PathBuf};

use watchbill_core::base::id::{ProjectId, TaskId};
use watchbill_core::model::event::Topic;
use watchbill_core::model::lease::{Lease, LeaseState};
use watchbill_core::model::project::Project;
use watchbill_core::model::task::{Attempt, Task, TaskState};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Error, Result};

use crate::db::store::{Db, Tx, json};
use crate::db::{leases, numbers, outcomes};
use crate::sys::git;

pub use self::{
    add::add_task,
    audit::ask_for_audit,
    decide::{Raise, accept_task},
    delegate::delegate_task,
    integrate::integrate_task,
    retry::{correct_task, retry_task},
    view::{TaskSummary, detail, tasks},
};
pub(crate) use self::{
    add::{Added, add_task_file, add_tasks, pasted, preview_tasks},
    adopt::{OwnWork, adopt_work, own_work},
    assign::{delivered, worker_started},
    audit::{audit_task, run_audit, wait_for_audit},
    decide::{raise_task, recall_task, stop_task},
    delegate::{Preview, preview_task, send, send_task, task_conditions},
    edit::{edit_task, edit_task_file, preview_edit, task_draft},
    integrate::{conclude, land, send_back},
    merge::{Merged, as_owners_commit, catch_up, merge},
    old_pins::settle_old_pins,
    pin::{content_of, pin, tree_of},
    proposal::decided,
    queued::{
        alert, keep_queue_run, parents_lacking, projects_with_a_run, queue_entry, queue_run, was_launched_for,
    },
    retry::retry,
    review::review_task,
    runner::{VerifierLock, cancel_task_run, change_own_task, own_task, verifier_output},
    settle::settle_tasks,
    succession::{pass, wind_up_reports, worked_by},
    terms::default_verifier,
    view::{TaskDetail, task_changes, task_summary, waiting_for_owner},
    watch::{note_call, note_effect},
    work::{claim_task, fetch_task, report_task},
};

pub fn load(db: &Db, project: &ProjectId, id: &str) -> Result<Task> {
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
pub(crate) fn unfinished(db: &Db, project: &ProjectId) -> Result<Vec<Task>> {
    let sql = "SELECT doc FROM tasks WHERE project = ? AND (open = 1 OR doc ->> 'state' = 'STOPPED') ORDER BY rowid";
    db.docs(sql, [project.as_str()])
}

pub(crate) fn busy(db: &Db) -> Result<Vec<Task>> {
    db.docs("SELECT doc FROM tasks WHERE busy = 1", ())
}

pub(crate) fn busy_in(db: &Db, project: &ProjectId) -> Result<Vec<Task>> {
    db.docs("SELECT doc FROM tasks WHERE busy = 1 AND project = ?", [project.as_str()])
}

pub(crate) fn save(tx: &Tx, task: &Task, activity: &str) -> Result<()> {
    let last = task.attempts.last();
    let is_unwound = last.is_some_and(|it| it.usage.release.is_none());
    let is_busy =
        is_unwound || task.runner.is_some() || task.state == TaskState::Reported || task.has_leftovers;
    tx.run(
        "INSERT INTO tasks VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (project, id) DO UPDATE SET open = ?3, busy = ?4, doc = ?5",
        (task.project.as_str(), task.id.as_str(), !task.is_closed(), is_busy, json(task)?),
    )?;
    let worker = last.and_then(|it| it.worker.as_ref()).filter(|_| !activity.is_empty());
    tx.event(Topic::Tasks, &task.project, worker, &format!("{} {activity}", task.id))
}

/// For a failure that no caller is there to hear of. The task then waits for the owner.
pub(crate) fn note_problem(tx: &Tx, project: &ProjectId, id: &str, error: &Error) -> Result<()> {
    let mut task = load(tx, project, id)?;
    keep_problem(tx, &mut task, error)?;
    save(tx, &task, "")
}

pub(crate) fn keep_problem(tx: &Tx, task: &mut Task, error: &Error) -> Result<()> {
    (task.problem, task.cut_short) = (Some(error.to_string()), 0);
    outcomes::note(tx, AwayOutcome::Stalled, &*task, &error.message)?;
    tx.event(Topic::Alerts, &task.project, None, &format!("{} is held up: {}", task.id, error.message))
}

/// Its target branch, and the commit that that is at.
pub(crate) fn target_of<'a>(project: &Project, task: &'a Task) -> Result<(&'a str, String)> {
    let Some(target) = &task.target else {
        return Err(Code::Refused.because(
            format!(
                "{} has no target, since the main checkout was on no branch when it was written.",
                task.id
            ),
            "Nothing was changed. Edit the task, and name a branch.",
        ));
    };
    let gone = || {
        Code::NotFound.because(
            format!("The branch {target}, which is the target of {}, is gone.", task.id),
            "Nothing was changed. Put it back, or edit the task and name another.",
        )
    };
    let tip =
        git::ask(&project.root, &["rev-parse", "--verify", "--quiet", &format!("refs/heads/{target}")])?;
    Ok((target, tip.ok_or_else(gone)?))
}

pub(crate) fn last_attempt(task: &mut Task) -> Result<&mut Attempt> {
    let none = Code::Refused.because(format!("{} has not been delegated.", task.id), "Delegate it first.");
    task.attempts.last_mut().ok_or(none)
}

/// Its worker died, and the lease has not been settled.
pub(crate) fn is_in_conflict(db: &Db, task: &Task) -> Result<bool> {
    let lease = task.attempts.last().map(|it| leases::load(db, &task.project, &it.checkout)).transpose()?;
    Ok(lease.is_some_and(|it| it.state == LeaseState::Conflict && it.is_held_for(&task.id)))
}

/// Where a write would make a report, or its audit, stale.
pub(crate) fn checkouts_under_audit(db: &Db) -> Result<Vec<PathBuf>> {
    let open: Vec<Task> = db.docs("SELECT doc FROM tasks WHERE open = 1", ())?;
    let reported = open.into_iter().filter(|it| matches!(it.state, TaskState::Reported | TaskState::Audited));
    Ok(reported.filter_map(|mut it| Some(it.attempts.pop()?.checkout)).collect())
}

pub(crate) fn change_lease<T>(
    tx: &Tx,
    project: &ProjectId,
    checkout: &Path,
    change: impl FnOnce(&mut Lease) -> T,
) -> Result<T> {
    let mut lease = leases::load(tx, project, checkout)?;
    let outcome = change(&mut lease);
    leases::save(tx, &lease).map(|()| outcome)
}

/// `in_repository` is from [`numbers::last_task_in`].
fn next_ids(db: &Db, project: &ProjectId, in_repository: i64) -> Result<impl Iterator<Item = TaskId>> {
    let first = numbers::next(db, "tasks", project, "T")?.max(in_repository + 1);
    Ok((first..).map(|number| TaskId::from(format!("T-{number}"))))
}
