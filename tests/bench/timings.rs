//! The times of repeated runs of one thing.

use std::{fmt, time::Duration};

use crate::Outcome;

const WARM_UP: usize = 5;
const ROUNDS: usize = 100;
const MOST_GROWTH: f64 = 1.5;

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

    /// Prints both, and fails if this median is more than `target` times the baseline's.
    pub fn must_be_within(&self, target: f64, name: &str, (against, baseline): (&str, &Self)) -> Outcome {
        let ratio = self.percentile(50) / baseline.percentile(50);
        println!("  {against:16} {baseline}\n  {name:16} {self}");
        println!("  ratio  {ratio:.2} at the median, over {} runs; target {target}", self.0.len());
        if ratio > target {
            return Err(format!("\"{name}\" takes more than {target} times as long as \"{against}\"").into());
        }
        Ok(())
    }
}

/// Times a small case and a large one in turns, and fails if the large one is much the slower.
pub fn must_not_grow(names: [&str; 2], mut time: impl FnMut(usize) -> Outcome<Duration>) -> Outcome {
    let mut timings = [Timings::default(), Timings::default()];
    for round in 0..WARM_UP + ROUNDS {
        for (case, timings) in timings.iter_mut().enumerate() {
            let taken = time(case)?;
            if round >= WARM_UP {
                timings.record(taken);
            }
        }
    }
    timings[1].must_be_within(MOST_GROWTH, names[1], (names[0], &timings[0]))
}

impl fmt::Display for Timings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (median, p99) = (self.percentile(50), self.percentile(99));
        write!(out, "median {median:6.2} ms   p99 {p99:6.2} ms")
    }
}
