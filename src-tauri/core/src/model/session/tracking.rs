//! What a session's hooks carry from one to the next.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{OPEN_QUESTION, Session, Wait};
use crate::base::id::{ApprovalId, Digest, ProjectId, SessionId};
use crate::model::checkpoint::{Checkpoint, Plan};
use crate::model::lease::{Claim, Epoch};
use crate::model::notice::{Deliverable, Notice, Ring};
use crate::{base::time::Timestamp, model::assignment::Assignment, model::health::Health};
use crate::{model::overlap::OverlapKind, model::project::TreeState, model::spend::Meter};

const TOUCHED_KEPT: usize = 40;
const PATHS_KEPT: usize = 100;
const TURNS_KEPT: usize = 24;
const RING_AGAIN: std::time::Duration = std::time::Duration::from_secs(5);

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
    pub handed_over: BTreeSet<Digest>,
    /// The queue of everything that it is to be told.
    pub notices: Vec<Notice>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ring: Option<Ring>,
    /// The owner has interrupted its turn.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_stopping: bool,
    /// Its harness said that its last turn was interrupted.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_interrupted: bool,
    /// The owner cut its last turn short, here or in its terminal, so the queue does not tell it to go on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub was_halted: bool,
    /// The owner has asked its process to end.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_closing: bool,
    /// Its harness asked no permission for anything, as of its last hook.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub bypasses_prompts: bool,
    /// The checkouts in which it has a hold.
    pub leased: BTreeSet<PathBuf>,
    /// A lease that passed to another session while it was away, until it has been told.
    pub lost_epoch: Option<Epoch>,
    /// What its calls that have yet to end added to its holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub gains: Vec<Gain>,
    /// The worktree that the owner has given it after a collision, in each project.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub worktrees: BTreeMap<ProjectId, PathBuf>,
    /// Writes that were let through, and have not been seen to end.
    pub writing: Vec<Call>,
    /// Calls that can change files, whose restore point afterwards is still to be made.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changing: Vec<Changing>,
    /// When the first such call of a turn began, for its first such turn and its latest ones. Oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changing_turns: Vec<Timestamp>,
    pub assignment: Option<Assignment>,
    /// A task that was taken from it. That binds it still, until it has been told and begins another turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<Assignment>,
    /// The keys of what the owner left out of the handoff that it was given, which its packet leaves out too.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub left_out: BTreeSet<String>,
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
    /// Its opening is to come with its next prompt or tool result.
    pub opening_due: bool,
    /// The gravest health that it has been told of.
    pub warned_of: Option<Health>,
    /// It has finished a turn since it opened or was compacted, so its signals should be known.
    pub has_replied: bool,
    /// It has finished a turn since the owner last read it, and has begun no other.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unread: bool,
    /// Files that it was seen to change since the completion gate last let it stop.
    pub unchecked: BTreeSet<String>,
    pub last_write_at: Option<Timestamp>,
    /// Stops blocked in a row.
    pub blocks: u32,
    /// Turns that failed background checks have called for since the owner last wrote to it.
    pub check_wakes: u32,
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

/// It is given back if the call is refused after all.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Gain {
    pub call: Call,
    /// A harness's own prompt names the call only by this.
    pub tool: Digest,
    pub checkout: PathBuf,
    pub claim: Claim,
    /// The call was put to the owner in the terminal, where a no fires no hook.
    pub was_asked: bool,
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
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commits: Vec<crate::model::commit::Expected>,
}

impl Tracking {
    /// Whether a call that can change this checkout is running.
    pub fn is_changing(&self, checkout: &Path) -> bool {
        self.changing.iter().any(|it| !it.is_overtaken && it.checkouts.iter().any(|each| each.1 == checkout))
    }

    /// Where the changes of the turn that was running then begin. `None` if that turn is no longer among those kept.
    pub fn turn_around(&self, at: Timestamp) -> Option<Timestamp> {
        let turns = &self.changing_turns;
        turns
            .iter()
            .rposition(|it| *it <= at)
            .filter(|it| *it > 0 || turns.len() < TURNS_KEPT)
            .map(|it| turns[it])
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

    /// No turn runs and no dialog shows, so a prompt would start one.
    pub fn is_at_rest(&self) -> bool {
        self.is_live()
            && self.turn_started_at.is_none()
            && self.tracking.waits.iter().all(|it| it.key == OPEN_QUESTION)
    }

    pub fn has_waking_notice(&self) -> bool {
        self.tracking.notices.iter().any(Notice::calls_for_a_turn)
    }

    /// A session that the owner has stopped stays stopped, so its replies wait for their next reply or prompt.
    pub fn let_replies_wake(&mut self, wakes: bool) {
        self.tracking.notices.iter_mut().filter(|it| it.reply().is_some()).for_each(|it| it.wakes = wakes);
    }

    /// Call it before the turn is marked over. A stop from the window held what was queued then, and nothing since.
    pub fn note_interruption(&mut self) {
        self.tracking.was_halted = true;
        if self.turn_started_at.is_some() && !self.tracking.is_stopping {
            self.let_replies_wake(false);
        }
    }

    pub fn is_due_to_wake(&self, now: Timestamp) -> bool {
        let may_repeat = |ring: &Ring| ring.failure.is_some() && now.since(ring.at) >= RING_AGAIN;
        self.has_waking_notice() && self.is_at_rest() && self.tracking.ring.as_ref().is_none_or(may_repeat)
    }

    /// Takes back what has not been handed over yet.
    pub fn untell(&mut self, about: Deliverable) {
        self.tracking.notices.retain(|notice| notice.about.as_ref() != Some(&about));
    }

    pub fn touch(&mut self, path: String, now: Timestamp) {
        let tracking = &mut self.tracking;
        (tracking.closed_out, tracking.last_write_at) = (false, Some(now));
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

    /// As a call that can change files begins.
    pub fn note_changing_turn(&mut self, now: Timestamp) {
        let turns = &mut self.tracking.changing_turns;
        // It was writing before any turn was noted, and may have been from its start.
        if turns.is_empty() && self.tracking.last_write_at.is_some_and(|at| Some(at) < self.turn_started_at) {
            turns.push(self.started_at);
        }
        if turns.last().is_none_or(|last| Some(*last) < self.turn_started_at) {
            turns.push(now);
        }
        if turns.len() > TURNS_KEPT {
            turns.remove(1);
        }
    }

    pub fn take_checkpoint(&mut self, now: Timestamp) {
        self.checkpoint =
            Some(Checkpoint { at: now, plan: self.tracking.plan.clone(), touched: self.touched.clone() });
    }
}
