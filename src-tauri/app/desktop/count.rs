//! The Inbox's one count, on the tray icon and in the window's title.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use tauri::AppHandle;
use watchbill_core::model::event::Topic;
use watchbill_estate::{Estate, views::inbox};

use super::{tray, window};

/// Every call of every session could change the count, so a busy estate is counted no more often than this.
const BETWEEN_COUNTS: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Count {
    is_current: bool,
    counted_at: Option<Instant>,
}

impl Count {
    pub fn note(&mut self, changed: &BTreeSet<Topic>) {
        self.is_current &= !inbox::TOPICS.iter().any(|topic| changed.contains(topic));
    }

    pub fn show_if_due(&mut self, app: &AppHandle, estate: &Estate) {
        if self.is_current || self.counted_at.is_some_and(|at| at.elapsed() < BETWEEN_COUNTS) {
            return;
        }
        (self.is_current, self.counted_at) = (true, Some(Instant::now()));
        match inbox::attention(estate) {
            Ok(attention) if tray::set_count(app, attention.count as usize) => window::show_count(app),
            Ok(_) => {}
            Err(error) => tracing::warn!("The Inbox could not be counted: {error}"),
        }
    }
}
