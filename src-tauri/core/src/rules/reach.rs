//! Whether a request can be put to anyone, and for how long.

use std::time::Duration;

use crate::model::approval::Move;

/// How long before the harness's own time limit a hook gives up. A hook that is timed out lets the command run.
const MARGIN: Duration = Duration::from_secs(5);

/// Who can be reached when a request is made.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub window_open: bool,
    /// A request went unanswered, and the owner has not touched the window since.
    pub owner_away: bool,
    /// The harness can put the question to a person itself.
    pub harness_can_ask: bool,
}

/// Where a request goes. Silence is never consent, so no answer here lets anything through.
pub fn route(reach: Reach) -> Move {
    match reach {
        Reach { window_open: true, owner_away: false, .. } => Move::AskAgain,
        Reach { window_open: false, harness_can_ask: true, .. } => Move::HandOver,
        _ => Move::GiveUp,
    }
}

/// How long a hook may wait for the button.
pub fn patience(policy: Duration, harness_limit: Duration) -> Duration {
    policy.min(harness_limit.saturating_sub(MARGIN))
}
