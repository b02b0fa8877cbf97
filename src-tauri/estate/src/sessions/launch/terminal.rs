//! Watching a launch's terminal.

use std::time::Duration;

use watchbill_core::base::id::LaunchId;
use watchbill_core::model::launch::{Launch, LaunchState};
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::{environment, fail, load, open, order, save};
use crate::sys::tmux::{self, Pane};
use crate::{Estate, db::open::apart, db::store::Keep};

/// A harness that has not reported in after this long is shown as waiting, with its screen.
const QUIET: Duration = Duration::from_secs(6);

/// The arguments for `tmux` that show a launch's terminal.
pub(crate) fn attach_arguments(estate: &Estate, id: &LaunchId) -> Result<Vec<String>> {
    match tmux::pane(&estate.layout, &load(&estate.db, id)?.id) {
        Pane::Missing => {
            Err(Code::NotFound.because("Its terminal has closed.", "Resume the session to get a new one."))
        }
        _ => Ok(tmux::attach(&estate.layout, id)),
    }
}

/// Looks at each launch that has not been read back, and goes on with one that a crash cut short.
pub fn settle_launches(estate: &Estate) -> Result<()> {
    open(&estate.db)?.iter().try_for_each(|launch| apart(estate, drive(estate, launch).map(drop)))
}

/// Takes a launch one step on, from what tmux shows. It is safe to call at any time, and from two threads.
pub(crate) fn drive(estate: &Estate, seen: &Launch) -> Result<Launch> {
    let (layout, id) = (&estate.layout, &seen.id);
    if seen.state == LaunchState::Started {
        if seen.has_terminal {
            tmux::close_on_exit(layout, id);
        }
        return estate.db.write(Keep::Activity, |tx| save(tx, seen, false)).map(|()| seen.clone());
    }
    if !seen.has_terminal || !seen.state.is_pending() {
        return Ok(seen.clone());
    }
    let mut refusal = None;
    if order::is_waiting(&layout.estate, id) && matches!(tmux::pane(layout, id), Pane::Missing) {
        refusal = tmux::start(layout, id, &layout.program()?.path, &environment::packed()?).err();
    }
    let screen = || secret::mask(&tmux::screen(layout, id));
    let (state, detail) = match tmux::pane(layout, id) {
        Pane::Running if crate::now().since(seen.at) < QUIET => return Ok(seen.clone()),
        Pane::Running => (LaunchState::Waiting, screen()),
        Pane::Dead => (LaunchState::Failed, format!("It ended before it reported in.\n{}", screen())),
        Pane::Missing => (
            LaunchState::Failed,
            refusal.map_or("Its terminal closed.".to_owned(), |why| format!("tmux failed: {why}")),
        ),
    };
    if (state, Some(&detail)) != (seen.state, seen.detail.as_ref()) {
        estate.db.write(Keep::Fact, |tx| match load(tx, id)? {
            launch if !launch.state.is_pending() => Ok(()),
            launch if state == LaunchState::Failed => fail(tx, launch, state, detail),
            launch => save(tx, &Launch { state, detail: Some(detail), ..launch }, true),
        })?;
    }
    let launch = load(&estate.db, id)?;
    if launch.state == LaunchState::Failed {
        clear_away(estate, id);
    }
    Ok(launch)
}

pub(crate) fn clear_away(estate: &Estate, id: &LaunchId) {
    order::discard(&estate.layout.estate, id);
    tmux::end(&estate.layout, id);
}
