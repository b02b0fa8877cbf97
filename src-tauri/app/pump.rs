//! Follows the event log by cursor, and sends the window batches of what has changed.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use notify::{RecursiveMode, Watcher};
use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, async_runtime::JoinHandle};
use tauri_specta::Event;
use tokio::{sync::Notify, task::block_in_place, time};
use watchbill_core::{Error, Result, error::Fault, event::Topic};
use watchbill_estate::{
    Estate,
    events::{Batch, Cursor},
    faults,
};

use crate::desktop::{notification::Announcer, tray};

/// How often to look for what no file's change announces, such as a killed session.
const SWEEP: Duration = Duration::from_secs(1);
/// A costly turn of the sweep earns a longer rest, so that a crowd leaves the idle window under 1% of a core.
const REST_PER_WORK: u32 = 400;
const LONGEST_REST: Duration = Duration::from_secs(3);
/// Whether checked files have changed takes a `git status`, which can be slow, so it has a sweep of its own.
const GATES_REST: (Duration, Duration) = (Duration::from_secs(2), Duration::from_secs(20));
const CLOSED_GATES_EVERY: u32 = 5;
/// A commit is readable a moment after the write that woke the pump, so it looks again after this, then twice this.
const SECOND_LOOK: Duration = Duration::from_millis(1);
/// The first change is sent at once. The pause after it gathers the rest of a burst into one batch.
const BETWEEN_BATCHES: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Serialize, Type, Event)]
pub struct EstateChanged {
    pub topics: Vec<Topic>,
}

pub fn tell_window(app: &AppHandle, topics: Vec<Topic>) {
    if let Err(error) = (EstateChanged { topics }).emit(app) {
        tracing::warn!("The window could not be told of a change: {error}");
    }
}

/// Stops when dropped.
pub struct Pump {
    tasks: [JoinHandle<()>; 3],
    _watcher: Option<notify::RecommendedWatcher>,
}

impl Pump {
    pub fn start(app: AppHandle, estate: Estate) -> Result<Self> {
        let woken = Arc::new(Notify::new());
        let watcher = watch(&estate, woken.clone())
            .inspect_err(|error| tracing::warn!("Changes will show after a second, not at once: {error}"));
        // A connection's own commits do not move its `data_version`, so the sweep needs another.
        let (sweeper, checker) = (Estate::open(estate.site().clone())?, Estate::open(estate.site().clone())?);
        let (cursor, open) = (estate.cursor_at_end()?, estate.open_approvals()?);
        tray::set_count(&app, open.len());
        let announcer = Announcer::knowing(app.clone(), &open);
        let follower = Follower { cursor, announcer, last_fault: None, app, estate };
        let tasks = [
            tauri::async_runtime::spawn(follower.run(woken)),
            tauri::async_runtime::spawn(sweep(sweeper)),
            tauri::async_runtime::spawn(sweep_gates(checker)),
        ];
        Ok(Self { tasks, _watcher: watcher.ok() })
    }
}

impl Drop for Pump {
    fn drop(&mut self) {
        self.tasks.iter().for_each(JoinHandle::abort);
    }
}

fn watch(estate: &Estate, woken: Arc<Notify>) -> notify::Result<notify::RecommendedWatcher> {
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        if event.is_ok_and(|event| {
            matches!(event.kind, notify::EventKind::Modify(notify::event::ModifyKind::Data(_)))
        }) {
            woken.notify_one();
        }
    })?;
    watcher.watch(&estate.site().estate, RecursiveMode::NonRecursive).map(|()| watcher)
}

async fn sweep(mut estate: Estate) {
    let mut last_failure: Option<Error> = None;
    for turn in 0.. {
        let (estate, began) = (&mut estate, time::Instant::now());
        let failure = block_in_place(|| {
            estate.reopen_if_replaced()?;
            estate.settle_in_turn(turn)?;
            estate.settle_launches()?;
            estate.pick_up_all_edits()
        })
        .err();
        if let Some(error) = failure.as_ref().filter(|_| failure != last_failure) {
            faults::record(estate.site(), error);
        }
        last_failure = failure;
        time::sleep((began.elapsed() * REST_PER_WORK).clamp(SWEEP, LONGEST_REST)).await;
    }
}

async fn sweep_gates(mut estate: Estate) {
    for turn in 0.. {
        let (estate, began) = (&mut estate, time::Instant::now());
        let outcome = block_in_place(|| {
            estate.reopen_if_replaced()?;
            estate.settle_gates(turn % CLOSED_GATES_EVERY == 0)
        });
        if let Err(error) = outcome {
            tracing::warn!("The results of checks could not be brought up to date: {error}");
        }
        time::sleep((began.elapsed() * REST_PER_WORK).clamp(GATES_REST.0, GATES_REST.1)).await;
    }
}

struct Follower {
    app: AppHandle,
    estate: Estate,
    cursor: Cursor,
    announcer: Announcer,
    last_fault: Option<Fault>,
}

impl Follower {
    async fn run(mut self, woken: Arc<Notify>) {
        let mut patience = SWEEP;
        loop {
            patience = match time::timeout(patience, woken.notified()).await {
                Ok(()) => SECOND_LOOK,
                Err(_) => SWEEP.min(patience * 2),
            };
            let topics = block_in_place(|| self.batch());
            if !topics.is_empty() {
                tell_window(&self.app, topics.into_iter().collect());
                time::sleep(BETWEEN_BATCHES).await;
            }
        }
    }

    fn batch(&mut self) -> BTreeSet<Topic> {
        let mut topics = self.changes().unwrap_or_else(|error| {
            tracing::warn!("The event log could not be read: {error}");
            BTreeSet::new()
        });
        let last_fault = faults::recent(self.estate.site()).into_iter().next();
        if last_fault != self.last_fault {
            self.last_fault = last_fault;
            topics.insert(Topic::Faults);
        }
        topics
    }

    fn changes(&mut self) -> Result<BTreeSet<Topic>> {
        if self.estate.reopen_if_replaced()? {
            self.cursor = self.estate.cursor_at_end()?;
            self.announce_requests()?;
            return Ok(Topic::ALL.iter().copied().collect());
        }
        let Batch { topics, alerts } = self.estate.follow(&mut self.cursor)?;
        for alert in &alerts {
            self.announcer.alert(alert, self.estate.desktop_options()?.sound);
        }
        if topics.contains(&Topic::Approvals) {
            self.announce_requests()?;
        }
        if topics.contains(&Topic::Advice) {
            crate::advice::serve(&self.app);
        }
        Ok(topics)
    }

    fn announce_requests(&mut self) -> Result<()> {
        let open = self.estate.open_approvals()?;
        tray::set_count(&self.app, open.len());
        self.announcer.announce(&open, self.estate.desktop_options()?.sound);
        Ok(())
    }
}
