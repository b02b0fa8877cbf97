//! The detached process that audits or integrates a task, and the scratch checkout that it works in.

use std::{
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use watchbill_core::{
    Error, Result,
    audit::{CheckStatus, VerifierRun},
    completion::Exit,
    event::Topic,
    id::ProjectId,
    project::Project,
    task::{IntegrationState, Task},
    text,
};

use super::{load, save};
use crate::{Estate, files, git, locate, process, run, store::Keep, window::Window, worktree};

const OUTPUT_IN_AUDIT: usize = 16 * 1024;

/// The right to run one task's verifier. It is a file lock, and the file names the scratch checkout, so that
/// whoever gets it next clears away what a killed process left.
pub struct Bench<'a> {
    estate: &'a Estate,
    project: &'a Project,
    lock: File,
}

impl<'a> Bench<'a> {
    pub fn take(estate: &'a Estate, project: &'a Project, task: &str) -> Result<Self> {
        let path = estate.site.estate.join("runs").join(format!("{}-{task}", project.id));
        let lock = files::open_private(&path)?;
        lock.lock().map_err(|cause| Error::io("lock", &path, cause))?;
        let mut bench = Self { estate, project, lock };
        let mut left = String::new();
        bench.lock.read_to_string(&mut left).ok();
        bench.clear(left.as_ref());
        Ok(bench)
    }

    /// Runs `work` in a fresh checkout of `commit`, outside the project, where no file of another checkout is in reach.
    pub fn in_checkout<T>(&mut self, commit: &str, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let made = tempfile::Builder::new().prefix(worktree::SCRATCH).tempdir().and_then(|folder| {
            let checkout = locate::resolve(&folder.keep())
                .join(self.project.root.file_name().unwrap_or("work".as_ref()));
            self.lock.write_all(checkout.as_os_str().as_encoded_bytes()).map(|()| checkout)
        });
        let checkout: PathBuf =
            made.map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
        // A sparse checkout would pass its patterns on, and the verifier would not meet the tests they leave out.
        let add = ["-c", "core.sparseCheckout=false", "worktree", "add", "--quiet", "--detach"];
        let added =
            git::act(&self.project.root, &[&add[..], &[&checkout.to_string_lossy(), commit]].concat());
        let outcome = added.and_then(|_| work(&checkout));
        self.clear(&checkout);
        outcome
    }

    fn clear(&mut self, checkout: &Path) {
        if let Some(folder) = checkout.parent().filter(|_| worktree::is_scratch(checkout)) {
            fs::remove_dir_all(folder).ok();
            git::act(
                &self.project.root,
                &["worktree", "remove", "--force", "--force", &checkout.to_string_lossy()],
            )
            .ok();
        }
        self.lock.set_len(0).ok();
    }

    /// A failed set-up is `UNKNOWN`: it says nothing about the work.
    pub fn verify(&mut self, task: &Task, commit: &str) -> VerifierRun {
        let (estate, project, started) = (self.estate, self.project, Instant::now());
        estate.keep_output(task, "");
        let ran = self.in_checkout(commit, |checkout| {
            estate.set_up(project, checkout)?;
            let limit = Duration::from_secs(task.spec.timeout_seconds.into());
            Ok(run::watched(run::shell_in(checkout), &task.spec.verifier, limit, |so_far| {
                estate.keep_output(task, so_far)
            }))
        });
        let (status, how, output) = match ran {
            Ok(run::Ran { exit: exit @ Exit::Status(0), output }) => {
                (CheckStatus::Pass, exit.to_string(), output)
            }
            Ok(run::Ran { exit: exit @ Exit::NotStarted(_), output }) => {
                (CheckStatus::Unknown, exit.to_string(), output)
            }
            Ok(ran) => (CheckStatus::Fail, ran.exit.to_string(), ran.output),
            Err(error) => (
                CheckStatus::Unknown,
                "was not run, because its checkout could not be set up".to_owned(),
                error.to_string(),
            ),
        };
        estate.keep_output(task, &output);
        let millis = started.elapsed().as_millis().try_into().unwrap_or(u32::MAX);
        VerifierRun {
            status,
            how,
            output: text::ends(&output, OUTPUT_IN_AUDIT),
            millis,
            ended_at: crate::now(),
        }
    }
}

impl Estate {
    /// What the task's verifier has printed in its latest run, so far.
    pub fn verifier_output(&self, project: &ProjectId, id: &str) -> Result<String> {
        Ok(self.db.get(&output_key(&load(&self.db, project, id)?))?.unwrap_or_default())
    }

    /// Ends an audit or an integration that is under way.
    pub fn cancel_task_run(&self, _: &Window, project: &ProjectId, id: &str) -> Result<()> {
        if let Some(runner) = load(&self.db, project, id)?.runner {
            process::kill(runner);
            process::wait_for(runner);
        }
        self.settle_tasks()
    }

    /// The task, if this process is the one that was started for it. The write lock waits out the starter's commit.
    pub(crate) fn own_task(&self, project: &ProjectId, id: &str) -> Result<Option<Task>> {
        self.db.write(Keep::Activity, |tx| Ok(Some(load(tx, project, id)?).filter(is_run_here)))
    }

    /// Changes nothing once another process has been started in this one's place.
    pub(crate) fn change_own_task(
        &self,
        seen: &Task,
        change: impl FnOnce(&crate::store::Tx, &mut Task) -> Result<String>,
    ) -> Result<()> {
        self.db.write(Keep::Fact, |tx| {
            let mut task = load(tx, &seen.project, seen.id.as_str())?;
            if task.runner != seen.runner {
                return Ok(());
            }
            let activity = change(tx, &mut task)?;
            save(tx, &task, &activity)
        })
    }

    /// Its process has gone without a word. An integration may have moved the target just before.
    pub(super) fn settle_runner(&self, seen: &Task) -> Result<()> {
        let root = self.project(&seen.project)?.root;
        let merged = seen.integration.as_ref().and_then(|it| it.commit.as_deref());
        let has_landed = merged
            .zip(seen.target.as_ref())
            .is_some_and(|(commit, target)| git::is_ancestor(&root, commit, &format!("refs/heads/{target}")));
        self.change_own_task(seen, |tx, task| match (task.integration.is_some(), has_landed) {
            (true, true) => super::integrate::conclude(tx, task, Ok(())),
            (true, false) => super::integrate::conclude(tx, task, Err("It was cut short.".to_owned())),
            (false, _) => {
                (task.runner, task.problem) = (None, Some("The audit was cut short.".to_owned()));
                Ok(String::new())
            }
        })
    }

    /// The run goes on even if the window can't be shown it.
    fn keep_output(&self, task: &Task, output: &str) {
        let keep = |tx: &crate::store::Tx| {
            tx.set(&output_key(task), &output).and_then(|()| tx.event(Topic::Output, &task.project, None, ""))
        };
        self.db.write(Keep::Activity, keep).ok();
    }
}

fn is_run_here(task: &Task) -> bool {
    task.runner.is_some_and(|runner| runner.pid == std::process::id())
        && task.integration.as_ref().is_none_or(|it| it.state != IntegrationState::Done)
}

fn output_key(task: &Task) -> String {
    format!("verifier/{}/{}", task.project, task.id)
}
