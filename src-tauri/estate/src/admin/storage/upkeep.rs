//! The day's backup and pruning. Whichever door finds them due starts a process for them, and does not wait.

use std::{fs::File, thread, time::Duration};

use watchbill_core::Result;
use watchbill_core::base::time::{DAY, Timestamp};
use watchbill_core::model::storage::BackupKind;

use crate::db::{clock, open};
use crate::flows::upkeep::{self, RETRY};
use crate::{Estate, db::store::Keep, guard::undo, projects::project, sys::files, views::away};

const BATCH: i64 = 2000;
/// Longer than the first few sleeps of a hook that waits for the lock.
const BETWEEN_BATCHES: Duration = Duration::from_millis(15);

/// Pruning goes on when the backup fails for want of room, since it is what makes room.
pub(crate) fn run_upkeep(estate: &Estate) -> Result<()> {
    let lock = upkeep_lock(estate)?;
    if lock.try_lock().is_err() {
        return Ok(());
    }
    open::clear_partial(&estate.layout.database());
    // A retry must not push out the older days' backups.
    let is_todays = |at: Timestamp| at <= crate::now() && crate::now().since(at) < DAY - RETRY;
    if !super::backups(&estate.layout).iter().any(|it| it.kind == BackupKind::Daily && is_todays(it.at)) {
        match super::back_up_as(estate, BackupKind::Daily, None) {
            Err(error) if error.code == watchbill_core::Code::Full => {
                return prune(estate).and(Err(error));
            }
            outcome => outcome?,
        };
    }
    prune(estate)?;
    upkeep::put_off_upkeep(estate, DAY)
}

fn prune(estate: &Estate) -> Result<()> {
    project::projects(estate)?.iter().try_for_each(|it| open::apart(estate, undo::thin(estate, it)))?;
    let kept = DAY * super::activity_days(estate)?;
    let cutoff = clock::believed_time(estate).minus(kept);
    away::prune_away(estate, cutoff)?;
    delete_events(estate, "at < ?1", &cutoff.to_string())?;
    // The log has the pages as they were. If a reader is in the way, a later writer empties it.
    estate.db.empty_log().ok();
    Ok(())
}

/// Deletes the events that meet `condition`, a few at a time. The newest always stays: SQLite would give its
/// number out again, to an event that no reader's cursor would then reach.
pub(super) fn delete_events(estate: &Estate, condition: &str, value: &str) -> Result<()> {
    let newest = estate.db.number("SELECT max(seq) FROM events", ())?;
    let find = format!(
        "SELECT min(seq), max(seq) FROM
         (SELECT seq FROM events WHERE {condition} AND seq > ?2 AND seq < ?3 ORDER BY seq LIMIT {BATCH})"
    );
    let delete = format!("DELETE FROM events WHERE {condition} AND seq BETWEEN ?2 AND ?3");
    let ends = |row: &rusqlite::Row| Ok(row.get::<_, Option<i64>>(0)?.zip(row.get::<_, Option<i64>>(1)?));
    let mut done = 0;
    while let Some((first, last)) = estate.db.one(&find, (value, done, newest), ends)?.flatten() {
        estate.db.write(Keep::Activity, |tx| tx.run(&delete, (value, first, last)))?;
        done = last;
        thread::sleep(BETWEEN_BATCHES);
    }
    Ok(())
}

pub(super) fn upkeep_lock(estate: &Estate) -> Result<File> {
    files::open_private(&estate.layout.estate.join("upkeep.lock"))
}
