//! Other machines, each with an estate of its own, and how the window's link to one stands.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::{Type, text, time::Timestamp};
use crate::{Code, Error, Result};

/// What hosts call the machine that has the window.
pub const OWNERS_MACHINE: &str = "owners-machine";
const LONGEST_NAME: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Host {
    /// What the window calls it. It ends each id from there.
    pub name: String,
    pub reach: Reach,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Reach {
    /// A name in the owner's ssh config, or anything else that `ssh` takes for a destination.
    Ssh { destination: String },
    /// A command that runs the words after it somewhere else, such as `docker exec -i shop`.
    Command { line: String },
}

impl Host {
    pub fn by_ssh(destination: &str) -> Result<Self> {
        Self { name: String::new(), reach: Reach::Ssh { destination: destination.to_owned() } }.checked()
    }

    /// As typed, made tidy. With no name, it is called after its destination, or its command's last word.
    pub fn checked(self) -> Result<Self> {
        let (reach, last_word) = match &self.reach {
            Reach::Ssh { destination } => {
                let destination = checked_destination(destination)?;
                (Reach::Ssh { destination: destination.to_owned() }, destination.trim_start_matches("ssh://"))
            }
            Reach::Command { line } => {
                let last = line.split_whitespace().rfind(|it| !it.starts_with('-')).ok_or_else(|| {
                    Code::Invalid.because("The command is empty.", "Give one such as `docker exec -i shop`.")
                })?;
                (Reach::Command { line: line.trim().to_owned() }, last)
            }
        };
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "._-".contains(it);
        let name = match self.name.trim() {
            "" => last_word
                .replace(|it| !is_plain(it), "-")
                .trim_matches('-')
                .chars()
                .take(LONGEST_NAME)
                .collect(),
            typed => typed.to_owned(),
        };
        if name.is_empty()
            || name.starts_with('-')
            || name.len() > LONGEST_NAME
            || !name.chars().all(is_plain)
        {
            return Err(Code::Invalid.because(
                format!("\"{}\" can't be a host's name.", text::one_line(&name)),
                format!("Use up to {LONGEST_NAME} letters, digits, dots, dashes and underscores, and no dash first."),
            ));
        }
        if name == OWNERS_MACHINE {
            return Err(
                Code::Invalid.because(format!("Hosts call this machine {name}."), "Choose another name.")
            );
        }
        Ok(Self { name, reach })
    }
}

fn checked_destination(typed: &str) -> Result<&str> {
    let destination = typed.trim();
    let why = match destination {
        "" => "is empty",
        _ if destination.split('@').any(|part| part.starts_with('-')) => {
            "starts with \"-\", which ssh would take for an option"
        }
        _ if destination.contains(|it: char| it.is_whitespace() || text::is_unseen(it)) => {
            "is more than one word"
        }
        _ => return Ok(destination),
    };
    Err(Code::Invalid.because(
        format!("The host \"{}\" {why}.", text::one_line(destination)),
        "Give a name from your ssh config, or user@address. Options such as a port belong in that config.",
    ))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct HostView {
    pub host: Host,
    pub state: HostState,
    /// When it was last heard from, or else first tried. `None` only while it is connected.
    pub unreachable_since: Option<Timestamp>,
    /// Why the last try failed, or the link ended. It stays during the next try.
    pub problem: Option<Error>,
    /// What ssh is waiting to be told.
    pub prompt: Option<LoginPrompt>,
    /// The owner's home folder there, once it has answered.
    pub home: Option<PathBuf>,
    /// The buttons that were pressed as the link dropped, until they are dismissed.
    pub cut_off: Vec<CutOff>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "is", rename_all = "snake_case")]
pub enum HostState {
    Connecting,
    /// It has no `watchbill` of this version. `found` is the version that it has.
    NeedsProgram {
        found: Option<String>,
        wanted: String,
    },
    Installing,
    Connected,
    /// It will be tried again by itself.
    Waiting,
    /// Trying again would not help until the owner has mended the problem.
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct LoginPrompt {
    pub id: String,
    /// In ssh's words, or the host's.
    pub text: String,
    pub kind: LoginPromptKind,
    /// It has just been answered, and is asked again.
    pub is_repeat: bool,
}

words! {
    LoginPromptKind {
        /// A passphrase, a password or a code.
        Secret = "secret",
        /// Whether to trust a new host key, or to use a key. The answer is `yes`, or none.
        Confirm = "confirm",
        /// Something to do, such as touching a security key. It takes no answer.
        Notice = "notice",
    }
}

/// A request whose answer was lost with the link.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct CutOff {
    pub id: String,
    /// The operation's name.
    pub operation: String,
    /// For a decision, whether it was a yes.
    pub is_yes: Option<bool>,
    /// The summary of the card that it answered.
    pub card: Option<String>,
    pub at: Timestamp,
    /// `None` until the host is back.
    pub outcome: Option<Receipt>,
}

/// What became of a request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "was", rename_all = "snake_case")]
pub enum Receipt {
    Done,
    Refused {
        error: Error,
    },
    /// It had not arrived, and now never will be done.
    NotDone,
    /// The host's own process was killed in the middle of it.
    CutShort,
}
