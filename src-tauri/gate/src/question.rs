//! What the gate needs to know about the world before it interrupts anyone.

use std::path::{Path, PathBuf};

use super::{Mirror, Selection, paths::ProtectedPlace};

/// The files that one word of a command stands for.
#[derive(Debug, Clone, PartialEq)]
pub struct Target {
    /// Absolute, and as written: `..` and a trailing slash matter once links are resolved.
    pub path: PathBuf,
    /// The glob to expand in place of `path`.
    pub pattern: Option<String>,
    /// If `path` is a folder, the name inside it that is meant, as in `cp file folder`.
    pub child: Option<String>,
    /// Only what `find` would pick beneath it.
    pub selection: Option<Selection>,
    /// Only what `rsync` would delete or replace beneath it.
    pub mirror: Option<Box<Mirror>>,
}

/// A copy, a move or a link that may be of a whole folder.
#[derive(Debug, Clone, PartialEq)]
pub struct Arrival {
    /// `None` if it can't be worked out.
    pub from: Option<Target>,
    pub to: Target,
    /// It lands as `to` itself, and never inside it.
    pub as_contents: bool,
    /// An earlier part of the command makes `to` as a folder.
    pub is_made: bool,
}

/// What `git clean` takes: the files that `git ls-files --others` lists with these options.
#[derive(Debug, Clone, PartialEq)]
pub struct Sweep {
    pub options: Vec<String>,
    pub paths: Vec<String>,
    /// It goes into folders in which git tracks nothing.
    pub folders: bool,
    /// It takes other repositories too.
    pub repositories: bool,
}

/// Each question names what would be lost precisely enough to measure or save it.
#[derive(Debug, Clone, PartialEq)]
pub enum Question {
    /// The command itself is enough.
    Settled,
    /// Its target can't be worked out, or is on another host.
    Unknowable,
    /// Its target is relative to a working folder that is in doubt.
    Adrift,
    /// `then` matters only if this folder does not exist.
    IfMissing { folder: PathBuf, then: Box<Question> },
    /// `then` comes from a file that the command runs. It matters only outside the checkout, which restore points
    /// cover, and only if it can be answered.
    Scripted { then: Box<Question> },
    /// Is the target in this place? With `tree`, everything beneath the target counts too.
    Reaches { target: Target, ground: ProtectedPlace, tree: bool },
    /// Is it an agent CLI's file of settings, or with `tree` the folder that holds one?
    HookSettings { target: Target, tree: bool },
    /// Does it put such a file or folder in place?
    Arrives(Box<Arrival>),
    /// Would Claude Code run without its hooks, given this file of settings?
    TurnsHooksOff { file: PathBuf },
    /// Does it hold anything that neither git nor a rebuild could bring back? Folders count only with `tree`.
    Unsaved { target: Target, tree: bool },
    /// Is it a settings, secrets or database file of which git has no copy?
    Settings { target: Target },
    /// Is it a file too large for a restore point, that neither git nor a rebuild could bring back?
    Oversized { target: Target },
    /// Do tracked files have changes? No `paths` means all. If `revision` is not one, it is a path.
    Uncommitted { folder: PathBuf, revision: Option<String>, paths: Vec<String>, staged: bool },
    /// Is there unsaved work among what it takes?
    Untracked { folder: PathBuf, sweep: Sweep },
    /// Do these branches, or `HEAD`, have commits that no other ref and none of `kept` has?
    Unmerged { folder: PathBuf, branches: Vec<String>, kept: Vec<String> },
    /// Is anything stashed? `entry` is the one that would go, and `None` means any. `pushed` asks about what an
    /// earlier part of the command puts on top of the stash.
    Stashed { folder: PathBuf, entry: Option<String>, pushed: Vec<Question> },
    /// As `Settled`, for a push. A refspec that starts with a colon deletes, and with none git's settings decide.
    Pushed { folder: PathBuf, remote: Option<String>, refspecs: Vec<String> },
    /// Does the linked worktree with this path or name hold unsaved work?
    Worktree { folder: PathBuf, name: String },
}

impl Question {
    /// The files whose loss it asks about.
    pub fn target(&self) -> Option<&Target> {
        match self {
            Self::Unsaved { target, .. } | Self::Settings { target } | Self::Oversized { target } => {
                Some(target)
            }
            _ => None,
        }
    }

    /// The folder in which git would lose something of this machine's.
    pub fn folder(&self) -> Option<&Path> {
        match self {
            Self::Uncommitted { folder, .. }
            | Self::Untracked { folder, .. }
            | Self::Unmerged { folder, .. }
            | Self::Stashed { folder, .. }
            | Self::Worktree { folder, .. } => Some(folder),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Nothing,
    /// With a few words on what, where a look found it.
    AtStake(Option<String>),
    Unknown,
}
