//! What the owner, a receiver or a reviewer decides about a task.

use serde::Deserialize;
use specta::Type;
use watchbill_core::{
    Code, Result,
    approval::ApprovalKind,
    frame::Framed,
    id::ProjectId,
    launch::LaunchState,
    ledger::stored,
    limits, secret,
    task::{
        Correction, Delivery, ModelChoice, Raiser, Review, Task, TaskMove, TaskState,
        delegation::Worker,
        recovery::{self, Failure, Retry},
    },
    text,
};

use super::{change_lease, last_attempt, load, pin, save, settle};
use crate::{
    Estate, approval, launch, ledger, policy,
    registry::{self, Caller},
    store::{Keep, Tx},
    window::Window,
};

/// What is left out stays as it is.
#[derive(Debug, Default, Deserialize, Type)]
pub struct Raise {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub budget: Option<u32>,
}

impl Estate {
    pub fn accept_task(
        &self,
        _: &Window,
        project: &ProjectId,
        id: &str,
        waiver: Option<&str>,
    ) -> Result<Task> {
        let waiver = waiver.map(|why| stored("The waiver", why)).transpose()?;
        self.settle_tasks()?;
        let (project, seen) = (self.project(project)?, load(&self.db, project, id)?);
        let content = seen.attempts.last().and_then(|it| pin::content_of(&project, &it.checkout));
        let task = self.db.write(Keep::Fact, |tx| {
            let mut task = load(tx, &project.id, id)?;
            task.accept(content.map(|it| it.digest()).as_ref(), waiver)?;
            save(tx, &task, "was accepted")?;
            let waived =
                task.waiver.as_ref().map(|why| format!(", with a waiver: {why}")).unwrap_or_default();
            ledger::note(
                tx,
                &project.id,
                &format!("The owner accepted {}, {}{waived}", task.id, task.spec.title),
            )?;
            super::add::release_dependants(tx, &project.id).map(|()| task)
        })?;
        self.refresh_copies(&project);
        Ok(task)
    }

    /// The audit's own findings go to the worker too, so the correction needs words only if there are none.
    pub fn correct_task(&self, caller: &Caller, id: &str, correction: &Correction) -> Result<Task> {
        limits::within("The correction", correction.in_words().len(), limits::ENTRY)?;
        let mut correction = Correction { note: secret::mask(correction.note.trim()), ..correction.clone() };
        correction.comments.iter_mut().for_each(|comment| comment.text = secret::mask(&comment.text));
        self.as_receiver(caller, id, "was sent back for correction", |tx, task| {
            task.after(TaskMove::Correct)?;
            let audit = task
                .audit()
                .cloned()
                .ok_or_else(|| watchbill_core::Error::internal("an audited task has no audit"))?;
            let checks: Vec<&str> = audit.faults().map(|check| check.name.as_str()).collect();
            let failure = match (checks.is_empty(), correction.in_words()) {
                (true, words) if words.is_empty() => {
                    return Err(Code::Invalid.because(
                        "The audit found no fault, and the correction is empty.",
                        "Say what is to change.",
                    ));
                }
                (true, words) => Failure::Audited(
                    words,
                    "The audit found no fault, and yet a correction is asked for.".to_owned(),
                ),
                (false, _) => Failure::Audited(checks.join(" "), audit.in_words()),
            };
            task.advance(TaskMove::Correct)?;
            wind_up_if_need_be(tx, task)?;
            let blocker = task.attempts.last().map(|attempt| recovery::blocker(task, attempt, failure));
            let attempt = last_attempt(task)?;
            (attempt.correction, attempt.blocker) = (Some(correction), blocker);
            task.runner = None;
            Ok(())
        })
    }

    /// With the window, it is the owner's decision, which the budget of attempts does not bind.
    pub fn retry_task(
        &self,
        window: Option<&Window>,
        caller: &Caller,
        id: &str,
        note: Option<&str>,
    ) -> Result<Task> {
        let note =
            note.filter(|note| !note.trim().is_empty()).map(|note| stored("The note", note)).transpose()?;
        self.settle()?;
        let seen = load(&self.db, &caller.project.id, id)?;
        let tree = seen.attempts.last().and_then(|attempt| pin::tree_of(&attempt.checkout).ok());
        let budget = policy::trusted(&self.db, &seen.project)?.tasks.max_attempts.0;
        self.as_receiver(caller, id, "is to be tried again", |tx, task| {
            task.after(TaskMove::Retry)?;
            // A new attempt elsewhere would leave that lease behind, with no task to settle it by.
            if super::is_in_conflict(tx, task)? {
                return Err(Code::Refused.because(
                    format!("The lease that the dead worker of {} left is in CONFLICT.", task.id),
                    "Nothing was changed. `watchbill recover` saves its work and settles the lease.",
                ));
            }
            wind_up_if_need_be(tx, task)?;
            if let Some(note) = note {
                let correction = last_attempt(task)?.correction.get_or_insert_default();
                correction.note = format!("{}\n{note}", correction.note).trim().to_owned();
            }
            recovery::may_retry(
                task,
                &Retry { tree: tree.as_deref(), budget, is_owners_decision: window.is_some() },
            )?;
            task.advance(TaskMove::Retry)
        })
    }

    /// Retries, and delegates to the last worker or, if that has gone, to a new one in the same checkout.
    pub fn send_task_again(
        &self,
        window: &Window,
        project: &ProjectId,
        id: &str,
        note: Option<&str>,
    ) -> Result<Task> {
        let owner = self.owner_of(project)?;
        self.recover(&owner)?;
        let mut task = self.retry_task(Some(window), &owner, id, note)?;
        let last = last_attempt(&mut task)?;
        let load = |id: &Option<_>| id.as_ref().map(|id| registry::load(&self.db, id)).transpose();
        let receiver = load(&last.receiver)?.filter(|it| it.is_live()).map(|it| it.id);
        let worker = match load(&last.worker)? {
            Some(worker) if worker.is_live() && worker.fence.is_none() => {
                Worker::Session { id: worker.id.to_string() }
            }
            Some(gone) => Worker::Launch { harness: gone.harness },
            None => return Ok(task),
        };
        self.send_task(window, project, id, &worker, receiver.as_ref().map(|id| id.as_str()))
    }

    /// Takes back a delegation that no hook has delivered yet.
    pub fn recall_task(&self, caller: &Caller, id: &str) -> Result<Task> {
        let mut unstarted = None;
        let task = self.as_receiver(caller, id, "", |tx, task| {
            if task.open_attempt().is_none_or(|attempt| attempt.delivery != Delivery::Queued) {
                return Err(Code::Refused.because(
                    format!("{} is {}, and no delivery of it is waiting.", task.id, task.state),
                    "Nothing was changed. The owner can stop a task that a worker has.",
                ));
            }
            unstarted = cancel_launch(tx, task)?;
            settle::withdraw(tx, task)
        })?;
        unstarted.iter().for_each(|launch| self.clear_away(launch));
        Ok(task)
    }

    /// The worker's checkout is left as it is.
    pub fn stop_task(&self, caller: &Caller, id: &str) -> Result<Task> {
        caller.actor.must_be_owner("stop a task")?;
        let (mut unstarted, mut runner) = (None, None);
        let task = self.as_receiver(caller, id, "was stopped", |tx, task| {
            let was_with_worker = task.state.is_with_worker();
            task.advance(TaskMove::Stop)?;
            approval::withdraw(tx, &task.project, ApprovalKind::Task, |card| card.digest == task.digest)?;
            (unstarted, runner) = (cancel_launch(tx, task)?, task.runner.take());
            if task.open_attempt().is_some() && !was_with_worker {
                return settle::withdraw(tx, task);
            }
            wind_up_if_need_be(tx, task)?;
            let Some(attempt) = task.attempts.last_mut() else { return Ok(()) };
            attempt.ended_at.get_or_insert(tx.now);
            let told = Framed::say(&format!("the owner has stopped task {}. Do no more on it.", task.id));
            registry::tell(tx, attempt.worker.as_ref().filter(|_| was_with_worker), told)?;
            change_lease(tx, &task.project, &attempt.checkout, |lease| lease.release_for(&task.id))
        })?;
        unstarted.iter().for_each(|launch| self.clear_away(launch));
        runner.into_iter().for_each(crate::process::kill);
        Ok(task)
    }

    /// `commit` is the one that the reviewer read, if they say. The audit follows, on the verifier's last run.
    pub fn review_task(
        &self,
        caller: &Caller,
        id: &str,
        passed: bool,
        note: Option<&str>,
        commit: Option<&str>,
    ) -> Result<Task> {
        let note =
            note.filter(|note| !note.trim().is_empty()).map(|note| stored("The note", note)).transpose()?;
        self.db.write(Keep::Fact, |tx| {
            registry::admit(tx, caller)?;
            let mut task = load(tx, &caller.project.id, id)?;
            let report =
                task.report().filter(|_| matches!(task.state, TaskState::Reported | TaskState::Audited));
            let Some(reported) = report.map(|report| report.commit.clone()) else {
                return Err(Code::Refused.because(
                    format!("{} is {}, with nothing to review.", task.id, task.state),
                    "Wait for its report.",
                ));
            };
            if caller.actor.session().is_some_and(|by| task.attempts.iter().any(|it| it.was_worked_by(by))) {
                return Err(Code::Refused
                    .because("A worker can't review its own work.", "The owner or another session has to."));
            }
            if commit.is_some_and(|read| read.len() < 7 || !reported.starts_with(read)) {
                let hint = format!("Read {}, and review that.", text::short_commit(&reported));
                return Err(Code::Stale
                    .because(format!("That is not the commit that {} was reported at.", task.id), hint));
            }
            let attempt = last_attempt(&mut task)?;
            // It must count as later than the audit that it makes stale, whatever the clock says.
            let after_audit =
                attempt.audit.as_ref().map(|audit| audit.at.plus(std::time::Duration::from_millis(1)));
            attempt.review = Some(Review {
                passed,
                by: registry::author(tx, caller)?,
                commit: reported,
                note,
                at: tx.now.max(after_audit.unwrap_or_default()),
            });
            if let Some(since) = attempt.usage.release.map(|_| attempt.began_at) {
                self.start_audit(&mut task, Some(since));
            }
            save(tx, &task, if passed { "passed a review" } else { "failed a review" }).map(|()| task)
        })
    }

    /// It holds for the audit and for the next worker that is launched. A running session keeps its model.
    pub fn raise_task(&self, caller: &Caller, id: &str, raise: &Raise) -> Result<Task> {
        let label =
            |what, typed: &Option<String>| typed.as_ref().map(|it| registry::label(what, it)).transpose();
        let (name, effort) = (label("The model", &raise.model)?, label("The effort", &raise.effort)?);
        self.as_receiver(caller, id, "had its model policy raised", |tx, task| {
            let is_worker =
                caller.actor.session().is_some_and(|by| task.attempts.iter().any(|it| it.was_worked_by(by)));
            if task.model.may_raise == Raiser::Owner || is_worker {
                caller.actor.must_be_owner(&format!("raise the model, effort or budget of {}", task.id))?;
            }
            task.after(TaskMove::Stop)?;
            let model = &mut task.model;
            if name.is_some() {
                (model.policy, model.name) = (ModelChoice::Extended, name);
            }
            (model.effort, model.budget) = (effort.or(model.effort.take()), raise.budget.or(model.budget));
            ledger::note(
                tx,
                &task.project,
                &format!("{} raised {} to {}", registry::author(tx, caller)?, task.id, model.in_words()),
            )
        })
    }

    /// Runs `change` for the owner, or for the session that gets the task's verdict.
    fn as_receiver(
        &self,
        caller: &Caller,
        id: &str,
        activity: &str,
        change: impl FnOnce(&Tx, &mut Task) -> Result<()>,
    ) -> Result<Task> {
        self.db.write(Keep::Fact, |tx| {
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
}

fn wind_up_if_need_be(tx: &Tx, task: &mut Task) -> Result<()> {
    if task.attempts.last().is_some_and(|it| it.usage.release.is_none()) {
        settle::wind_up(tx, task)
    } else {
        Ok(())
    }
}

fn cancel_launch(tx: &Tx, task: &Task) -> Result<Option<watchbill_core::id::LaunchId>> {
    let Some(id) = task.open_attempt().filter(|it| it.worker.is_none()).and_then(|it| it.launch.clone())
    else {
        return Ok(None);
    };
    launch::fail(tx, launch::load(tx, &id)?, LaunchState::Cancelled, format!("{} was taken back.", task.id))
        .map(|()| Some(id))
}
