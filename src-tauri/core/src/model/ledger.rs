//! The ledger: what happened in a project, in order. It only grows.

use serde::{Deserialize, Serialize};
use watchbill_gate::secret;

use crate::base::{Type, limits, text};
use crate::{base::id::SessionId, base::time::Timestamp};

words! {
    EntryKind {
        Note = "note",
        Ship = "ship",
        Gate = "gate",
        Correction = "correction",
        // Written by Watchbill as a session ends, from what it changed.
        Cushion = "cushion",
        Closeout = "closeout",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Entry {
    /// Counts from 1 in each project.
    pub seq: i64,
    pub at: Timestamp,
    pub kind: EntryKind,
    pub text: String,
    /// `owner`, `watchbill`, or the session's title at the time.
    pub author: String,
    /// The session that wrote it, or that Watchbill wrote it about.
    pub session: Option<SessionId>,
    pub commit: Option<String>,
    pub evidence: Option<String>,
}

impl Entry {
    /// Watchbill saw a session make it. That stays true when the commit is later squashed or rebased.
    pub fn is_seen_commit(&self) -> bool {
        self.kind == EntryKind::Ship && self.author == WATCHBILL && self.session.is_some()
    }
}

const GOAL_BYTES: usize = 1024;
pub const OWNER: &str = "owner";
pub const WATCHBILL: &str = "watchbill";

/// What an author asks to have written.
#[derive(Debug, Clone)]
pub struct Draft {
    pub kind: EntryKind,
    pub text: String,
    pub evidence: Option<String>,
    /// What the session that writes it is working toward, for its checkpoint.
    pub goal: Option<String>,
}

impl Draft {
    pub fn new(kind: EntryKind, text: &str, evidence: Option<&str>) -> crate::Result<Self> {
        Ok(Self {
            kind,
            text: stored("The entry", text)?,
            evidence: evidence.map(|evidence| stored("The evidence", evidence)).transpose()?,
            goal: None,
        })
    }

    pub fn with_goal(self, goal: Option<&str>) -> crate::Result<Self> {
        let goal =
            goal.map(|goal| limits::filled("The goal", goal, GOAL_BYTES).map(secret::mask)).transpose()?;
        Ok(Self { goal, ..self })
    }

    /// An entry in Watchbill's own words, which is cut to fit rather than refused.
    pub fn observed(kind: EntryKind, text: &str) -> Self {
        Self { kind, text: text::clip(&secret::mask(text), limits::ENTRY), evidence: None, goal: None }
    }
}

/// The text of an entry or a record as it is kept: within its limit, and with secrets masked.
pub fn stored(what: &str, text: &str) -> crate::Result<String> {
    limits::filled(what, text, limits::ENTRY).map(secret::mask)
}
