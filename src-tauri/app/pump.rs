//! Follows the event log by cursor, and sends the window batches of what has changed.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use notify::{RecursiveMode, Watcher};
use serde::Serialize;
use tauri::{AppHandle, Emitter, async_runtime::JoinHandle};
use tokio::{sync::Notify, task::block_in_place, time};
use watchbill_core::Result;
use watchbill_core::base::{Type, error::Fault};
use watchbill_core::model::event::Topic;
use watchbill_estate::admin::preferences::{self, Preference};
use watchbill_estate::db::events::{self, Batch, Cursor};
use watchbill_estate::{Estate, flows::sweep::Sweep, guard::approval, sys::faults};

use crate::{desktop::count::Count, desktop::notification::Announcer, desktop::options::DesktopOptions};

/// How often to look at the log when no file's change has announced anything.
const POLL: Duration = Duration::from_secs(1);
/// A commit is readable a moment after the write that woke the pump, so it looks again after this, then twice this.
const SECOND_LOOK: Duration = Duration::from_millis(1);
/// The first change is sent at once. The pause after it gathers the rest of a burst into one batch.
const BETWEEN_BATCHES: Duration = Duration::from_millis(40);

#[derive(Debug, Clone, Serialize, Type)]
#[cfg_attr(test, derive(tauri_specta::Event))]
pub struct EstateChanged {
    pub topics: Vec<Topic>,
}

pub fn tell_window(app: &AppHandle, topics: Vec<Topic>) {
    if let Err(error) = app.emit("estate-changed", EstateChanged { topics }) {
        tracing::warn!("The window could not be told of a change: {error}");
    }
}

/// Stops when dropped.
pub struct EventPump {
    tasks: [JoinHandle<()>; 5],
    _watcher: Option<notify::RecommendedWatcher>,
}

impl EventPump {
    pub fn start(app: AppHandle, estate: Estate) -> Result<Self> {
        let woken = Arc::new(Notify::new());
        let watcher = watch(&estate, woken.clone())
            .inspect_err(|error| tracing::warn!("Changes will show after a second, not at once: {error}"));
        // A connection's own commits do not move its `data_version`, so the sweep needs another.
        let another = || Estate::open(estate.layout().clone());
        let (sweeper, checker, queuer, looker) = (another()?, another()?, another()?, another()?);
        let (cursor, open) = (events::cursor_at_end(&estate)?, approval::open_approvals(&estate)?);
        let announcer = Announcer::knowing(app.clone(), &open);
        let follower = Follower { cursor, announcer, count: Count::default(), last_fault: None, app, estate };
        let tasks = [
            tauri::async_runtime::spawn(follower.run(woken)),
            tauri::async_runtime::spawn(repeat(Sweep::of_sessions(sweeper))),
            tauri::async_runtime::spawn(repeat(Sweep::of_checks(checker))),
            tauri::async_runtime::spawn(repeat(Sweep::of_queues(queuer))),
            tauri::async_runtime::spawn(repeat(Sweep::of_pull_requests(looker))),
        ];
        Ok(Self { tasks, _watcher: watcher.ok() })
    }
}

impl Drop for EventPump {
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
    watcher.watch(&estate.layout().estate, RecursiveMode::NonRecursive).map(|()| watcher)
}

async fn repeat(mut sweep: Sweep) {
    loop {
        time::sleep(block_in_place(|| sweep.turn())).await;
    }
}

struct Follower {
    app: AppHandle,
    estate: Estate,
    cursor: Cursor,
    announcer: Announcer,
    count: Count,
    last_fault: Option<Fault>,
}

impl Follower {
    async fn run(mut self, woken: Arc<Notify>) {
        let mut patience = POLL;
        loop {
            block_in_place(|| self.count.show_if_due(&self.app, &self.estate));
            patience = match time::timeout(patience, woken.notified()).await {
                Ok(()) => SECOND_LOOK,
                Err(_) => POLL.min(patience * 2),
            };
            let topics = block_in_place(|| self.batch());
            self.count.note(&topics);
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
        let last_fault = faults::recent(self.estate.layout()).into_iter().next();
        if last_fault != self.last_fault {
            self.last_fault = last_fault;
            topics.insert(Topic::Faults);
        }
        topics
    }

    fn changes(&mut self) -> Result<BTreeSet<Topic>> {
        if self.estate.reopen_if_replaced()? {
            self.cursor = events::cursor_at_end(&self.estate)?;
            self.announce_requests()?;
            return Ok(Topic::ALL.iter().copied().collect());
        }
        let Batch { topics, alerts } = events::follow(&self.estate, &mut self.cursor)?;
        for alert in &alerts {
            self.announcer.alert(&self.estate, alert, self.sound()?);
        }
        if topics.contains(&Topic::Approvals) {
            self.announce_requests()?;
        }
        if topics.contains(&Topic::Advice) {
            crate::advice::serve(&self.app);
        }
        Ok(topics)
    }

    fn sound(&self) -> Result<bool> {
        let kept = preferences::get(&self.estate, Preference::Desktop)?;
        Ok(kept.and_then(|it| serde_json::from_value(it).ok()).is_some_and(|it: DesktopOptions| it.sound))
    }

    fn announce_requests(&mut self) -> Result<()> {
        let open = approval::open_approvals(&self.estate)?;
        let sound = self.sound()?;
        self.announcer.announce(&self.estate, &open, sound);
        Ok(())
    }
}
