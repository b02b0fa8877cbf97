//! A moment in time, written as RFC 3339 with milliseconds so that its text sorts as it does.

use std::time::{Duration, SystemTime};

use jiff::{SignedDuration, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::Type;

pub const DAY: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Timestamp(#[specta(type = String)] jiff::Timestamp);

impl From<jiff::Timestamp> for Timestamp {
    fn from(exact: jiff::Timestamp) -> Self {
        Self(jiff::Timestamp::from_millisecond(exact.as_millisecond()).unwrap_or(exact))
    }
}

impl std::fmt::Display for Timestamp {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:.3}", self.0)
    }
}

impl Timestamp {
    pub fn from_unix_millis(millis: i64) -> Option<Self> {
        jiff::Timestamp::from_millisecond(millis).ok().map(Self)
    }

    pub fn from_unix_seconds(seconds: i64) -> Option<Self> {
        jiff::Timestamp::from_second(seconds).ok().map(Self)
    }

    pub fn from_system_time(time: SystemTime) -> Option<Self> {
        jiff::Timestamp::try_from(time).ok().map(Self::from)
    }

    pub fn unix_millis(self) -> i64 {
        self.0.as_millisecond()
    }

    /// The local midnight that began the day `days_back` before this one.
    pub fn midnight(self, days_back: u32, zone: &TimeZone) -> Self {
        let day =
            self.0.to_zoned_datetime(zone.clone()).checked_sub(jiff::Span::new().days(days_back.min(36_500)));
        day.and_then(|day| day.start_of_day()).map_or(self, |start| Self(start.timestamp()))
    }

    pub fn plus(self, length: Duration) -> Self {
        Self(self.0.saturating_add(length).unwrap_or(self.0))
    }

    pub fn minus(self, length: Duration) -> Self {
        Self(self.0.saturating_sub(length).unwrap_or(self.0))
    }

    /// Zero if `earlier` is in fact later, as it can be after the clock is set back.
    pub fn since(self, earlier: Self) -> Duration {
        self.0.duration_since(earlier.0).max(SignedDuration::ZERO).unsigned_abs()
    }

    pub fn day(self, zone: &TimeZone) -> String {
        self.format(zone, "%Y-%m-%d")
    }

    pub fn day_and_time(self, zone: &TimeZone) -> String {
        self.format(zone, "%Y-%m-%d %H:%M")
    }

    /// The time of day, with the date in front unless it is today's.
    pub fn short(self, now: Self, zone: &TimeZone) -> String {
        if self.day(zone) == now.day(zone) { self.format(zone, "%H:%M") } else { self.day_and_time(zone) }
    }

    fn format(self, zone: &TimeZone, pattern: &str) -> String {
        self.0.to_zoned_datetime(zone.clone()).strftime(pattern).to_string()
    }
}
