//! Starting a harness in tmux, and binding it to its session by readback.

mod order;
mod tmux;

use std::{path::Path, time::Duration};

use watchbill_core::{
    Code, Result,
    event::Topic,
    id::{LaunchId, ProjectId, SessionId},
    launch::{Launch, LaunchState, NewSession, Opening},
    limits,
    project::Project,
    secret,
    session::{Harness, Session, Status},
};
use watchbill_harness::{Quirk, adapter, has_quirk};

pub use self::order::carry_out;
pub(crate) use self::tmux::socket;
use self::{order::Order, tmux::Pane};
use crate::{
    Estate, handoff, new_id, registry,
    store::{Db, Keep, Tx, json},
    window::Window,
};

/// A harness that has not reported in after this long is shown as waiting, with its screen.
const QUIET: Duration = Duration::from_secs(6);

impl Estate {
    /// Those that have not become a session, until the owner dismisses them.
    pub fn launches(&self) -> Result<Vec<Launch>> {
        Ok(open(&self.db)?.into_iter().filter(|launch| launch.state != LaunchState::Started).collect())
    }

    pub fn launch(&self, _: &Window, project: &Project, new: &NewSession) -> Result<Launch> {
        let typed = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let role = typed(&new.role).map(|role| registry::label("The role", &role)).transpose()?;
        let prompt = typed(&new.prompt);
        limits::within("The prompt", prompt.as_ref().map_or(0, String::len), limits::PROMPT)?;
        let mut launch = Launch {
            role,
            ..self.plan_launch(&project.id, new.harness, &project.root, new.model.as_deref())?
        };
        if let Some(name) = typed(&new.worktree) {
            launch.checkout = self.add_worktree(project, &name, &project.root)?;
        }
        self.db.write(Keep::Fact, |tx| self.order(tx, &mut launch, false, prompt.as_deref()))?;
        self.drive(&launch)
    }

    pub fn resume(&self, _: &Window, id: &SessionId) -> Result<Launch> {
        self.settle()?;
        let session = registry::load(&self.db, id)?;
        let planned = self.plan_launch(
            &session.project,
            session.harness,
            &session.checkout,
            session.model_asked.as_deref(),
        )?;
        let mut launch = Launch { thread_id: session.thread_id.clone(), ..planned };
        self.db.write(Keep::Fact, |tx| {
            if registry::load(tx, id)?.is_live() || pending_for(tx, &session)?.is_some() {
                return Err(Code::Refused.because(
                    format!("{} is running or starting.", session.title),
                    "Only a closed session is resumed.",
                ));
            }
            self.order(tx, &mut launch, true, None)
        })?;
        self.drive(&launch)
    }

    /// Ends a launch that has not started, or puts away one that failed.
    pub fn dismiss_launch(&self, _: &Window, id: &LaunchId) -> Result<()> {
        self.db.write(Keep::Fact, |tx| {
            let launch = load(tx, id)?;
            if launch.state == LaunchState::Started {
                return Err(Code::Stale.because("It has started meanwhile.", "End it in its own terminal."));
            }
            fail(tx, launch, LaunchState::Cancelled, "You cancelled its launch.".to_owned())
        })?;
        self.clear_away(id);
        Ok(())
    }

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
        open(&self.db)?.iter().try_for_each(|launch| self.drive(launch).map(drop))
    }

    /// Refuses, before anything is made, what could not start.
    pub(crate) fn plan_launch(
        &self,
        project: &ProjectId,
        harness: Harness,
        checkout: &Path,
        model: Option<&str>,
    ) -> Result<Launch> {
        self.harness_program(harness)?;
        self.must_be_connected(harness)?;
        if !checkout.is_dir() {
            return Err(Code::NotFound.because(
                format!("{} is gone.", checkout.display()),
                "Put it back, or start a new session.",
            ));
        }
        if !self.site.is_stage {
            (adapter(harness).heeds_hooks_in)(&self.site.user, checkout)?;
        }
        let model = model.filter(|model| !model.trim().is_empty());
        Ok(Launch {
            id: new_id(),
            project: project.clone(),
            harness,
            thread_id: uuid::Uuid::new_v4().to_string(),
            checkout: checkout.to_owned(),
            role: None,
            model: model.map(|model| registry::label("The model", model)).transpose()?,
            effort: None,
            task: None,
            state: LaunchState::Starting,
            has_terminal: !self.site.is_stage && tmux::is_installed(),
            session: None,
            handoff: None,
            detail: None,
            command: None,
            at: crate::now(),
        })
    }

    /// Stores a launch with what it is to run. Nothing runs until `drive`, after the commit.
    pub(crate) fn order(
        &self,
        tx: &Tx,
        launch: &mut Launch,
        resumes: bool,
        prompt: Option<&str>,
    ) -> Result<()> {
        let opening = Opening {
            thread_id: &launch.thread_id,
            resumes,
            model: launch.model.as_deref(),
            effort: launch.effort.as_deref(),
            prompt,
        };
        let arguments = (adapter(launch.harness).launch)(opening);
        let order = Order {
            program: self.harness_program(launch.harness)?,
            arguments,
            folder: launch.checkout.clone(),
            ticket: (!resumes && has_quirk(launch.harness, Quirk::PicksOwnId)).then(|| launch.id.clone()),
        };
        launch.at = tx.now;
        if launch.has_terminal {
            order.leave(&self.site.estate, &launch.id)?;
        } else if !self.site.is_stage {
            (launch.state, launch.command) = (LaunchState::Manual, Some(order.as_shell_command()));
            launch.detail = Some(
                "tmux is not installed, so Watchbill can't start it. Run this in a terminal.".to_owned(),
            );
        }
        save(tx, launch, true)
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
            refusal = tmux::start(site, id, &site.program()?.path).err();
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

    /// On a stage no harness runs: a scripted agent takes up each launch.
    fn harness_program(&self, harness: Harness) -> Result<std::path::PathBuf> {
        let adapter = adapter(harness);
        let found =
            if self.site.is_stage { Ok(adapter.program.into()) } else { which::which(adapter.program) };
        found.map_err(|_| {
            Code::NotFound.because(
                format!(
                    "{} was not started: there is no `{}` on Watchbill's PATH.",
                    adapter.name, adapter.program
                ),
                "Install it, or open Watchbill from a terminal in which it runs.",
            )
        })
    }
}

/// If Watchbill launched the session that has just opened, this is the readback.
pub(crate) fn bind(tx: &Tx, session: &mut Session) -> Result<()> {
    let Some(mut launch) = pending_for(tx, session)?.or(ticketed(tx, session)?) else { return Ok(()) };
    launch.thread_id = session.thread_id.clone();
    (launch.state, launch.session) = (LaunchState::Started, Some(session.id.clone()));
    (launch.detail, launch.command) = (None, None);
    (session.terminal, session.model_asked) =
        (launch.has_terminal.then(|| launch.id.clone()), launch.model.clone());
    if let Some(role) = &launch.role {
        registry::give_role(tx, session, &role.to_uppercase())?;
    }
    if let Some(id) = &launch.handoff {
        handoff::successor_started(tx, id, session)?;
    }
    if let Some(id) = &launch.task {
        crate::task::worker_started(tx, id, &launch, session)?;
    }
    save(tx, &launch, true)
}

pub(crate) fn fail(tx: &Tx, launch: Launch, state: LaunchState, why: String) -> Result<()> {
    if let Some(id) = launch.handoff.as_ref().filter(|_| launch.state.is_pending()) {
        handoff::stall(tx, id, format!("The successor did not start. {why}"))?;
    }
    save(tx, &Launch { state, detail: Some(why), command: None, ..launch }, state == LaunchState::Failed)
}

fn pending_for(db: &Db, session: &Session) -> Result<Option<Launch>> {
    let is_its = |it: &Launch| {
        it.state.is_pending() && it.harness == session.harness && it.thread_id == session.thread_id
    };
    Ok(open(db)?.into_iter().find(is_its))
}

/// The launch that this hook's environment names. A daemon's environment is no one session's.
fn ticketed(db: &Db, session: &Session) -> Result<Option<Launch>> {
    let Some(ticket) = std::env::var(order::TICKET).ok().filter(|_| session.process.is_some()) else {
        return Ok(None);
    };
    let is_its =
        |it: &Launch| it.id.as_str() == ticket && it.state.is_pending() && it.harness == session.harness;
    Ok(open(db)?.into_iter().find(is_its))
}

pub(crate) fn open(db: &Db) -> Result<Vec<Launch>> {
    db.docs("SELECT doc FROM launches WHERE open = 1 ORDER BY rowid", ())
}

pub(crate) fn load(db: &Db, id: &LaunchId) -> Result<Launch> {
    db.doc("SELECT doc FROM launches WHERE id = ?", [id.as_str()])?
        .ok_or_else(|| Code::NotFound.because(format!("There is no launch {id}."), "Start a new session."))
}

fn save(tx: &Tx, launch: &Launch, is_open: bool) -> Result<()> {
    let sql = "INSERT INTO launches VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET open = ?2, doc = ?3";
    tx.run(sql, (launch.id.as_str(), is_open, json(launch)?))?;
    tx.event(Topic::Launches, &launch.project, None, "")
}
