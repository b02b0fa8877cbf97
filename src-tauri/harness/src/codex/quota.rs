//! What Codex's rollout says of usage limits: `rate_limits` in a `token_count`, and a failed turn's error.

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::quota::{TurnFailure, UsageLimit};

use crate::fields::Fields;

/// `None` where the provider sends no limits, as with an API key.
pub fn limits(rate_limits: &Fields) -> Option<Vec<UsageLimit>> {
    let limit = |name| {
        let window = rate_limits.object(name);
        Some(UsageLimit {
            used_percent: window.get::<f64>("used_percent").filter(|used| *used >= 0.0)?.min(100.0) as u32,
            minutes: window.get("window_minutes").filter(|minutes| *minutes > 0),
            resets_at: window.get("resets_at").and_then(Timestamp::from_unix_seconds),
        })
    };
    let limits: Vec<UsageLimit> = ["primary", "secondary"].into_iter().filter_map(limit).collect();
    (!limits.is_empty()).then_some(limits)
}

/// The error gives the reset only in words. The limits that come just before it give it exactly.
pub fn failure(error: &Fields) -> Option<TurnFailure> {
    match error.text("codex_error_info").as_deref() {
        Some("usage_limit_exceeded") => Some(TurnFailure::Limit { resets_at: None }),
        _ => error.text("message").map(|message| TurnFailure::error(&message)),
    }
}
