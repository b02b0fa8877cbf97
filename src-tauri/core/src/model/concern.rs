//! What waits for the owner and is no request: it has no yes or no, and leaves the Inbox when its facts change.

use serde::{Deserialize, Serialize};

use crate::base::id::{ProjectId, SessionId};
use crate::base::{Type, time::Timestamp};

words! {
    /// Most pressing first.
    ConcernKind {
        /// A session waits at a question or a prompt that has no card.
        Waiting = "waiting",
        /// A session was killed in the middle of a turn.
        Died = "died",
        /// A rotation can't go on until the owner chooses again.
        Handoff = "handoff",
        /// A launch has failed, or needs the owner's hand to become a session.
        Launch = "launch",
        /// A turn ended on a failing check.
        Red = "red",
        PastLimit = "past_limit",
        UsageLimit = "usage_limit",
        /// `GOAL.md` is not what the owner last confirmed.
        Goal = "goal",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Concern {
    /// The same trouble at a later time has another.
    pub key: String,
    pub kind: ConcernKind,
    pub project: ProjectId,
    pub session: Option<SessionId>,
    /// The id of its handoff, its launch, or its goal's project.
    #[serde(deserialize_with = "crate::base::origin::any_id_or_none")]
    #[specta(type = Option<String>)]
    pub subject: Option<String>,
    /// The session's plain title, the launch's role, or the goal's file.
    pub name: String,
    /// What it waits at, or what went wrong.
    pub detail: String,
    pub since: Timestamp,
    /// It may stay true for good, so the owner can put it away.
    pub can_dismiss: bool,
}
