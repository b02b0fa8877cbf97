//! The event log's vocabulary. The window follows the log and refetches what an event names.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{base::id::SessionId, base::time::Timestamp};

words! {
    /// What an event changed.
    Topic {
        Projects = "projects",
        Sessions = "sessions",
        Approvals = "approvals",
        Ledger = "ledger",
        Records = "records",
        Goal = "goal",
        Policy = "policy",
        Lanes = "lanes",
        Spend = "spend",
        Leases = "leases",
        Launches = "launches",
        Worktrees = "worktrees",
        Points = "points",
        /// A title, the last thing said, or whether that was read.
        Headlines = "headlines",
        Handoffs = "handoffs",
        Tasks = "tasks",
        /// What sessions have published, and their overlaps.
        Peers = "peers",
        Messages = "messages",
        /// The model for advice, its grants, and the questions to it.
        Advice = "advice",
        /// What a running verifier has printed.
        Output = "output",
        /// Something that the owner should hear of, and need not decide.
        Alerts = "alerts",
        Faults = "faults",
        /// The options for the tray, notifications and login.
        Desktop = "desktop",
        /// Backups, and how long activity is kept.
        Storage = "storage",
        /// How far an import of past sessions has come.
        Imports = "imports",
        /// How the link to a host stands.
        Hosts = "hosts",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Alert {
    pub text: String,
    /// One with no session is about a task.
    pub session: Option<SessionId>,
}

/// What an event says. It is never blank, so neither is a row of a session's activity.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct EventText(String);

impl EventText {
    pub fn of(text: &str) -> Option<Self> {
        (!text.trim().is_empty()).then(|| Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// One thing that a session did, or that happened to it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Activity {
    pub seq: i64,
    pub at: Timestamp,
    #[specta(type = String)]
    pub text: EventText,
}
