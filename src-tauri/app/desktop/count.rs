//! The Inbox's one count, on the tray icon and in the window's title.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tauri::AppHandle;
use watchbill_core::model::event::Topic;
use watchbill_estate::{Estate, views::inbox};

use super::{tray, window};

/// Every call of every session could change the count, so a busy estate is counted no more often than this.
const BETWEEN_COUNTS: Duration = Duration::from_millis(300);

/// Each host's share of it. This machine's has no name.
pub struct Counts {
    app: AppHandle,
    shares: Mutex<BTreeMap<Option<String>, u32>>,
}

impl Counts {
    pub fn of(app: AppHandle) -> Self {
        Self { app, shares: Mutex::default() }
    }

    pub fn set(&self, host: Option<&str>, count: u32) {
        let mut shares = self.shares.lock().unwrap_or_else(PoisonError::into_inner);
        shares.insert(host.map(str::to_owned), count);
        if tray::set_count(&self.app, shares.values().map(|it| *it as usize).sum()) {
            window::show_count(&self.app);
        }
    }
}

/// Keeps this machine's share current.
pub struct Count {
    all: Arc<Counts>,
    is_current: bool,
    counted_at: Option<Instant>,
}

impl Count {
    pub fn among(all: Arc<Counts>) -> Self {
        Self { all, is_current: false, counted_at: None }
    }

    pub fn note(&mut self, changed: &BTreeSet<Topic>) {
        self.is_current &= !inbox::TOPICS.iter().any(|topic| changed.contains(topic));
    }

    pub fn show_if_due(&mut self, estate: &Estate) {
        if self.is_current || self.counted_at.is_some_and(|at| at.elapsed() < BETWEEN_COUNTS) {
            return;
        }
        (self.is_current, self.counted_at) = (true, Some(Instant::now()));
        match inbox::attention(estate) {
            Ok(attention) => self.all.set(None, attention.count),
            Err(error) => tracing::warn!("The Inbox could not be counted: {error}"),
        }
    }
}
