//! Brings the database up to this version's format. Migrations only add, and a released one never changes.

use std::thread;
use std::time::{Duration, Instant};

use watchbill_core::model::storage::BackupKind;
use watchbill_core::{Code, Result};

use super::{backup, masks};
use crate::db::index;
use crate::db::rule_files::{self, Projects};
use crate::db::store::{self, Db, Keep, Scrub, Tx};

const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1-control-room.sql"),
    include_str!("migrations/2-memory.sql"),
    include_str!("migrations/3-handoffs.sql"),
    include_str!("migrations/4-tasks.sql"),
    include_str!("migrations/5-peers.sql"),
    include_str!("migrations/6-prices-and-masks.sql"),
];

/// What was written before this format has yet to be indexed, which SQL alone cannot do.
const FIRST_WITH_SEARCH: usize = 5;
/// What was written before this format may hold secrets in clear.
const FIRST_WITH_MASKS: usize = 6;

pub(super) fn run(db: &Db, patience: Duration, backs_up: bool) -> Result<()> {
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
    // A hook that can't wait this out goes by the rules' files, which an older format did not keep. Whoever holds the
    // lock has had no time to write them yet, or is an older program.
    let is_old = backs_up && pending(db)?.len() < MIGRATIONS.len();
    let keep_rules = |tx: &Tx| rule_files::rebuild(tx);
    if is_old && Projects::read(db.folder()).is_none() {
        keep_rules(&Tx { db, now: crate::now() }).ok();
    }
    db.write(Keep::Fact, |tx| {
        // Another process may have migrated while this one waited for the lock.
        let pending = pending(tx)?;
        // Under the lock, so that it is made once and misses nothing. If it fails, so does the migration.
        if backs_up && (1..MIGRATIONS.len()).contains(&pending.len()) {
            keep_rules(tx)?;
            backup::make(&db.path, BackupKind::Migration, None)?;
        }
        for migration in pending {
            tx.batch(migration)?;
        }
        let format = MIGRATIONS.len() - pending.len();
        if (1..FIRST_WITH_MASKS).contains(&format) {
            masks::apply(tx)?;
            store::call_for(tx, Scrub::Secrets)?;
        }
        if format < FIRST_WITH_SEARCH {
            index::rebuild(tx)?;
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
