//! A task, as its worker's session keeps it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use watchbill_gate::ProjectRule;

use crate::{base::id::TaskId, model::scope::Scope};

/// What a worker's hooks need of its task. It is kept with the session, so that they read no other row.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub task: TaskId,
    pub checkout: PathBuf,
    pub scope: Scope,
    pub frozen: Vec<String>,
    pub evidence_path: Option<String>,
    pub gates: Vec<ProjectRule>,
    /// The task is claimed, and the next tool call starts it.
    pub awaits_start: bool,
    /// It lasts until the turn of the report has ended.
    pub has_reported: bool,
    /// The task was taken from the worker while it ran, so it may write nothing.
    #[serde(default)]
    pub is_withdrawn: bool,
    /// What the harness has named since, and what the session had spent before, in all and by model.
    pub models: BTreeSet<String>,
    pub tokens_before: i64,
    pub by_model_before: BTreeMap<String, i64>,
}
