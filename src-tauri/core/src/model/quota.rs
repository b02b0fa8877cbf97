//! A harness's usage limits, as far as it reports them, and a turn that one has stopped.

use std::time::Duration;

use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use watchbill_gate::secret;

use crate::base::Type;
use crate::{base::time::Timestamp, model::project::Observed};

const MESSAGE_BYTES: usize = 300;
/// An older stop is found when a long-closed conversation is resumed, and is no cause to call the owner.
const FRESH: Duration = Duration::from_secs(3600);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Quota {
    /// As of this session's last reply. The account's other sessions draw on them too.
    pub limits: Observed<Vec<UsageLimit>>,
    /// Set until the session works again.
    pub stop: Option<LimitStop>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct UsageLimit {
    /// The length of the period that it covers.
    pub minutes: Option<u32>,
    /// Rounded down, so that 100 means used up.
    pub used_percent: u32,
    pub resets_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
pub struct LimitStop {
    pub at: Timestamp,
    pub resets_at: Option<Timestamp>,
}

words! {
    /// Where a stop at a usage limit stands.
    Reset {
        Awaited = "WAITING_FOR_RESET",
        Passed = "RESET_PASSED",
        Unknown = "RESET_UNKNOWN",
    }
}

/// Why a turn ended without an answer from the model.
#[derive(Debug, Clone, PartialEq)]
pub enum TurnFailure {
    Limit { resets_at: Option<Timestamp> },
    Error(String),
}

impl TurnFailure {
    pub fn error(message: &str) -> Self {
        Self::Error(secret::excerpt(message, MESSAGE_BYTES))
    }
}

impl Quota {
    /// A hook and the transcript can both tell of one stop, and only one of them may know the reset. Returns the
    /// stop if it is new.
    pub fn stop_at(&mut self, at: Timestamp, resets_at: Option<Timestamp>) -> Option<LimitStop> {
        if let Some(known) = &mut self.stop {
            known.resets_at = resets_at.or(known.resets_at);
            return None;
        }
        // Work can go on only once every limit that is used up has reset.
        let used_up = self.limits.known().into_iter().flatten().filter(|limit| limit.used_percent >= 100);
        let last_reset = used_up.filter_map(|limit| limit.resets_at).filter(|reset| *reset > at).max();
        self.stop = Some(LimitStop { at, resets_at: resets_at.or(last_reset) });
        self.stop
    }

    /// A reply can be read after the stop that followed it, so its time decides.
    pub fn note_reply(&mut self, at: Timestamp) {
        self.stop.take_if(|stop| at > stop.at);
    }
}

impl LimitStop {
    pub fn reset(self, now: Timestamp) -> Reset {
        match self.resets_at {
            Some(reset) if reset <= now => Reset::Passed,
            Some(_) => Reset::Awaited,
            None => Reset::Unknown,
        }
    }

    pub fn is_fresh(self, now: Timestamp) -> bool {
        now.since(self.at) < FRESH && self.reset(now) != Reset::Passed
    }

    /// It is stored, so it holds whenever it is read.
    pub fn line(self, zone: &TimeZone) -> String {
        match self.resets_at {
            Some(reset) => format!("Stopped by a usage limit until {}", reset.day_and_time(zone)),
            None => "Stopped by a usage limit".to_owned(),
        }
    }

    pub fn in_words(self, now: Timestamp, zone: &TimeZone) -> String {
        match self.resets_at.map(|reset| reset.short(now, zone)) {
            Some(time) if self.reset(now) == Reset::Passed => {
                format!("was stopped by a usage limit, which reset at {time}. Prompt it to go on")
            }
            Some(time) => format!("waits for its usage limit to reset at {time}"),
            None => "was stopped by a usage limit, and its harness gave no reset time".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hour(hour: i64) -> Timestamp {
        Timestamp::from_unix_millis(hour * 3_600_000).unwrap()
    }

    #[test]
    fn a_stop_waits_for_the_last_of_the_limits_that_are_used_up() {
        for (limits, expected) in [
            (vec![(100, 12), (41, 90)], Some(12)),
            (vec![(100, 12), (100, 90)], Some(90)),
            (vec![(99, 12)], None),
            (vec![(100, 9)], None),
            (vec![], None),
        ] {
            let limit = |&(used_percent, reset): &(u32, i64)| UsageLimit {
                minutes: None,
                used_percent,
                resets_at: Some(hour(reset)),
            };
            let mut quota = Quota { limits: Observed::Known(limits.iter().map(limit).collect()), stop: None };
            assert_eq!(quota.stop_at(hour(10), None).unwrap().resets_at, expected.map(hour), "{limits:?}");
        }
    }

    #[test]
    fn a_stop_that_is_told_twice_is_news_once_and_keeps_its_reset() {
        for (first, second) in [(None, Some(hour(12))), (Some(hour(12)), None)] {
            let mut quota = Quota::default();
            assert!(quota.stop_at(hour(10), first).is_some());
            assert!(quota.stop_at(hour(10), second).is_none());
            assert_eq!(quota.stop.unwrap().resets_at, Some(hour(12)));
        }
    }

    #[test]
    fn only_a_later_reply_ends_a_stop() {
        let mut quota = Quota::default();
        quota.stop_at(hour(10), Some(hour(12)));
        quota.note_reply(hour(9));
        assert_eq!([11, 12].map(|now| quota.stop.unwrap().reset(hour(now))), [Reset::Awaited, Reset::Passed]);
        quota.note_reply(hour(13));
        assert_eq!(quota.stop, None);
    }
}
