//! Whether what a check said still holds.

use serde::{Deserialize, Serialize};

use crate::model::completion::{CheckResult, CheckState, Content};
use crate::{base::id::Digest, base::text, base::time::Timestamp, model::policy::Check};

/// A check's latest result in a checkout, whichever session it ran for, and what it ran on.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LatestResult {
    pub result: CheckResult,
    definition: Digest,
    /// `None` in a plain folder, or if git did not answer.
    pub content: Option<Content>,
    pub ended_at: Timestamp,
}

impl LatestResult {
    pub fn new(check: &Check, result: CheckResult, content: Option<Content>, ended_at: Timestamp) -> Self {
        Self { result, definition: definition(check), content, ended_at }
    }
}

fn definition(check: &Check) -> Digest {
    super::proof(check, &Content::default())
}

/// What has become of a check's own paths since its latest run.
#[derive(Debug, Clone, PartialEq)]
pub enum Drift {
    Same,
    Changed(Vec<String>),
    /// The checkout is no longer there.
    Gone,
    Unknown,
}

/// What is true now of a result that a session was given. `is_owed`: the check has failed on that session's own work.
pub fn as_of_now(
    said: &CheckResult,
    check: &Check,
    latest: &LatestResult,
    drift: &Drift,
    is_owed: bool,
) -> CheckResult {
    use CheckState::{Fail, Pass, Running, Stale, Unknown};
    let did = match latest.result.state {
        Pass => "passed",
        Fail => "failed",
        _ => "gave no answer",
    };
    let stale = |why: &str| said.becomes(Stale, format!("{did}, but {why}"));
    match (said.state, latest.result.state, drift) {
        (Running, ..) => said.clone(),
        _ if latest.definition != definition(check) => stale("the check has been edited since"),
        (_, Pass, Drift::Same) => latest.result.clone(),
        (Unknown, ..) | (Fail, Fail | Unknown, Drift::Same | Drift::Unknown) => said.clone(),
        (_, Fail, Drift::Same) if is_owed => latest.result.clone(),
        (.., Drift::Same) => said.becomes(Stale, format!("{did} in a later run")),
        (.., Drift::Changed(paths)) => {
            stale(&format!("{} changed since", text::clip(&text::some_of(paths, 3), 300)))
        }
        (.., Drift::Gone) => stale("its checkout is gone"),
        (.., Drift::Unknown) => {
            said.becomes(Unknown, format!("{did}, but what has changed since can't be read"))
        }
    }
}
