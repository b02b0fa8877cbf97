//! Binds a worker to its task, and notes the delivery.

use watchbill_core::base::id::TaskId;
use watchbill_core::model::session::{NUMBERED, Session};
use watchbill_core::model::task::{Attempt, Task, TaskMove};
use watchbill_core::model::{assignment::Assignment, launch::Launch, notice::Delivery};
use watchbill_core::{Code, Result};

use super::{change_lease, last_attempt, load, save};
use crate::sessions::{health, registry, spend};
use crate::{db::leases, db::store::Tx};

/// Gives the worker the lease and the task. The caller saves both.
pub(super) fn assign(tx: &Tx, task: &mut Task, worker: &mut Session) -> Result<()> {
    let (id, project) = (task.id.clone(), task.project.clone());
    let attempt = last_attempt(task)?;
    let taken = || {
        Code::Refused
            .because("Another session has taken the checkout's lease.", "Delegate again once it is free.")
    };
    attempt.epoch =
        change_lease(tx, &project, &attempt.checkout, |lease| lease.take_for(&id, &worker.id, tx.now))?
            .ok_or_else(taken)?;
    attempt.worker = Some(worker.id.clone());
    worker.tracking.leased.insert(attempt.checkout.clone());
    let attempt = attempt.clone();
    if worker.role.starts_with(NUMBERED)
        || worker.task.as_ref().is_some_and(|last| last.as_str() == worker.role)
    {
        registry::give_role(tx, worker, id.as_str())?;
    }
    take_up(tx, task, &attempt, worker)?;
    worker.tell(task.notice(&attempt));
    Ok(())
}

pub(super) fn take_up(tx: &Tx, task: &Task, attempt: &Attempt, worker: &mut Session) -> Result<()> {
    health::measure(tx, worker)?;
    worker.task = Some(task.id.clone());
    worker.tracking.withdrawn = None;
    worker.tracking.assignment = Some(Assignment {
        task: task.id.clone(),
        checkout: attempt.checkout.clone(),
        scope: Default::default(),
        frozen: Vec::new(),
        evidence_path: None,
        gates: Vec::new(),
        awaits_start: false,
        has_reported: false,
        is_withdrawn: false,
        models: Default::default(),
        tokens_before: worker.tracking.meter.counted + worker.tracking.lane_tokens,
        by_model_before: spend::own_by_model(tx, worker)?,
    });
    bind(task, worker);
    Ok(())
}

/// Has the worker's hooks hold it to the task's terms, as they are now.
pub(super) fn bind(task: &Task, worker: &mut Session) {
    let Some(work) = worker.tracking.assignment.as_mut().filter(|it| it.task == task.id) else { return };
    work.scope = task.spec.scope.clone();
    work.frozen = task.frozen.iter().map(|file| &file.path).chain(&task.spec.method).cloned().collect();
    (work.evidence_path, work.gates) = (task.spec.evidence_path.clone(), task.spec.gate_rules());
    worker.scope = Some(task.spec.scope.clone());
}

/// The worker that Watchbill launched has reported in.
pub(crate) fn worker_started(tx: &Tx, id: &TaskId, launch: &Launch, worker: &mut Session) -> Result<()> {
    let mut task = load(tx, &launch.project, id.as_str())?;
    if task.open_attempt().is_none_or(|it| it.launch.as_ref() != Some(&launch.id)) {
        return Ok(());
    }
    if leases::load(tx, &task.project, &launch.checkout)?.holds.is_empty() {
        registry::give_role(tx, worker, id.as_str())?;
        assign(tx, &mut task, worker)?;
    } else {
        task.attempts.pop();
        task.problem =
            Some("Another session began to write in the checkout while the worker was starting.".to_owned());
    }
    save(tx, &task, "was delegated")
}

/// A hook has handed the whole of it over.
pub(crate) fn delivered(tx: &Tx, worker: &Session, id: &TaskId) -> Result<()> {
    let mut task = load(tx, &worker.project, id.as_str())?;
    if task.open_attempt().is_some_and(|it| it.worker.as_ref() == Some(&worker.id))
        && task.advance(TaskMove::Deliver).is_ok()
    {
        last_attempt(&mut task)?.delivery = Delivery::Delivered;
        save(tx, &task, "was delivered")?;
    }
    Ok(())
}
