//! When the owner was away.

use std::time::Duration;

use jiff::{Span, civil, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::base::time::{DAY, Timestamp};
use crate::{Code, Result};

/// This long without a look at the window is an absence.
const A_WHILE: Duration = Duration::from_secs(5 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Absence {
    pub since: Timestamp,
    pub until: Timestamp,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    last_look: Option<Timestamp>,
    /// The absence whose summary has not been dismissed.
    pub unread: Option<Absence>,
}

impl Presence {
    /// `was_gone`: the window has been closed, or a request has gone unanswered. Then any gap counts.
    pub fn is_return(self, now: Timestamp, was_gone: bool) -> bool {
        self.last_look.is_some_and(|last| last < now && (was_gone || now.since(last) >= A_WHILE))
    }

    /// A second absence is added to one that is unread, so that nothing of the first is lost.
    pub fn look(&mut self, now: Timestamp, was_gone: bool) {
        if self.is_return(now, was_gone) {
            self.unread = Some(self.unseen(now));
        }
        self.last_look = Some(now);
    }

    /// What has been added since the summary was drawn stays unread.
    pub fn dismiss(&mut self, shown_until: Timestamp) {
        let rest = self.unread.filter(|unread| unread.until > shown_until);
        self.unread = rest.map(|unread| Absence { since: shown_until.max(unread.since), ..unread });
    }

    /// All that the owner has not seen, or the last day for one who has never opened the window.
    pub fn unseen(self, now: Timestamp) -> Absence {
        let since = self.unread.map(|unread| unread.since).or(self.last_look).unwrap_or(now.minus(DAY));
        Absence { since: since.min(now), until: now }
    }
}

/// A moment in the past, given as a length of time or as a local or exact time.
pub fn parse_since(given: &str, now: Timestamp, zone: &TimeZone) -> Result<Timestamp> {
    let given = given.trim();
    let read = || -> std::result::Result<jiff::Timestamp, jiff::Error> {
        if let Ok(length) = given.to_lowercase().parse::<Span>() {
            let here = jiff::Timestamp::from_millisecond(now.unix_millis())?.to_zoned_datetime(zone.clone());
            return Ok(here.checked_sub(length.abs())?.timestamp());
        }
        given.parse().or_else(|_| zone.to_timestamp(given.parse::<civil::DateTime>()?))
    };
    let hint = "Give a length such as 90m, 2h or 3d, or a past time such as \"2026-03-01 18:00\".";
    match read().map(Timestamp::from) {
        Ok(since) if since <= now => Ok(since),
        Ok(_) => Err(Code::Invalid.because(format!("\"{given}\" is in the future."), hint)),
        Err(_) => Err(Code::Invalid.because(format!("\"{given}\" is not a length or a time."), hint)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn minute(minute: i64) -> Timestamp {
        Timestamp::from_unix_millis(minute * 60_000).unwrap()
    }

    fn absence(since: i64, until: i64) -> Option<Absence> {
        Some(Absence { since: minute(since), until: minute(until) })
    }

    fn after(looks: &[(i64, bool)]) -> Presence {
        let mut presence = Presence::default();
        looks.iter().for_each(|&(at, was_gone)| presence.look(minute(at), was_gone));
        presence
    }

    #[test]
    fn an_absence_is_five_minutes_without_a_look_or_any_time_with_the_window_closed() {
        assert_eq!(after(&[(10, true)]).unread, None);
        assert_eq!(after(&[(10, true), (14, false), (18, false)]).unread, None);
        assert_eq!(after(&[(10, true), (14, false), (19, false), (20, false)]).unread, absence(14, 19));
        assert_eq!(after(&[(10, true), (11, true)]).unread, absence(10, 11));
    }

    #[test]
    fn a_clock_that_is_set_back_makes_no_absence() {
        assert_eq!(after(&[(60, true), (10, true), (12, false)]).unread, None);
    }

    #[test]
    fn a_second_absence_joins_an_unread_one_and_outlasts_the_dismissal_of_the_first() {
        let mut presence = after(&[(10, true), (20, false), (21, false), (40, false)]);
        assert_eq!(presence.unread, absence(10, 40));
        presence.dismiss(minute(20));
        assert_eq!(presence.unread, absence(20, 40));
        presence.dismiss(minute(40));
        assert_eq!(presence.unread, None);
    }

    #[test]
    fn since_is_a_length_or_a_time() {
        let (now, zone) = (minute(3 * 1440), TimeZone::fixed(jiff::tz::offset(1)));
        for (given, expected) in [
            ("90m", 3 * 1440 - 90),
            (" 2H ", 3 * 1440 - 120),
            ("1 day ago", 2 * 1440),
            ("1970-01-02", 1440 - 60),
            ("1970-01-02 03:00", 1440 + 120),
            ("1970-01-02T03:00:00Z", 1440 + 180),
        ] {
            assert_eq!(parse_since(given, now, &zone).unwrap(), minute(expected), "{given}");
        }
        for given in ["", "soon", "2", "1970-02-01", "19000y"] {
            assert_eq!(parse_since(given, now, &zone).unwrap_err().code, Code::Invalid, "{given}");
        }
    }
}
