//! Something that waits in a session's queue.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::id::{HandoffId, MessageId, TaskId};
use crate::model::process::Process;
use crate::{base::frame::Framed, base::limits::REPLY_BYTES, base::time::Timestamp, model::lease::Claim};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub text: Framed,
    /// What the notice is about, so that it can be taken back.
    pub about: Option<Deliverable>,
    /// The text holds all of that, so handing it over delivers it.
    pub is_whole: bool,
    /// It keeps a turn from ending, and starts one in an idle session. Any other waits for a turn.
    #[serde(default)]
    pub wakes: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub carrier: Option<Carrier>,
}

/// What is taking a notice to its session. It leaves the queue only once that is seen to be done.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Carrier {
    /// If this hook dies before it has printed, the next one carries it.
    Hook(Process),
    /// The harness has it as a prompt, and its prompt hook is the receipt.
    Harness,
}

/// The last try at waking a session that has been idle since.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ring {
    pub at: Timestamp,
    /// A sentence on why it failed. One that did not fail is never repeated.
    pub failure: Option<String>,
}

/// Something whose delivery is read back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Deliverable {
    Handoff(HandoffId),
    Task(TaskId),
    Message(MessageId),
    /// From the owner.
    Reply(MessageId),
    /// The project's goal. A later one replaces one that has not been delivered.
    Goal,
    /// A later one for the same task replaces one that has not been delivered.
    Verdict(TaskId),
    /// What it was refused in a checkout is free. That is no news once it has tried again.
    Freed(PathBuf, Claim),
}

impl Notice {
    /// One too large for a hook's reply is only announced, and has to be fetched.
    pub fn carrying(about: Deliverable, whole: Framed, announcement: Framed) -> Self {
        let is_whole = whole.as_str().len() <= REPLY_BYTES;
        Self { about: Some(about), is_whole, ..(if is_whole { whole } else { announcement }).into() }
    }

    pub fn whole(about: Deliverable, text: Framed) -> Self {
        Self { about: Some(about), is_whole: true, ..text.into() }
    }

    /// For what an idle session has no need to act on. A turn costs money.
    pub fn quiet(text: Framed) -> Self {
        Self { wakes: false, ..text.into() }
    }

    /// One that the harness has as a prompt already has its turn coming.
    pub fn calls_for_a_turn(&self) -> bool {
        self.wakes && self.carrier != Some(Carrier::Harness)
    }

    pub fn reply(&self) -> Option<&MessageId> {
        match &self.about {
            Some(Deliverable::Reply(id)) => Some(id),
            _ => None,
        }
    }
}

impl From<Framed> for Notice {
    fn from(text: Framed) -> Self {
        Self { text, about: None, is_whole: false, wakes: true, carrier: None }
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
