//! Who is running a command, and in which project.

use std::{
    env,
    path::{Path, PathBuf},
};

use watchbill_core::{
    Code, Result,
    id::{ProjectId, SessionId},
    lease::Epoch,
    ledger,
    project::Project,
    session::{FenceKind, Harness, Session},
    write_gate,
};
use watchbill_harness::adapter;

use crate::{Estate, git, lane, lease, process, store::Db};

#[derive(Debug, Clone, PartialEq)]
pub enum Actor {
    Owner,
    Session(SessionId),
}

impl Actor {
    pub fn session(&self) -> Option<&SessionId> {
        match self {
            Self::Owner => None,
            Self::Session(id) => Some(id),
        }
    }

    pub fn must_be_owner(&self, act: &str) -> Result<()> {
        match self {
            Self::Owner => Ok(()),
            Self::Session(_) => Err(Code::OwnerOnly.because(
                format!("Only the owner can {act}, and this command was run by a session."),
                "Ask the owner to do it, in the window or from their own terminal.",
            )),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Caller {
    pub actor: Actor,
    pub project: Project,
    pub checkout: PathBuf,
    /// It is one of the session's lanes, and not the session itself.
    pub is_lane: bool,
    /// The epoch that the caller says it works under, if it says.
    pub epoch: Option<Epoch>,
}

/// Refuses an operation in a disconnected project, or from a session whose epoch is stale.
pub(crate) fn admit(db: &Db, caller: &Caller) -> Result<()> {
    caller.project.must_be_connected()?;
    if let Some(session) = super::load_if_named(db, caller.actor.session())?
        && (session.is_fenced(FenceKind::Archived) || session.tracking.lost_epoch.is_some())
        && let Some(why) = write_gate::fenced(&session)
    {
        return Err(Code::Stale.because(format!("Refused: {why}."), "Nothing was changed."));
    }
    check_epoch(db, caller)
}

pub(crate) fn check_epoch(db: &Db, caller: &Caller) -> Result<()> {
    let Some(claimed) = caller.epoch else { return Ok(()) };
    let lease = lease::load(db, &caller.project.id, &caller.checkout)?;
    let current =
        caller.actor.session().and_then(|id| lease.hold_of(id)).map_or(lease.epoch, |hold| hold.epoch);
    if claimed == current {
        return Ok(());
    }
    Err(Code::Stale.because(
        format!("Epoch {claimed} is stale: this checkout's lease is at epoch {current}."),
        "Nothing was changed. Read the packet again.",
    ))
}

impl Caller {
    /// The session that is calling, itself and not through a lane.
    pub(crate) fn own_session(&self) -> Option<&SessionId> {
        self.actor.session().filter(|_| !self.is_lane)
    }

    pub(crate) fn commit(&self) -> Option<String> {
        self.project.is_git.then(|| git::head(&self.checkout).commit).flatten()
    }
}

/// How a caller is named beside what it writes.
pub(crate) fn author(db: &Db, caller: &Caller) -> Result<String> {
    let Some(id) = caller.actor.session() else { return Ok(ledger::OWNER.to_owned()) };
    let title = super::load(db, id)?.title;
    Ok(if caller.is_lane { format!("a lane of {title}") } else { title })
}

impl Estate {
    /// Refuses a caller that names a stale epoch, before it does anything at all.
    pub fn check_epoch(&self, caller: &Caller) -> Result<()> {
        check_epoch(&self.db, caller)
    }

    /// The session that the harness's variable names, or else the one whose process this runs beneath.
    pub fn actor(&self) -> Result<Actor> {
        let mut named = Vec::new();
        for harness in Harness::ALL {
            if let Some(Ok(thread)) = adapter(*harness).session_variable.map(env::var) {
                named.extend(self.holder_of(*harness, &thread)?);
            }
        }
        // One harness can be run from another's shell. The inner one's hook has just announced this command.
        match named.into_iter().max_by_key(|session| session.last_seen_at) {
            Some(session) => Ok(Actor::Session(session.id)),
            None => self.actor_by_process(),
        }
    }

    /// The session that has this thread, as its own or as one of its lanes'.
    fn holder_of(&self, harness: Harness, thread: &str) -> Result<Option<Session>> {
        if let Some(session) = super::by_thread(&self.db, harness, thread)? {
            return Ok(Some(session).filter(|it| !it.is_history));
        }
        let holder = lane::session_of(&self.db, thread)?.map(|id| super::load(&self.db, &id)).transpose()?;
        Ok(holder.filter(|session| session.harness == harness))
    }

    /// Where one process holds several sessions, the one that was heard from last.
    fn actor_by_process(&self) -> Result<Actor> {
        let (mut sessions, unreadable) = (super::live(&self.db)?, super::unreadable_live(&self.db)?);
        sessions.extend(super::disconnected(&self.db)?);
        let held = process::ancestors().find_map(|ancestor| {
            let held = sessions
                .iter()
                .filter(|session| session.process.is_some_and(|it| process::same(it, ancestor)));
            let lost = || unreadable.iter().find(|(_, it)| process::same(*it, ancestor)).map(|(id, _)| id);
            held.max_by_key(|session| session.last_seen_at).map(|session| &session.id).or_else(lost)
        });
        Ok(held.map_or(Actor::Owner, |id| Actor::Session(id.clone())))
    }

    /// The project around `folder`. A session keeps its own, even in another project's folder.
    pub fn caller(&self, actor: Actor, folder: &Path) -> Result<Caller> {
        let session = super::load_if_named(&self.db, actor.session())?;
        let (project, checkout) = match (self.project_around(folder)?, &session) {
            (Some(found), Some(session)) if found.0.id == session.project => found,
            (_, Some(session)) => (self.project(&session.project)?, session.checkout.clone()),
            (Some(found), None) => found,
            (None, None) => {
                return Err(Code::NotAProject.because(
                    format!("{} is not in a connected project.", folder.display()),
                    "Run `watchbill init` there, or connect it in the window.",
                ));
            }
        };
        // The owner can still read it.
        session.iter().try_for_each(|_| project.must_be_connected())?;
        let is_lane = session.is_some_and(|session| session.tracking.is_lanes_call(None));
        Ok(Caller { actor, project, checkout, is_lane, epoch: None })
    }

    /// Who made a call to the MCP server. The server outlives `/clear`, so the variable that it was started with
    /// goes stale, and is believed only if its process holds no session. `call` is the harness's id for the call.
    pub fn mcp_caller(&self, call: Option<&str>, folder: &Path) -> Result<Caller> {
        let actor = match self.actor_by_process()? {
            Actor::Owner => self.actor()?,
            session => session,
        };
        let Some(id) = actor.session() else {
            let caller = self.caller(actor, folder)?;
            return caller.project.must_be_connected().map(|()| caller);
        };
        let session = super::load(&self.db, id)?;
        let is_lane = session.tracking.is_lanes_call(call);
        self.as_session(session, is_lane)
    }

    /// Who made an MCP call that names its thread, as Codex's do. Its process is not asked: it may be shared.
    pub fn mcp_caller_in(&self, thread: &str) -> Result<Caller> {
        let session = self.holder_of(Harness::Codex, thread)?.ok_or_else(|| {
            Code::NotFound.because(
                "No hook has come from this session, so Watchbill does not know it.",
                "Tell the owner: the project must be connected, and the hooks trusted in Codex with /hooks.",
            )
        })?;
        let is_lane = session.thread_id != thread;
        self.as_session(session, is_lane)
    }

    fn as_session(&self, session: Session, is_lane: bool) -> Result<Caller> {
        let project = self.project(&session.project)?;
        project.must_be_connected()?;
        Ok(Caller {
            actor: Actor::Session(session.id),
            project,
            checkout: session.checkout,
            is_lane,
            epoch: None,
        })
    }

    /// The owner, in a project's main checkout.
    pub fn owner_of(&self, project: &ProjectId) -> Result<Caller> {
        let project = self.project(project)?;
        Ok(Caller {
            actor: Actor::Owner,
            checkout: project.root.clone(),
            project,
            is_lane: false,
            epoch: None,
        })
    }
}
