//! Finds who is calling, and in which project.

use std::{env, path::Path};

use watchbill_core::model::{harness::Harness, project::FOLDER, session::Session};
use watchbill_core::{Code, Result};
use watchbill_harness::{Quirk, adapter, has_quirk};

use crate::sessions::registry::{self, Actor, Caller};
use crate::{Estate, flows::moved, projects::project, sessions::lane, sys::process};

/// The session that the harness's variable names, or else the one whose process this runs beneath.
pub(crate) fn actor(estate: &Estate) -> Result<Actor> {
    let mut named = Vec::new();
    for harness in watchbill_harness::all() {
        if let Some(Ok(thread)) = adapter(harness).session_variable.map(env::var) {
            named.extend(holder_of(estate, harness, &thread)?);
        }
    }
    // One harness can be run from another's shell. The inner one's hook has just announced this command.
    match named.into_iter().max_by_key(|session| session.last_seen_at) {
        Some(session) => Ok(Actor::Session(session.id)),
        None => actor_by_process(estate),
    }
}

/// The session that has this thread, as its own or as one of its lanes'.
fn holder_of(estate: &Estate, harness: Harness, thread: &str) -> Result<Option<Session>> {
    if let Some(session) = registry::by_thread(&estate.db, harness, thread)? {
        return Ok(Some(session).filter(|it| !it.is_history));
    }
    let holder =
        lane::session_of(&estate.db, thread)?.map(|id| registry::load(&estate.db, &id)).transpose()?;
    Ok(holder.filter(|session| session.harness == harness))
}

/// Where one process holds several sessions, the one that has announced such a call, or else was heard from last.
fn actor_by_process(estate: &Estate) -> Result<Actor> {
    let (mut sessions, unreadable) = (registry::live(&estate.db)?, registry::unreadable_live(&estate.db)?);
    sessions.extend(registry::disconnected(&estate.db)?);
    let held = process::ancestors().find_map(|ancestor| {
        let held =
            sessions.iter().filter(|session| session.process.is_some_and(|it| process::same(it, ancestor)));
        let lost = || unreadable.iter().find(|(_, it)| process::same(*it, ancestor)).map(|(id, _)| id);
        held.max_by_key(|it| (!it.tracking.calls.is_empty(), it.last_seen_at))
            .map(|session| &session.id)
            .or_else(lost)
    });
    Ok(held.map_or(Actor::Owner, |id| Actor::Session(id.clone())))
}

/// The project around `folder`. A session keeps its own, even in another project's folder.
pub fn caller(estate: &Estate, actor: Actor, folder: &Path) -> Result<Caller> {
    let session = registry::load_if_named(&estate.db, actor.session())?;
    let (project, checkout) = match (moved::project_around(estate, folder)?, &session) {
        (Some(found), Some(session)) if found.0.id == session.project => found,
        (_, Some(session)) => (project::get(estate, &session.project)?, session.checkout.clone()),
        (Some(found), None) => found,
        // Its repository can have been deleted. If its own files went too, reading them would pass for an edit.
        (None, None) => match moved::checkout_around(estate, folder) {
            Ok(found) if found.0.root.join(FOLDER).is_dir() => found,
            Ok((project, _)) => {
                return Err(Code::NotAProject.because(
                    format!("The repository and the files of {} are gone.", project.name),
                    "`watchbill timeline` lists its restore points, and `watchbill rewind` brings one back.",
                ));
            }
            Err(_) => {
                return Err(Code::NotAProject.because(
                    format!("{} is not in a connected project.", folder.display()),
                    "Run `watchbill init` there, or connect it in the window.",
                ));
            }
        },
    };
    // The owner can still read it.
    session.iter().try_for_each(|_| project.must_be_connected())?;
    let is_lane = session.is_some_and(|session| session.tracking.is_lanes_call(None));
    Ok(Caller { actor, project, checkout, is_lane, epoch: None })
}

/// Who made a call to the MCP server. The server outlives `/clear`, so the variable that it was started with
/// goes stale, and is believed only if its process holds no session. `call` is the harness's id for the call.
pub(crate) fn mcp_caller(estate: &Estate, call: Option<&str>, folder: &Path) -> Result<Caller> {
    let actor = match actor_by_process(estate)? {
        Actor::Owner => actor(estate)?,
        session => session,
    };
    let Some(id) = actor.session() else {
        let caller = caller(estate, actor, folder)?;
        return caller.project.must_be_connected().map(|()| caller);
    };
    let session = registry::load(&estate.db, id)?;
    let is_lane = session.tracking.is_lanes_call(call);
    as_session(estate, session, is_lane)
}

/// Who made an MCP call that names its thread, as Codex's do. Its process is not asked: it may be shared.
pub(crate) fn mcp_caller_in(estate: &Estate, thread: &str) -> Result<Caller> {
    let mut harnesses = watchbill_harness::all().filter(|it| has_quirk(*it, Quirk::NamesThreadInCalls));
    let session =
        harnesses.find_map(|it| holder_of(estate, it, thread).transpose()).transpose()?.ok_or_else(|| {
            Code::NotFound.because(
                "No hook has come from this session, so Watchbill does not know it.",
                "Tell the owner: the project must be connected, and the hooks trusted in Codex with /hooks.",
            )
        })?;
    let is_lane = session.thread_id != thread;
    as_session(estate, session, is_lane)
}

fn as_session(estate: &Estate, session: Session, is_lane: bool) -> Result<Caller> {
    let project = project::get(estate, &session.project)?;
    project.must_be_connected()?;
    Ok(Caller {
        actor: Actor::Session(session.id),
        project,
        checkout: session.checkout,
        is_lane,
        epoch: None,
    })
}
