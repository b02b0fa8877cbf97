//! Watching a launch's terminal, and typing into it.

use std::time::Duration;

use watchbill_core::{
    Code, Result,
    id::LaunchId,
    launch::{Launch, LaunchState},
    secret,
    session::{Session, Status},
};

use super::{
    environment, fail, load, open, order, save,
    tmux::{self, Pane},
};
use crate::{Estate, store::Keep};

/// A harness that has not reported in after this long is shown as waiting, with its screen.
const QUIET: Duration = Duration::from_secs(6);

impl Estate {
    /// The arguments for `tmux` that show a launch's terminal.
    pub fn attach_arguments(&self, id: &LaunchId) -> Result<Vec<String>> {
        match tmux::pane(&self.site, &load(&self.db, id)?.id) {
            Pane::Missing => {
                Err(Code::NotFound
                    .because("Its terminal has closed.", "Resume the session to get a new one."))
            }
            _ => Ok(tmux::attach(&self.site, id)),
        }
    }

    /// Looks at each launch that has not been read back, and goes on with one that a crash cut short.
    pub fn settle_launches(&self) -> Result<()> {
        open(&self.db)?.iter().try_for_each(|launch| self.apart(self.drive(launch).map(drop)))
    }

    /// Takes a launch one step on, from what tmux shows. It is safe to call at any time, and from two threads.
    pub(crate) fn drive(&self, seen: &Launch) -> Result<Launch> {
        let (site, id) = (&self.site, &seen.id);
        if seen.state == LaunchState::Started {
            if seen.has_terminal {
                tmux::close_on_exit(site, id);
            }
            return self.db.write(Keep::Activity, |tx| save(tx, seen, false)).map(|()| seen.clone());
        }
        if !seen.has_terminal || !seen.state.is_pending() {
            return Ok(seen.clone());
        }
        let mut refusal = None;
        if order::is_waiting(&site.estate, id) && matches!(tmux::pane(site, id), Pane::Missing) {
            refusal = tmux::start(site, id, &site.program()?.path, &environment::packed()?).err();
        }
        let screen = || secret::mask(&tmux::screen(site, id));
        let (state, detail) = match tmux::pane(site, id) {
            Pane::Running if crate::now().since(seen.at) < QUIET => return Ok(seen.clone()),
            Pane::Running => (LaunchState::Waiting, screen()),
            Pane::Dead => (LaunchState::Failed, format!("It ended before it reported in.\n{}", screen())),
            Pane::Missing => (
                LaunchState::Failed,
                refusal.map_or("Its terminal closed.".to_owned(), |why| format!("tmux failed: {why}")),
            ),
        };
        if (state, Some(&detail)) != (seen.state, seen.detail.as_ref()) {
            self.db.write(Keep::Fact, |tx| match load(tx, id)? {
                launch if !launch.state.is_pending() => Ok(()),
                launch if state == LaunchState::Failed => fail(tx, launch, state, detail),
                launch => save(tx, &Launch { state, detail: Some(detail), ..launch }, true),
            })?;
        }
        let launch = load(&self.db, id)?;
        if launch.state == LaunchState::Failed {
            self.clear_away(id);
        }
        Ok(launch)
    }

    /// Types one of Watchbill's own lines into an idle session that it launched, and says whether it did. Keys
    /// that tmux refused are sent once more. Keys that it took never are, whatever comes of them.
    pub(crate) fn wake(&self, session: &Session, line: &'static str) -> bool {
        let Some(id) = session.terminal.as_ref().filter(|_| session.status == Status::Idle) else {
            return false;
        };
        let before = tmux::times_shown(&self.site, id, line);
        // An idle session can be showing a dialog, which swallows the line, and which Enter would answer.
        tmux::type_in(&self.site, id, line).or_else(|_| tmux::type_in(&self.site, id, line)).is_ok()
            && tmux::echoes(&self.site, id, line, before)
            && tmux::press_enter(&self.site, id)
    }

    pub(crate) fn clear_away(&self, id: &LaunchId) {
        order::discard(&self.site.estate, id);
        tmux::end(&self.site, id);
    }
}
