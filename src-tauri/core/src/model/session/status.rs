//! How a session's status follows from what was seen.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Ending, Session, Tracking};
use crate::{base::time::Timestamp, model::health::Release};

/// After this long with no hook, a session that has no process of its own may or may not be running.
const QUIET: Duration = Duration::from_secs(30 * 60);

/// The key of a question that the session goes on without. The owner's next prompt answers it.
pub const OPEN_QUESTION: &str = "question";

words! {
    Status {
        Active = "ACTIVE",
        Idle = "IDLE",
        /// Waits for the owner.
        Blocked = "BLOCKED",
        Closed = "CLOSED",
        Unknown = "UNKNOWN",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Wait {
    /// Who waits: a lane, an approval, or the session itself as the empty string.
    pub key: String,
    pub what: String,
}

/// Something seen that bears on a session's status.
#[derive(Debug, Clone, PartialEq)]
pub enum StatusEvent {
    Opened,
    TurnBegan,
    /// The session itself is at work, on this if it is known.
    Working(Option<String>),
    Waiting(Wait),
    DoneWaiting(String),
    TurnOver,
    /// Nothing shows that it still runs. Any other event ends that.
    Quiet,
    Closed(Ending),
}

impl Session {
    pub fn is_live(&self) -> bool {
        self.status != Status::Closed
    }

    /// It matters only where no process shows whether the session still runs.
    pub fn has_gone_quiet(&self, now: Timestamp) -> bool {
        self.status != Status::Unknown && now.since(self.last_seen_at) >= QUIET
    }

    /// The one function that moves a session's status.
    pub fn observe(&mut self, event: StatusEvent, now: Timestamp) {
        if !self.is_live() && event != StatusEvent::Opened {
            return;
        }
        match event {
            StatusEvent::Opened => {
                (self.closed_at, self.ending) = (None, None);
                (self.tracking.ring, self.tracking.is_closing) = (None, false);
                self.rest();
            }
            StatusEvent::TurnBegan => {
                self.rest();
                (self.turn_started_at, self.quota.stop) = (Some(now), None);
                self.tracking.is_unread = false;
            }
            StatusEvent::Working(action) => {
                self.turn_started_at.get_or_insert(now);
                (self.action, self.quota.stop) = (action, None);
            }
            StatusEvent::Waiting(wait) => {
                self.tracking.waits.retain(|earlier| earlier.key != wait.key);
                self.tracking.waits.push(wait);
            }
            StatusEvent::DoneWaiting(key) => {
                if self.tracking.waits.iter().any(|wait| wait.key == key) {
                    self.tracking.waits.retain(|wait| wait.key != key);
                    self.action = None;
                }
            }
            StatusEvent::TurnOver => self.rest(),
            StatusEvent::Quiet => {
                self.status = Status::Unknown;
                return;
            }
            StatusEvent::Closed(ending) => {
                (self.closed_at, self.ending) = (Some(now), Some(ending));
                self.rest();
                self.tracking.waits.clear();
            }
        }
        let Tracking { dialogs, waits, .. } = &mut self.tracking;
        dialogs.retain(|dialog| waits.iter().any(|wait| wait.key == dialog.waiter));
        if self.turn_started_at.is_some() {
            (self.release, self.tracking.ring, self.tracking.was_interrupted) = (None, None, false);
            self.tracking.was_halted = false;
        }
        self.status = match (self.ending, self.tracking.waits.last(), self.turn_started_at) {
            (Some(_), ..) => Status::Closed,
            (_, Some(wait), _) => {
                self.action = Some(wait.what.clone());
                Status::Blocked
            }
            (_, _, Some(_)) => Status::Active,
            _ => Status::Idle,
        };
    }

    /// Lanes and approvals can outlast a turn, so only the session's own wait ends with it.
    fn rest(&mut self) {
        if self.turn_started_at.is_some() {
            self.release = Some(Release::Unknown);
        }
        (self.turn_started_at, self.action) = (None, None);
        (self.tracking.expects_echo, self.tracking.unseen_lanes) = (false, 0);
        self.tracking.was_halted |= std::mem::take(&mut self.tracking.is_stopping);
        self.tracking.calls.retain(|call| call.lane.is_some());
        self.tracking.writing.retain(|call| call.lane.is_some());
        self.tracking.waits.retain(|wait| !wait.key.is_empty());
    }
}
