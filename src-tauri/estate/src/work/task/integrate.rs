//! Integration: merge in a scratch checkout, verify the result, and only then fast-forward the target.

use std::time::Duration;

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::task::{Integration, IntegrationState, Task, TaskState};
use watchbill_core::model::{event::Topic, ledger::EntryKind};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Error, Result};

use super::{load, save, settle};
use crate::db::store::{Keep, Tx};
use crate::{Estate, db::outcomes, projects::ledger, sys::process, sys::window::Window};

/// How often the target may move during the verifier's run before Watchbill gives up.
pub(crate) const ROUNDS: usize = 5;
pub(crate) const LEASE_PATIENCE: Duration = Duration::from_secs(30 * 60);

/// Returns at once. The work goes on in a process that outlives the window.
pub fn integrate_task(estate: &Estate, _: &Window, project: &ProjectId, id: &str) -> Result<Task> {
    settle::settle_tasks(estate)?;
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
        task.integration = Some(Integration {
            state: IntegrationState::Merging,
            detail: String::new(),
            failed_verifier: false,
            commit: None,
            at: tx.now,
        });
        save(tx, &task, "").map(|()| task)
    })
}

/// Returns a line for the worker's activity.
pub(crate) fn conclude(tx: &Tx, task: &mut Task, outcome: std::result::Result<(), String>) -> Result<String> {
    let reached = task.integration.take();
    let failed_verifier = reached.as_ref().is_some_and(|it| it.failed_verifier);
    let commit = reached.and_then(|it| it.commit).filter(|_| outcome.is_ok());
    let state = if outcome.is_ok() { IntegrationState::Done } else { IntegrationState::Failed };
    let line = match &outcome {
        Ok(()) => format!("was integrated into {}", task.target.as_deref().unwrap_or_default()),
        Err(_) => "could not be integrated".to_owned(),
    };
    let ended = if outcome.is_ok() { AwayOutcome::Finished } else { AwayOutcome::Failed };
    outcomes::note(tx, ended, &*task, &format!("It {line}"))?;
    let told = format!("{} {line}: {}", task.id, task.spec.title);
    if outcome.is_ok() {
        ledger::observe(tx, &task.project, commit.clone(), EntryKind::Ship, &told)?;
    } else {
        tx.event(Topic::Alerts, &task.project, None, &told)?;
    }
    (task.runner, task.integration) = (
        None,
        Some(Integration {
            state,
            detail: outcome.err().unwrap_or_default(),
            failed_verifier,
            commit,
            at: tx.now,
        }),
    );
    Ok(line)
}
