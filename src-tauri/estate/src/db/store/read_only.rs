//! Reading an estate that can't be written, as from a harness's sandbox.
//!
//! SQLite reads a database in WAL mode by way of two files beside it, and makes them if they are missing. Watchbill
//! leaves them in place, but another program that opens the database removes them, and a copy may lack them.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::{MAIN_DB, OpenFlags};
use watchbill_core::{Code, Result};

use super::{Db, Keep, Tx};

const FIRST_READ: &str = "SELECT count(*) FROM sqlite_schema";

impl Db {
    pub fn is_read_only(&self) -> bool {
        self.connection.is_readonly(MAIN_DB).unwrap_or(false)
    }

    /// For what a reader notes in passing. Where nothing can be written, the next door to look notes it.
    pub fn write_if_able(&self, keep: Keep, operation: impl FnOnce(&Tx) -> Result<()>) -> Result<()> {
        if self.is_read_only() { Ok(()) } else { self.write(keep, operation) }
    }

    /// A connection that needs to write nothing, not even beside the database.
    pub(in crate::db) fn reader(path: PathBuf, patience: Duration) -> Result<Self> {
        let shared = Self::connect_to(&path, path.clone(), OpenFlags::SQLITE_OPEN_READ_ONLY, patience)?;
        let unlocked_at = changed_at(&path);
        // Every open connection has the log's index, so with none there nobody is writing.
        let has = |ending: &str| beside(&path, ending).exists();
        let was_unused = !has("-shm") || !has("-wal");
        match shared.number(FIRST_READ, ()) {
            Err(error) if error.code == Code::ReadOnly && was_unused => drop(shared),
            outcome => return outcome.map(|_| shared),
        }
        // In exclusive mode the index is built in memory, and `unix-none` takes no lock for that.
        let how = if has("-wal") { "vfs=unix-none" } else { "immutable=1" };
        let escaped: String = path.as_os_str().as_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
        let alone = Self::connect_to(format!("file:{escaped}?{how}").as_ref(), path, flags, patience)?;
        let alone = Self { unlocked_at, ..alone };
        alone.batch("PRAGMA locking_mode = EXCLUSIVE")?;
        alone.number(FIRST_READ, ()).map(|_| alone)
    }

    /// A writer that comes later only adds to the log, until its checkpoint changes pages under this reader.
    pub(crate) fn must_be_unchanged(&self) -> Result<()> {
        if self.unlocked_at.is_some() && self.unlocked_at != changed_at(&self.path) {
            let message = format!("The database {} changed while it was being read.", self.path.display());
            return Err(Code::Stale.because(message, "Try again."));
        }
        Ok(())
    }
}

fn changed_at(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
