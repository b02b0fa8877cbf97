//! The database: opening it, and the transactions that every operation runs in.

pub mod aside;
pub mod backup;
mod disk;
mod failure;
mod masks;
mod migrate;
mod read_only;
mod rows;
mod unreadable;
mod wipe;

use std::{
    cell::Cell,
    ops::Deref,
    os::unix::fs::MetadataExt,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use rusqlite::{Connection, OpenFlags, config::DbConfig};
use watchbill_core::{Code, Error, Result, time::Timestamp};

pub use self::rows::{json, parsed, word};
use crate::{Estate, Site, files};

/// How long a command or the window waits for another writer.
const PATIENT: Duration = Duration::from_secs(10);
/// How long a hook waits, since an agent waits on it.
const BRIEF: Duration = Duration::from_secs(2);
/// With no connection left open, each hook reads the whole write-ahead log as it opens the database.
const WAL_BYTES: u64 = 256 * 1024;

pub struct Db {
    connection: Connection,
    path: PathBuf,
    /// The file that was at `path` when it was opened.
    inode: Option<u64>,
    /// When the file last changed, for a reader that could take no lock on it.
    unlocked_at: Option<SystemTime>,
    /// Set within [`Db::whole`].
    needs_every_row: Cell<bool>,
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
    db: &'a Db,
    pub now: Timestamp,
}

impl Deref for Tx<'_> {
    type Target = Db;

    fn deref(&self) -> &Db {
        self.db
    }
}

impl Estate {
    /// Opens the estate, making it if there is none.
    pub fn open(site: Site) -> Result<Self> {
        if let Some(estate) = Self::open_or_set_aside(&site, PATIENT)? {
            estate.scrub_if_due();
            return Ok(estate);
        }
        disk::must_be_local(&site.database())?;
        files::open_private(&site.database())?;
        Ok(Self { db: Db::open(site.database(), PATIENT)?, site })
    }

    /// Opens the estate for a hook, which never makes one.
    pub(crate) fn open_existing(site: &Site) -> Result<Option<Self>> {
        Self::open_or_set_aside(site, BRIEF)
    }

    /// Neither makes a database nor moves one.
    pub(crate) fn open_as_found(site: &Site) -> Result<Option<Self>> {
        Self::open_within(site, PATIENT)
    }

    /// For a connection that is kept open: follows a restore that has put a new file in place, and says if it did.
    pub fn reopen_if_replaced(&mut self) -> Result<bool> {
        let is_replaced = self.db.is_replaced();
        if is_replaced && let Some(estate) = Self::open_as_found(&self.site)? {
            *self = estate;
            return Ok(true);
        }
        Ok(false)
    }

    fn open_or_set_aside(site: &Site, patience: Duration) -> Result<Option<Self>> {
        let damage = match Self::open_within(site, patience) {
            Err(error) if error.code == Code::Corrupt && site.database().exists() => error,
            opened => return opened,
        };
        let Ok(mover) = aside::Mover::take(site) else { return Err(damage) };
        // A restore may have ended since the first look.
        match Self::open_within(site, patience) {
            Err(error) if error.code == Code::Corrupt => {
                Err(mover.set_aside().ok().and_then(|_| aside::refusal(site)).unwrap_or(error))
            }
            opened => opened,
        }
    }

    fn open_within(site: &Site, patience: Duration) -> Result<Option<Self>> {
        let path = site.database();
        if !path.try_exists().map_err(|cause| Error::io("open", &path, cause))? {
            return aside::refusal(site).map_or(Ok(None), Err);
        }
        if aside::is_emptied(&path) {
            return Err(failure::damage(&path, "its file is empty".to_owned()));
        }
        Ok(Some(Self { db: Db::open(path, patience)?, site: site.clone() }))
    }
}

impl Site {
    /// There is a database, or a damaged one waits to be restored.
    pub fn has_estate(&self) -> bool {
        self.database().exists() || aside::refusal(self).is_some()
    }
}

impl Db {
    fn open(path: PathBuf, patience: Duration) -> Result<Self> {
        disk::must_be_local(&path)?;
        let db = Self::connect(path.clone(), patience)?;
        match migrate::run(&db, patience, true) {
            Err(error) if error.code == Code::ReadOnly => {
                drop(db);
                let db = Self::reader(path, patience).map_err(|_| error)?;
                migrate::run(&db, patience, true).map(|()| db)
            }
            outcome => outcome.map(|()| db),
        }
    }

    /// SQLite falls back to reading where the file can't be written.
    fn connect(path: PathBuf, patience: Duration) -> Result<Self> {
        Self::connect_to(&path, path.clone(), OpenFlags::SQLITE_OPEN_READ_WRITE, patience)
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
        let connection = connect().map_err(|cause| failure::explain(&path, cause))?;
        Ok(Self { connection, path, inode, unlocked_at: None, needs_every_row: Cell::new(false) })
    }

    fn is_replaced(&self) -> bool {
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
        self.batch(match keep {
            Keep::Fact => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            Keep::Activity => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        })?;
        let outcome = self.must_be_in_place().and_then(|()| operation(&Tx { db: self, now: crate::now() }));
        let outcome = outcome.and_then(|value| self.batch("COMMIT").map(|()| value));
        if self.connection.is_autocommit() {
            self.trim_log();
        } else {
            self.batch("ROLLBACK")?;
        }
        outcome
    }

    /// A checkpoint that meets another connection is left to the next writer, rather than waited for.
    fn trim_log(&self) {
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
        found.filter(|it| it != "ok").map_or(Ok(()), |damage| Err(failure::damage(&self.path, damage)))
    }

    /// Changes whenever another connection commits.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.one("PRAGMA data_version", (), |row| row.get(0))?.unwrap_or_default())
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.explained(self.connection.execute_batch(sql))
    }

    fn explained<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        self.must_be_unchanged()?;
        outcome.map_err(|cause| failure::explain(&self.path, cause))
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.metadata().ok().map(|metadata| metadata.ino())
}
