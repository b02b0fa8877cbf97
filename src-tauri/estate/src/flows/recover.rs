//! Settles what a dead worker left, so that its task can go on.

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::task::{Task, TaskState};
use watchbill_core::rules::{delegation::Worker, next::Action};

use crate::sessions::registry::{self, Caller};
use crate::views::status::{self, Situation};
use crate::work::task::{self, change_lease, last_attempt, save};
use crate::{Estate, db::store::Keep, flows::settle, flows::steer, sys::window::Window};

/// Settles dead workers' leases and starts lost or stale audits again. It never picks, retries or sends a task.
pub(crate) fn recover(estate: &Estate, caller: &Caller) -> Result<Situation> {
    registry::admit(&estate.db, caller)?;
    settle::settle(estate)?;
    let mut recovered = Vec::new();
    for task in status::status(estate, caller)?.tasks {
        let task_now = || task::load(&estate.db, &task.project, task.id.as_str());
        match task.next.action {
            Action::SettleLease => recovered.push(settle_lease(estate, caller, &task_now()?)?),
            Action::Audit => {
                task::ask_for_audit(estate, &task.project, task.id.as_str())?;
                recovered.push(format!("Started the audit of {} again", task.id));
            }
            _ => {}
        }
    }
    settle::settle(estate)?;
    Ok(Situation { recovered, ..status::status(estate, caller)? })
}

/// What the worker left is pinned first, and stays in the checkout for the next attempt.
pub(super) fn settle_lease(estate: &Estate, caller: &Caller, seen: &Task) -> Result<String> {
    let there = seen.attempts.last().filter(|attempt| attempt.checkout.is_dir());
    let pinned = there.map(|attempt| task::pin(&caller.project, seen, attempt)).transpose();
    let kept = match &pinned {
        Ok(Some(pin)) => format!("Its work is kept as {}", pin.commit),
        Ok(None) => "Its checkout is gone".to_owned(),
        Err(error) => format!("Its work is only in its checkout: {}", error.message),
    };
    let pinned = pinned.ok().flatten();
    estate.db.write(Keep::Fact, |tx| {
        let mut task = task::load(tx, &seen.project, seen.id.as_str())?;
        if !task::is_in_conflict(tx, &task)? {
            return Ok(());
        }
        let attempt = last_attempt(&mut task)?;
        (attempt.left, attempt.tree) = pinned.map_or((None, None), |it| (it.content, Some(it.tree)));
        change_lease(tx, &seen.project, &attempt.checkout, |lease| lease.release_for(&seen.id))?;
        save(tx, &task, "")
    })?;
    Ok(format!("Released the lease of the dead worker of {}. {kept}", seen.id))
}

/// Retries, and delegates to the last worker or, if that has gone, to a new one in the same checkout.
pub fn send_task_again(
    estate: &Estate,
    _: &Window,
    project: &ProjectId,
    id: &str,
    note: Option<&str>,
) -> Result<Task> {
    send_again(estate, project, id, note)
}

/// The policy's number of attempts does not bind it.
pub(crate) fn send_again(estate: &Estate, project: &ProjectId, id: &str, note: Option<&str>) -> Result<Task> {
    let owner = registry::owner_of(estate, project)?;
    recover(estate, &owner)?;
    let seen = task::load(&estate.db, project, id)?;
    // The queue may have taken it up already.
    if note.is_none() && (seen.state == TaskState::Ready || seen.state.is_with_worker()) {
        return Ok(seen);
    }
    let task = task::retry(estate, true, &owner, id, note)?;
    match next_worker(estate, &task)? {
        (Some(worker), receiver) if task::queue_run(&estate.db, project)?.is_none() => {
            task::send(estate, project, id, &worker, receiver.as_deref())
        }
        _ => Ok(task),
    }
}

/// For a task that has had a worker, with its receiver if that is still there.
pub(super) fn next_worker(estate: &Estate, task: &Task) -> Result<(Option<Worker>, Option<String>)> {
    let Some(last) = task.attempts.last() else { return Ok((None, None)) };
    let load = |id: &Option<_>| registry::load_if_named(&estate.db, id.as_ref());
    let receiver = load(&last.receiver)?.filter(|it| it.is_live()).map(|it| it.id.to_string());
    let Some(earlier) = load(&last.worker)? else { return Ok((None, receiver)) };
    let harness = task.spec.harness.unwrap_or(earlier.harness);
    let is_there = earlier.is_live() && earlier.fence.is_none();
    let is_worn_out =
        earlier.health.is_strained() && earlier.is_at_rest() && task::was_launched_for(task, &earlier);
    if is_there && is_worn_out {
        steer::close(estate, &earlier.id)?;
    }
    let worker = match is_there && !is_worn_out {
        true => Worker::Session { id: earlier.id.to_string() },
        false => Worker::Launch { harness },
    };
    Ok((Some(worker), receiver))
}
