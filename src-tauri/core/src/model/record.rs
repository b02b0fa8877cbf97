//! What a project knows. A record is superseded, refuted or closed, and never rewritten.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{RecordId, SessionId};
use crate::{Code, Result, base::time::Timestamp, model::ledger::OWNER};

words! {
    RecordKind {
        Test = "test",
        /// A question that nobody has answered yet.
        Open = "open",
        Finding = "finding",
        Decision = "decision",
        Learning = "learning",
    }
}

words! {
    RecordState {
        /// Written by a lane, and not yet accepted by its session or the owner.
        Proposed = "proposed",
        Standing = "standing",
        Superseded = "superseded",
        Refuted = "refuted",
        Closed = "closed",
    }
}

impl RecordKind {
    pub fn id(self, number: i64) -> RecordId {
        format!("{}-{number}", self.prefix()).into()
    }

    pub fn prefix(self) -> &'static str {
        match self {
            // T alone is kept for tasks.
            Self::Test => "TS",
            Self::Open => "O",
            Self::Finding => "F",
            Self::Decision => "D",
            Self::Learning => "L",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Record {
    pub id: RecordId,
    pub kind: RecordKind,
    pub state: RecordState,
    pub text: String,
    pub evidence: Option<String>,
    pub author: String,
    pub session: Option<SessionId>,
    pub at: Timestamp,
    pub commit: Option<String>,
    /// The record that this one replaces, from when this one stands.
    pub supersedes: Option<RecordId>,
    /// Who last moved it, and why.
    pub outcome: Option<String>,
}

impl Record {
    /// A session's title is its author, and could be anything.
    pub fn is_owners(&self) -> bool {
        self.session.is_none() && self.author == OWNER
    }

    pub fn move_to(&mut self, next: RecordState, outcome: String) -> Result<()> {
        use RecordState::{Closed, Proposed, Refuted, Standing, Superseded};
        match (self.state, next) {
            (Proposed, Standing) | (Proposed | Standing, Superseded | Refuted | Closed) => {
                (self.state, self.outcome) = (next, Some(outcome));
                Ok(())
            }
            (state, _) => Err(Code::Refused.because(
                format!("{} is {state}, and can't become {next}.", self.id),
                "A record is never rewritten. Add a new one.",
            )),
        }
    }
}

words! {
    /// What can be done to a record directly. Superseding is done by adding its successor.
    Ruling {
        Accept = "accept",
        Refute = "refute",
        Close = "close",
    }
}

impl Ruling {
    pub fn state(self) -> RecordState {
        match self {
            Self::Accept => RecordState::Standing,
            Self::Refute => RecordState::Refuted,
            Self::Close => RecordState::Closed,
        }
    }
}

/// What an author asks to have recorded.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct NewRecord {
    pub kind: RecordKind,
    pub text: String,
    pub evidence: Option<String>,
    pub supersedes: Option<String>,
}
