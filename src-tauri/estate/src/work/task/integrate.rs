//! Begins a task's landing, and records how it ended.

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::ledger::EntryKind;
use watchbill_core::model::task::{Integration, IntegrationState, Landing, Task, TaskMove, TaskState};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::rules::recovery::{self, Failure};
use watchbill_core::{Code, Error, Result};

use super::{add, decide, last_attempt, load, queued, save, settle};
use crate::db::store::{Keep, Tx};
use crate::{Estate, db::outcomes, projects::ledger, sys::process, sys::window::Window};

/// Accepts it too, if its audit is current and found no fault. Returns at once: the work goes on in a process that
/// outlives the window.
pub fn integrate_task(
    estate: &Estate,
    _: &Window,
    project: &ProjectId,
    id: &str,
    method: Landing,
) -> Result<Task> {
    land(estate, project, id, method, "The owner")
}

/// Only for the owner's button, or for a run of the queue that they have allowed to.
pub(crate) fn land(
    estate: &Estate,
    project: &ProjectId,
    id: &str,
    method: Landing,
    who: &str,
) -> Result<Task> {
    settle::settle_tasks(estate)?;
    let seen = load(&estate.db, project, id)?;
    if let [first, ..] = &queued::open_parents(&estate.db, &seen)?[..] {
        return Err(Code::Refused.because(
            format!("{} depends on {first}, which has not landed.", seen.id),
            "Nothing was changed. Integrate that first, or edit this task.",
        ));
    }
    if seen.state == TaskState::Audited {
        decide::accept(estate, project, id, None, who)?;
    }
    estate.db.write(Keep::Fact, |tx| {
        let mut task = load(tx, project, id)?;
        if task.state != TaskState::Accepted || task.is_integrated() || task.runner.is_some() {
            return Err(Code::Refused.because(
                format!("{} is not accepted, or is being integrated, or has been.", task.id),
                "Nothing was changed. An accepted task is integrated once.",
            ));
        }
        let runner =
            process::detach(&estate.layout, &["run-integration", project.as_str(), task.id.as_str()]);
        task.runner =
            Some(runner.ok_or_else(|| Error::internal("the integration's process could not start"))?);
        (task.integration, task.problem) =
            (Some(Integration::new(IntegrationState::Merging, method, tx.now)), None);
        save(tx, &task, "").map(|()| task)
    })
}

/// Returns a line for the worker's activity.
pub(crate) fn conclude(tx: &Tx, task: &mut Task, outcome: std::result::Result<(), String>) -> Result<String> {
    let reached = task.integration.take().ok_or_else(|| Error::internal("no integration had begun"))?;
    let has_landed = outcome.is_ok();
    let (ended, line, reached) = match outcome {
        Ok(()) => (
            AwayOutcome::Finished,
            format!("was integrated into {}", task.target.as_deref().unwrap_or_default()),
            Integration { state: IntegrationState::Done, ..reached },
        ),
        Err(detail) => (
            AwayOutcome::Failed,
            "could not be integrated".to_owned(),
            Integration { state: IntegrationState::Failed, detail, commit: None, ..reached },
        ),
    };
    let commit = reached.commit.clone();
    (task.runner, task.integration) = (None, Some(Integration { at: tx.now, ..reached }));
    outcomes::note(tx, ended, &*task, &format!("It {line}"))?;
    let told = format!("{} {line}: {}", task.id, task.spec.title);
    if has_landed {
        task.has_leftovers = true;
        outcomes::forget_setbacks(tx, &*task)?;
        ledger::observe(tx, &task.project, commit, EntryKind::Ship, &told)?;
        save(tx, task, "")?;
        add::release_dependants(tx, &task.project)?;
    } else {
        queued::alert(tx, task, &told)?;
    }
    Ok(line)
}

/// An accepted task goes back for correction. The next attempt gets `cause` as data, and `kind` tells a failure that
/// comes again from a new one.
pub(crate) fn send_back(task: &mut Task, cause: &str, kind: &str) -> Result<()> {
    task.advance(TaskMove::Correct)?;
    (task.runner, task.integration, task.waiver) = (None, None, None);
    let failure = Failure::Audited(kind.to_owned(), cause.to_owned());
    last_attempt(task)?.blocker = task.attempts.last().map(|it| recovery::blocker(task, it, failure));
    Ok(())
}
