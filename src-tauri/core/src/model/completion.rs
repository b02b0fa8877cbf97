//! The completion gate: whether a turn has earned its stop.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{base::id::Digest, base::time::Timestamp, model::process::Process};

words! {
    CheckState {
        Pass = "PASS",
        Fail = "FAIL",
        /// Not green, and not blocking.
        Unknown = "UNKNOWN",
        Running = "RUNNING",
        /// Its files, or the check itself, have changed since it ran.
        Stale = "STALE",
    }
}

words! {
    GateState {
        Green = "GREEN",
        /// The stop was blocked, and the session is mending it.
        NotEarned = "NOT_EARNED",
        /// The turn ended on a failing check.
        Red = "RED",
        Unknown = "UNKNOWN",
        Running = "RUNNING",
        /// A result no longer speaks for the checkout as it is.
        Stale = "STALE",
    }
}

/// A checkout's content: HEAD, and a hash of each path that differs from it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Content {
    pub commit: Option<String>,
    pub dirty: BTreeMap<String, String>,
}

impl Content {
    pub fn digest(&self) -> Digest {
        let files = self.dirty.iter().flat_map(|(path, hash)| [path.as_str(), hash]);
        Digest::of_parts(&self.commit.as_deref().into_iter().chain(files).collect::<Vec<_>>())
    }

    /// The uncommitted paths that differ between the two.
    pub fn differences(&self, other: &Self) -> BTreeSet<String> {
        let paths = self.dirty.keys().chain(other.dirty.keys());
        paths.filter(|path| self.dirty.get(*path) != other.dirty.get(*path)).cloned().collect()
    }
}

/// How a command ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Exit {
    Status(i32),
    Signal(i32),
    TimedOut,
    Flooded,
    NotStarted(String),
}

impl std::fmt::Display for Exit {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Status(status) => write!(formatter, "exited with {status}"),
            Self::Signal(signal) => write!(formatter, "was ended by signal {signal}"),
            Self::TimedOut => write!(formatter, "ran out of time"),
            Self::Flooded => {
                write!(formatter, "was ended for printing over {} MiB", crate::base::limits::FLOOD >> 20)
            }
            Self::NotStarted(cause) => write!(formatter, "could not start: {cause}"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct CheckResult {
    pub name: String,
    pub state: CheckState,
    /// Such as "exited with 1".
    pub why: String,
}

impl CheckResult {
    pub fn becomes(&self, state: CheckState, why: impl Into<String>) -> Self {
        Self { name: self.name.clone(), state, why: why.into() }
    }
}

/// A check's last run in one checkout.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct CheckRun {
    pub result: CheckResult,
    pub command: String,
    pub output: String,
    pub at: Timestamp,
    /// Names the check and the content that it ran on. The result is reused while this is the same.
    pub proof: Option<Digest>,
}

/// The last word on each check that a session's work has called for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Gate {
    pub state: GateState,
    pub checks: Vec<CheckResult>,
    pub at: Timestamp,
    /// The process that runs the background checks.
    pub runner: Option<Process>,
    /// Where they ran.
    #[serde(default)]
    pub checkout: Option<PathBuf>,
    /// The checks that have failed on the session's own work, and have not been seen to pass since.
    #[serde(default)]
    pub owed: BTreeSet<String>,
}

impl Gate {
    pub fn judge(checks: Vec<CheckResult>, may_block: bool, at: Timestamp) -> Self {
        let has = |state| checks.iter().any(|check| check.state == state);
        let state = match () {
            () if has(CheckState::Fail) && may_block => GateState::NotEarned,
            () if has(CheckState::Fail) => GateState::Red,
            () if has(CheckState::Running) => GateState::Running,
            () if has(CheckState::Unknown) => GateState::Unknown,
            () if has(CheckState::Stale) => GateState::Stale,
            () => GateState::Green,
        };
        let failed = checks.iter().filter(|check| check.state == CheckState::Fail);
        let owed = failed.map(|check| check.name.clone()).collect();
        Self { state, checks, at, runner: None, checkout: None, owed }
    }

    /// The same gate with other results. What was owed stays so until it passes, or is no longer a check.
    pub fn with(&self, checks: Vec<CheckResult>, may_block: bool) -> Self {
        let mut gate = Self::judge(checks, may_block, self.at);
        let unmended = gate.checks.iter().filter(|it| it.state != CheckState::Pass && self.owes(&it.name));
        gate.owed.extend(unmended.map(|check| check.name.clone()));
        Self { runner: self.runner, checkout: self.checkout.clone(), ..gate }
    }

    pub fn result(&self, name: &str) -> Option<&CheckResult> {
        self.checks.iter().find(|check| check.name == name)
    }

    pub fn owes(&self, name: &str) -> bool {
        self.owed.contains(name) || self.result(name).is_some_and(|check| check.state == CheckState::Fail)
    }

    /// Such as "red, unit tests".
    pub fn line(&self) -> String {
        let (word, decisive) = match self.state {
            GateState::Green => ("green", CheckState::Pass),
            GateState::NotEarned => ("not earned", CheckState::Fail),
            GateState::Red => ("red", CheckState::Fail),
            GateState::Unknown => ("unknown", CheckState::Unknown),
            GateState::Running => ("running", CheckState::Running),
            GateState::Stale => ("out of date", CheckState::Stale),
        };
        let named = self.checks.iter().filter(|check| check.state == decisive).map(|check| match decisive {
            CheckState::Unknown | CheckState::Stale => format!("{} ({})", check.name, check.why),
            _ => check.name.clone(),
        });
        crate::base::text::clip(&format!("{word}, {}", named.collect::<Vec<_>>().join(", ")), 1000)
    }
}
