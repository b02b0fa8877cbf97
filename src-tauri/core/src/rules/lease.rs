//! When a writer loses its turn.

use std::time::Duration;

use crate::base::time::Timestamp;
use crate::model::session::{Session, Status};

/// Whether a turn's lease passes to a contender. A working holder's never does, however quiet it is.
pub fn has_lapsed(holder: &Session, patience: Duration, now: Timestamp) -> bool {
    match holder.status {
        Status::Active => false,
        Status::Idle => holder.vitals.live_lanes == 0,
        Status::Blocked => now.since(holder.last_seen_at) >= patience,
        Status::Closed | Status::Unknown => true,
    }
}
