//! Tries a project's set-up and test commands in a fresh checkout, and keeps them in its policy.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use watchbill_core::base::{id::ProjectId, limits, text};
use watchbill_core::model::project_commands::{ProjectCommands, Tryout, TryoutState};
use watchbill_core::model::{completion::Exit, event::Topic, policy::Seconds, project::Project};
use watchbill_core::{Code, Error, Result, rules};

use crate::db::store::{Keep, Tx};
use crate::sys::run::{self, Ran};
use crate::sys::{git, process, window::Window};
use crate::work::{task::VerifierLock, worktree};
use crate::{Estate, guard::trust, projects::policy};

/// The name of its lock, which no task has.
const RUN: &str = "tryout";
const OUTPUT_KEPT: usize = 16 * 1024;
/// The longest that the end of a turn is made to wait for the tests.
const QUICK_SECONDS: u32 = 30;

/// The project's latest.
pub(crate) fn tryout(estate: &Estate, project: &ProjectId) -> Result<Option<Tryout>> {
    let is_lost = |it: &Tryout| it.state.is_running() && !it.runner.is_some_and(process::is_alive);
    let seen = estate.db.get::<Tryout>(&key(project))?;
    if !seen.as_ref().is_some_and(is_lost) {
        return Ok(seen);
    }
    // Its process may have ended just after it was read.
    let cut_short = Some("It was cut short.".to_owned());
    Ok(estate.db.get(&key(project))?.map(|it| match is_lost(&it) {
        true => Tryout { state: TryoutState::Broken, problem: cut_short, ..it },
        false => it,
    }))
}

/// Returns at once. It takes the place of one that is under way.
pub(crate) fn try_commands(
    estate: &Estate,
    window: &Window,
    project: &Project,
    commands: &ProjectCommands,
) -> Result<()> {
    let commands = as_run(commands)?;
    project.must_be_connected()?;
    if !project.is_git || git::head(&project.root).commit.is_none() {
        return Err(Code::Unsupported
            .because("A fresh checkout needs a repository with a commit.", "Make a first commit."));
    }
    cancel_tryout(estate, window, project)?;
    estate.db.write(Keep::Fact, |tx| {
        let runner = process::detach(&estate.layout, &["run-tryout", project.id.as_str()]);
        save(tx, &project.id, &Tryout { runner, ..Tryout::of(commands) })
    })
}

pub(crate) fn cancel_tryout(estate: &Estate, _: &Window, project: &Project) -> Result<()> {
    let Some(seen) = estate.db.get::<Tryout>(&key(&project.id))?.filter(|it| it.state.is_running()) else {
        return Ok(());
    };
    if let Some(runner) = seen.runner {
        process::kill(runner);
        process::wait_for(runner);
    }
    estate
        .db
        .write(Keep::Fact, |tx| save(tx, &project.id, &Tryout { state: TryoutState::Cancelled, ..seen }))?;
    // That clears its checkout away.
    VerifierLock::take(estate, project, RUN).map(drop)
}

/// They become the trusted policy's set-up and a check. Only commands that were seen to start are kept.
pub(crate) fn keep_commands(
    estate: &Estate,
    window: &Window,
    project: &Project,
    commands: &ProjectCommands,
) -> Result<()> {
    let commands = as_run(commands)?;
    let has_worked = |it: &Tryout| matches!(it.state, TryoutState::Passed | TryoutState::TestsFailed);
    let tried = tryout(estate, &project.id)?.filter(|it| it.commands == commands && has_worked(it));
    let tried = tried.ok_or_else(|| {
        Code::Refused.because("These commands have not been seen to work.", "Try them, and then keep them.")
    })?;
    trust::amend_policy(estate, window, project, |text| policy::with_commands(text, &tried))
}

fn as_run(commands: &ProjectCommands) -> Result<ProjectCommands> {
    let (setup, test) = (text::as_typed(&commands.setup), text::as_typed(&commands.test));
    limits::within("The set-up command", setup.len(), limits::ENTRY)?;
    let test = limits::filled("The test command", &test, limits::ENTRY)?.to_owned();
    Ok(ProjectCommands { setup: setup.trim().to_owned(), test })
}

/// Does nothing in any process but the one that the owner's button started.
pub(crate) fn run_tryout(estate: &Estate, project: &Project) -> Result<()> {
    // The write lock waits out the starter's commit.
    let stored: Option<Tryout> = estate.db.write(Keep::Activity, |tx| tx.get(&key(&project.id)))?;
    let is_own =
        |it: &Tryout| it.state.is_running() && it.runner.is_some_and(|it| it.pid == std::process::id());
    let Some(tried) = stored.filter(is_own) else { return Ok(()) };
    let mut run = Run { estate, project, tried };
    let outcome = VerifierLock::take(estate, project, RUN).and_then(|mut lock| {
        let commit = git::act(&project.root, &["rev-parse", "HEAD"])?;
        lock.in_checkout(&commit, |checkout| run.both(checkout))
    });
    (run.tried.state, run.tried.problem) = match outcome {
        Ok(state) => (state, None),
        Err(error) => (TryoutState::Broken, Some(error.to_string())),
    };
    estate.db.write(Keep::Fact, |tx| save(tx, &project.id, &run.tried))
}

struct Run<'a> {
    estate: &'a Estate,
    project: &'a Project,
    tried: Tryout,
}

impl Run<'_> {
    fn both(&mut self, checkout: &Path) -> Result<TryoutState> {
        let broken = |why: String| -> Error { Code::Refused.because(why, "Change it, and try again.") };
        let ProjectCommands { setup, test } = self.tried.commands.clone();
        worktree::furnish(self.estate, self.project, checkout)?;
        if !setup.is_empty() {
            let (ran, seconds) = self.one(TryoutState::SettingUp, worktree::setup_shell(checkout), &setup);
            self.tried.setup_seconds = seconds;
            if ran.exit != Exit::Status(0) {
                return Err(match rules::trial::cannot_start(&ran.exit, &ran.output) {
                    Some(why) => Code::Refused.because(
                        format!("The set-up {}: {why}.", ran.exit),
                        "Install what is missing, or change the command, and try again.",
                    ),
                    None => broken(format!("The set-up {}.", ran.exit)),
                });
            }
        }
        let (ran, seconds) = self.one(TryoutState::Testing, run::shell_in(checkout), &test);
        (self.tried.test_seconds, self.tried.is_slow) = (seconds, seconds > QUICK_SECONDS);
        match (rules::trial::cannot_start(&ran.exit, &ran.output), ran.exit) {
            (Some(why), _) => {
                Err(broken(format!("The test command could not start: {}.", why.trim_end_matches('.'))))
            }
            (None, Exit::Status(0)) => Ok(TryoutState::Passed),
            (None, Exit::Status(_)) => Ok(TryoutState::TestsFailed),
            (None, exit) => Err(broken(format!("The test command {exit}."))),
        }
    }

    /// Its limit is the most that a policy allows, since the owner is watching and can cancel.
    fn one(&mut self, state: TryoutState, shell: Command, script: &str) -> (Ran, u32) {
        let with = |output: &str| {
            let output = Some(text::end(output, OUTPUT_KEPT).to_owned());
            match state {
                TryoutState::SettingUp => Tryout { state, setup_output: output, ..self.tried.clone() },
                _ => Tryout { state, test_output: output, ..self.tried.clone() },
            }
        };
        // The run goes on even if the window can't be shown it.
        let show = |output: &str| {
            self.estate.db.write(Keep::Activity, |tx| save(tx, &self.project.id, &with(output))).ok();
        };
        show("");
        let started = Instant::now();
        let ran = run::watched(shell, script, Duration::from_secs(Seconds::<1>::MOST.into()), show);
        self.tried = with(&ran.output);
        (ran, started.elapsed().as_secs().try_into().unwrap_or(u32::MAX))
    }
}

fn save(tx: &Tx, project: &ProjectId, tried: &Tryout) -> Result<()> {
    tx.set(&key(project), tried).and_then(|()| tx.event(Topic::Output, project, None, ""))
}

fn key(project: &ProjectId) -> String {
    format!("tryout/{project}")
}
