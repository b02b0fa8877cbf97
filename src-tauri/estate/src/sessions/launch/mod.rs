//! Launches: planning one, ordering it, and keeping it until it has become a session.

mod environment;
mod order;
mod readback;
mod terminal;
mod trust;

use std::path::Path;

use watchbill_core::base::id::{LaunchId, ProjectId, SessionId};
use watchbill_core::model::capability::{Support, unsupported};
use watchbill_core::model::launch::{Launch, LaunchState, Opening};
use watchbill_core::model::{event::Topic, harness::Harness, session::Session};
use watchbill_core::{Code, Result};
use watchbill_harness::{Quirk, adapter, has_quirk, stored};

use self::order::Order;
use crate::db::store::{Db, Keep, Tx, json};
use crate::sessions::{handoff_rows, harnesses, registry};
use crate::{Estate, projects::project, sys::tmux, sys::window::Window};

pub(crate) use self::{
    order::TICKET,
    readback::pending_for,
    terminal::{attach_arguments, clear_away, drive},
};
pub use self::{order::carry_out, terminal::settle_launches};

/// Those that have not become a session, until the owner dismisses them.
pub fn launches(estate: &Estate) -> Result<Vec<Launch>> {
    Ok(open(&estate.db)?.into_iter().filter(|launch| launch.state != LaunchState::Started).collect())
}

pub(crate) fn resuming(session: &Session) -> Support {
    match &session.tracking.transcript {
        Some(path) if stored::stamp(path).is_none() => {
            unsupported("Its harness has no transcript of it, so there is nothing to resume.")
        }
        _ => Support::Supported,
    }
}

pub(crate) fn resume(estate: &Estate, _: &Window, id: &SessionId) -> Result<Launch> {
    let session = registry::load(&estate.db, id)?;
    let planned = plan_launch(
        estate,
        &session.project,
        session.harness,
        &session.checkout,
        session.model_asked.as_deref(),
    )?;
    let mut launch = Launch { thread_id: session.thread_id.clone(), ..planned };
    estate.db.write(Keep::Fact, |tx| {
        if registry::load(tx, id)?.is_live() || pending_for(tx, &session)?.is_some() {
            return Err(Code::Refused.because(
                format!("{} is running or starting.", session.title),
                "Only a closed session is resumed.",
            ));
        }
        if let Some(why) = resuming(&session).note().filter(|_| !estate.layout.is_stage) {
            return Err(Code::NotFound.because(why.to_owned(), "Start a new session."));
        }
        order(estate, tx, &mut launch, Some(&session), None)
    })?;
    drive(estate, &launch)
}

/// Ends a launch that has not started, or puts away one that failed.
pub fn dismiss_launch(estate: &Estate, _: &Window, id: &LaunchId) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let launch = load(tx, id)?;
        if launch.state == LaunchState::Started {
            return Err(Code::Stale.because("It has started meanwhile.", "End it in its own terminal."));
        }
        fail(tx, launch, LaunchState::Cancelled, "You cancelled its launch.".to_owned())
    })?;
    clear_away(estate, id);
    Ok(())
}

/// Refuses, before anything is made, what could not start.
pub(crate) fn plan_launch(
    estate: &Estate,
    project: &ProjectId,
    harness: Harness,
    checkout: &Path,
    model: Option<&str>,
) -> Result<Launch> {
    let whole = project::get(estate, project)?;
    whole.must_be_connected()?;
    harness_program(estate, harness)?;
    harnesses::must_be_connected(estate, harness)?;
    if !checkout.is_dir() {
        return Err(Code::NotFound
            .because(format!("{} is gone.", checkout.display()), "Put it back, or start a new session."));
    }
    trust::must_heed_hooks(&estate.layout, harness, &whole, checkout)?;
    let model = model.filter(|model| !model.trim().is_empty());
    Ok(Launch {
        id: crate::new_id(),
        project: project.clone(),
        harness,
        thread_id: uuid::Uuid::new_v4().to_string(),
        checkout: checkout.to_owned(),
        role: None,
        model: model.map(|model| registry::label("The model", model)).transpose()?,
        effort: None,
        task: None,
        state: LaunchState::Starting,
        has_terminal: !estate.layout.is_stage && tmux::is_installed(),
        session: None,
        handoff: None,
        detail: None,
        command: None,
        at: crate::now(),
    })
}

/// Stores a launch with what it is to run. Nothing runs until `drive`, after the commit.
pub(crate) fn order(
    estate: &Estate,
    tx: &Tx,
    launch: &mut Launch,
    resumed: Option<&Session>,
    prompt: Option<&str>,
) -> Result<()> {
    let opening = Opening {
        thread_id: &launch.thread_id,
        resumes: resumed.is_some(),
        transcript: resumed.and_then(|it| it.tracking.transcript.as_deref()),
        model: launch.model.as_deref(),
        effort: launch.effort.as_deref(),
        prompt,
    };
    let arguments = (adapter(launch.harness).launch)(opening);
    let is_new_with = |quirk| resumed.is_none() && has_quirk(launch.harness, quirk);
    let mut order = Order {
        program: harness_program(estate, launch.harness)?,
        arguments,
        folder: launch.checkout.clone(),
        trust: None,
        ticket: is_new_with(Quirk::PicksOwnId).then(|| launch.id.clone()),
        unchecked_model: launch.model.clone().filter(|_| is_new_with(Quirk::ReplacesUnknownModel)),
    };
    trust::lend(&estate.layout, launch, &project::load(tx, &launch.project)?, &mut order)?;
    launch.at = tx.now;
    if launch.has_terminal {
        order.leave(&estate.layout.estate, &launch.id)?;
    } else if !estate.layout.is_stage {
        (launch.state, launch.command) = (LaunchState::Manual, Some(order.as_shell_command()));
        launch.detail =
            Some("tmux is not installed, so Watchbill can't start it. Run this in a terminal.".to_owned());
    }
    save(tx, launch, true)
}

/// On a stage no harness runs: a scripted agent takes up each launch.
fn harness_program(estate: &Estate, harness: Harness) -> Result<std::path::PathBuf> {
    let adapter = watchbill_harness::known(harness)?;
    let found =
        if estate.layout.is_stage { Ok(adapter.program.into()) } else { which::which(adapter.program) };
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

pub(crate) fn fail(tx: &Tx, launch: Launch, state: LaunchState, why: String) -> Result<()> {
    if let Some(id) = launch.handoff.as_ref().filter(|_| launch.state.is_pending()) {
        handoff_rows::stall(tx, id, format!("The successor did not start. {why}"))?;
    }
    save(tx, &Launch { state, detail: Some(why), command: None, ..launch }, state == LaunchState::Failed)
}

pub(crate) fn open(db: &Db) -> Result<Vec<Launch>> {
    db.docs("SELECT doc FROM launches WHERE open = 1 ORDER BY rowid", ())
}

pub(crate) fn load(db: &Db, id: &LaunchId) -> Result<Launch> {
    db.doc("SELECT doc FROM launches WHERE id = ?", [id.as_str()])?
        .ok_or_else(|| Code::NotFound.because(format!("There is no launch {id}."), "Start a new session."))
}

pub(crate) fn save(tx: &Tx, launch: &Launch, is_open: bool) -> Result<()> {
    let sql = "INSERT INTO launches VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET open = ?2, doc = ?3";
    tx.run(sql, (launch.id.as_str(), is_open, json(launch)?))?;
    tx.event(Topic::Launches, &launch.project, None, "")
}
