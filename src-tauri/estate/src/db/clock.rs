//! The last reading of the clock, in a file of its own: noting it takes no lock, and a restore leaves it alone.

use watchbill_core::base::time::Timestamp;
use watchbill_core::rules::clock::Clock;

use crate::{Estate, db::store::json, sys::files};

/// The time to delete by. If it can't be noted, the next look finds the same leap again.
pub(crate) fn believed_time(estate: &Estate) -> Timestamp {
    let (file, now) = (estate.layout.estate.join("clock.json"), crate::now());
    let stored: Option<Clock> = files::read_json(&file);
    let clock = stored.map_or(Clock::at(now), |clock| clock.after_reading(now));
    if stored != Some(clock) {
        json(&clock).and_then(|text| files::replace(&file, &text)).ok();
    }
    clock.believed(now)
}
