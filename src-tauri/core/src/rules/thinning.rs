//! Which restore points go as they age.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::base::time::{DAY, Timestamp};
use crate::model::point::PointId;

const HOUR_MILLIS: i64 = 3_600_000;

pub struct Kept {
    pub id: PointId,
    /// The same for all points of one checkout.
    pub series: i64,
    pub at: Timestamp,
    /// An Undo or a Restore needs it until then.
    pub until: Option<Timestamp>,
}

impl Kept {
    fn is_needed(&self, now: Timestamp) -> bool {
        self.until.is_some_and(|until| until > now)
    }
}

/// All of the last day's stay, and before that each hour's last, for `keep`. `points` are oldest first, and include
/// no checkout's newest.
pub fn aged_out(points: &[Kept], now: Timestamp, keep: Duration) -> Vec<PointId> {
    let mut hours = BTreeSet::new();
    let goes = |point: &&Kept| {
        let is_hours_last = hours.insert((point.series, point.at.unix_millis() / HOUR_MILLIS));
        let age = now.since(point.at);
        !point.is_needed(now) && (age > keep || age > DAY && !is_hours_last)
    };
    points.iter().rev().filter(goes).map(|point| point.id).collect()
}

/// The order in which they go when there is no room: oldest first, and what a button needs last.
pub fn by_worth(points: &[Kept], now: Timestamp) -> Vec<PointId> {
    let mut order: Vec<_> = points.iter().map(|point| (point.is_needed(now), point.id)).collect();
    order.sort();
    order.into_iter().map(|(_, id)| id).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_kept_whole_then_by_the_hour_then_only_what_a_button_needs() {
        let now = Timestamp::from_unix_millis(1000 * HOUR_MILLIS).unwrap();
        let point = |(id, minutes, is_needed): (i64, u64, bool)| Kept {
            id,
            series: 1,
            at: now.minus(Duration::from_mins(minutes)),
            until: is_needed.then(|| now.plus(DAY)),
        };
        let ages = [
            (1, 20_000, true),
            (2, 19_000, false),
            (3, 3010, false),
            (4, 3005, false),
            (5, 10, false),
            (6, 5, false),
        ];
        let points = ages.map(point);
        assert_eq!(aged_out(&points, now, DAY * 7), [3, 2]);
        assert_eq!(by_worth(&points, now), [2, 3, 4, 5, 6, 1]);
    }
}
