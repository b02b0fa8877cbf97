//! Who is calling an operation, and through which door.

use std::{cell::OnceCell, path::Path};

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::{history::Import, lease::Epoch, project::Project};
use watchbill_core::{Code, Error, Result};

use super::Authority;
use crate::sessions::registry::{self, Actor, Caller};
use crate::views::copies;
use crate::{Estate, Layout, admin::storage, flows::identify, sessions::wake, sys::window::Window};

/// It has a method for each entry in the table of operations.
pub struct Client<'a> {
    layout: Layout,
    /// For the window: its lock, or why it could not take up the estate.
    window: Option<Result<&'a Window>>,
    /// Opened when first needed, since some operations work on a damaged database.
    estate: OnceCell<Estate>,
    /// For a door that stands in a project.
    caller: Option<Caller>,
    is_tool_call: bool,
    /// Hears how an import is getting on.
    pub on_progress: fn(&Import),
}

impl<'a> Client<'a> {
    /// A command that needs no project.
    pub fn anywhere(layout: Layout) -> Self {
        Self {
            layout,
            window: None,
            estate: OnceCell::new(),
            caller: None,
            is_tool_call: false,
            on_progress: |_| {},
        }
    }

    pub fn of_window(layout: Layout, window: Result<&'a Window>) -> Self {
        Self { window: Some(window), ..Self::anywhere(layout) }
    }

    /// A command run in a project. One that names a stale epoch is refused before it does anything at all.
    pub fn in_folder(layout: Layout, folder: &Path, epoch: Option<Epoch>) -> Result<Self> {
        let client = Self::anywhere(layout);
        let estate = client.estate()?;
        let caller = Caller { epoch, ..identify::caller(estate, identify::actor(estate)?, folder)? };
        registry::check_epoch(&estate.db, &caller)?;
        Ok(Self { caller: Some(caller), ..client })
    }

    /// An MCP call, which names either its thread or the harness's id for it.
    pub fn of_tool_call(
        layout: Layout,
        thread: Option<&str>,
        call: Option<&str>,
        folder: impl FnOnce() -> Result<std::path::PathBuf>,
    ) -> Result<Self> {
        let client = Self::anywhere(layout);
        let estate = client.estate()?;
        let caller = match thread {
            Some(thread) => identify::mcp_caller_in(estate, thread)?,
            None => identify::mcp_caller(estate, call, &folder()?)?,
        };
        Ok(Self { caller: Some(caller), is_tool_call: true, ..client })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The session or the owner in whose project this door stands.
    pub fn standing(&self) -> Result<&Caller> {
        self.caller.as_ref().ok_or_else(|| Error::internal("this door stands in no project"))
    }

    pub(super) fn estate(&self) -> Result<&Estate> {
        if let Some(estate) = self.estate.get() {
            return Ok(estate);
        }
        self.window.clone().transpose()?;
        let estate = Estate::open(self.layout.clone())?;
        storage::scrub_if_due(&estate);
        Ok(self.estate.get_or_init(|| estate))
    }

    /// The one place where authority is checked. Whatever the operation comes to, the copies are brought up to date.
    pub(super) fn run<T>(&self, least: Authority, operation: impl FnOnce() -> Result<T>) -> Result<T> {
        self.must_have(least)?;
        let outcome = operation();
        if let Some(estate) = self.estate.get() {
            copies::refresh_outdated(estate);
            wake::start_those_due(estate);
        }
        outcome
    }

    pub(super) fn must_have(&self, least: Authority) -> Result<()> {
        match least {
            Authority::Session => Ok(()),
            Authority::Owner(act) => self.actor()?.must_be_owner(act),
            Authority::Window if self.window.is_some() => Ok(()),
            Authority::Window => self.window().map(drop),
        }
    }

    pub(super) fn window(&self) -> Result<&'a Window> {
        let elsewhere = || Err(Code::OwnerOnly.because("Only the window can do this.", "Open Watchbill."));
        self.window.clone().unwrap_or_else(elsewhere)
    }

    pub(super) fn actor(&self) -> Result<Actor> {
        match (&self.caller, &self.window) {
            (Some(caller), _) => Ok(caller.actor.clone()),
            (None, Some(_)) => Ok(Actor::Owner),
            (None, None) => {
                let estate = self.estate()?;
                identify::actor(estate)
            }
        }
    }

    /// An agent that no hook has come from passes for the owner. Its words must still not be taken for theirs.
    pub fn is_at_owners_hand(&self) -> Result<bool> {
        let is_agents = self.is_tool_call || self.layout.is_in_session();
        Ok(self.window.is_some() || !is_agents && self.actor()? == Actor::Owner)
    }

    pub fn must_be_at_owners_hand(&self, act: &str) -> Result<()> {
        if self.is_at_owners_hand()? { Ok(()) } else { Err(registry::owner_only(act)) }
    }

    /// A session acts only in its own project.
    pub(super) fn caller(&self, project: &ProjectId) -> Result<Caller> {
        if let Some(own) = self.caller.as_ref().filter(|it| it.project.id == *project) {
            return Ok(own.clone());
        }
        self.actor()?.must_be_owner("reach into another project")?;
        let estate = self.estate()?;
        registry::owner_of(estate, project)
    }

    /// The same, for words that a worker would get in the owner's voice.
    pub(super) fn speaker(&self, project: &ProjectId) -> Result<Caller> {
        let caller = self.caller(project)?;
        if caller.actor == Actor::Owner {
            self.must_be_at_owners_hand("send a task back in the owner's name")?;
        }
        Ok(caller)
    }

    pub(super) fn project(&self, id: &ProjectId) -> Result<Project> {
        self.caller(id).map(|caller| caller.project)
    }

    /// The project that a list is kept to. The window's are of all.
    pub(super) fn scope(&self) -> Result<Option<&ProjectId>> {
        match &self.caller {
            Some(caller) => Ok(Some(&caller.project.id)),
            None => self.actor()?.must_be_owner("list every project's work").map(|()| None),
        }
    }

    pub fn must_not_be_demo(&self) -> Result<()> {
        match self.layout.is_stage {
            true => {
                Err(Code::Refused.because("This is the demo.", "Leave it to connect a project of your own."))
            }
            false => Ok(()),
        }
    }
}
