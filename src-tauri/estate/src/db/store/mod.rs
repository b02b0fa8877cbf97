//! A connection to the database, and the transactions that every operation runs in.

mod failure;
mod read_only;
mod rows;
mod unreadable;
mod wipe;

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{collections::BTreeSet, ops::Deref, os::unix::fs::MetadataExt};

use rusqlite::{Connection, OpenFlags, config::DbConfig};
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::{Code, Error, Result};

use crate::sys::files;

pub(crate) use self::{
    failure::{RESTORE, damage, explain},
    rows::{json, parsed, session_row, word},
    wipe::{NOTE, Scrub, call_for},
};

/// How long a command or the window waits for another writer.
pub(crate) const PATIENT: Duration = Duration::from_secs(10);
/// How long a hook waits, since an agent waits on it.
pub(crate) const BRIEF: Duration = Duration::from_secs(2);
/// With no connection left open, each hook reads the whole write-ahead log as it opens the database.
const WAL_BYTES: u64 = 128 * 1024;

pub struct Db {
    pub(in crate::db) connection: Connection,
    pub(in crate::db) path: PathBuf,
    /// The file that was at `path` when it was opened.
    inode: Option<u64>,
    /// When the file last changed, for a reader that could take no lock on it.
    unlocked_at: Option<SystemTime>,
    /// Set within [`Db::whole`].
    needs_every_row: Cell<bool>,
    /// Sessions that were saved idle with something to hear, for whoever ends the operation to wake.
    pub(crate) to_wake: RefCell<BTreeSet<SessionId>>,
}

/// What a power cut may cost. No crash of a process loses either kind.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    /// Synced before the operation returns.
    Fact,
    /// Not synced, so the last moments may be lost.
    Activity,
}

/// A write transaction, which holds the database's one write lock.
pub struct Tx<'a> {
    pub(in crate::db) db: &'a Db,
    pub now: Timestamp,
}

impl Deref for Tx<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        self.db
    }
}

impl Db {
    /// The estate's folder.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// SQLite falls back to reading where the file can't be written.
    pub(in crate::db) fn connect(path: PathBuf, patience: Duration) -> Result<Self> {
        Self::connect_to(&path, path.clone(), OpenFlags::SQLITE_OPEN_READ_WRITE, patience)
    }

    /// Opens or makes a database apart from the estate's own, whose freed pages can be given back to the disk.
    pub(crate) fn apart(path: PathBuf, schema: &str) -> Result<Self> {
        if !path.exists() {
            // It appears whole or not at all.
            let folder = path.parent().unwrap_or(&path);
            files::make_private_folder(folder)?;
            let failed = |cause| Error::io("make", &path, cause);
            let draft = tempfile::NamedTempFile::new_in(folder).map_err(failed)?;
            let set_up = format!(
                "PRAGMA synchronous = OFF; PRAGMA auto_vacuum = INCREMENTAL; {schema}; PRAGMA journal_mode = WAL"
            );
            Connection::open(draft.path())
                .and_then(|it| it.execute_batch(&set_up))
                .map_err(|cause| explain(&path, cause))?;
            draft.as_file().sync_all().map_err(failed)?;
            draft
                .persist_noclobber(&path)
                .map(drop)
                .or_else(|it| if path.exists() { Ok(()) } else { Err(failed(it.error)) })?;
        }
        Self::connect(path, PATIENT)
    }

    /// For a database made by [`Db::apart`].
    pub(crate) fn give_back_free_pages(&self) -> Result<()> {
        self.all("PRAGMA incremental_vacuum", (), |_| Ok(()))?;
        self.one("PRAGMA wal_checkpoint(TRUNCATE)", (), |_| Ok(())).map(drop)
    }

    /// `name` is the path, or a URI for it.
    fn connect_to(name: &Path, path: PathBuf, flags: OpenFlags, patience: Duration) -> Result<Self> {
        let inode = inode(&path);
        let connect = || {
            let connection = Connection::open_with_flags(name, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
            connection.busy_timeout(patience)?;
            // The last connection to close would otherwise checkpoint, and every hook is the last.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            // What is pruned is written over, and not only unlinked.
            connection.execute_batch("PRAGMA secure_delete = ON")?;
            Ok(connection)
        };
        let connection = connect().map_err(|cause| explain(&path, cause))?;
        Ok(Self {
            connection,
            path,
            inode,
            unlocked_at: None,
            needs_every_row: Cell::new(false),
            to_wake: RefCell::default(),
        })
    }

    pub(in crate::db) fn is_replaced(&self) -> bool {
        inode(&self.path) != self.inode
    }

    /// A write to a file that has been set aside would be confirmed, and lost.
    fn must_be_in_place(&self) -> Result<()> {
        if self.is_replaced() {
            let message = format!("The database {} was moved while it was open.", self.path.display());
            return Err(Code::Stale.because(message, "Nothing was stored. Try again."));
        }
        Ok(())
    }

    /// Commits if `operation` succeeds, and changes nothing if it does not.
    pub fn write<T>(&self, keep: Keep, operation: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        let (mut operation, mut value) = (Some(operation), None);
        self.transact(keep, &mut |tx| {
            operation.take().map_or(Ok(()), |it| it(tx).map(|it| value = Some(it)))
        })?;
        value.ok_or_else(|| Error::internal("a transaction gave no result"))
    }

    /// Not generic, so that it is compiled once and not for each operation.
    fn transact(&self, keep: Keep, operation: &mut dyn FnMut(&Tx) -> Result<()>) -> Result<()> {
        self.batch(match keep {
            Keep::Fact => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            Keep::Activity => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        })?;
        let outcome = self.must_be_in_place().and_then(|()| operation(&Tx { db: self, now: crate::now() }));
        let outcome = outcome.and_then(|()| self.batch("COMMIT"));
        if self.connection.is_autocommit() {
            self.trim_log();
        } else {
            self.batch("ROLLBACK")?;
        }
        outcome
    }

    /// A checkpoint that meets another connection is left to the next writer, rather than waited for.
    pub(in crate::db) fn trim_log(&self) {
        let log = self.path.with_extension("db-wal");
        if log.metadata().is_ok_and(|metadata| metadata.len() > WAL_BYTES) {
            let patience = self.one("PRAGMA busy_timeout", (), |row| row.get::<_, u32>(0)).ok().flatten();
            self.batch("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)").ok();
            self.connection.busy_timeout(patience.map_or(BRIEF, |ms| Duration::from_millis(ms.into()))).ok();
        }
    }

    /// Takes the write lock, and changes nothing.
    pub fn check_writing(&self) -> Result<()> {
        self.write(Keep::Activity, |tx| {
            tx.run("UPDATE named SET doc = doc WHERE name = 'host_id'", ()).map(drop)
        })
    }

    pub fn check_pages(&self) -> Result<()> {
        let found = self.one("PRAGMA integrity_check(1)", (), |row| row.get::<_, String>(0))?;
        found.filter(|it| it != "ok").map_or(Ok(()), |found| Err(damage(&self.path, found)))
    }

    /// Changes whenever another connection commits.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.one("PRAGMA data_version", (), |row| row.get(0))?.unwrap_or_default())
    }

    pub(in crate::db) fn batch(&self, sql: &str) -> Result<()> {
        self.explained(self.connection.execute_batch(sql))
    }

    pub(in crate::db) fn explained<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        self.must_be_unchanged()?;
        outcome.map_err(|cause| explain(&self.path, cause))
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.ino())
}
