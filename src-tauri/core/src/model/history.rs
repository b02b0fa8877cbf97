//! History: sessions that Watchbill did not see, and knows only from their transcripts.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::model::process::Process;
use crate::{Error, base::id::ProjectId, base::time::Timestamp, model::harness::Harness};

/// The role of an imported session, until it is resumed.
pub const ROLE: &str = "HISTORY";

/// A project that transcripts name, and that is not connected.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct FoundProject {
    pub name: String,
    pub root: PathBuf,
    pub sessions: u32,
    pub harnesses: Vec<Harness>,
    pub last_at: Timestamp,
}

words! {
    ImportState {
        Running = "RUNNING",
        /// It was cancelled or killed, or it failed. Another carries on from there.
        Stopped = "STOPPED",
        Finished = "FINISHED",
    }
}

/// A project's latest import.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Import {
    pub id: String,
    pub project: ProjectId,
    pub state: ImportState,
    pub process: Option<Process>,
    /// The sessions that it has to read, or has read. `None` while they are being looked for.
    pub total: Option<u32>,
    pub done: u32,
    /// Those that had not been counted before.
    pub tokens: i64,
    /// Transcripts that could not be read, whichever project they were of.
    pub skipped: u32,
    /// Sessions whose folders are gone, and that nothing ties to any project.
    #[serde(default)]
    pub unplaced: u32,
    /// The newest few of those folders.
    #[serde(default)]
    pub gone: Vec<PathBuf>,
    pub problem: Option<Error>,
}
