//! One attempt at a task: its delivery, its worker's report, and what came of it.

use std::{collections::BTreeSet, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{CatchUp, Hashed};
use crate::base::Type;
use crate::base::id::{Digest, LaunchId, SessionId};
use crate::model::notice::Delivery;
use crate::{base::time::Timestamp, model::audit::Audit, model::health::Release, model::lease::Epoch};

words! {
    ReportResult {
        Finished = "FINISHED",
        Blocked = "BLOCKED",
        Failed = "FAILED",
        OwnerDecisionRequired = "OWNER_DECISION_REQUIRED",
        InputChanged = "INPUT_CHANGED",
        LeaseConflict = "LEASE_CONFLICT",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Attempt {
    /// Counts from 1. With the task's id, it is the key under which the task is sent only once.
    pub number: u32,
    /// `None` until a worker that Watchbill launched has reported in.
    pub worker: Option<SessionId>,
    /// Workers that have handed this attempt on by rotation.
    pub former_workers: Vec<SessionId>,
    pub launch: Option<LaunchId>,
    /// Who gets the verdict. `None` is the owner alone.
    pub receiver: Option<SessionId>,
    pub checkout: PathBuf,
    pub branch: Option<String>,
    /// HEAD when the task first came to this checkout.
    pub base: String,
    pub epoch: Epoch,
    /// The repository's own instructions, as the worker was told of them.
    pub instructions: Vec<Hashed>,
    /// The task was made of work that a session had done already. Nothing was delivered, leased or reported.
    #[serde(default)]
    pub is_adopted: bool,
    pub delivery: Delivery,
    /// There is a way to wake the worker. If not, the task waits for the worker's next prompt.
    pub was_woken: bool,
    pub began_at: Timestamp,
    /// When the queue last told the worker to go on.
    #[serde(default)]
    pub reminded_at: Option<Timestamp>,
    pub ended_at: Option<Timestamp>,
    pub usage: Usage,
    /// Writes by other sessions, and gated commands that ran unapproved.
    pub effects: Vec<String>,
    pub report: Option<Report>,
    /// The checkout's content as this attempt left it.
    pub left: Option<Digest>,
    /// The git tree of that content.
    pub tree: Option<String>,
    pub review: Option<Review>,
    pub audit: Option<Audit>,
    pub correction: Option<Correction>,
    /// The part of the correction's note that the owner wrote. The rest is the receiver's.
    #[serde(default)]
    pub owners_note: String,
    pub blocker: Option<Blocker>,
    #[serde(default)]
    pub catch_up: Option<CatchUp>,
}

impl Attempt {
    /// One that has no worker yet.
    pub fn new(number: u32, checkout: PathBuf, base: String, began_at: Timestamp) -> Self {
        Self {
            number,
            worker: None,
            former_workers: Vec::new(),
            launch: None,
            receiver: None,
            checkout,
            branch: None,
            base,
            epoch: Epoch::default(),
            instructions: Vec::new(),
            is_adopted: false,
            delivery: Delivery::Queued,
            was_woken: false,
            began_at,
            reminded_at: None,
            ended_at: None,
            usage: Usage::default(),
            effects: Vec::new(),
            report: None,
            left: None,
            tree: None,
            review: None,
            audit: None,
            correction: None,
            owners_note: String::new(),
            blocker: None,
            catch_up: None,
        }
    }

    pub fn was_worked_by(&self, session: &SessionId) -> bool {
        self.worker.as_ref() == Some(session) || self.former_workers.contains(session)
    }
}

/// What the workers of one attempt were seen to use.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Usage {
    pub models: BTreeSet<String>,
    /// `None` if any of it could not be counted.
    pub tokens: Option<i64>,
    pub passed_hard_limit: bool,
    /// As the turn of the report ended. `None` until it has.
    pub release: Option<Release>,
    /// When that was. What the worker does later is not this attempt's.
    #[serde(default)]
    pub until: Option<Timestamp>,
}

/// The worker's claim, and what Watchbill pinned as it was made.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Report {
    pub result: ReportResult,
    pub summary: String,
    pub by: SessionId,
    pub at: Timestamp,
    /// The checkout's content, uncommitted work too.
    pub commit: String,
    pub evidence: Option<Hashed>,
    /// When the turn began that it was made in.
    pub turn: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Review {
    pub passed: bool,
    pub by: String,
    pub commit: String,
    pub note: Option<String>,
    pub at: Timestamp,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Correction {
    pub note: String,
    pub comments: Vec<LineComment>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct LineComment {
    pub path: String,
    pub line: u32,
    /// The line is one that the worker removed, and is numbered as it was.
    pub is_removed: bool,
    pub text: String,
}

impl Correction {
    pub fn in_words(&self) -> String {
        let comment = |it: &LineComment| {
            format!("\n{}:{}{}: {}", it.path, it.line, if it.is_removed { " (removed)" } else { "" }, it.text)
        };
        (self.note.clone() + &self.comments.iter().map(comment).collect::<String>()).trim().to_owned()
    }
}

words! {
    Party {
        Owner = "owner",
        Receiver = "receiver",
        Worker = "worker",
        Watchbill = "watchbill",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Blocker {
    pub cause: String,
    /// The same for a failure that comes again.
    pub fingerprint: Digest,
    /// The earlier attempt that failed in the same way.
    pub repeats: Option<u32>,
    pub action: String,
    pub who: Party,
    pub attempt: u32,
    pub resume_at: String,
    pub rollback: String,
}
