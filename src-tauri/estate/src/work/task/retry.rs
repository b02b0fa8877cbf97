//! Sending work back, and trying a task again.

use watchbill_core::base::{limits, text};
use watchbill_core::model::ledger::stored;
use watchbill_core::model::task::{Correction, IntegrationState, Task, TaskMove, TaskState};
use watchbill_core::rules::recovery::{self, Failure, Retry};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::decide::{self, wind_up_if_need_be};
use super::{integrate, last_attempt, load, merge, pin, runner};
use crate::sessions::registry::{Actor, Caller};
use crate::{Estate, projects::policy, sys::window::Window};

/// The audit's own findings go to the worker too, so the correction needs words only if there are none.
pub fn correct_task(estate: &Estate, caller: &Caller, id: &str, correction: &Correction) -> Result<Task> {
    limits::within("The correction", correction.in_words().len(), limits::ENTRY)?;
    let mut correction = Correction { note: secret::mask(correction.note.trim()), ..correction.clone() };
    correction.comments.iter_mut().for_each(|comment| comment.text = secret::mask(&comment.text));
    let seen = load(&estate.db, &caller.project.id, id)?;
    if seen.state == TaskState::Accepted {
        return correct_accepted(estate, caller, &seen, correction);
    }
    decide::as_receiver(estate, caller, id, "was sent back for correction", |tx, task| {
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
                "The audit passed, and the work was sent back for a change.".to_owned(),
            ),
            (false, _) => Failure::Audited(checks.join(" "), audit.in_words()),
        };
        task.advance(TaskMove::Correct)?;
        wind_up_if_need_be(tx, task)?;
        let blocker = task.attempts.last().map(|attempt| recovery::blocker(task, attempt, failure));
        let attempt = last_attempt(task)?;
        if caller.actor == Actor::Owner {
            attempt.owners_note = correction.note.clone();
        }
        (attempt.correction, attempt.blocker) = (Some(correction), blocker);
        (task.runner, task.problem, task.integration, task.waiver) = (None, None, None, None);
        Ok(())
    })
}

/// The worker is told what stopped the integration, and gets the target's progress.
fn correct_accepted(estate: &Estate, caller: &Caller, seen: &Task, correction: Correction) -> Result<Task> {
    caller.actor.must_be_owner("send back a task that is accepted")?;
    seen.after(TaskMove::Correct)?;
    let failed = seen.integration.as_ref().filter(|it| it.state == IntegrationState::Failed);
    let cause = match failed {
        _ if seen.runner.is_some() => {
            return Err(
                Code::Refused.because(format!("{} is being integrated.", seen.id), "Cancel that first.")
            );
        }
        Some(it) if it.failed_verifier => {
            let output = runner::verifier_output(estate, &seen.project, seen.id.as_str())?;
            format!("Merged with its target, the work fails the verifier.\n{}", text::ends(&output, 3000))
        }
        Some(it) => it.detail.clone(),
        None if correction.in_words().is_empty() => {
            return Err(Code::Invalid.because("The correction is empty.", "Say what is to change."));
        }
        None => "The work was accepted, and then sent back for a change.".to_owned(),
    };
    let catch_up =
        failed.filter(|it| it.failed_verifier).and_then(|_| merge::catch_up(estate, &caller.project, seen));
    decide::as_receiver(estate, caller, seen.id.as_str(), "was sent back for correction", |_, task| {
        integrate::send_back(task, &cause, &correction.in_words())?;
        task.problem = None;
        let attempt = last_attempt(task)?;
        attempt.owners_note = correction.note.clone();
        (attempt.correction, attempt.catch_up) = (Some(correction), catch_up);
        Ok(())
    })
}

/// With the window, it is the owner's decision, which the budget of attempts does not bind.
pub fn retry_task(
    estate: &Estate,
    window: Option<&Window>,
    caller: &Caller,
    id: &str,
    note: Option<&str>,
) -> Result<Task> {
    retry(estate, window.is_some(), caller, id, note)
}

pub(crate) fn retry(
    estate: &Estate,
    is_owners_decision: bool,
    caller: &Caller,
    id: &str,
    note: Option<&str>,
) -> Result<Task> {
    let note =
        note.filter(|note| !note.trim().is_empty()).map(|note| stored("The note", note)).transpose()?;
    let seen = load(&estate.db, &caller.project.id, id)?;
    let tree = seen.attempts.last().and_then(|attempt| pin::tree_of(&attempt.checkout).ok());
    let budget = policy::trusted(&estate.db, &seen.project)?.tasks.max_attempts.0;
    decide::as_receiver(estate, caller, id, "is to be tried again", |tx, task| {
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
            let add_to = |earlier: &mut String| *earlier = format!("{earlier}\n{note}").trim().to_owned();
            let attempt = last_attempt(task)?;
            add_to(&mut attempt.correction.get_or_insert_default().note);
            if caller.actor == Actor::Owner {
                add_to(&mut attempt.owners_note);
            }
        }
        recovery::may_retry(task, &Retry { tree: tree.as_deref(), budget, is_owners_decision })?;
        task.problem = None;
        task.advance(TaskMove::Retry)
    })
}
