//! What a session's hooks carry from one to the next.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Session, Wait};
use crate::base::id::{ApprovalId, ProjectId, SessionId};
use crate::model::checkpoint::{Checkpoint, Plan};
use crate::model::notice::{Deliverable, Notice};
use crate::model::spend::Meter;
use crate::{base::time::Timestamp, model::assignment::Assignment, model::health::Health};
use crate::{model::lease::Epoch, model::overlap::OverlapKind, model::project::TreeState};

const TOUCHED_KEPT: usize = 40;
const PATHS_KEPT: usize = 100;

/// What Watchbill keeps about a session for its own use. No door shows it, so it is free to change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracking {
    pub transcript: Option<PathBuf>,
    /// What the owner is being asked. The session is blocked until none is left.
    pub waits: Vec<Wait>,
    /// Its harness's own prompts that have a card. None outlasts its wait.
    pub dialogs: Vec<crate::model::session::dialogs::ShownDialog>,
    /// Calls whose question Watchbill has handed to the harness, until that prompt shows.
    pub handed_over: BTreeSet<crate::base::id::Digest>,
    /// What it is to be told at its next hook.
    pub notices: Vec<Notice>,
    /// The checkouts in which it has a hold.
    pub leased: BTreeSet<PathBuf>,
    /// A lease that passed to another session while it was away, until it has been told.
    pub lost_epoch: Option<Epoch>,
    /// Writes that were let through, and have not been seen to end.
    pub writing: Vec<Call>,
    /// Calls that can change files, whose restore point afterwards is still to be made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changing: Vec<Changing>,
    pub assignment: Option<Assignment>,
    /// A task that was taken from it. That binds it still, until it has been told and begins another turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<Assignment>,
    /// Its health calls for a handoff to be drafted and a rotation offered.
    pub rotation_due: bool,
    /// It has logged a closeout, and changed nothing since.
    pub closed_out: bool,
    pub meter: Meter,
    /// As its harness's settings stood at its last prompt.
    pub compaction: crate::model::compaction::Compaction,
    /// Tokens that its lanes have spent.
    pub lane_tokens: i64,
    /// The size of its transcripts when an import last read them to their ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_bytes: Option<u64>,
    pub plan: Plan,
    /// A checkpoint was taken before a compaction, and has not been given back.
    pub checkpoint_due: bool,
    /// The laws and the packet are to come with its next prompt or tool result.
    pub opening_due: bool,
    /// It has changed files since its last ledger entry.
    pub has_unlogged_work: bool,
    pub was_reminded: bool,
    /// The gravest health that it has been told of.
    pub warned_of: Option<Health>,
    /// It has finished a turn since it opened or was compacted, so its signals should be known.
    pub has_replied: bool,
    /// Files that it was seen to change since the completion gate last let it stop.
    pub unchecked: BTreeSet<String>,
    pub last_write_at: Option<Timestamp>,
    /// Stops blocked in a row.
    pub blocks: u32,
    /// Its next prompt is only the reason for the stop that was just blocked.
    pub expects_echo: bool,
    /// Lanes at work whose hooks can't be told from the session's own.
    pub unseen_lanes: u32,
    /// It has run such a lane, whose tokens nobody counted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_uncounted_lane: bool,
    /// The checkout as its packet gave it, kept up with what it was seen to do since.
    pub believes: Option<TreeState>,
    /// Tool calls under way that may reach Watchbill, which tell a lane's call from the session's own.
    pub calls: Vec<Call>,
    pub told_overlaps: BTreeSet<(SessionId, OverlapKind)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: Option<String>,
    pub lane: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Changing {
    pub call: Call,
    pub action: String,
    pub checkouts: Vec<(ProjectId, PathBuf)>,
    /// All that an edit tool can change.
    pub only: Option<Vec<PathBuf>>,
    /// The request that it was held for, and whether the owner was asked.
    pub request: Option<(ApprovalId, bool)>,
    /// A later call has begun. This one runs beside it, or was refused in the terminal and will never end.
    pub is_overtaken: bool,
}

impl Tracking {
    /// Whether a call that can change this checkout is running.
    pub fn is_changing(&self, checkout: &Path) -> bool {
        self.changing.iter().any(|it| !it.is_overtaken && it.checkouts.iter().any(|each| each.1 == checkout))
    }

    /// Whether a call to Watchbill comes from a lane: by its id, or else if only lanes are making any.
    pub fn is_lanes_call(&self, id: Option<&str>) -> bool {
        match self.calls.iter().find(|call| id.is_some() && call.id.as_deref() == id) {
            Some(call) => call.lane.is_some(),
            None => !self.calls.is_empty() && self.calls.iter().all(|call| call.lane.is_some()),
        }
    }

    /// Every hook reads and writes this, so only so many paths are kept.
    pub fn believe(&mut self, tree: &TreeState) {
        let dirty = tree.dirty.iter().take(PATHS_KEPT).cloned().collect();
        self.believes = Some(TreeState { head: tree.head.clone(), subject: None, dirty });
    }
}

impl Session {
    /// Queues something for its next hook.
    pub fn tell(&mut self, notice: impl Into<Notice>) {
        self.tracking.notices.push(notice.into());
    }

    /// Takes back what has not been handed over yet.
    pub fn untell(&mut self, about: Deliverable) {
        self.tracking.notices.retain(|notice| notice.about.as_ref() != Some(&about));
    }

    pub fn touch(&mut self, path: String, now: Timestamp) {
        let tracking = &mut self.tracking;
        (tracking.closed_out, tracking.has_unlogged_work, tracking.last_write_at) = (false, true, Some(now));
        tracking
            .believes
            .iter_mut()
            .for_each(|tree| tree.dirty.retain(|dirty| !Path::new(dirty).starts_with(&path)));
        if tracking.unchecked.len() < PATHS_KEPT {
            tracking.unchecked.insert(path.clone());
        }
        self.touched.retain(|earlier| *earlier != path);
        self.touched.insert(0, path);
        self.touched.truncate(TOUCHED_KEPT);
    }

    pub fn take_checkpoint(&mut self, now: Timestamp) {
        self.checkpoint =
            Some(Checkpoint { at: now, plan: self.tracking.plan.clone(), touched: self.touched.clone() });
    }
}
