//! Backups, and how long activity is kept.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::time::{DAY, Timestamp};
use crate::{Code, Result};

pub const ACTIVITY_DAYS: u32 = 90;
const MOST_ACTIVITY_DAYS: u32 = 3650;

words! {
    /// Why a backup was made.
    BackupKind {
        Daily = "daily",
        Migration = "before-migration",
        Restore = "before-restore",
        Manual = "manual",
    }
}

impl BackupKind {
    /// How many of this kind are kept. The owner's own are never deleted.
    pub fn kept(self) -> usize {
        match self {
            Self::Daily => 7,
            Self::Migration | Self::Restore => 3,
            Self::Manual => usize::MAX,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Backup {
    pub path: PathBuf,
    pub kind: BackupKind,
    pub at: Timestamp,
    pub bytes: u64,
}

pub fn activity_days(days: u32) -> Result<u32> {
    if (1..=MOST_ACTIVITY_DAYS).contains(&days) {
        return Ok(days);
    }
    Err(Code::Invalid.because(
        format!("Activity can't be kept for {days} days."),
        format!("Give a number from 1 to {MOST_ACTIVITY_DAYS}."),
    ))
}

/// A time that is more than a day off was set by a clock that has since gone back.
pub fn is_due(at: Timestamp, now: Timestamp) -> bool {
    at <= now || at.since(now) > DAY
}
