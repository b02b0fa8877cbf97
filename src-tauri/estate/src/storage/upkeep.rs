//! The day's backup and pruning. Whichever door finds them due starts a process for them, and does not wait.

use std::{fs::File, path::PathBuf, thread, time::Duration};

use watchbill_core::{
    Result,
    storage::{self, BackupKind, DAY},
    time::Timestamp,
};

use crate::{
    Estate, files, process,
    store::{Keep, backup, json},
};

/// After a run that failed or was killed.
const RETRY: Duration = Duration::from_secs(3600);
const BATCH: i64 = 2000;
/// Longer than the first few sleeps of a hook that waits for the lock.
const BETWEEN_BATCHES: Duration = Duration::from_millis(15);

impl Estate {
    /// Reads one small file and one row, unless the upkeep is due. A new estate's first is due in a day.
    pub(crate) fn start_upkeep_if_due(&self) {
        match files::read_json(&self.due_file()) {
            _ if self.site.is_stage => {}
            _ if self.scrub_is_due() && self.put_off_upkeep(RETRY).is_ok() => {
                process::detach(&self.site, &["upkeep"]);
            }
            None => drop(self.put_off_upkeep(DAY)),
            Some(at) if storage::is_due(at, crate::now()) && self.put_off_upkeep(RETRY).is_ok() => {
                process::detach(&self.site, &["upkeep"]);
            }
            Some(_) => {}
        }
    }

    /// Pruning goes on when the backup fails for want of room, since it is what makes room.
    pub fn run_upkeep(&self) -> Result<()> {
        let lock = self.upkeep_lock()?;
        if lock.try_lock().is_err() {
            return Ok(());
        }
        backup::clear_partial(&self.site.database());
        // A retry must not push out the older days' backups.
        let is_todays = |at: Timestamp| at <= crate::now() && crate::now().since(at) < DAY - RETRY;
        if !super::backups(&self.site).iter().any(|it| it.kind == BackupKind::Daily && is_todays(it.at)) {
            match self.back_up_as(BackupKind::Daily, None) {
                Err(error) if error.code == watchbill_core::Code::Full => {
                    return self.prune().and(Err(error));
                }
                outcome => outcome?,
            };
        }
        self.prune()?;
        self.put_off_upkeep(DAY)
    }

    fn prune(&self) -> Result<()> {
        self.date_stray_work()?;
        let kept = DAY * self.activity_days()?;
        let cutoff = self.believed_time().minus(kept);
        self.prune_away(cutoff)?;
        self.delete_events("at < ?1", &cutoff.to_string())?;
        // The log has the pages as they were. If a reader is in the way, a later writer empties it.
        self.db.empty_log().ok();
        Ok(())
    }

    /// Deletes the events that meet `condition`, a few at a time. The newest always stays: SQLite would give its
    /// number out again, to an event that no reader's cursor would then reach.
    pub(super) fn delete_events(&self, condition: &str, value: &str) -> Result<()> {
        let newest = self.db.number("SELECT max(seq) FROM events", ())?;
        let find = format!(
            "SELECT min(seq), max(seq) FROM
             (SELECT seq FROM events WHERE {condition} AND seq > ?2 AND seq < ?3 ORDER BY seq LIMIT {BATCH})"
        );
        let delete = format!("DELETE FROM events WHERE {condition} AND seq BETWEEN ?2 AND ?3");
        let ends = |row: &rusqlite::Row| Ok(row.get::<_, Option<i64>>(0)?.zip(row.get::<_, Option<i64>>(1)?));
        let mut done = 0;
        while let Some((first, last)) = self.db.one(&find, (value, done, newest), ends)?.flatten() {
            self.db.write(Keep::Activity, |tx| tx.run(&delete, (value, first, last)))?;
            done = last;
            thread::sleep(BETWEEN_BATCHES);
        }
        Ok(())
    }

    fn put_off_upkeep(&self, by: Duration) -> Result<()> {
        files::replace(&self.due_file(), &json(&crate::now().plus(by))?)
    }

    pub(super) fn upkeep_lock(&self) -> Result<File> {
        files::open_private(&self.site.estate.join("upkeep.lock"))
    }

    fn due_file(&self) -> PathBuf {
        self.site.estate.join("upkeep.due")
    }
}
