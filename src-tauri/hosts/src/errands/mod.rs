//! What the window carries between estates, since no host can reach another.
//!
//! Each estate has a thread, which reads what the others have last offered, and brings it what is for it. So a slow
//! host holds up only what is to or from itself.

pub mod handoffs;
mod peers;
mod side;

use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::{thread, time::Duration};

use watchbill_core::{Result, model::event::Topic};

pub use self::side::Side;

/// A failure is tried again after this, though nothing has changed.
const AFTER_FAILURE: Duration = Duration::from_secs(10);

/// It must be safe to cut short at any point, and to run again.
struct Errand {
    /// A change to one of these, in any estate, may have made it due.
    topics: &'static [Topic],
    /// Given one estate, and all the others.
    run: fn(&Side, &[Side]) -> Result<()>,
}

const ERRANDS: &[Errand] = &[peers::presence::ERRAND, peers::messages::ERRAND, handoffs::ERRAND];

/// One estate's thread. It ends when this is dropped.
pub(crate) struct Runner(Vec<SyncSender<()>>);

impl Runner {
    /// `all` gives every estate as it is then, this one among them.
    pub fn start(own: &Side, all: impl Fn() -> Vec<Side> + Clone + Send + 'static) -> Self {
        let start = |errand: &'static Errand| {
            let ((wake, woken), own, all) = (mpsc::sync_channel(1), own.clone(), all.clone());
            thread::spawn(move || {
                let mut patience = Duration::MAX;
                while woken.recv_timeout(patience) != Err(RecvTimeoutError::Disconnected) {
                    let (listed, others): (Vec<_>, Vec<_>) =
                        all().into_iter().partition(|it| it.name() == own.name());
                    // A fleet that is closing lists none, which must not pass for every host having been removed.
                    let is_served = !listed.is_empty() && own.is_reachable();
                    let outcome = if is_served { (errand.run)(&own, &others) } else { Ok(()) };
                    patience = outcome.map_or(AFTER_FAILURE, |()| Duration::MAX);
                }
            });
            wake
        };
        Self(ERRANDS.iter().map(start).collect())
    }

    pub fn note(&self, changed: &[Topic]) {
        for (errand, wake) in ERRANDS.iter().zip(&self.0) {
            if changed.iter().any(|it| *it == Topic::Hosts || errand.topics.contains(it)) {
                wake.try_send(()).ok();
            }
        }
    }
}
