//! The two commands that a task needs of its project: one that sets a fresh checkout up, and one that tests it.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::model::process::Process;

/// Either may be empty.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct ProjectCommands {
    pub setup: String,
    pub test: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, Type)]
pub struct ProposedCommands {
    /// What the trusted policy has, or else what the project's files point to.
    pub commands: ProjectCommands,
    /// Those files.
    pub sources: Vec<String>,
    /// The trusted policy has a check.
    pub is_kept: bool,
}

words! {
    TryoutState {
        CheckingOut = "CHECKING_OUT",
        SettingUp = "SETTING_UP",
        Testing = "TESTING",
        Passed = "PASSED",
        /// The tests ran, which is all that is asked of the commands.
        TestsFailed = "TESTS_FAILED",
        /// A command could not do its job, or the run was cut short.
        Broken = "BROKEN",
        Cancelled = "CANCELLED",
    }
}

impl TryoutState {
    pub fn is_running(self) -> bool {
        matches!(self, Self::CheckingOut | Self::SettingUp | Self::Testing)
    }
}

/// One run of the commands, in a fresh checkout.
#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Tryout {
    pub commands: ProjectCommands,
    pub state: TryoutState,
    /// What went wrong, in a sentence.
    pub problem: Option<String>,
    /// The end of what each has printed. `None` until it starts.
    pub setup_output: Option<String>,
    pub test_output: Option<String>,
    pub setup_seconds: u32,
    pub test_seconds: u32,
    /// The tests took too long for each turn to wait for them.
    pub is_slow: bool,
    pub runner: Option<Process>,
}

impl Tryout {
    pub fn of(commands: ProjectCommands) -> Self {
        Self {
            commands,
            state: TryoutState::CheckingOut,
            problem: None,
            setup_output: None,
            test_output: None,
            setup_seconds: 0,
            test_seconds: 0,
            is_slow: false,
            runner: None,
        }
    }
}
