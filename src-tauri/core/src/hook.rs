//! What a hook says and can be told, in words that belong to no one harness.

use std::path::PathBuf;

use crate::{
    frame::Framed,
    secret,
    session::{Ending, Harness},
};

const ACTION_BYTES: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct HookEvent {
    pub harness: Harness,
    pub thread_id: String,
    pub cwd: PathBuf,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    /// The harness's id for the lane that fired the hook, if a lane did.
    pub lane: Option<String>,
    /// A question handed to the harness's own prompt reaches a person.
    pub can_ask: bool,
    pub moment: Moment,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Moment {
    Start(StartCause),
    Prompt,
    BeforeTool(Tool),
    AfterTool(Tool),
    ToolFailed {
        interrupted: bool,
    },
    /// The harness shows a dialog of its own.
    Dialog(String),
    /// The turn is over, though it did not stop in the usual way.
    Idle,
    Stop,
    LaneStop,
    End(Ending),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StartCause {
    Fresh,
    Resume,
    Clear,
    Compaction,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Tool {
    Shell {
        command: String,
    },
    Edit {
        paths: Vec<PathBuf>,
    },
    /// A tool that waits for the owner's answer in the terminal.
    Question,
    Other {
        name: String,
        path: Option<PathBuf>,
    },
}

impl Tool {
    /// A line for the session's node and its activity. `name_of` shortens a path.
    pub fn describe(&self, name_of: impl Fn(&PathBuf) -> String) -> String {
        let line = match self {
            Self::Shell { command } => return secret::excerpt(command, ACTION_BYTES),
            Self::Edit { paths } => {
                format!("Edit {}", paths.iter().map(name_of).collect::<Vec<_>>().join(", "))
            }
            Self::Question => "Asks you a question".to_owned(),
            Self::Other { name, path: Some(path) } => format!("{name} {}", name_of(path)),
            Self::Other { name, path: None } => name.clone(),
        };
        secret::excerpt(&line, ACTION_BYTES)
    }
}

/// Hook input that could not be read, with what little was understood of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Unreadable {
    pub error: crate::Error,
    pub cwd: Option<PathBuf>,
    /// It may have announced a shell command, which must not run unjudged.
    pub may_run_command: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    /// The harness goes on as it would have, with its own permission prompts.
    Nothing,
    Context(Framed),
    /// The owner approved this very call.
    Allow(Framed),
    /// The harness should put the question to its user.
    Ask(Framed),
    Deny(Framed),
}

impl Reply {
    pub fn context(text: Framed) -> Self {
        if text.is_empty() { Self::Nothing } else { Self::Context(text) }
    }
}
