//! The database: opening it, and the transactions that every operation runs in.

mod failure;
mod migrate;
mod rows;

use std::{
    ops::Deref,
    path::{Path, PathBuf},
    time::Duration,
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
        let path = site.database();
        if !path.exists() {
            files::open_private(&path)?;
        }
        Ok(Self { db: Db::open(path, PATIENT)?, site })
    }

    /// Opens the estate for a hook, which never makes one.
    pub(crate) fn open_existing(site: &Site) -> Result<Option<Self>> {
        let path = site.database();
        if !path.try_exists().map_err(|cause| Error::io("open", &path, cause))? {
            return Ok(None);
        }
        Ok(Some(Self { db: Db::open(path, BRIEF)?, site: site.clone() }))
    }
}

impl Db {
    fn open(path: PathBuf, patience: Duration) -> Result<Self> {
        refuse_network_disk(&path)?;
        let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connect = || {
            let connection = Connection::open_with_flags(&path, flags)?;
            connection.busy_timeout(patience)?;
            // The last connection to close would otherwise checkpoint, and every hook is the last.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
            Ok(connection)
        };
        let db = Self { connection: connect().map_err(|cause| failure::explain(&path, cause))?, path };
        migrate::run(&db, patience)?;
        Ok(db)
    }

    /// Commits if `operation` succeeds, and changes nothing if it does not.
    pub fn write<T>(&self, keep: Keep, operation: impl FnOnce(&Tx) -> Result<T>) -> Result<T> {
        self.batch(match keep {
            Keep::Fact => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            Keep::Activity => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        })?;
        let outcome = operation(&Tx { db: self, now: crate::now() });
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

    /// Reads every page, and takes the write lock.
    pub fn check_soundness(&self) -> Result<()> {
        match self
            .one("PRAGMA integrity_check(1)", (), |row| row.get::<_, String>(0))?
            .filter(|found| found != "ok")
        {
            Some(damage) => {
                let corrupt = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
                self.explained(Err(rusqlite::Error::SqliteFailure(corrupt, Some(damage))))
            }
            None => self.write(Keep::Activity, |tx| {
                tx.run("UPDATE named SET doc = doc WHERE name = 'host_id'", ()).map(drop)
            }),
        }
    }

    /// Changes whenever another connection commits.
    pub fn data_version(&self) -> Result<i64> {
        Ok(self.one("PRAGMA data_version", (), |row| row.get(0))?.unwrap_or_default())
    }

    fn batch(&self, sql: &str) -> Result<()> {
        self.explained(self.connection.execute_batch(sql))
    }

    fn explained<T>(&self, outcome: rusqlite::Result<T>) -> Result<T> {
        outcome.map_err(|cause| failure::explain(&self.path, cause))
    }
}

/// SQLite's write-ahead log needs shared memory, which a network file system does not give.
fn refuse_network_disk(path: &Path) -> Result<()> {
    if is_on_network(path) {
        return Err(Code::Unsupported.because(
            format!("{} is on a network file system, where SQLite can lose data.", path.display()),
            "Set WATCHBILL_HOME to a folder on a local disk.",
        ));
    }
    Ok(())
}

#[cfg(target_os = "linux")]
fn is_on_network(path: &Path) -> bool {
    // NFS, SMB, CIFS, SMB2, AFS, Coda and Ceph, as statfs(2) numbers them.
    const NETWORK: &[u32] =
        &[0x6969, 0x517b, 0xff53_4d42, 0xfe53_4d42, 0x5346_414f, 0x7375_7245, 0x00c3_6400];
    rustix::fs::statfs(path).is_ok_and(|disk| NETWORK.contains(&(disk.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_on_network(path: &Path) -> bool {
    const MNT_LOCAL: u32 = 0x1000;
    rustix::fs::statfs(path).is_ok_and(|disk| disk.f_flags as u32 & MNT_LOCAL == 0)
}
