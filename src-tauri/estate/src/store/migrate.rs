//! Brings the database up to this version's format. Migrations only add, and a released one never changes.

use std::{
    thread,
    time::{Duration, Instant},
};

use watchbill_core::{Code, Result, storage::BackupKind};

use super::{Db, Keep, backup};

const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-control-room.sql"),
    include_str!("migrations/2-memory.sql"),
    include_str!("migrations/3-handoffs.sql"),
    include_str!("migrations/4-tasks.sql"),
    include_str!("migrations/5-peers.sql"),
];
/// What was written before this format has yet to be indexed, which SQL alone cannot do.
const FIRST_WITH_SEARCH: usize = 5;

pub fn run(db: &Db, patience: Duration, backs_up: bool) -> Result<()> {
    if pending(db)?.is_empty() {
        return Ok(());
    }
    // The first switch to WAL does not wait for other connections as other statements do.
    let started = Instant::now();
    while let Err(error) = db.batch("PRAGMA journal_mode = WAL") {
        if error.code != Code::Locked || started.elapsed() > patience {
            return Err(error);
        }
        thread::sleep(Duration::from_millis(5));
    }
    db.write(Keep::Fact, |tx| {
        // Another process may have migrated while this one waited for the lock.
        let pending = pending(tx)?;
        // Under the lock, so that it is made once and misses nothing. If it fails, so does the migration.
        if backs_up && (1..MIGRATIONS.len()).contains(&pending.len()) {
            backup::make(&db.path, BackupKind::Migration, None)?;
        }
        for migration in pending {
            tx.batch(migration)?;
        }
        if MIGRATIONS.len() - pending.len() < FIRST_WITH_SEARCH {
            crate::search::rebuild(tx)?;
        }
        tx.batch(&format!("PRAGMA user_version = {}", MIGRATIONS.len()))
    })
}

fn pending(db: &Db) -> Result<&'static [&'static str]> {
    let version = db.number("PRAGMA user_version", ())?;
    usize::try_from(version).ok().and_then(|done| MIGRATIONS.get(done..)).ok_or_else(|| {
        Code::Newer.because(
            format!(
                "The database {} was written by a newer Watchbill: its format is {version}, and this one reads up to {}.",
                db.path.display(),
                MIGRATIONS.len()
            ),
            "It was left as it is. Upgrade Watchbill, or `watchbill restore` the backup from before its migration.",
        )
    })
}
