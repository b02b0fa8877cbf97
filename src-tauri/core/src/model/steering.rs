//! How the owner reaches a session: a reply, an answer, an interruption, or closing it.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::base::id::{MessageId, SessionId};
use crate::base::time::Timestamp;
use crate::model::{capability::Support, notice::Delivery};

/// The owner's words to a session.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct OwnerReply {
    pub id: MessageId,
    pub session: SessionId,
    /// With secrets masked. The session gets it as typed.
    pub text: String,
    /// `DELIVERED` only once a hook has seen it reach the session.
    pub state: Delivery,
    /// A sentence on what a queued one waits for, or why one was never delivered.
    pub why: Option<String>,
    /// It has not been handed to the harness yet.
    pub can_be_withdrawn: bool,
    pub sent_at: Timestamp,
    pub delivered_at: Option<Timestamp>,
}

/// What can be done with one session now. Anything short of full support has a sentence that says what happens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Steering {
    pub reply: Support,
    pub interrupt: Support,
    pub close: Support,
    /// Nothing shows whether it still runs, so the owner may put it away.
    pub can_be_dismissed: bool,
    /// It has been interrupted, and has not stopped yet.
    pub is_stopping: bool,
    /// The owner's replies that are not in the conversation yet, oldest first: those queued, and those never delivered.
    pub replies: Vec<OwnerReply>,
}

/// One of the questions that an agent puts to its user.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct AgentQuestion {
    pub text: String,
    /// The owner may also answer in their own words.
    pub options: Vec<AgentOption>,
    /// Several options may be chosen. The answer is then their labels, with ", " between them.
    pub is_multiple: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct AgentOption {
    pub label: String,
    pub description: String,
}
