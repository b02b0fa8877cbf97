//! Something that a session is to be told at its next hook.

use serde::{Deserialize, Serialize};

use crate::{
    frame::Framed,
    hook::REPLY_BYTES,
    id::{HandoffId, MessageId, TaskId},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Notice {
    pub text: Framed,
    /// What the notice is about, so that it can be taken back.
    pub about: Option<Parcel>,
    /// The text holds all of the parcel, so handing it over delivers that.
    pub is_whole: bool,
}

/// Something whose delivery is read back.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Parcel {
    Handoff(HandoffId),
    Task(TaskId),
    Message(MessageId),
    /// A later one for the same task replaces one that has not been delivered.
    Verdict(TaskId),
}

impl Notice {
    /// A parcel too large for a hook's reply is only announced, and has to be fetched.
    pub fn carrying(parcel: Parcel, whole: Framed, announcement: Framed) -> Self {
        let is_whole = whole.as_str().len() <= REPLY_BYTES;
        Self { text: if is_whole { whole } else { announcement }, about: Some(parcel), is_whole }
    }
}

impl From<Framed> for Notice {
    fn from(text: Framed) -> Self {
        Self { text, about: None, is_whole: false }
    }
}
