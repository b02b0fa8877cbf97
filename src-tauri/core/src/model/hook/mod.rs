//! What a hook says and can be told, in words that belong to no one harness.

pub mod dialog;

use std::path::PathBuf;

use watchbill_gate::secret;

use self::dialog::Dialog;
use crate::{base::frame::Framed, base::id::Digest, model::checkpoint::TodoChange, model::harness::Harness};
use crate::{model::lane::Spawn, model::quota::TurnFailure, model::session::Ending, model::steering::Asking};

const ACTION_BYTES: usize = 300;

#[derive(Debug, Clone, PartialEq)]
pub struct HookEvent {
    pub harness: Harness,
    pub thread_id: String,
    pub cwd: PathBuf,
    pub transcript: Option<PathBuf>,
    pub model: Option<String>,
    pub context_window: Option<i64>,
    /// The size at which it will compact, where the event tells and no setting does.
    pub compacts_at: Option<i64>,
    /// The harness's id for the lane that fired the hook, if a lane did.
    pub lane: Option<String>,
    /// The harness's id for the tool call.
    pub call: Option<String>,
    /// A question handed to the harness's own prompt reaches a person.
    pub can_ask: bool,
    /// Whether the harness asks no permission for anything, if the event says.
    pub bypasses_prompts: Option<bool>,
    pub moment: Moment,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Moment {
    Start(StartCause),
    /// What a person typed, which is matched against routes and never stored.
    Prompt(String),
    BeforeTool(Tool),
    AfterTool(Tool),
    /// A command that fails can have written all the same.
    ToolFailed {
        command: Option<String>,
        interrupted: bool,
    },
    /// The harness shows a dialog of its own.
    Dialog(Dialog),
    /// The turn is over, though it did not stop in the usual way.
    Idle,
    /// The turn is over, because the model's API refused it or could not be reached.
    Failed(TurnFailure),
    BeforeCompaction,
    /// With what goes on in the background, if the harness lists that.
    Stop {
        background: Option<Vec<Background>>,
    },
    LaneStart(LaneSighting),
    LaneStop(LaneSighting),
    End(Ending),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Background {
    /// A lane or a command, by its own id.
    One(String),
    /// Something that runs lanes, and does not say which.
    Lanes,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum StartCause {
    Fresh,
    Resume,
    Clear,
    Compaction,
}

/// What one event tells about a lane.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct LaneSighting {
    pub thread_id: String,
    pub kind: String,
    /// The tool call that started it.
    pub call: Option<String>,
    /// What its session calls it.
    pub name: Option<String>,
    pub transcript: Option<PathBuf>,
    pub result: Option<String>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Tool {
    Shell {
        command: String,
    },
    /// One of the harness's own tools that does what this command would, and is judged as that.
    LikeShell {
        name: String,
        command: String,
    },
    Edit {
        paths: Vec<PathBuf>,
        /// How large it would leave a `GOAL.md` among them.
        goal_bytes: Option<usize>,
    },
    /// A tool that waits for the owner's answer in the terminal.
    Question(Asking),
    /// A tool that leaves a question in the terminal, and returns at once.
    OpenQuestion(Asking),
    /// Sets the lane with this name or id going again, which no event announces.
    SendOn(String),
    /// Runs a script that starts lanes with no further request. These are the ones that its text shows.
    Workflow(Vec<Spawn>),
    /// With the lane that it started, once the harness has said.
    Spawn(Spawn, Option<LaneSighting>),
    /// Runs a lane of this kind until the call ends. The lane's hooks pass for the session's own.
    UnseenLane(String),
    Todo(TodoChange),
    /// One of Watchbill's own MCP tools.
    Own(String),
    /// Another MCP server's tool, with its input as JSON, exactly as sent.
    Mcp {
        server: String,
        tool: String,
        input: String,
    },
    Other {
        name: String,
        path: Option<PathBuf>,
    },
}

impl Tool {
    /// A line for the session's node and its activity. `name_of` shortens a path.
    pub fn describe(&self, name_of: impl Fn(&PathBuf) -> String) -> String {
        let line = match self {
            Self::Shell { command } => return secret::command_excerpt(command, ACTION_BYTES),
            Self::Edit { paths, .. } => {
                format!("Edit {}", paths.iter().map(name_of).collect::<Vec<_>>().join(", "))
            }
            Self::LikeShell { name, .. } => name.clone(),
            Self::Question(asking) | Self::OpenQuestion(asking) => asking.describe(),
            Self::SendOn(lane) => format!("Send a lane on: {lane}"),
            Self::Workflow(_) => "Start a workflow".to_owned(),
            Self::Spawn(spawn, _) => format!("Start a lane: {}", spawn.description),
            Self::UnseenLane(kind) => format!("Run a subagent: {kind}"),
            Self::Todo(_) => "Update its to-do list".to_owned(),
            Self::Own(name) => format!("watchbill {name}"),
            Self::Mcp { server, tool, .. } => format!("{server}/{tool}"),
            Self::Other { name, path: Some(path) } => format!("{name} {}", name_of(path)),
            Self::Other { name, path: None } => name.clone(),
        };
        secret::excerpt(&line, ACTION_BYTES)
    }

    /// What the command gate is to judge.
    pub fn command(&self) -> Option<&str> {
        match self {
            Self::Shell { command } | Self::LikeShell { command, .. } => Some(command),
            _ => None,
        }
    }

    /// The lanes that it asks for.
    pub fn spawns(&self) -> &[Spawn] {
        match self {
            Self::Spawn(spawn, _) => std::slice::from_ref(spawn),
            Self::Workflow(spawns) => spawns,
            _ => &[],
        }
    }

    /// Pairs the hooks of one call where they share no id.
    pub fn identity(&self) -> Digest {
        match self {
            Self::Shell { command } => Digest::of(command),
            other => Digest::of(other.describe(|path| path.display().to_string())),
        }
    }

    /// Whether a harness may run other calls while this one waits for permission.
    pub fn runs_beside_others(&self) -> bool {
        !matches!(self, Self::Shell { .. } | Self::LikeShell { .. } | Self::Edit { .. } | Self::Question(_))
    }

    /// Whether Watchbill itself may be called while this runs.
    pub fn may_call_watchbill(&self) -> bool {
        match self {
            Self::Shell { command } => command.contains("watchbill"),
            other => matches!(other, Self::Own(_)),
        }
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
    /// This very call needs no prompt.
    Allow(Framed),
    /// The owner's answer to each of a dialog's questions, and the same for a harness that can only be told them.
    Answers(Vec<String>, Framed),
    /// The harness should put the question to its user.
    Ask(Framed),
    Deny(Framed),
    /// The turn may not stop yet.
    Block(Framed),
    /// The turn goes on with this, though nothing is wrong.
    GoOn(Framed),
    /// The turn ends here.
    Halt(Framed),
    /// For the person at the terminal, and not for the model.
    Warn(Framed),
}

impl Reply {
    pub fn context(text: Framed) -> Self {
        if text.is_empty() { Self::Nothing } else { Self::Context(text) }
    }

    pub fn text_mut(&mut self) -> Option<&mut Framed> {
        use Reply::*;
        match self {
            Nothing => None,
            Context(text)
            | Allow(text)
            | Answers(_, text)
            | Ask(text)
            | Deny(text)
            | Block(text)
            | GoOn(text)
            | Halt(text)
            | Warn(text) => Some(text),
        }
    }
}
