//! A project is a git common directory, which its worktrees share, or a plain folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Code, Result, base::id::ProjectId, base::time::Timestamp};
use crate::{base::Type, model::identity::Identity};

/// The folder of readable copies in a project's main checkout.
pub const FOLDER: &str = ".watchbill";

pub const GOAL_FILE: &str = "GOAL.md";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Project {
    pub id: ProjectId,
    pub name: String,
    /// The main checkout.
    pub root: PathBuf,
    pub is_git: bool,
    /// Record everything and stop nothing.
    pub watch_only: bool,
    /// Its data is kept, and no hook does anything there.
    #[serde(default)]
    pub disconnected: bool,
    /// A plain folder has none, nor a repository until a window has looked at it.
    #[serde(default)]
    pub identity: Option<Identity>,
}

impl Project {
    /// Whether a project on another host is a clone of the same repository. Both must be connected.
    pub fn is_same(&self, other: &Self) -> bool {
        let both = self.identity.as_ref().zip(other.identity.as_ref());
        !self.disconnected && !other.disconnected && both.is_some_and(|(ours, theirs)| ours.is_same(theirs))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.root.join(FOLDER).join(name)
    }

    pub fn must_be_connected(&self) -> Result<()> {
        if self.disconnected {
            return Err(Code::NotAProject.because(
                format!("{} is disconnected.", self.name),
                "The owner can connect it again in Settings, or with `watchbill init` in its folder.",
            ));
        }
        Ok(())
    }
}

/// What the estate keeps of a project's goal.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KeptGoal {
    /// The file's last content, in case it is lost.
    pub text: String,
    /// What the owner last typed or was shown, and agreed to.
    pub confirmed: String,
    /// When either last changed. Format 5 kept only the text.
    pub at: Option<Timestamp>,
}

impl KeptGoal {
    pub fn is_confirmed(&self) -> bool {
        self.text.trim_end() == self.confirmed.trim_end()
    }
}

/// A fact that Watchbill tried to see. Neither kind of absence passes for a value.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "state", content = "value", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Observed<T> {
    Known(T),
    /// It could not be told this time.
    #[default]
    Unknown,
    /// It can never be told here.
    Unsupported,
}

impl<T> Observed<T> {
    pub fn known(&self) -> Option<&T> {
        match self {
            Self::Known(value) => Some(value),
            Self::Unknown | Self::Unsupported => None,
        }
    }
}

impl<T> From<Option<T>> for Observed<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Unknown, Self::Known)
    }
}

/// Where a checkout's HEAD is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Head {
    /// None on a detached HEAD.
    pub branch: Option<String>,
    /// None before the first commit.
    pub commit: Option<String>,
}

/// A checkout as git reports it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct TreeState {
    pub head: Head,
    /// The first line of HEAD's message.
    pub subject: Option<String>,
    /// Changed and untracked paths, from the checkout's top.
    pub dirty: Vec<String>,
}
