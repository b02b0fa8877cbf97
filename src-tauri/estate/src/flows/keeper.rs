//! Keeps a host's queues running while no window has it, as when the owner's laptop sleeps.

use std::{fs::File, thread, time::Duration};

use watchbill_core::Result;

use super::sweep::Sweep;
use crate::sys::{files, process, window};
use crate::{Estate, work::task};

const BETWEEN_LOOKS: Duration = Duration::from_secs(1);

/// Called while the link lives, since whatever ends that may leave no time to.
pub(crate) fn start_if_needed(estate: &Estate) -> Result<()> {
    if has_a_run(estate)? && lock(estate)?.is_some() {
        process::detach(&estate.layout, &["keep-queues"]);
    }
    Ok(())
}

/// Lasts as long as any run that a window began.
pub(crate) fn keep(estate: &Estate) -> Result<()> {
    let Some(_lock) = lock(estate)? else { return Ok(()) };
    let mut sweeps = Vec::new();
    for of in [Sweep::of_sessions, Sweep::of_queues, Sweep::of_pull_requests] {
        sweeps.push(of(Estate::open(estate.layout.clone())?));
    }
    while estate.layout.database().exists() && has_a_run(estate)? {
        let rests = sweeps.iter_mut().filter(|_| !window::is_open(&estate.layout)).map(Sweep::turn);
        thread::sleep(rests.min().unwrap_or(BETWEEN_LOOKS));
    }
    Ok(())
}

fn has_a_run(estate: &Estate) -> Result<bool> {
    for project in task::projects_with_a_run(&estate.db)? {
        if task::queue_run(&estate.db, &project)?.is_some_and(|run| run.terminal.is_none()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn lock(estate: &Estate) -> Result<Option<File>> {
    let file = files::open_private(&estate.layout.estate.join("runs/keeper"))?;
    Ok(file.try_lock().ok().map(|()| file))
}
