//! Lands a task: merge in a scratch checkout, verify the result, and only then move the target.

use watchbill_core::base::{id::ProjectId, text};
use watchbill_core::model::task::{Integration, IntegrationState, Landing, Task};
use watchbill_core::model::{audit::CheckStatus, project::Project};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Result};

use super::target::{self, Progress};
use super::{leftovers, pull_request, recover};
use crate::projects::{policy, project};
use crate::work::task::{self, Merged, VerifierLock};
use crate::{Estate, db::outcomes, db::store::Keep, views::copies};

/// How often the target may move during the verifier's run before Watchbill gives up.
const ROUNDS: usize = 5;
/// One for all of a project's tasks, so that each is verified on the target as the last one left it.
const TURN: &str = "landing";

/// Does nothing in any process but the one that was started for it.
pub(crate) fn run_integration(estate: &Estate, project: &ProjectId, id: &str) -> Result<()> {
    let Some(task) = task::own_task(estate, project, id)? else { return Ok(()) };
    let Some(method) = task.integration.as_ref().map(|it| it.method) else { return Ok(()) };
    let project = project::get(estate, project)?;
    let outcome = match method {
        Landing::PullRequest => match pull_request::open(estate, &project, &task) {
            Ok(()) => return pull_request::look_at_all(estate, &project.id),
            Err(error) => Err(error),
        },
        _ => integrate(estate, &project, &task, method),
    };
    match outcome {
        Ok(Some(conflicts)) => send_back(estate, &project, &task, &conflicts)?,
        outcome => {
            let outcome = outcome.map(drop).map_err(|error| error.to_string());
            task::change_own_task(estate, &task, |tx, task| task::conclude(tx, task, outcome))?;
        }
    }
    copies::refresh_copies(estate, &project);
    leftovers::put_away(estate, &project.id, id)
}

/// Gives the files that conflict, if some do.
fn integrate(
    estate: &Estate,
    project: &Project,
    task: &Task,
    method: Landing,
) -> Result<Option<Vec<String>>> {
    let step = |state, detail: &str, commit: Option<&String>| {
        note(estate, task, |it| {
            (it.state, it.detail, it.commit) = (state, detail.to_owned(), commit.cloned())
        })
    };
    if VerifierLock::is_taken(estate, project, TURN) {
        step(IntegrationState::Waiting, "Another task is being integrated first", None)?;
    }
    let mut verifier = VerifierLock::take(estate, project, TURN)?;
    for _ in 0..ROUNDS {
        let (target, from) = task::target_of(project, task)?;
        target::must_be_at_rest(project, target)?;
        step(IntegrationState::Merging, "", None)?;
        let (merged, remark) = match task::merge(estate, &mut verifier, project, task, &from, method)? {
            Merged::Commit(merged, remark) => (merged, remark),
            Merged::Conflict(paths) => return Ok(Some(paths)),
        };
        step(IntegrationState::Verifying, "", None)?;
        let run = verifier.verify(task, &merged);
        if run.status != CheckStatus::Pass {
            let has_failed = run.status == CheckStatus::Fail;
            note(estate, task, |it| it.failed_verifier = has_failed)?;
            let cause =
                if has_failed { String::new() } else { format!("\n{}", text::ends(&run.output, 1500)) };
            return Err(Code::Refused.because(
                format!("Merged with {target}, the verifier {}.{cause}", run.how),
                "Nothing was changed. Request a correction, or mend the cause and integrate again.",
            ));
        }
        let tell = |progress| match progress {
            Progress::Waiting(what) => step(IntegrationState::Waiting, &what, None),
            Progress::Moving => step(IntegrationState::Merging, remark, Some(&merged)),
        };
        if target::advance_target(estate, project, task, (&from, &merged), &tell)? {
            return Ok(None);
        }
    }
    Err(Code::Refused.because(
        format!("The target moved {ROUNDS} times while the verifier ran."),
        "Try again when it is quieter.",
    ))
}

/// Fails once the task has been stopped, sent back or edited, so that nothing more is done.
fn note(estate: &Estate, seen: &Task, change: impl FnOnce(&mut Integration)) -> Result<()> {
    let mut is_ours = false;
    task::change_own_task(estate, seen, |tx, task| {
        if let Some(integration) = &mut task.integration {
            change(integration);
            (integration.at, is_ours) = (tx.now, true);
        }
        Ok(String::new())
    })?;
    is_ours.then_some(()).ok_or_else(|| Code::Stale.because("The task has changed.", "Nothing was changed."))
}

/// A queue that runs keeps to its limits in giving it to a worker. Without one, that is done here.
fn send_back(estate: &Estate, project: &Project, seen: &Task, conflicts: &[String]) -> Result<()> {
    note(estate, seen, |_| {})?;
    let (target, tip) = task::target_of(project, seen)?;
    let cause = format!("The work conflicts with {target}, in {}.", text::some_of(conflicts, 8));
    let catch_up = task::catch_up(estate, project, seen);
    task::change_own_task(estate, seen, |tx, task| {
        task::send_back(task, &cause, &tip)?;
        task::last_attempt(task)?.catch_up = catch_up;
        outcomes::note(tx, AwayOutcome::Stalled, &*task, &format!("Sent back. {cause}"))?;
        task::alert(tx, task, &format!("{} went back for correction. {cause}", task.id))?;
        Ok("conflicts with its target".to_owned())
    })?;
    let has_attempts =
        seen.attempts.len() < policy::trusted(&estate.db, &project.id)?.tasks.max_attempts.0 as usize;
    if !has_attempts || task::queue_run(&estate.db, &project.id)?.is_some() {
        return Ok(());
    }
    let Err(error) = recover::send_again(estate, &project.id, seen.id.as_str(), None) else { return Ok(()) };
    estate.db.write(Keep::Fact, |tx| task::note_problem(tx, &project.id, seen.id.as_str(), &error))
}
