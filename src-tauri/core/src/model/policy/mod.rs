//! A project's `policy.toml`.

mod parse;
mod tools;
mod values;

use std::{collections::BTreeMap, time::Duration};

use schemars::JsonSchema;
use serde::Deserialize;
use watchbill_gate::ProjectRule;

use crate::{model::lease::OneWriter, model::spend::Price};

pub use self::values::{Expect, Filled, Paths, Within};

pub const FILE: &str = "policy.toml";
const CHECK_SECONDS: u64 = 120;

/// Less than the hour that the installed hooks are given.
pub type Seconds<const LEAST: u32> = Within<LEAST, 3000>;
pub type Percent = Within<1, 100>;
pub type Count = Within<1, { u32::MAX }>;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Lines that every session opens with. Up to 12 lines, of 1,500 bytes in all. It goes above the first table.
    #[serde(deserialize_with = "values::laws")]
    pub laws: Vec<Filled>,
    /// What only one session may write at a time. A task’s worker always has its whole checkout. It goes above the first
    /// table.
    #[schemars(extend("default" = OneWriter::File))]
    pub one_writer: OneWriter,
    /// When a writer loses its turn.
    pub leases: Leases,
    /// How a new checkout is made ready.
    pub worktrees: Worktrees,
    /// How often a task is tried.
    pub tasks: Tasks,
    /// What sessions may send each other.
    pub messages: Messages,
    /// Who may reach this project’s sessions.
    pub peers: Peers,
    /// The project’s model for each role. Such as worker = "sonnet". A routed task takes its role’s model as it is
    /// written.
    pub models: BTreeMap<String, Filled>,
    /// How long a request waits for you.
    pub approvals: Approvals,
    /// What is saved before a command destroys it.
    pub undo: Undo,
    /// Where a forced push always waits for you.
    pub branches: Branches,
    /// More commands to ask about, or deny.
    pub rules: Vec<ProjectRule>,
    /// MCP tools to ask about, or deny.
    pub tools: Vec<tools::ToolRule>,
    /// What a turn must pass before it stops.
    pub checks: Vec<Check>,
    /// How long a failing turn is held.
    pub completion: Completion,
    /// Accepted, and has no effect.
    pub nudges: Nudges,
    /// Where a kind of prompt should go.
    pub routes: Vec<Route>,
    /// Which subagents may start.
    pub lanes: Lanes,
    /// When a session is near its limit, or past it.
    pub health: HealthLimits,
    /// Dollars for a million tokens, in front of the built-in prices.
    pub prices: BTreeMap<String, Price>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Approvals {
    /// At most 3000.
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

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Undo {
    /// The largest file that is saved. Deleting a larger one is held.
    pub max_megabytes: Within<0, 100_000>,
    /// Then a restore point is deleted, unless it is its checkout's newest. At most 365.
    pub keep_days: Within<1, 365>,
    /// For all of the project's restore points. Past it, the oldest go.
    pub budget_megabytes: Within<1, 10_000_000>,
}

impl Default for Undo {
    fn default() -> Self {
        Self { max_megabytes: Within(200), keep_days: Within(7), budget_megabytes: Within(4000) }
    }
}

impl Undo {
    pub fn bytes(&self) -> u64 {
        u64::from(self.max_megabytes.0) * 1_000_000
    }

    pub fn budget(&self) -> u64 {
        u64::from(self.budget_megabytes.0) * 1_000_000
    }

    /// For the files of one point, which leaves as much again for their past.
    pub fn room(&self) -> u64 {
        self.budget() / 2
    }

    pub fn keep(&self) -> Duration {
        Duration::from_hours(u64::from(self.keep_days.0) * 24)
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// No two checks share one.
    pub name: Filled,
    /// A shell command.
    pub run: Filled,
    /// Past this the result is unknown. At most 3000.
    #[schemars(extend("default" = CHECK_SECONDS))]
    pub timeout_seconds: Option<Seconds<1>>,
    /// An exit status, or text that the output must hold.
    #[serde(default)]
    pub expect: Expect,
    /// Globs. The check runs when the turn changed one. With none, any change counts.
    #[serde(default)]
    pub paths: Paths,
    /// Run after the stop, and report when done.
    #[serde(default)]
    pub background: bool,
}

impl Check {
    pub const USUAL_LIMIT: Duration = Duration::from_secs(CHECK_SECONDS);

    pub fn time_limit(&self) -> Duration {
        self.timeout_seconds.map_or(Self::USUAL_LIMIT, |seconds| Duration::from_secs(seconds.0.into()))
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Branches {
    /// Globs. A remote’s default branch is always protected.
    pub protected: Vec<Filled>,
}

impl Default for Branches {
    fn default() -> Self {
        let shared = ["main", "master", "trunk", "develop", "staging", "production", "release", "release/*"];
        Self { protected: shared.map(|name| Filled(name.into())).into() }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Completion {
    /// Stops blocked in a row before the turn ends red, from 0 to 5.
    pub max_blocks: Within<0, 5>,
}

impl Default for Completion {
    fn default() -> Self {
        Self { max_blocks: Within(2) }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Nudges {
    /// Has no effect: Watchbill keeps the ledger itself.
    pub ledger: bool,
}

impl Default for Nudges {
    fn default() -> Self {
        Self { ledger: true }
    }
}

/// Where a prompt that has one of the words in `when` should go.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Route {
    /// Words to look for in the prompt.
    pub when: Vec<Filled>,
    /// The check to point the session to. A route needs a check, a skill or a role.
    pub check: Option<Filled>,
    /// The skill to point the session to.
    pub skill: Option<Filled>,
    /// The role to point the session to.
    pub role: Option<Filled>,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lanes {
    /// The models that a lane may ask for. With none, any is allowed.
    pub models: Vec<Filled>,
    /// Refuse a lane that names no model.
    pub require_model: bool,
    /// Lanes running at one time.
    pub max_at_once: u32,
    /// Types of lane to refuse under a health warning.
    pub optional: Vec<Filled>,
}

impl Default for Lanes {
    fn default() -> Self {
        Self { models: Vec::new(), require_model: false, max_at_once: 8, optional: Vec::new() }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct HealthLimits {
    /// Warn this far on the way to a compaction.
    pub warn_context_percent: Percent,
    /// Warn at this many compactions.
    pub warn_compactions: Count,
    /// Warn at a turn this long.
    pub warn_turn_hours: Count,
    /// A hard limit on context.
    pub max_context_percent: Option<Percent>,
    /// A hard limit on compactions.
    pub max_compactions: Option<Count>,
    /// A hard limit on a turn’s length.
    pub max_turn_hours: Option<Count>,
    /// A hard limit on tokens spent.
    pub max_tokens: Option<Count>,
    /// A hard limit on live lanes.
    pub max_lanes: Option<Count>,
    /// Stop work when a hard limit can’t be measured.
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

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Leases {
    /// How long a holder can wait for you before another may take its lease.
    pub blocked_seconds: u32,
}

impl Default for Leases {
    fn default() -> Self {
        Self { blocked_seconds: 600 }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Worktrees {
    /// A shell command, run in it. If that fails, the worktree is not kept.
    pub setup: Option<Filled>,
    /// Past this the set-up has failed. At most 3000.
    pub setup_timeout_seconds: Seconds<1>,
}

impl Worktrees {
    pub fn time_limit(&self) -> Duration {
        Duration::from_secs(self.setup_timeout_seconds.0.into())
    }
}

impl Default for Worktrees {
    fn default() -> Self {
        Self { setup: None, setup_timeout_seconds: Within(600) }
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Tasks {
    /// After this many attempts, only your button retries a task.
    pub max_attempts: Count,
}

impl Default for Tasks {
    fn default() -> Self {
        Self { max_attempts: Within(3) }
    }
}

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Peers {
    /// Lets other projects’ sessions see and message them.
    pub across_projects: bool,
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Messages {
    /// How many a session receives from all its peers together.
    pub max_per_hour: u32,
    /// Holds each one in the Inbox until you approve it.
    pub require_approval: bool,
}

impl Default for Messages {
    fn default() -> Self {
        Self { max_per_hour: 20, require_approval: false }
    }
}
