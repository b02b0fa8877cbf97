//! Settles what a dead worker left, so that its task can go on.

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::task::Task;
use watchbill_core::rules::{delegation::Worker, next::Action};

use crate::sessions::registry::{self, Caller};
use crate::views::status::{self, Situation};
use crate::work::task::{self, change_lease, last_attempt, save};
use crate::{Estate, db::store::Keep, flows::settle, sys::window::Window};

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
fn settle_lease(estate: &Estate, caller: &Caller, seen: &Task) -> Result<String> {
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
    window: &Window,
    project: &ProjectId,
    id: &str,
    note: Option<&str>,
) -> Result<Task> {
    let owner = registry::owner_of(estate, project)?;
    recover(estate, &owner)?;
    let mut task = task::retry_task(estate, Some(window), &owner, id, note)?;
    let last = last_attempt(&mut task)?;
    let load = |id: &Option<_>| registry::load_if_named(&estate.db, id.as_ref());
    let receiver = load(&last.receiver)?.filter(|it| it.is_live()).map(|it| it.id);
    let worker = match load(&last.worker)? {
        Some(worker) if worker.is_live() && worker.fence.is_none() => {
            Worker::Session { id: worker.id.to_string() }
        }
        Some(gone) => Worker::Launch { harness: gone.harness },
        None => return Ok(task),
    };
    task::send_task(estate, window, project, id, &worker, receiver.as_ref().map(|id| id.as_str()))
}
