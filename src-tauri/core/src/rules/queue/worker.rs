//! What a task's worker is doing, as far as the queue cares.

use std::time::Duration;

use crate::base::time::Timestamp;
use crate::model::session::{Ending, OPEN_QUESTION, Session, Status};
use crate::model::{health::Release, quota::LimitStop, task::Attempt};

/// How long a worker gets to start, or to wake, before it is taken to wait for the owner.
const TIME_TO_STIR: Duration = Duration::from_secs(120);
/// A harness that gives no time for a usage limit's reset is tried again after this.
const UNKNOWN_RESET: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum WorkerState {
    /// There is none, or it was closed on purpose.
    Absent,
    Killed,
    /// In a turn, about to begin one, or waiting for a usage limit to reset.
    Busy,
    Idle,
    /// A usage limit stopped it, and reset at this time.
    Reset(Timestamp),
    /// It asks the owner something, or the owner has interrupted it.
    NeedsOwner,
}

pub fn limited_until(stop: LimitStop) -> Timestamp {
    stop.resets_at.unwrap_or(stop.at.plus(UNKNOWN_RESET))
}

impl WorkerState {
    pub fn of(attempt: Option<&Attempt>, worker: Option<&Session>, now: Timestamp) -> Self {
        let Some(attempt) = attempt else { return Self::Absent };
        let has_time = |since: Timestamp| {
            now.since(since.max(attempt.began_at).max(attempt.reminded_at.unwrap_or_default())) < TIME_TO_STIR
        };
        let Some(worker) = worker else {
            return if has_time(attempt.began_at) { Self::Busy } else { Self::NeedsOwner };
        };
        let is_about_to_work =
            (worker.has_waking_notice() || worker.release.is_none()) && has_time(worker.last_seen_at);
        let has_work_running = worker.vitals.live_lanes > 0 || worker.release == Some(Release::NotReleased);
        match worker.limit_stop().map(limited_until) {
            _ if worker.ending == Some(Ending::Killed)
                && !worker.tracking.is_closing
                && worker.fence.is_none() =>
            {
                Self::Killed
            }
            _ if worker.fence.is_some() || worker.status == Status::Unknown => Self::NeedsOwner,
            _ if !worker.is_live() => Self::Absent,
            Some(until) if now < until => Self::Busy,
            _ if worker.tracking.waits.iter().any(|it| it.key != OPEN_QUESTION) => Self::NeedsOwner,
            _ if worker.turn_started_at.is_some() || is_about_to_work => Self::Busy,
            Some(until) => Self::Reset(until),
            None if worker.tracking.was_halted => Self::NeedsOwner,
            None if has_work_running && attempt.ended_at.is_none() => Self::Busy,
            None => Self::Idle,
        }
    }
}
