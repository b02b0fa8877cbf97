//! Accepting a task, taking it back, stopping it, and raising its model.

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::ProjectId};
use watchbill_core::model::task::{Raiser, Task, TaskMove};
use watchbill_core::model::{launch::LaunchState, ledger::stored, notice::Delivery};
use watchbill_core::{Code, Result};

use super::{change_lease, load, pin, save, settle};
use crate::db::store::{Keep, Tx};
use crate::projects::{ledger, project};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, sessions::launch, sys::process, sys::window::Window};

/// What is left out stays as it is.
#[derive(Debug, Default, Serialize, Deserialize, Type)]
pub struct Raise {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub budget: Option<u32>,
}

pub fn accept_task(
    estate: &Estate,
    _: &Window,
    project: &ProjectId,
    id: &str,
    waiver: Option<&str>,
) -> Result<Task> {
    accept(estate, project, id, waiver, "The owner")
}

pub(super) fn accept(
    estate: &Estate,
    project: &ProjectId,
    id: &str,
    waiver: Option<&str>,
    who: &str,
) -> Result<Task> {
    let waiver = waiver.map(|why| stored("The waiver", why)).transpose()?;
    settle::settle_tasks(estate)?;
    let (project, seen) = (project::get(estate, project)?, load(&estate.db, project, id)?);
    let content = seen.attempts.last().and_then(|it| pin::content_of(&project, &it.checkout));
    let task = estate.db.write(Keep::Fact, |tx| {
        let mut task = load(tx, &project.id, id)?;
        task.accept(content.map(|it| it.digest()).as_ref(), waiver)?;
        save(tx, &task, "was accepted")?;
        let waived = task.waiver.as_ref().map(|why| format!(", with a waiver: {why}")).unwrap_or_default();
        let line = format!("{who} accepted {}, {}{waived}", task.id, task.spec.title);
        ledger::note(tx, &project.id, &line).map(|()| task)
    })?;
    estate.outdate_copies(&project.id);
    Ok(task)
}

/// Takes back a delegation that no hook has delivered yet.
pub(crate) fn recall_task(estate: &Estate, caller: &Caller, id: &str) -> Result<Task> {
    let mut unstarted = None;
    let task = as_receiver(estate, caller, id, "", |tx, task| {
        if task.open_attempt().is_none_or(|attempt| attempt.delivery != Delivery::Queued) {
            return Err(Code::Refused.because(
                format!("{} is {}, and no delivery of it is waiting.", task.id, task.state),
                "Nothing was changed. The owner can stop a task that a worker has.",
            ));
        }
        unstarted = cancel_launch(tx, task)?;
        settle::withdraw(tx, task)
    })?;
    unstarted.iter().for_each(|launch| launch::clear_away(estate, launch));
    Ok(task)
}

/// The worker's checkout is left as it is.
pub(crate) fn stop_task(estate: &Estate, caller: &Caller, id: &str) -> Result<Task> {
    let (mut unstarted, mut runner) = (None, None);
    let task = as_receiver(estate, caller, id, "was stopped", |tx, task| {
        let was_with_worker = task.state.is_with_worker();
        task.advance(TaskMove::Stop)?;
        (task.integration, task.has_leftovers) = (None, super::queue_run(tx, &task.project)?.is_some());
        super::proposal::renew(tx, task)?;
        (unstarted, runner) = (cancel_launch(tx, task)?, task.runner.take());
        if task.open_attempt().is_some() && !was_with_worker {
            return settle::withdraw(tx, task);
        }
        wind_up_if_need_be(tx, task)?;
        let told = task.stopped();
        let Some(attempt) = task.attempts.last_mut() else { return Ok(()) };
        attempt.ended_at.get_or_insert(tx.now);
        registry::tell(tx, attempt.worker.as_ref().filter(|_| was_with_worker), told)?;
        change_lease(tx, &task.project, &attempt.checkout, |lease| lease.release_for(&task.id))
    })?;
    unstarted.iter().for_each(|launch| launch::clear_away(estate, launch));
    runner.into_iter().for_each(process::kill);
    Ok(task)
}

/// It holds for the audit and for the next worker that is launched. A running session keeps its model.
pub(crate) fn raise_task(estate: &Estate, caller: &Caller, id: &str, raise: &Raise) -> Result<Task> {
    let label = |what, typed: &Option<String>| typed.as_ref().map(|it| registry::label(what, it)).transpose();
    let (name, effort) = (label("The model", &raise.model)?, label("The effort", &raise.effort)?);
    as_receiver(estate, caller, id, "had its model policy raised", |tx, task| {
        let is_worker =
            caller.actor.session().is_some_and(|by| task.attempts.iter().any(|it| it.was_worked_by(by)));
        if task.model.may_raise == Raiser::Owner || is_worker {
            caller.actor.must_be_owner(&format!("raise the model, effort or budget of {}", task.id))?;
        }
        task.after(TaskMove::Stop)?;
        let model = &mut task.model;
        model.raise(name, effort, raise.budget)?;
        ledger::note(
            tx,
            &task.project,
            &format!("{} raised {} to {}", registry::author(tx, caller)?, task.id, model.in_words()),
        )
    })
}

/// Runs `change` for the owner, or for the session that gets the task's verdict.
pub(super) fn as_receiver(
    estate: &Estate,
    caller: &Caller,
    id: &str,
    activity: &str,
    change: impl FnOnce(&Tx, &mut Task) -> Result<()>,
) -> Result<Task> {
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let mut task = load(tx, &caller.project.id, id)?;
        let receiver = task.attempts.last().and_then(|attempt| attempt.receiver.as_ref());
        if caller.is_lane || caller.actor.session().is_some_and(|by| Some(by) != receiver) {
            return Err(Code::OwnerOnly.because(
                format!("Only the owner, or the receiver of {}, can do this.", task.id),
                "Nothing was changed.",
            ));
        }
        change(tx, &mut task)?;
        save(tx, &task, activity).map(|()| task)
    })
}

pub(super) fn wind_up_if_need_be(tx: &Tx, task: &mut Task) -> Result<()> {
    if task.attempts.last().is_some_and(|it| it.usage.release.is_none()) {
        settle::wind_up(tx, task)
    } else {
        Ok(())
    }
}

fn cancel_launch(tx: &Tx, task: &Task) -> Result<Option<watchbill_core::base::id::LaunchId>> {
    let Some(id) = task.open_attempt().filter(|it| it.worker.is_none()).and_then(|it| it.launch.clone())
    else {
        return Ok(None);
    };
    launch::fail(tx, launch::load(tx, &id)?, LaunchState::Cancelled, format!("{} was taken back.", task.id))
        .map(|()| Some(id))
}
