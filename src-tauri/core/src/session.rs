//! A session: one conversation in a harness, and how its status and title follow from what was seen.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    checkpoint::{Checkpoint, Plan},
    completion::Gate,
    health::{Release, Vitals},
    id::{HandoffId, HostId, LaunchId, ProjectId, SessionId, TaskId},
    lease::Epoch,
    notice::{Notice, Parcel},
    pane::Pane,
    peer::overlap::OverlapKind,
    project::TreeState,
    spend::Meter,
    task::{Assignment, Scope},
    text,
    time::Timestamp,
};

pub const MAIN: &str = "MAIN";
pub const NUMBERED: &str = "AGENT-";
/// After this long with no hook, a session that has no process of its own may or may not be running.
const QUIET: Duration = Duration::from_secs(30 * 60);
const TOUCHED_KEPT: usize = 40;
const PATHS_KEPT: usize = 100;

words! {
    /// An agent CLI.
    Harness {
        Claude = "claude",
        Codex = "codex",
        Gemini = "gemini",
    }
}

words! {
    Status {
        Active = "ACTIVE",
        Idle = "IDLE",
        /// Waits for the owner.
        Blocked = "BLOCKED",
        Closed = "CLOSED",
        Unknown = "UNKNOWN",
    }
}

words! {
    Health {
        Healthy = "HEALTHY",
        Warning = "WARNING",
        RotateRequired = "ROTATE_REQUIRED",
        Unknown = "UNKNOWN",
        Unsupported = "UNSUPPORTED",
    }
}

impl Health {
    /// At a warning or past it.
    pub fn is_strained(self) -> bool {
        matches!(self, Self::Warning | Self::RotateRequired)
    }

    /// Not knowing is worse than being well, and better than any bad sign.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Healthy => 0,
            Self::Unknown | Self::Unsupported => 1,
            Self::Warning => 2,
            Self::RotateRequired => 3,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Warning => "near its limit",
            Self::RotateRequired => "past a hard limit",
            Self::Unknown => "health UNKNOWN",
            Self::Unsupported => "health UNSUPPORTED",
        }
    }
}

words! {
    /// How a session came to be closed.
    Ending {
        Ended = "ended",
        Cleared = "cleared",
        Killed = "killed",
    }
}

words! {
    Isolation {
        /// In the main checkout, which other sessions may be in too.
        SharedReadOnly = "SHARED_READ_ONLY",
        IsolatedWorktree = "ISOLATED_WORKTREE",
        OtherVerified = "OTHER_VERIFIED",
    }
}

words! {
    FenceKind {
        /// The source of an approved rotation, whose snapshot has to stay true.
        HandingOver = "HANDING_OVER",
        /// A successor that has not acknowledged its handoff.
        Inheriting = "INHERITING",
        /// Its work has passed to a successor.
        Archived = "ARCHIVED",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Fence {
    pub kind: FenceKind,
    pub handoff: HandoffId,
}

/// A process, told apart from a later one with the same id by when it started.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Process {
    pub pid: u32,
    /// Seconds after boot, which setting the clock does not move.
    pub started: u64,
    /// Which boot, where the system names them. After a restart, ids and times begin again.
    pub boot: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Session {
    pub id: SessionId,
    pub host_id: HostId,
    pub harness: Harness,
    pub thread_id: String,
    pub project: ProjectId,
    pub title: String,
    /// The owner chose the title, so no change of role replaces it.
    pub renamed: bool,
    pub role: String,
    /// The task that it works on, or last did, and where that lets it write.
    pub task: Option<TaskId>,
    pub scope: Option<Scope>,
    pub status: Status,
    /// It was imported from its transcript, and no hook has come from it.
    #[serde(default)]
    pub is_history: bool,
    pub health: Health,
    pub vitals: Vitals,
    /// `None` while a turn is active, and before the first.
    pub release: Option<Release>,
    /// The completion gate's last word, if it has had one.
    pub gate: Option<Gate>,
    pub checkpoint: Option<Checkpoint>,
    /// What it is doing, or what it waits for.
    pub action: Option<String>,
    pub checkout: PathBuf,
    pub isolation: Isolation,
    pub branch: Option<String>,
    /// HEAD when the session came to this checkout.
    pub base: Option<String>,
    pub head: Option<String>,
    /// The model that the harness reports.
    pub model: Option<String>,
    pub model_asked: Option<String>,
    /// The launch whose terminal it runs in.
    pub terminal: Option<LaunchId>,
    /// Where it runs, if it was started in the owner's own tmux.
    pub pane: Option<Pane>,
    /// Set while a rotation keeps it from writing.
    pub fence: Option<Fence>,
    pub process: Option<Process>,
    pub predecessor: Option<SessionId>,
    pub watch_only: bool,
    pub started_at: Timestamp,
    /// The last readback: when a hook last arrived.
    pub last_seen_at: Timestamp,
    /// Set while a turn is active.
    pub turn_started_at: Option<Timestamp>,
    pub closed_at: Option<Timestamp>,
    pub ending: Option<Ending>,
    /// The files it changed most recently, newest first.
    pub touched: Vec<String>,
    #[serde(skip)]
    pub tracking: Tracking,
}

/// What Watchbill keeps about a session for its own use. No door shows it, so it is free to change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tracking {
    pub transcript: Option<PathBuf>,
    /// What the owner is being asked. The session is blocked until none is left.
    pub waits: Vec<Wait>,
    /// Its harness's own prompts that have a card. None outlasts its wait.
    pub dialogs: Vec<crate::dialog::Showing>,
    /// Calls whose question Watchbill has handed to the harness, until that prompt shows.
    pub handed_over: BTreeSet<crate::id::Digest>,
    /// What it is to be told at its next hook.
    pub notices: Vec<Notice>,
    /// The checkouts in which it has a hold.
    pub leased: BTreeSet<PathBuf>,
    /// A lease that passed to another session while it was away, until it has been told.
    pub lost_epoch: Option<Epoch>,
    /// Writes that were let through, and have not been seen to end.
    pub writing: Vec<Call>,
    pub assignment: Option<Assignment>,
    /// Its health calls for a handoff to be drafted and a rotation offered.
    pub rotation_due: bool,
    /// It has logged a closeout, and changed nothing since.
    pub closed_out: bool,
    pub meter: Meter,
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

impl Tracking {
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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// Who waits: a lane, an approval, or the session itself as the empty string.
    pub key: String,
    pub what: String,
}

/// Something seen that bears on a session's status.
#[derive(Debug, Clone, PartialEq)]
pub enum Sign {
    Opened,
    TurnBegan,
    /// The session itself is at work, on this if it is known.
    Working(Option<String>),
    Waiting(Wait),
    DoneWaiting(String),
    TurnOver,
    /// Nothing shows that it still runs. Any other sign ends that.
    Quiet,
    Closed(Ending),
}

impl Session {
    pub fn is_live(&self) -> bool {
        self.status != Status::Closed
    }

    pub fn has_gone_quiet(&self, now: Timestamp) -> bool {
        self.process.is_none() && self.status != Status::Unknown && now.since(self.last_seen_at) >= QUIET
    }

    pub fn must_have_been_seen(&self) -> crate::Result<()> {
        if self.is_history {
            return Err(crate::Code::Refused.because(
                format!("{} is history, so Watchbill saw none of its work.", self.title),
                "Resume it to carry on.",
            ));
        }
        Ok(())
    }

    pub fn is_main(&self) -> bool {
        self.role == MAIN
    }

    pub fn is_fenced(&self, kind: FenceKind) -> bool {
        self.fence.as_ref().is_some_and(|fence| fence.kind == kind)
    }

    /// Queues something for its next hook.
    pub fn tell(&mut self, notice: impl Into<Notice>) {
        self.tracking.notices.push(notice.into());
    }

    /// Takes back what has not been handed over yet.
    pub fn untell(&mut self, parcel: Parcel) {
        self.tracking.notices.retain(|notice| notice.about.as_ref() != Some(&parcel));
    }

    /// The one function that moves a session's status.
    pub fn observe(&mut self, sign: Sign, now: Timestamp) {
        if !self.is_live() && sign != Sign::Opened {
            return;
        }
        match sign {
            Sign::Opened => {
                (self.closed_at, self.ending) = (None, None);
                self.rest();
            }
            Sign::TurnBegan => {
                self.rest();
                self.turn_started_at = Some(now);
            }
            Sign::Working(action) => {
                self.turn_started_at.get_or_insert(now);
                self.action = action;
            }
            Sign::Waiting(wait) => {
                self.tracking.waits.retain(|earlier| earlier.key != wait.key);
                self.tracking.waits.push(wait);
            }
            Sign::DoneWaiting(key) => {
                if self.tracking.waits.iter().any(|wait| wait.key == key) {
                    self.tracking.waits.retain(|wait| wait.key != key);
                    self.action = None;
                }
            }
            Sign::TurnOver => self.rest(),
            Sign::Quiet => {
                self.status = Status::Unknown;
                return;
            }
            Sign::Closed(ending) => {
                (self.closed_at, self.ending) = (Some(now), Some(ending));
                self.rest();
                self.tracking.waits.clear();
            }
        }
        let Tracking { dialogs, waits, .. } = &mut self.tracking;
        dialogs.retain(|dialog| waits.iter().any(|wait| wait.key == dialog.waiter));
        if self.turn_started_at.is_some() {
            self.release = None;
        }
        self.status = match (self.ending, self.tracking.waits.last(), self.turn_started_at) {
            (Some(_), ..) => Status::Closed,
            (_, Some(wait), _) => {
                self.action = Some(wait.what.clone());
                Status::Blocked
            }
            (_, _, Some(_)) => Status::Active,
            _ => Status::Idle,
        };
    }

    /// Lanes and approvals can outlast a turn, so only the session's own wait ends with it.
    fn rest(&mut self) {
        if self.turn_started_at.is_some() {
            self.release = Some(Release::Unknown);
        }
        (self.turn_started_at, self.action) = (None, None);
        (self.tracking.expects_echo, self.tracking.unseen_lanes) = (false, 0);
        self.tracking.calls.retain(|call| call.lane.is_some());
        self.tracking.writing.retain(|call| call.lane.is_some());
        self.tracking.waits.retain(|wait| !wait.key.is_empty());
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

    pub fn take_role(&mut self, project_name: &str, role: String) {
        if !self.renamed {
            self.title = format!("{project_name} | {role}");
        }
        self.role = role;
    }

    /// Its role as it joins `live` sessions. One that the owner chose stays; one that Watchbill gave is given anew.
    pub fn role_on_return(&self, live: &[Session]) -> String {
        if self.role == crate::history::ROLE {
            return free_role(live);
        }
        let is_taken = live.iter().any(|other| other.role == self.role);
        let was_given = self.is_main() || self.role.starts_with(NUMBERED);
        if was_given && (is_taken || live.is_empty()) { free_role(live) } else { self.role.clone() }
    }

    /// The line that stands in for a closing entry. Call it before the session is marked closed.
    pub fn cushion(&self, ending: Ending, last_seen: &str) -> String {
        let how = match ending {
            Ending::Ended => "ended with no closing entry",
            Ending::Cleared => "was cleared with no closing entry",
            Ending::Killed => "was killed",
        };
        let when = if self.turn_started_at.is_some() { "mid-turn" } else { "between turns" };
        let mut line = format!("the previous {} {how} {when} at {last_seen}", self.role);
        if !self.touched.is_empty() {
            line += &format!(", after touching {}", text::some_of(&self.touched, 5));
        }
        if let Some(action) = &self.action {
            line += &format!("; last seen: {action}");
        }
        line
    }
}

/// The role for a newcomer among `live` sessions: MAIN if nobody has it, or else the first free number.
pub fn free_role(live: &[Session]) -> String {
    let is_free = |role: &String| live.iter().all(|session| session.role != *role);
    let numbered = (2..=live.len() + 1).map(|number| format!("{NUMBERED}{number}"));
    std::iter::once(MAIN.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}
