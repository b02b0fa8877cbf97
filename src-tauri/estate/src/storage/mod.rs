//! Looking after what is stored: backups, restoring one, export, pruning, and removing a project's data.

mod clock;
mod export;
mod forget;
pub(crate) mod numbers;
mod restore;
pub(crate) mod scrub;
mod upkeep;

use std::path::Path;

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Result,
    event::Topic,
    storage::{self, Backup, BackupKind},
};

pub use self::{
    forget::Holdings,
    restore::{Restored, restore},
};
use crate::{
    Estate, Site,
    registry::Actor,
    store::{Keep, Tx, backup},
};

const ACTIVITY_DAYS: &str = "activity_days";

#[derive(Debug, Serialize, Type)]
pub struct Storage {
    /// Newest first.
    pub backups: Vec<Backup>,
    pub activity_days: u32,
}

/// Newest first. It needs no database, so it works when that is damaged.
pub fn backups(site: &Site) -> Vec<Backup> {
    backup::list(&site.database())
}

impl Estate {
    pub fn storage(&self) -> Result<Storage> {
        Ok(Storage { backups: backups(&self.site), activity_days: self.activity_days()? })
    }

    /// Writes a checked copy of the database to `to`, or else among the estate's own backups.
    pub fn back_up(&self, actor: &Actor, to: Option<&Path>) -> Result<Backup> {
        actor.must_be_owner("make a backup")?;
        self.back_up_as(BackupKind::Manual, to)
    }

    fn back_up_as(&self, kind: BackupKind, to: Option<&Path>) -> Result<Backup> {
        let made = backup::make(&self.site.database(), kind, to)?;
        // The event only wakes the window, so a database that can't be written still gives its backup.
        self.db.write(Keep::Activity, |tx| tx.estate_event(Topic::Storage, "A backup was made")).ok();
        Ok(made)
    }

    pub fn activity_days(&self) -> Result<u32> {
        Ok(self.db.get(ACTIVITY_DAYS)?.unwrap_or(storage::ACTIVITY_DAYS))
    }

    /// It takes effect at the next day's upkeep, which leaves time to mend a slip.
    pub fn set_activity_days(&self, actor: &Actor, days: u32) -> Result<()> {
        actor.must_be_owner("set how long activity is kept")?;
        let days = storage::activity_days(days)?;
        self.db.write(Keep::Fact, |tx| {
            tx.set(ACTIVITY_DAYS, &days)?;
            tx.estate_event(Topic::Storage, &format!("Activity is now kept for {days} days"))
        })
    }
}

/// Has the window fetch everything again.
fn all_changed(tx: &Tx, why: &str) -> Result<()> {
    Topic::ALL.iter().filter(|topic| **topic != Topic::Alerts).try_for_each(|it| tx.estate_event(*it, why))
}
