//! Takes one step of the queue for one task.

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::task::{Correction, Task, TaskState};
use watchbill_core::model::{harness::Harness, project::Project, queue::QueueRun};
use watchbill_core::rules::{delegation::Worker, queue::Step};
use watchbill_core::{Error, Result, prompts};

use crate::db::store::Keep;
use crate::flows::{recover, steer};
use crate::sessions::{registry, wake};
use crate::{Estate, sys::process, work::task};

pub(super) fn take(
    estate: &Estate,
    project: &Project,
    run: &QueueRun,
    seen: &Task,
    step: Step,
) -> Result<()> {
    let (owner, id) = (registry::owner_of(estate, &project.id)?, seen.id.as_str());
    match step {
        Step::Start => start(estate, seen, run.harness),
        Step::Remind | Step::Resume => remind(estate, seen, step),
        Step::Recover => recover::settle_lease(estate, &owner, seen).map(drop),
        Step::Audit => task::ask_for_audit(estate, &project.id, id).map(drop),
        Step::Correct => task::correct_task(estate, &owner, id, &Correction::default()).map(drop),
        Step::Retry => task::retry_task(estate, None, &owner, id, None).map(drop),
        Step::Land(method) => {
            task::land(estate, &project.id, id, method, "The queue, as the owner allowed,").map(drop)
        }
        Step::CloseWorker => {
            seen.attempts.last().iter().flat_map(|it| &it.worker).try_for_each(|it| steer::close(estate, it))
        }
    }
}

/// The task now waits for the owner. If it has moved on since it was seen, the failure says nothing of it.
pub(super) fn give_up(estate: &Estate, seen: &Task, error: &Error) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let now = task::load(tx, &seen.project, seen.id.as_str())?;
        if now == *seen { task::note_problem(tx, &seen.project, seen.id.as_str(), error) } else { Ok(()) }
    })
}

/// Making a checkout ready can take minutes, so it has a process of its own, which the task names before it acts.
fn start(estate: &Estate, seen: &Task, harness: Harness) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let mut task = task::load(tx, &seen.project, seen.id.as_str())?;
        if task != *seen || task::queue_run(tx, &task.project)?.is_none() {
            return Ok(());
        }
        let args = ["run-start", task.project.as_str(), task.id.as_str(), harness.as_str()];
        let runner = process::detach(&estate.layout, &args);
        task.runner =
            Some(runner.ok_or_else(|| Error::internal("the process that starts a worker could not start"))?);
        task.problem = None;
        task::save(tx, &task, "")
    })
}

/// Does nothing in any process but the one that the queue started for it.
pub(crate) fn run_start(estate: &Estate, project: &ProjectId, id: &str, harness: Harness) -> Result<()> {
    let Some(seen) = task::own_task(estate, project, id)?.filter(|it| it.state == TaskState::Ready) else {
        return Ok(());
    };
    let send = || {
        let (worker, receiver) = recover::next_worker(estate, &seen)?;
        let worker = worker.unwrap_or(Worker::Launch { harness: seen.spec.harness.unwrap_or(harness) });
        task::send(estate, project, id, &worker, receiver.as_deref())
    };
    // A delegation that succeeds lets go of the task in the same step.
    let Err(error) = send() else { return Ok(()) };
    task::change_own_task(estate, &seen, |tx, task| {
        task.runner = None;
        task::keep_problem(tx, task, &error).map(|()| String::new())
    })
}

fn remind(estate: &Estate, seen: &Task, step: Step) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let mut task = task::load(tx, &seen.project, seen.id.as_str())?;
        if task != *seen {
            return Ok(());
        }
        let words =
            if step == Step::Resume { prompts::task::limit_has_reset } else { prompts::task::reminder };
        let attempt = task::last_attempt(&mut task)?;
        attempt.reminded_at = Some(tx.now);
        registry::tell(tx, attempt.worker.as_ref(), words(&seen.id))?;
        task::save(tx, &task, "was taken up again by the queue")
    })?;
    wake::start_those_due(estate);
    Ok(())
}
