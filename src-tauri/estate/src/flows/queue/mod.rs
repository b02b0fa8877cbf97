//! Runs a project's queue: starts and ends a run, and takes the steps that are due.

mod facts;
mod steps;

use watchbill_core::base::{id::ProjectId, text};
use watchbill_core::model::queue::{QueueOptions, QueueRun};
use watchbill_core::model::{event::Topic, project::Project, task::Task, task::TaskState};
use watchbill_core::{Code, Result};

use super::{leftovers, pull_request};
use crate::db::{open, store::Keep};
use crate::projects::{ledger, project};
use crate::sys::{files, process};
use crate::{Estate, work::task};

pub use self::facts::QueueView;
pub(crate) use self::{facts::view, steps::run_start};

/// A step can make the next one due at once, as a correction does its retry.
const STEPS_IN_A_ROW: usize = 6;

/// Begins a run, or changes the one that is under way. `in_terminal` makes a new one end with this process.
pub(crate) fn start(
    estate: &Estate,
    project: &Project,
    options: &QueueOptions,
    in_terminal: bool,
) -> Result<()> {
    project.must_be_connected()?;
    let fresh =
        QueueRun { terminal: process::this().filter(|_| in_terminal), ..facts::fresh_run(estate, project)? };
    if in_terminal && fresh.terminal.is_none() {
        return Err(
            Code::Unsupported.because("Watchbill can't see its own process.", "Run the queue in the window.")
        );
    }
    estate.db.write(Keep::Fact, |tx| {
        let run = task::queue_run(tx, &project.id)?.unwrap_or(fresh).with(options)?;
        let landing = run.landing.map(|how| format!(", and let it land what passes its audit, by {how}"));
        let line = format!(
            "The owner ran the queue with up to {}{}",
            text::count(run.max_workers as usize, "worker"),
            landing.unwrap_or_default()
        );
        ledger::note(tx, &project.id, &line)?;
        // The owner may have mended the cause.
        for held in task::unfinished(tx, &project.id)? {
            if held.problem.is_some() && held.state == TaskState::Ready {
                task::save(tx, &Task { problem: None, cut_short: 0, ..held }, "")?;
            }
        }
        task::keep_queue_run(tx, &project.id, Some(&run), &line)
    })
}

/// Workers that are at work finish their attempts, and are audited.
pub(crate) fn pause(estate: &Estate, project: &ProjectId) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| task::keep_queue_run(tx, project, None, "The queue was paused"))
}

/// One turn for the window. A run that a terminal began is that terminal's, whose environment its workers get.
pub(crate) fn turn_all(estate: &Estate) -> Result<()> {
    put_away_all(estate)?;
    for id in task::projects_with_a_run(&estate.db)? {
        let turn_one = || match task::queue_run(&estate.db, &id)? {
            Some(run) if run.terminal.is_none() => turn(estate, &project::get(estate, &id)?).map(drop),
            _ => Ok(()),
        };
        open::apart(estate, turn_one())?;
    }
    Ok(())
}

/// One turn for `queue run`.
pub(crate) fn turn_here(estate: &Estate, project: &Project) -> Result<QueueView> {
    crate::sessions::launch::settle_launches(estate)?;
    pull_request::look_at_all(estate, &project.id)?;
    put_away_all(estate)?;
    turn(estate, project)
}

fn turn(estate: &Estate, project: &Project) -> Result<QueueView> {
    let lock = files::open_private(&estate.layout.estate.join("runs").join(format!("{}-queue", project.id)))?;
    lock.lock().ok();
    let mut look = facts::look(estate, project)?;
    for _ in 0..STEPS_IN_A_ROW {
        let Some(run) = look.view.run.as_ref().filter(|_| !look.steps.is_empty() && !project.disconnected)
        else {
            break;
        };
        for (seen, step) in &look.steps {
            if let Err(error) = steps::take(estate, project, run, seen, *step) {
                steps::give_up(estate, seen, &error)?;
            }
        }
        look = facts::look(estate, project)?;
    }
    if look.view.run.is_some() && (look.open == 0 || project.disconnected) {
        estate.db.write(Keep::Fact, |tx| {
            task::keep_queue_run(tx, &project.id, None, "The queue has finished")?;
            tx.event(Topic::Alerts, &project.id, None, "The queue has finished, and no task is left")
        })?;
    }
    Ok(look.view)
}

fn put_away_all(estate: &Estate) -> Result<()> {
    let mut landed = task::busy(&estate.db)?.into_iter().filter(|it| it.has_leftovers);
    landed.try_for_each(|it| open::apart(estate, leftovers::put_away(estate, &it.project, it.id.as_str())))
}
