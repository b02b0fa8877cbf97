//! A session: one conversation in a harness.

mod bounds;
pub mod dialogs;
mod role;
mod status;
mod tracking;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::id::{HandoffId, HostId, LaunchId, ProjectId, SessionId, TaskId};
use crate::base::{Type, frame::OwnerMark};
use crate::model::health::{Health, Release, Vitals};
use crate::model::quota::{LimitStop, Quota};
use crate::{base::time::Timestamp, model::checkpoint::Checkpoint, model::completion::Gate};
use crate::{model::harness::Harness, model::pane::Pane, model::process::Process, model::scope::Scope};

pub use self::{
    bounds::Bounds,
    role::{MAIN, NUMBERED, free_role},
    status::{OPEN_QUESTION, Status, StatusEvent, Wait},
    tracking::{Call, Changing, Gain, Tracking},
};

words! {
    /// How a session came to be closed.
    Ending {
        Ended = "ended",
        Cleared = "cleared",
        Killed = "killed",
        /// Its project was disconnected. It may well run on.
        Disconnected = "disconnected",
        /// The owner put it away, since nothing showed whether it still ran.
        Dismissed = "dismissed",
    }
}

words! {
    Isolation {
        /// In the main checkout, which other sessions may be in too.
        SharedReadOnly = "SHARED_READ_ONLY",
        IsolatedWorktree = "ISOLATED_WORKTREE",
        OtherVerified = "OTHER_VERIFIED",
    }
}

words! {
    FenceKind {
        /// The source of an approved rotation, whose snapshot has to stay true.
        HandingOver = "HANDING_OVER",
        /// A successor that has not acknowledged its handoff.
        Inheriting = "INHERITING",
        /// Its work has passed to a successor.
        Archived = "ARCHIVED",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Fence {
    pub kind: FenceKind,
    pub handoff: HandoffId,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Session {
    pub id: SessionId,
    pub host_id: HostId,
    pub harness: Harness,
    pub thread_id: String,
    pub project: ProjectId,
    pub title: String,
    /// The owner chose the title, so no change of role replaces it.
    pub renamed: bool,
    pub role: String,
    /// The task that it works on, or last did, and where that lets it write.
    pub task: Option<TaskId>,
    pub scope: Option<Scope>,
    pub status: Status,
    /// It was imported from its transcript, and no hook has come from it.
    #[serde(default)]
    pub is_history: bool,
    pub health: Health,
    pub vitals: Vitals,
    /// Its harness's usage limits, and whether one has stopped it.
    #[serde(default)]
    pub quota: Quota,
    /// `None` while a turn is active, and before the first.
    pub release: Option<Release>,
    /// The completion gate's last word, if it has had one.
    pub gate: Option<Gate>,
    pub checkpoint: Option<Checkpoint>,
    /// What it is doing, or what it waits for.
    pub action: Option<String>,
    pub checkout: PathBuf,
    pub isolation: Isolation,
    pub branch: Option<String>,
    /// HEAD when the session came to this checkout.
    pub base: Option<String>,
    pub head: Option<String>,
    /// The model that the harness reports.
    pub model: Option<String>,
    pub model_asked: Option<String>,
    /// The launch whose terminal it runs in.
    pub terminal: Option<LaunchId>,
    /// Where it runs, if it was started in the owner's own tmux.
    pub pane: Option<Pane>,
    /// Set while a rotation keeps it from writing.
    pub fence: Option<Fence>,
    pub process: Option<Process>,
    pub predecessor: Option<SessionId>,
    pub watch_only: bool,
    pub started_at: Timestamp,
    /// The last readback: when a hook last arrived.
    pub last_seen_at: Timestamp,
    /// Set while a turn is active.
    pub turn_started_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    pub ending: Option<Ending>,
    /// The files it changed most recently, newest first.
    pub touched: Vec<String>,
    #[serde(skip)]
    pub tracking: Tracking,
}

impl Session {
    pub fn owner_mark(&self) -> OwnerMark {
        OwnerMark::of(&self.id)
    }

    pub fn must_have_been_seen(&self) -> crate::Result<()> {
        if self.is_history {
            return Err(crate::Code::Refused.because(
                format!("{} is history, so Watchbill saw none of its work.", self.title),
                "Resume it to carry on.",
            ));
        }
        Ok(())
    }

    /// A session whose work a successor has is waiting for nothing.
    pub fn limit_stop(&self) -> Option<LimitStop> {
        self.quota.stop.filter(|_| !self.is_fenced(FenceKind::Archived))
    }

    pub fn is_fenced(&self, kind: FenceKind) -> bool {
        self.fence.as_ref().is_some_and(|fence| fence.kind == kind)
    }
}
