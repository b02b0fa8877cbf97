//! The times of repeated runs of one thing.

use std::fmt;
use std::time::Duration;

#[derive(Default)]
pub struct Timings(Vec<Duration>);

impl Timings {
    pub fn record(&mut self, time: Duration) {
        self.0.push(time);
    }

    /// The nearest-rank percentile, in milliseconds.
    pub fn percentile(&self, percent: usize) -> f64 {
        let mut sorted = self.0.clone();
        sorted.sort_unstable();
        sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
    }
}

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (median, p99) = (self.percentile(50), self.percentile(99));
        write!(out, "median {median:6.2} ms   p99 {p99:6.2} ms")
    }
}
