//! A rotation whose successor is on another host. Each of the two estates holds a handoff for it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{Digest, ProjectId};

/// The most that the commits and uncommitted files of one move may come to.
pub const MOST_MOVED: u32 = 256 << 20;
/// They travel in pieces of this size, each small enough not to keep a slow link's heartbeat waiting.
pub const PIECE: u32 = 512 << 10;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Crossing {
    /// Made by the window for one press of the owner's button. It is also the id of the successor's handoff.
    pub ticket: String,
    /// The other end, by the window's name for it.
    pub host: String,
    /// Whether this is the successor's end.
    pub is_arrival: bool,
    /// The id of the source's handoff, as its own host has it.
    pub sent_as: String,
    /// The source's.
    pub role: String,
    /// Commits that the successor's host has already.
    pub shared: Vec<String>,
    pub pack: Option<WorkPack>,
    /// The new worktree, once the work is in it.
    pub folder: Option<PathBuf>,
    pub successor_title: Option<String>,
    /// What the successor gave back.
    pub echo: Option<Digest>,
}

/// The work, as a git pack.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct WorkPack {
    pub bytes: u32,
    /// A commit of the files on disk. Its parent has what was staged, and that one's parent is HEAD.
    pub pin: String,
    pub branch: Option<String>,
    /// What could not go.
    pub left: Vec<String>,
    /// How it differs from what the handoff describes.
    pub drift: Vec<String>,
}

/// Another host, as a place for a project's work to go.
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct MoveTarget {
    /// `None` is this machine.
    pub host: Option<String>,
    /// The same project there.
    pub project: Option<ProjectId>,
    pub obstacle: Option<String>,
}
