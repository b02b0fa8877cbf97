//! Whichever door finds the day's upkeep due starts a process for it.

use std::{path::PathBuf, time::Duration};

use watchbill_core::Result;
use watchbill_core::base::time::{DAY, Timestamp};
use watchbill_core::model::storage;

use crate::Estate;
use crate::db::store::{NOTE, Scrub, json};
use crate::sys::{files, process};

/// After a run that failed or was killed.
pub(crate) const RETRY: Duration = Duration::from_secs(3600);

/// Reads one small file and one row, unless the upkeep is due. A new estate's first is due in a day.
pub(crate) fn start_upkeep_if_due(estate: &Estate) {
    match files::read_json(&due_file(estate)) {
        _ if estate.layout.is_stage => {}
        _ if scrub_is_due(estate) && put_off_upkeep(estate, RETRY).is_ok() => {
            process::detach(&estate.layout, &["upkeep"]);
        }
        None => drop(put_off_upkeep(estate, DAY)),
        Some(at) if storage::is_due(at, crate::now()) && put_off_upkeep(estate, RETRY).is_ok() => {
            process::detach(&estate.layout, &["upkeep"]);
        }
        Some(_) => {}
    }
}

pub(crate) fn put_off_upkeep(estate: &Estate, by: Duration) -> Result<()> {
    files::replace(&due_file(estate), &json(&crate::now().plus(by))?)
}

fn due_file(estate: &Estate) -> PathBuf {
    estate.layout.estate.join("upkeep.due")
}

pub(crate) fn scrub_is_due(estate: &Estate) -> bool {
    let is_recent = |at: Timestamp| at <= crate::now() && crate::now().since(at) < RETRY;
    estate.db.get::<Scrub>(NOTE).is_ok_and(|note| note.is_some())
        && !estate.db.is_read_only()
        && !files::read_json(&scrub_failure(estate)).is_some_and(is_recent)
}

pub(crate) fn scrub_failure(estate: &Estate) -> PathBuf {
    estate.layout.estate.join("scrub.failed")
}
