//! The detached process that audits or integrates a task, and the scratch checkout that it works in.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use watchbill_core::base::{id::ProjectId, text};
use watchbill_core::model::audit::{CheckStatus, VerifierRun};
use watchbill_core::model::task::{IntegrationState, Task, TaskState};
use watchbill_core::model::{completion::Exit, event::Topic, project::Project};
use watchbill_core::rules::{queue::MOST_RESTARTS, trial};
use watchbill_core::{Error, Result};

use super::{integrate, load, save, settle};
use crate::db::store::{Keep, Tx};
use crate::sys::run::{self, Ran};
use crate::sys::{files, git, locate, process};
use crate::work::worktree::{self, SCRATCH};
use crate::{Estate, projects::project, sys::window::Window};

const OUTPUT_IN_AUDIT: usize = 16 * 1024;

/// The right to run one task's verifier. It is a file lock, and the file names the scratch checkout, so that
/// whoever gets it next clears away what a killed process left.
pub struct VerifierLock<'a> {
    estate: &'a Estate,
    project: &'a Project,
    lock: File,
}

impl<'a> VerifierLock<'a> {
    pub fn take(estate: &'a Estate, project: &'a Project, task: &str) -> Result<Self> {
        let path = Self::file(estate, project, task);
        let lock = files::open_private(&path)?;
        lock.lock().map_err(|cause| Error::io("lock", &path, cause))?;
        let mut held = Self { estate, project, lock };
        let mut left = String::new();
        held.lock.read_to_string(&mut left).ok();
        held.clear(left.as_ref());
        Ok(held)
    }

    pub fn is_taken(estate: &Estate, project: &Project, name: &str) -> bool {
        File::open(Self::file(estate, project, name)).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }

    fn file(estate: &Estate, project: &Project, name: &str) -> PathBuf {
        estate.layout.estate.join("runs").join(format!("{}-{name}", project.id))
    }

    /// Runs `work` in a fresh checkout of `commit`, outside the project, where no file of another checkout is in reach.
    pub fn in_checkout<T>(&mut self, commit: &str, work: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let made = tempfile::Builder::new().prefix(SCRATCH).tempdir().and_then(|folder| {
            let checkout = locate::resolve(&folder.keep())
                .join(self.project.root.file_name().unwrap_or("work".as_ref()));
            self.lock.write_all(checkout.as_os_str().as_encoded_bytes()).map(|()| checkout)
        });
        let checkout: PathBuf =
            made.map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
        let added = worktree::check_out(self.project, &checkout, worktree::On::Commit(commit));
        let outcome = added.and_then(|()| work(&checkout));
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
        keep_output(estate, task, "");
        let ran = self.in_checkout(commit, |checkout| {
            worktree::set_up(estate, project, checkout)?;
            Ok(run_verifier(estate, task, checkout, "", started))
        });
        ran.unwrap_or_else(|error| {
            keep_output(estate, task, &error.to_string());
            not_set_up(&error, started)
        })
    }
}

/// In a checkout that is set up. The window shows `heading` above what it prints.
pub(super) fn run_verifier(
    estate: &Estate,
    task: &Task,
    checkout: &Path,
    heading: &str,
    started: Instant,
) -> VerifierRun {
    let show = |so_far: &str| keep_output(estate, task, &format!("{heading}{so_far}"));
    show("");
    let limit = Duration::from_secs(task.spec.timeout_seconds.into());
    let Ran { exit, output } = run::watched(run::shell_in(checkout), &task.spec.verifier, limit, show);
    show(&output);
    let status = match exit {
        Exit::Status(0) => CheckStatus::Pass,
        Exit::NotStarted(_) => CheckStatus::Unknown,
        _ => CheckStatus::Fail,
    };
    VerifierRun {
        unstarted: trial::cannot_start(&exit, &output),
        ..ended(status, exit.to_string(), &output, started)
    }
}

pub(super) fn not_set_up(error: &Error, started: Instant) -> VerifierRun {
    let how = "was not run, because its checkout could not be set up".to_owned();
    ended(CheckStatus::Unknown, how, &error.to_string(), started)
}

fn ended(status: CheckStatus, how: String, output: &str, started: Instant) -> VerifierRun {
    VerifierRun {
        status,
        how,
        output: text::ends(output, OUTPUT_IN_AUDIT),
        millis: started.elapsed().as_millis().try_into().unwrap_or(u32::MAX),
        ended_at: crate::now(),
        unstarted: None,
    }
}

/// What the task's verifier has printed in its latest run, so far.
pub(crate) fn verifier_output(estate: &Estate, project: &ProjectId, id: &str) -> Result<String> {
    Ok(estate.db.get(&output_key(&load(&estate.db, project, id)?))?.unwrap_or_default())
}

/// Ends a start, an audit or an integration that is under way.
pub(crate) fn cancel_task_run(estate: &Estate, _: &Window, project: &ProjectId, id: &str) -> Result<()> {
    let runner = estate.db.write(Keep::Fact, |tx| {
        let task = load(tx, project, id)?;
        // So that the queue does not begin it again.
        let cut_short = if task.runner.is_some() { MOST_RESTARTS } else { task.cut_short };
        save(tx, &Task { cut_short, ..task.clone() }, "").map(|()| task.runner)
    })?;
    if let Some(runner) = runner {
        process::kill(runner);
        process::wait_for(runner);
    }
    settle::settle_tasks(estate)
}

/// The task, if this process is the one that was started for it. The write lock waits out the starter's commit.
pub(crate) fn own_task(estate: &Estate, project: &ProjectId, id: &str) -> Result<Option<Task>> {
    estate.db.write(Keep::Activity, |tx| Ok(Some(load(tx, project, id)?).filter(is_run_here)))
}

/// Changes nothing once another process has been started in this one's place.
pub(crate) fn change_own_task(
    estate: &Estate,
    seen: &Task,
    change: impl FnOnce(&Tx, &mut Task) -> Result<String>,
) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let mut task = load(tx, &seen.project, seen.id.as_str())?;
        if task.runner != seen.runner {
            return Ok(());
        }
        let activity = change(tx, &mut task)?;
        if task.runner.is_none() && is_run_here(seen) {
            task.cut_short = 0;
        }
        save(tx, &task, &activity)
    })
}

/// Its process has gone without a word. An integration may have moved the target just before.
pub(super) fn settle_runner(estate: &Estate, seen: &Task) -> Result<()> {
    let root = project::get(estate, &seen.project)?.root;
    let merged = seen.integration.as_ref().and_then(|it| it.commit.as_deref());
    let has_landed = merged
        .zip(seen.target.as_ref())
        .is_some_and(|(commit, target)| git::is_ancestor(&root, commit, &format!("refs/heads/{target}")));
    change_own_task(estate, seen, |tx, task| {
        task.cut_short += 1;
        match (task.integration.is_some(), has_landed) {
            (true, true) => integrate::conclude(tx, task, Ok(())),
            (true, false) => integrate::conclude(tx, task, Err("It was cut short.".to_owned())),
            (false, _) => {
                let what = if task.state == TaskState::Ready { "Its start" } else { "The audit" };
                (task.runner, task.problem) = (None, Some(format!("{what} was cut short.")));
                Ok(String::new())
            }
        }
    })
}

/// The run goes on even if the window can't be shown it.
pub(super) fn keep_output(estate: &Estate, task: &Task, output: &str) {
    let keep = |tx: &Tx| {
        tx.set(&output_key(task), &output).and_then(|()| tx.event(Topic::Output, &task.project, None, ""))
    };
    estate.db.write(Keep::Activity, keep).ok();
}

pub(super) fn is_run_here(task: &Task) -> bool {
    task.runner.is_some_and(|runner| runner.pid == std::process::id())
        && task.integration.as_ref().is_none_or(|it| it.state != IntegrationState::Done)
}

fn output_key(task: &Task) -> String {
    format!("verifier/{}/{}", task.project, task.id)
}
