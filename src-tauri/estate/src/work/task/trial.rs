//! Tries a task's verifier before a worker is spent on it.

use std::time::Duration;

use watchbill_core::base::{id::Digest, text};
use watchbill_core::model::{completion::Exit, project::Project, task::Task};
use watchbill_core::rules::trial;
use watchbill_core::{Code, Result};

use super::runner::VerifierLock;
use crate::{Estate, db::store::Keep, projects::policy, sys::run, work::worktree};

/// One that has run this long has started, and the worker need not wait for the rest.
const LONG_ENOUGH: Duration = Duration::from_secs(120);
const REMEMBERED: usize = 50;

/// A test that fails is fine. Tasks with the same verifier and the same start share one try.
pub(super) fn try_verifier(estate: &Estate, project: &Project, task: &Task, commit: &str) -> Result<()> {
    let setup = policy::trusted(&estate.db, &project.id)?.worktrees.setup.map(|it| it.0).unwrap_or_default();
    let (row, key) =
        (format!("trials/{}", project.id), Digest::of_parts(&[&task.spec.verifier, &setup, commit]));
    let mut lock = VerifierLock::take(estate, project, &format!("trial-{}", &key.as_str()[..2]))?;
    let tried =
        || Ok(estate.db.if_readable(estate.db.get::<Vec<Digest>>(&row))?.flatten().unwrap_or_default());
    if tried()?.contains(&key) {
        return Ok(());
    }
    let ran = lock.in_checkout(commit, |checkout| {
        worktree::set_up(estate, project, checkout)?;
        let limit = LONG_ENOUGH.min(Duration::from_secs(task.spec.timeout_seconds.into()));
        Ok(run::within(run::shell_in(checkout), &task.spec.verifier, limit))
    })?;
    let no_folder = || trial::missing_folder(&ran.output).filter(|_| ran.exit != Exit::Status(0));
    match trial::cannot_start(&ran.exit, &ran.output).or_else(no_folder) {
        None => estate.db.write(Keep::Activity, |tx| {
            tx.set(&row, &[key].into_iter().chain(tried()?).take(REMEMBERED).collect::<Vec<_>>())
        }),
        Some(why) if trial::missing_script(&why).is_some_and(task.spec.scope.matcher()) => Ok(()),
        Some(why) => Err(Code::Refused.because(
            format!(
                "No worker got {}, because `{}` can't start in a fresh checkout: {why}.",
                task.id,
                text::clip(&task.spec.verifier, 120)
            ),
            "Edit the task's verifier, or have the project's set-up command install what it needs.",
        )),
    }
}
