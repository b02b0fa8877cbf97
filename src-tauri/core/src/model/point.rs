//! Restore points: the state of a checkout at one moment, and going back to one.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::id::{Digest, SessionId};
use crate::base::{Type, time::Timestamp};
use crate::model::changes::Changes;

/// Counted within a project. None is given out twice.
pub type PointId = i64;

words! {
    /// What made the changes since the point before.
    PointCause {
        /// There is no point before it.
        First = "first",
        Call = "call",
        /// No call that Watchbill saw: the owner, or a program left running.
        Outside = "outside",
        Rewind = "rewind",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct RestorePoint {
    pub id: PointId,
    pub at: Timestamp,
    pub checkout: PathBuf,
    pub cause: PointCause,
    pub session: Option<SessionId>,
    /// The call or the rewind that it comes after, in one line with secrets masked.
    pub call: Option<String>,
    /// The nearest earlier point that is still kept. Rewinding to that takes this one's changes back.
    pub before: Option<PointId>,
    /// Points between the two have been thinned away, so the difference holds their changes too.
    pub is_merged: bool,
    /// How many files it changed.
    pub files: u32,
    /// It changed a branch, the stash or what is staged.
    pub moves_git: bool,
    /// What it changed, in a few words, if that was neither a saved file nor git.
    pub other_change: Option<String>,
}

words! {
    /// Why a restore point does not hold something.
    WhyUnsaved {
        TooLarge = "too_large",
        NoRoom = "no_room",
        Unreadable = "unreadable",
        Changing = "changing",
        Special = "special",
    }
}

impl WhyUnsaved {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::TooLarge => "it is larger than the policy's undo.max_megabytes",
            Self::NoRoom => "the checkout fills half of the policy's undo.budget_megabytes",
            Self::Unreadable => "it could not be read",
            Self::Changing => "it kept changing while it was read",
            Self::Special => "it is a socket, a pipe or a device",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct UnsavedFile {
    pub path: String,
    pub bytes: u64,
    /// Completes "It is not saved, because".
    pub why: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Timeline {
    /// Newest first.
    pub points: Vec<RestorePoint>,
    pub has_older: bool,
    /// What the checkout's newest point does not hold.
    pub unsaved: Vec<UnsavedFile>,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct PointChanges {
    pub changes: Changes,
    /// A sentence for each change to a branch, the stash or what is staged.
    pub git: Vec<String>,
}

/// What a rewind would do, or has done.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Rewind {
    pub checkout: PathBuf,
    /// Every file that is written or deleted, from the checkout's top.
    pub changed: Vec<String>,
    /// Those of them that did not exist then.
    pub deleted: Vec<String>,
    /// A sentence for each change to a branch, the stash or what is staged.
    pub git: Vec<String>,
    /// The subjects of the commits that a branch no longer has afterwards, newest first.
    pub later_commits: Vec<String>,
    /// What is left as it is, each with the reason.
    pub skipped: Vec<String>,
    /// Changes when any of the above does, or the content of a file that is replaced.
    pub digest: Digest,
    /// The point that undoes it. `None` if it was only shown.
    pub saved: Option<PointId>,
}

/// The space that a project's points take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct PointsRoom {
    pub project: String,
    pub points: u32,
    pub bytes: u64,
    pub budget: u64,
}
