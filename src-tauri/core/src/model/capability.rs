//! What Watchbill can do with a harness. There is one list, and every adapter answers all of it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::base::Type;

/// Anything short of full support says what the user gets instead, in a sentence or two.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(tag = "level", content = "note", rename_all = "snake_case")]
pub enum Support {
    Supported,
    Partly(Cow<'static, str>),
    Unsupported(Cow<'static, str>),
}

pub const fn partly(note: &'static str) -> Support {
    Support::Partly(Cow::Borrowed(note))
}

pub const fn unsupported(note: &'static str) -> Support {
    Support::Unsupported(Cow::Borrowed(note))
}

impl Support {
    pub fn word(&self) -> &'static str {
        match self {
            Self::Supported => "Yes",
            Self::Partly(_) => "Partly",
            Self::Unsupported(_) => "UNSUPPORTED",
        }
    }

    pub fn note(&self) -> Option<&str> {
        match self {
            Self::Supported => None,
            Self::Partly(note) | Self::Unsupported(note) => Some(note),
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Capability {
    pub name: String,
    pub support: Support,
}

/// A field for each, so an adapter that leaves one out does not compile.
macro_rules! capabilities {
    ($($field:ident: $name:literal,)*) => {
        #[derive(Debug, Clone, Serialize, Deserialize, Type)]
        pub struct Capabilities {
            $(#[doc = $name] pub $field: Support,)*
        }

        impl Capabilities {
            pub const fn none(why: &'static str) -> Self {
                Self { $($field: unsupported(why),)* }
            }

            pub fn list(&self) -> Vec<Capability> {
                vec![$(Capability { name: $name.to_owned(), support: self.$field.clone() },)*]
            }
        }
    };
}

capabilities! {
    status: "Status and current action",
    interruption: "Noticing an interrupted turn",
    liveness: "Noticing that its process has gone",
    packet: "The packet, notices and messages",
    command_gate: "Command gate",
    asks_in_terminal: "Asking in its terminal while the window is closed",
    answers_prompts: "Answering its own prompts from the Inbox",
    answers_questions: "Answering its questions and plans from the window",
    waking: "Waking it when it is idle",
    completion_gate: "Completion gate",
    leases: "Leases on edits and shell writes",
    mcp: "MCP tools",
    command_line: "The command line, from its shell",
    lanes: "Lanes",
    spend: "Spend",
    context: "Context used",
    compactions: "Compactions",
    usage_limits: "How much of its usage limits is used",
    limit_stops: "Noticing a stop at a usage limit",
    launch: "Launching, resuming, tasks and handoffs",
}
