//! The owner's full-text search: what is asked, and what comes back.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{base::id::ProjectId, base::time::Timestamp};

words! {
    HitKind {
        /// A project's goal.
        Goal = "goal",
        Session = "session",
        Record = "record",
        Handoff = "handoff",
        /// A lane's brief and result.
        Brief = "brief",
        /// A ledger entry.
        Entry = "entry",
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct Search {
    pub text: String,
    pub kind: Option<HitKind>,
    pub project: Option<ProjectId>,
}

impl Search {
    /// Each kind has its own share of a page, so that a long ledger hides nothing else.
    pub fn most_of_a_kind(&self) -> usize {
        if self.kind.is_some() { 100 } else { 8 }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Hit {
    pub kind: HitKind,
    pub project: ProjectId,
    /// For an entry, its number in the project's ledger.
    #[serde(deserialize_with = "crate::base::origin::any_id")]
    #[specta(type = String)]
    pub id: String,
    pub title: String,
    /// Its status or state; for an entry, its kind.
    pub state: String,
    pub at: Timestamp,
    pub snippet: Vec<SnippetPart>,
    /// All that was searched. `None` for a brief or a handoff, which is long.
    pub text: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct SnippetPart {
    pub text: String,
    pub matched: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct SearchPage {
    /// By kind, and newest first within each. Live sessions come before closed ones.
    pub hits: Vec<Hit>,
    /// The kinds that have more matches than are shown.
    pub more: Vec<HitKind>,
}
