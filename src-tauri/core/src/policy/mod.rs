//! A project's `policy.toml`.

mod parse;
mod tools;
mod values;

use std::{collections::BTreeMap, time::Duration};

use serde::Deserialize;

pub use self::values::{Expect, Filled, Paths, Within};
use crate::{gate::ProjectRule, lease::OneWriter, spend::Price};

pub const FILE: &str = "policy.toml";

/// Less than the hour that the installed hooks are given.
pub type Seconds<const LEAST: u32> = Within<LEAST, 3000>;
pub type Percent = Within<1, 100>;
pub type Count = Within<1, { u32::MAX }>;

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The project's own lines, which follow Watchbill's as a session opens.
    #[serde(deserialize_with = "values::laws")]
    pub laws: Vec<Filled>,
    pub one_writer: Option<OneWriter>,
    pub leases: Leases,
    pub worktrees: Worktrees,
    pub tasks: Tasks,
    pub messages: Messages,
    pub peers: Peers,
    /// The model for a routed task, by role.
    pub models: BTreeMap<String, Filled>,
    pub approvals: Approvals,
    pub undo: Undo,
    pub rules: Vec<ProjectRule>,
    pub tools: Vec<tools::ToolRule>,
    pub checks: Vec<Check>,
    pub completion: Completion,
    pub nudges: Nudges,
    pub routes: Vec<Route>,
    pub lanes: Lanes,
    pub health: HealthLimits,
    /// By model, in front of the built-in prices.
    pub prices: BTreeMap<String, Price>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Approvals {
    pub wait_seconds: Seconds<0>,
}

impl Default for Approvals {
    fn default() -> Self {
        Self { wait_seconds: Within(300) }
    }
}

impl Approvals {
    pub fn wait(&self) -> Duration {
        Duration::from_secs(self.wait_seconds.0.into())
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Undo {
    /// The most that is saved for one command.
    pub max_megabytes: Within<0, 100_000>,
    pub keep_days: Within<1, 365>,
}

impl Default for Undo {
    fn default() -> Self {
        Self { max_megabytes: Within(200), keep_days: Within(7) }
    }
}

impl Undo {
    pub fn bytes(&self) -> u64 {
        u64::from(self.max_megabytes.0) * 1_000_000
    }

    pub fn keep(&self) -> Duration {
        Duration::from_hours(u64::from(self.keep_days.0) * 24)
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: Filled,
    pub run: Filled,
    pub timeout_seconds: Option<Seconds<1>>,
    #[serde(default)]
    pub expect: Expect,
    #[serde(default)]
    pub paths: Paths,
    #[serde(default)]
    pub background: bool,
}

impl Check {
    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.map_or(120, |seconds| seconds.0.into()))
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Completion {
    /// How many stops in a row are blocked before the turn ends red.
    pub max_blocks: Within<0, 5>,
}

impl Default for Completion {
    fn default() -> Self {
        Self { max_blocks: Within(2) }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Nudges {
    pub ledger: bool,
}

impl Default for Nudges {
    fn default() -> Self {
        Self { ledger: true }
    }
}

/// Where a prompt that has one of the words in `when` should go.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Route {
    pub when: Vec<Filled>,
    pub check: Option<Filled>,
    pub skill: Option<Filled>,
    pub role: Option<Filled>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lanes {
    /// With none listed, any model is allowed.
    pub models: Vec<Filled>,
    pub require_model: bool,
    pub max_at_once: u32,
    /// The types of lane that are refused under a health warning.
    pub optional: Vec<Filled>,
}

impl Default for Lanes {
    fn default() -> Self {
        Self { models: Vec::new(), require_model: false, max_at_once: 8, optional: Vec::new() }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HealthLimits {
    pub warn_context_percent: Percent,
    pub warn_compactions: Count,
    pub warn_turn_hours: Count,
    pub max_context_percent: Option<Percent>,
    pub max_compactions: Option<Count>,
    pub max_turn_hours: Option<Count>,
    pub max_tokens: Option<Count>,
    pub max_lanes: Option<Count>,
    /// Stop work when a hard limit is set on something that can't be measured.
    pub require_measurable: bool,
}

impl Default for HealthLimits {
    fn default() -> Self {
        Self {
            warn_context_percent: Within(70),
            warn_compactions: Within(2),
            warn_turn_hours: Within(24),
            max_context_percent: None,
            max_compactions: None,
            max_turn_hours: None,
            max_tokens: None,
            max_lanes: None,
            require_measurable: false,
        }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Leases {
    /// How long a holder can wait for the owner before its lease passes to a contender.
    pub blocked_seconds: u32,
}

impl Default for Leases {
    fn default() -> Self {
        Self { blocked_seconds: 600 }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Worktrees {
    /// A command that makes a new checkout ready for work.
    pub setup: Option<Filled>,
    pub setup_timeout_seconds: Seconds<1>,
}

impl Default for Worktrees {
    fn default() -> Self {
        Self { setup: None, setup_timeout_seconds: Within(600) }
    }
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tasks {
    /// After this many, only the owner's button retries a task.
    pub max_attempts: Count,
}

impl Default for Tasks {
    fn default() -> Self {
        Self { max_attempts: Within(3) }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Peers {
    /// Lets other projects' sessions see and message this project's.
    pub across_projects: bool,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Messages {
    /// How many a session receives from all its peers together.
    pub max_per_hour: u32,
    pub require_approval: bool,
}

impl Default for Messages {
    fn default() -> Self {
        Self { max_per_hour: 20, require_approval: false }
    }
}
