//! A call to the model that went wrong, in words that name the fix.

use serde::{Deserialize, Serialize};

use super::{Adviser, TIME_LIMIT};
use crate::{Code, Error};

/// Why a call gave no reply. None carries the endpoint's own words, which can repeat the key.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum CallFailure {
    NoKey(Error),
    Down,
    Slow,
    Status(u16),
    Nonsense,
}

impl CallFailure {
    pub fn may_have_cost(&self) -> bool {
        matches!(self, Self::Slow | Self::Nonsense | Self::Status(500..))
    }

    pub fn explained(self, Adviser { endpoint, .. }: &Adviser) -> Error {
        let (what, fix) = match self {
            Self::NoKey(error) => return error,
            Self::Down => {
                ("could not be reached".into(), "Start its server, or check its address in Settings.")
            }
            Self::Slow => (
                format!("did not answer within {} seconds", TIME_LIMIT.as_secs()),
                "It may still be loading. A smaller model answers sooner.",
            ),
            Self::Status(429) => ("is rate-limited (HTTP 429)".into(), "Wait, or check the account's quota."),
            Self::Status(status @ (401 | 403)) => {
                (format!("refused the key (HTTP {status})"), "Check the key in Settings.")
            }
            Self::Status(status) => (
                format!("answered with HTTP {status}"),
                "Check the endpoint and the model's name in Settings, and the server's log.",
            ),
            Self::Nonsense => (
                "sent a reply with no answer in it".into(),
                "Check in Settings that it is an OpenAI-compatible endpoint; most end in /v1.",
            ),
        };
        Code::Model.because(format!("The model at {endpoint} {what}."), format!("It was not retried. {fix}"))
    }
}
