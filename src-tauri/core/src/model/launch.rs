//! A session that Watchbill starts. It counts as started only once its own hook has said so.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{HandoffId, LaunchId, ProjectId, SessionId, TaskId};
use crate::{base::time::Timestamp, model::harness::Harness};

words! {
    LaunchState {
        Starting = "STARTING",
        /// It runs and has not reported in. Most often it shows a dialog.
        Waiting = "WAITING",
        /// There is no tmux, so the owner is to run the command.
        Manual = "MANUAL",
        Started = "STARTED",
        Failed = "FAILED",
        Cancelled = "CANCELLED",
    }
}

impl LaunchState {
    /// Its session may yet appear.
    pub fn is_pending(self) -> bool {
        matches!(self, Self::Starting | Self::Waiting | Self::Manual)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Launch {
    pub id: LaunchId,
    pub project: ProjectId,
    pub harness: Harness,
    /// The id that the harness is told to use. Only a hook with exactly this id binds to the launch; or, where the
    /// harness picks its own, one that has the launch's id in its environment.
    pub thread_id: String,
    pub checkout: PathBuf,
    pub role: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub state: LaunchState,
    pub has_terminal: bool,
    pub session: Option<SessionId>,
    /// The rotation that it is the successor in.
    pub handoff: Option<HandoffId>,
    /// The task that it is the worker of.
    pub task: Option<TaskId>,
    /// Why it failed, or what its terminal shows while it waits.
    pub detail: Option<String>,
    /// The command to copy, when there is no tmux.
    pub command: Option<String>,
    pub at: Timestamp,
}

/// What the owner asks to have started.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct NewSession {
    pub harness: Harness,
    pub role: Option<String>,
    pub model: Option<String>,
    pub prompt: Option<String>,
    /// The name of a new worktree to start it in. Without one it starts in the main checkout.
    pub worktree: Option<String>,
}

/// What a harness is told on its command line.
#[derive(Debug, Clone, Copy)]
pub struct Opening<'a> {
    pub thread_id: &'a str,
    pub resumes: bool,
    /// That of the session that is resumed.
    pub transcript: Option<&'a Path>,
    pub model: Option<&'a str>,
    pub effort: Option<&'a str>,
    pub prompt: Option<&'a str>,
}
