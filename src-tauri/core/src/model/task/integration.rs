//! How an accepted task gets onto its target.

use serde::{Deserialize, Serialize};

use crate::base::{Type, time::Timestamp};

words! {
    Landing {
        /// A fast-forward if the target has not moved, and otherwise a merge commit.
        Merge = "merge",
        Squash = "squash",
        Rebase = "rebase",
        PullRequest = "pull_request",
    }
}

words! {
    IntegrationState {
        Merging = "MERGING",
        Verifying = "VERIFYING",
        /// For another task to land, or for the lease of the checkout that has the target branch.
        Waiting = "WAITING",
        /// Its pull request is open.
        Proposed = "PROPOSED",
        Done = "DONE",
        /// Everything is as it was.
        Failed = "FAILED",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Integration {
    pub state: IntegrationState,
    #[serde(default = "merge")]
    pub method: Landing,
    /// What it waits for, why it failed, or how it came out otherwise than asked.
    pub detail: String,
    /// It failed because the merged result did not pass, so the verifier's last output is of that.
    #[serde(default)]
    pub failed_verifier: bool,
    /// The verified result that the target is moved to.
    pub commit: Option<String>,
    pub at: Timestamp,
}

fn merge() -> Landing {
    Landing::Merge
}

impl Integration {
    pub fn new(state: IntegrationState, method: Landing, at: Timestamp) -> Self {
        Self { state, method, detail: String::new(), failed_verifier: false, commit: None, at }
    }
}

/// The work no longer fits its target, so the next attempt has to take the target in.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct CatchUp {
    /// Watchbill has begun that merge in the worker's checkout, since a sandboxed worker can't.
    pub is_begun: bool,
    pub conflicts: Vec<String>,
}
