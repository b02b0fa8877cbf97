//! Whether a session is fit to go on, and whether its runtime has been let go.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::model::project::Observed;

words! {
    Health {
        Healthy = "HEALTHY",
        Warning = "WARNING",
        RotateRequired = "ROTATE_REQUIRED",
        Unknown = "UNKNOWN",
        Unsupported = "UNSUPPORTED",
    }
}

impl Health {
    /// At a warning or past it.
    pub fn is_strained(self) -> bool {
        matches!(self, Self::Warning | Self::RotateRequired)
    }

    /// Not knowing is worse than being well, and better than any bad sign.
    pub fn gravity(self) -> u8 {
        match self {
            Self::Healthy => 0,
            Self::Unknown | Self::Unsupported => 1,
            Self::Warning => 2,
            Self::RotateRequired => 3,
        }
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Warning => "near its limit",
            Self::RotateRequired => "past a hard limit",
            Self::Unknown => "health UNKNOWN",
            Self::Unsupported => "health UNSUPPORTED",
        }
    }
}

words! {
    /// When health is judged.
    HealthMoment {
        Start = "START",
        AfterCompaction = "AFTER_COMPACTION",
        /// A prompt, a finished tool call or lane, or new usage in the transcript.
        MaterialTransition = "MATERIAL_TRANSITION",
        BeforeCloseout = "BEFORE_CLOSEOUT",
    }
}

words! {
    /// Whether what a session set going has ended. A finished turn does not show that.
    Release {
        Verified = "VERIFIED",
        NotReleased = "NOT_RELEASED",
        Unknown = "UNKNOWN",
        Unsupported = "UNSUPPORTED",
    }
}

/// The signals behind a session's health.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Vitals {
    /// Of `compacts_at`.
    pub context_percent: Observed<i64>,
    pub context_tokens: Option<i64>,
    pub context_window: Option<i64>,
    /// The size at which its harness compacts the context, which can be far short of the window.
    #[serde(default)]
    pub compacts_at: Option<i64>,
    pub compactions: u32,
    /// All that it has spent, with its lanes.
    pub tokens: Observed<i64>,
    pub live_lanes: u32,
    /// Its harness reports no lanes, so a count of none shows nothing. Set by each measuring.
    #[serde(skip)]
    pub hides_lanes: bool,
    /// Why its health is what it is, unless it is healthy.
    pub reasons: Vec<String>,
    pub judged: Option<HealthMoment>,
}

impl Vitals {
    pub fn measure_context(&mut self, compacts_at: impl FnOnce(i64) -> i64) {
        self.compacts_at = self.context_window.map(compacts_at).filter(|room| *room > 0);
        let sizes = self.context_tokens.zip(self.compacts_at);
        self.context_percent = sizes.map(|(used, room)| used * 100 / room).into();
    }
}
