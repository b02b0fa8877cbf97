//! The time by which things are deleted. A clock that has leapt forward may be wrong, and deleting can't be undone.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::time::{DAY, Timestamp};

/// A smaller step is not worth storing.
const STEP: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Clock {
    seen: Timestamp,
    leap: Option<Leap>,
}

/// More than a day between two readings. The machine may just as well have been off.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Leap {
    from: Timestamp,
    to: Timestamp,
}

impl Clock {
    pub fn at(now: Timestamp) -> Self {
        Self { seen: now, leap: None }
    }

    /// A leap is believed once the clock has gone on from it for a day.
    pub fn after_reading(self, now: Timestamp) -> Self {
        let gone_on = now.since(self.seen);
        if gone_on.max(self.seen.since(now)) < STEP {
            return self;
        }
        let leap = match self.leap {
            _ if gone_on > DAY => Some(Leap { from: self.seen, to: now }),
            Some(leap) if now.since(leap.to) < DAY => Some(Leap { to: leap.to.min(now), ..leap }),
            _ => None,
        };
        Self { seen: now, leap }
    }

    pub fn believed(self, now: Timestamp) -> Timestamp {
        self.leap.map_or(now, |leap| leap.from.min(now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hour that is believed after each reading.
    fn believed<const N: usize>(hours: [i64; N]) -> [i64; N] {
        let mut clock = Clock::at(Timestamp::default());
        hours.map(|hour| {
            let now = Timestamp::from_unix_millis(hour * 3_600_000).unwrap();
            clock = clock.after_reading(now);
            clock.believed(now).unix_millis() / 3_600_000
        })
    }

    #[test]
    fn a_leap_is_believed_only_once_it_has_lasted_a_day() {
        assert_eq!(believed([10, 30, 9000, 9020, 9024]), [10, 30, 30, 30, 9024]);
    }

    #[test]
    fn a_leap_that_is_taken_back_is_never_believed() {
        assert_eq!(believed([10, 9000, 12, 30, 40]), [10, 10, 10, 10, 40]);
    }

    #[test]
    fn a_machine_that_is_used_once_a_week_is_one_use_behind() {
        assert_eq!(believed([168, 336, 504]), [0, 168, 336]);
    }
}
