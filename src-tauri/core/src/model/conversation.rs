//! What was said in a session, read from its harness's own record. It is the owner's alone.

use serde::{Deserialize, Serialize};

use crate::base::id::{ProjectId, SessionId};
use crate::base::{Type, time::Timestamp};

/// The notice that is the whole page of a subagent that has no record.
pub const MISSING_LANE: &str = "This subagent's transcript is missing.";

/// One thing in a conversation. Its texts have secrets masked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Said {
    /// Its place in the record, which only the harness's adapter can read. It stays the same as the record grows.
    pub cursor: String,
    pub at: Option<Timestamp>,
    pub part: Part,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Part {
    /// The owner's words.
    Prompt {
        text: String,
    },
    /// The agent's, in Markdown.
    Reply {
        text: String,
    },
    Call(ToolCall),
    /// The context was compacted here, to this summary if the record has it.
    Compaction {
        summary: Option<String>,
    },
    /// Something that neither said, such as an interruption, or a line that can't be read.
    Notice {
        text: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ToolCall {
    /// One line.
    pub summary: String,
    /// The whole command or arguments, where the summary is not all of it.
    pub input: Option<String>,
    /// `None` while it runs. A long one is cut in the middle.
    pub output: Option<String>,
    /// For an edit, in git's unified format.
    pub diff: Option<String>,
    pub has_failed: bool,
    /// For a subagent: what to give as `lane` to read its own conversation.
    pub lane: Option<String>,
}

/// Which page of a conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "at", rename_all = "snake_case")]
pub enum PageAt {
    End,
    Before {
        cursor: String,
    },
    After {
        cursor: String,
    },
    /// A page that holds this, such as a search's hit.
    Around {
        cursor: String,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ConversationPage {
    /// Oldest first.
    pub said: Vec<Said>,
    /// For `Before`. `None` at the start.
    pub older: Option<String>,
    /// For `After`. `None` at the end.
    pub newer: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct ConversationHit {
    pub session: SessionId,
    pub project: ProjectId,
    pub lane: Option<String>,
    pub cursor: String,
    pub at: Option<Timestamp>,
    /// What comes before the phrase, the phrase as it stands there, and what follows.
    pub snippet: [String; 3],
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ConversationHits {
    /// The newest sessions' first.
    pub hits: Vec<ConversationHit>,
    /// There are more.
    pub is_cut: bool,
}

/// What the owner sees of a session first. It is made from the conversation, so no session is given it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Headline {
    pub session: SessionId,
    /// The owner's rename, else its task, the harness's own title, the start of its first prompt, or its plain title.
    pub title: String,
    /// The last thing that it said or asked, in one line.
    pub last_said: Option<String>,
    /// It has finished a turn since the owner last read it or gave it a prompt.
    pub is_unread: bool,
}
