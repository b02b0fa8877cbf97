//! What is done for an estate while a window has it: following its event log by cursor, and the sweeps.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::{thread, time::Duration};

use notify::event::{EventKind, ModifyKind};
use notify::{RecommendedWatcher, RecursiveMode, Watcher};
use watchbill_core::model::event::Topic;
use watchbill_core::{Result, base::error::Fault};
use watchbill_estate::db::events::{self, Batch, Cursor};
use watchbill_estate::{Estate, Layout, flows::sweep::Sweep, sys::faults};

/// How often to look at the log when no file's change has announced anything.
const POLL: Duration = Duration::from_secs(1);
/// A commit is readable a moment after the write that woke the follower, so it looks again after this, then twice this.
const SECOND_LOOK: Duration = Duration::from_millis(1);
/// The first change is told at once. The pause after it gathers the rest of a burst into one batch.
pub const BETWEEN_BATCHES: Duration = Duration::from_millis(40);

/// Stops when dropped.
pub struct Watch {
    _watcher: Option<RecommendedWatcher>,
    _follower: SyncSender<()>,
    _sweeps: Vec<Sender<()>>,
}

impl Watch {
    /// `tell` hears of every look, with an empty batch if nothing has changed, so at least once a second.
    pub fn start(
        estate: Estate,
        cursor: Cursor,
        tell: impl FnMut(&Estate, Batch) + Send + 'static,
    ) -> Result<Self> {
        let mut sweeps = Vec::new();
        for of in [Sweep::of_sessions, Sweep::of_checks, Sweep::of_queues, Sweep::of_pull_requests] {
            // A connection's own commits do not move its `data_version`, so each sweep needs another.
            let (mut sweep, (going, goes_on)) = (of(Estate::open(estate.layout().clone())?), mpsc::channel());
            thread::spawn(
                move || while goes_on.recv_timeout(sweep.turn()) == Err(RecvTimeoutError::Timeout) {},
            );
            sweeps.push(going);
        }
        let (wake, woken) = mpsc::sync_channel(1);
        let watcher = on_write(estate.layout(), wake.clone())
            .inspect_err(|error| tracing::warn!("Changes will show after a second, not at once: {error}"));
        thread::spawn(move || Follower { estate, cursor, last_fault: None }.run(&woken, tell));
        Ok(Self { _watcher: watcher.ok(), _follower: wake, _sweeps: sweeps })
    }
}

fn on_write(layout: &Layout, wake: SyncSender<()>) -> notify::Result<RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| matches!(event.kind, EventKind::Modify(ModifyKind::Data(_)))) {
            wake.try_send(()).ok();
        }
    })?;
    watcher.watch(&layout.estate, RecursiveMode::NonRecursive).map(|()| watcher)
}

struct Follower {
    estate: Estate,
    cursor: Cursor,
    last_fault: Option<Fault>,
}

impl Follower {
    fn run(mut self, woken: &Receiver<()>, mut tell: impl FnMut(&Estate, Batch)) {
        let mut patience = POLL;
        loop {
            let batch = self.batch();
            let has_changed = !batch.topics.is_empty();
            tell(&self.estate, batch);
            if has_changed {
                thread::sleep(BETWEEN_BATCHES);
            }
            patience = match woken.recv_timeout(patience) {
                Ok(()) => SECOND_LOOK,
                Err(RecvTimeoutError::Timeout) => POLL.min(patience * 2),
                Err(RecvTimeoutError::Disconnected) => return,
            };
        }
    }

    fn batch(&mut self) -> Batch {
        let mut batch = self.changes().unwrap_or_else(|error| {
            tracing::warn!("The event log could not be read: {error}");
            self.cursor.nothing()
        });
        let last_fault = faults::recent(self.estate.layout()).into_iter().next();
        if last_fault != self.last_fault {
            self.last_fault = last_fault;
            batch.topics.insert(Topic::Faults);
        }
        batch
    }

    fn changes(&mut self) -> Result<Batch> {
        if self.estate.reopen_if_replaced()? {
            self.cursor = events::cursor_at_end(&self.estate)?;
            return Ok(Batch { topics: Topic::ALL.iter().copied().collect(), ..self.cursor.nothing() });
        }
        events::follow(&self.estate, &mut self.cursor)
    }
}
