//! Something that a session is to be told at its next hook.

use serde::{Deserialize, Serialize};

use crate::base::id::{HandoffId, MessageId, TaskId};
use crate::{base::frame::Framed, base::limits::REPLY_BYTES};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub text: Framed,
    /// What the notice is about, so that it can be taken back.
    pub about: Option<Deliverable>,
    /// The text holds all of that, so handing it over delivers it.
    pub is_whole: bool,
}

/// Something whose delivery is read back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Deliverable {
    Handoff(HandoffId),
    Task(TaskId),
    Message(MessageId),
    /// A later one for the same task replaces one that has not been delivered.
    Verdict(TaskId),
}

impl Notice {
    /// One too large for a hook's reply is only announced, and has to be fetched.
    pub fn carrying(about: Deliverable, whole: Framed, announcement: Framed) -> Self {
        let is_whole = whole.as_str().len() <= REPLY_BYTES;
        Self { text: if is_whole { whole } else { announcement }, about: Some(about), is_whole }
    }
}

impl From<Framed> for Notice {
    fn from(text: Framed) -> Self {
        Self { text, about: None, is_whole: false }
    }
}

words! {
    /// How far something sent to a session has been read back.
    Delivery {
        Queued = "QUEUED",
        /// A hook handed it over.
        Delivered = "DELIVERED",
        Acknowledged = "ACKNOWLEDGED",
        /// Its recipient closed first.
        Undeliverable = "UNDELIVERABLE",
    }
}
