//! How the owner reaches a session: a reply, an answer, an interruption, or closing it.

use serde::{Deserialize, Serialize};

use crate::base::id::{MessageId, SessionId};
use crate::base::{Type, time::Timestamp};
use crate::model::{capability::Support, notice::Delivery};

/// The owner's words to a session, until a hook has seen them reach it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct OwnerReply {
    pub id: MessageId,
    pub session: SessionId,
    /// With secrets masked. The session gets it as typed.
    pub text: String,
    /// `QUEUED` or `UNDELIVERABLE`.
    pub state: Delivery,
    /// A sentence on what a queued one waits for, or why one was never delivered.
    pub why: Option<String>,
    /// It has not been handed to the harness yet.
    pub can_be_withdrawn: bool,
    pub sent_at: Timestamp,
}

/// What can be done with one session now. Anything short of full support has a sentence that says what happens.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Steering {
    pub reply: Support,
    pub interrupt: Support,
    pub close: Support,
    /// Whether its harness still has a conversation to carry on, once it has closed.
    pub resume: Support,
    /// Nothing shows whether it still runs, so the owner may put it away.
    pub can_be_dismissed: bool,
    /// It has been interrupted, and has not stopped yet.
    pub is_stopping: bool,
    /// The owner's replies that are not in the conversation yet, oldest first: those queued, and those never delivered.
    pub replies: Vec<OwnerReply>,
}

/// What an agent puts to its user through a tool of its harness.
#[derive(Debug, Clone, PartialEq)]
pub enum Asking {
    Questions(Vec<AgentQuestion>),
    /// In Markdown, for approval.
    Plan(String),
}

impl Asking {
    pub fn describe(&self) -> String {
        match self {
            Self::Questions(asked) => {
                asked.first().map_or("Asks you a question".to_owned(), |it| format!("Asks: {}", it.text))
            }
            Self::Plan(_) => "Asks you to approve its plan".to_owned(),
        }
    }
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
