//! Who is running a command, and in which project.

use std::path::PathBuf;

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::{lease::Epoch, ledger, project::Project, session::FenceKind};
use watchbill_core::prompts::write_gate;
use watchbill_core::{Code, Error, Result};

use crate::{Estate, db::leases, db::store::Db, projects::project, sys::git};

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
            Self::Session(_) => Err(owner_only(act)),
        }
    }
}

pub(crate) fn owner_only(act: &str) -> Error {
    Code::OwnerOnly.because(
        format!("Only the owner can {act}, and this command was run by a session."),
        "Ask the owner to do it, in the window or from their own terminal.",
    )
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
    let lease = leases::load(db, &caller.project.id, &caller.checkout)?;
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

/// The owner, in a project's main checkout.
pub fn owner_of(estate: &Estate, project: &ProjectId) -> Result<Caller> {
    let project = project::get(estate, project)?;
    Ok(Caller { actor: Actor::Owner, checkout: project.root.clone(), project, is_lane: false, epoch: None })
}
