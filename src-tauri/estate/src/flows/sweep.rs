//! What an open window looks for again and again, since no hook or file announces it.

use std::time::{Duration, Instant};

use watchbill_core::{Error, Result};

use crate::flows::{pull_request, queue, settle};
use crate::{Estate, guard::completion, sessions::launch, sys::faults};

/// A costly turn earns a longer rest, so that a crowd leaves the idle window under 1% of a core.
const REST_PER_WORK: u32 = 400;
/// Closed sessions' checks are looked at in one turn of this many.
const CLOSED_GATES_EVERY: u32 = 5;

pub struct Sweep {
    estate: Estate,
    look: fn(&Estate, u32) -> Result<()>,
    /// The shortest and the longest.
    rest: (Duration, Duration),
    turn: u32,
    last_failure: Option<Error>,
}

impl Sweep {
    /// Killed sessions, launches, and edits to the goal and the policy.
    pub fn of_sessions(estate: Estate) -> Self {
        let look = |estate: &Estate, turn| {
            settle::settle_in_turn(estate, turn)?;
            launch::settle_launches(estate)?;
            settle::pick_up_all_edits(estate)
        };
        Self {
            estate,
            look,
            rest: (Duration::from_secs(1), Duration::from_secs(3)),
            turn: 0,
            last_failure: None,
        }
    }

    /// Results of checks that a change to a checkout has made stale. It asks git, so it rests for longer.
    pub fn of_checks(estate: Estate) -> Self {
        let look = |estate: &Estate, turn: u32| {
            completion::settle_gates(estate, turn.is_multiple_of(CLOSED_GATES_EVERY))
        };
        Self { look, rest: (Duration::from_secs(2), Duration::from_secs(20)), ..Self::of_sessions(estate) }
    }

    /// Each queue that runs, and what tasks that have landed have left.
    pub fn of_queues(estate: Estate) -> Self {
        Self { look: |estate, _| queue::turn_all(estate), ..Self::of_sessions(estate) }
    }

    /// Those that are due for a look. With none open, it asks GitHub nothing.
    pub fn of_pull_requests(estate: Estate) -> Self {
        let look = |estate: &Estate, _| pull_request::look_at_due(estate, None);
        Self { look, rest: (Duration::from_secs(5), Duration::from_secs(10)), ..Self::of_sessions(estate) }
    }

    /// Looks once, and says how long to rest. A failure is recorded once, however many turns it lasts.
    pub fn turn(&mut self) -> Duration {
        let began = Instant::now();
        let failure =
            self.estate.reopen_if_replaced().and_then(|_| (self.look)(&self.estate, self.turn)).err();
        if let Some(error) = failure.as_ref().filter(|_| failure != self.last_failure) {
            faults::record(&self.estate.layout, error);
        }
        (self.turn, self.last_failure) = (self.turn.wrapping_add(1), failure);
        (began.elapsed() * REST_PER_WORK).clamp(self.rest.0, self.rest.1)
    }
}
