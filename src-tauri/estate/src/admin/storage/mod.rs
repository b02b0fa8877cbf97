//! Looking after what is stored: backups, restoring one, export, pruning, and removing a project's data.

mod export;
mod forget;
mod restore;
mod scrub;
mod upkeep;

use std::path::Path;

use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::base::Type;
use watchbill_core::model::storage::{self, Backup, BackupKind};
use watchbill_core::model::{event::Topic, point::PointsRoom};

use crate::db::store::{Keep, Tx};
use crate::{Estate, Layout, db::open, guard::points, projects::project};

pub use self::forget::Holdings;
pub(crate) use self::{
    export::export,
    forget::{forget, holdings, project_named},
    restore::{Restored, restore},
    scrub::scrub_if_due,
    upkeep::run_upkeep,
};

const ACTIVITY_DAYS: &str = "activity_days";

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Storage {
    /// Newest first.
    pub backups: Vec<Backup>,
    pub activity_days: u32,
    pub points: Vec<PointsRoom>,
}

/// Newest first. It needs no database, so it works when that is damaged.
pub fn backups(layout: &Layout) -> Vec<Backup> {
    open::list(&layout.database())
}

pub(crate) fn overview(estate: &Estate) -> Result<Storage> {
    let points = project::projects(estate)?.iter().filter_map(|it| points::room(estate, it).ok()).collect();
    Ok(Storage { backups: backups(&estate.layout), activity_days: activity_days(estate)?, points })
}

/// Writes a checked copy of the database to `to`, or else among the estate's own backups.
pub(crate) fn back_up(estate: &Estate, to: Option<&Path>) -> Result<Backup> {
    back_up_as(estate, BackupKind::Manual, to)
}

fn back_up_as(estate: &Estate, kind: BackupKind, to: Option<&Path>) -> Result<Backup> {
    let made = open::make(&estate.layout.database(), kind, to)?;
    // The event only wakes the window, so a database that can't be written still gives its backup.
    estate.db.write(Keep::Activity, |tx| tx.estate_event(Topic::Storage, "A backup was made")).ok();
    Ok(made)
}

fn activity_days(estate: &Estate) -> Result<u32> {
    Ok(estate.db.get(ACTIVITY_DAYS)?.unwrap_or(storage::ACTIVITY_DAYS))
}

/// It takes effect at the next day's upkeep, which leaves time to mend a slip.
pub(crate) fn set_activity_days(estate: &Estate, days: u32) -> Result<()> {
    let days = storage::activity_days(days)?;
    estate.db.write(Keep::Fact, |tx| {
        tx.set(ACTIVITY_DAYS, &days)?;
        tx.estate_event(Topic::Storage, &format!("Activity is now kept for {days} days"))
    })
}

/// Has the window fetch everything again.
fn all_changed(tx: &Tx, why: &str) -> Result<()> {
    Topic::ALL.iter().filter(|topic| **topic != Topic::Alerts).try_for_each(|it| tx.estate_event(*it, why))
}
