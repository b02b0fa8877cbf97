//! How the window names a checkout.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{Digest, ProjectId, SessionId, TaskId};

/// A checkout, named by what works in it. The window never gives a path.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
#[serde(tag = "of", rename_all = "snake_case")]
pub enum CheckoutOf {
    Project { id: ProjectId },
    Session { id: SessionId },
    Task { project: ProjectId, id: TaskId },
    Worktree { project: ProjectId, id: Digest },
}

impl CheckoutOf {
    /// The id that says which host it is on.
    pub fn id(&self) -> &str {
        match self {
            Self::Session { id } => id.as_str(),
            Self::Project { id: project } | Self::Task { project, .. } | Self::Worktree { project, .. } => {
                project.as_str()
            }
        }
    }
}
