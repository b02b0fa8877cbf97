//! Whole copies of a database that others have open.
//!
//! They go page by page through SQLite. Copying the file would miss its log, and closing that file would drop this
//! process's locks on it. `VACUUM INTO` may renumber the rows that the search index names.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rusqlite::backup::{Backup as Transfer, StepResult};
use rusqlite::ffi;
use tempfile::TempDir;
use watchbill_core::base::time::{DAY, Timestamp};
use watchbill_core::model::storage::{Backup, BackupKind};
use watchbill_core::{Code, Error, Result};

use super::{masks, migrate};
use crate::db::store::{self, Db, Keep, PATIENT};
use crate::sys::files;

const FOLDER: &str = "backups";
const PARTIAL: &str = ".partial-";

/// A copy that nobody else knows of. Dropping it deletes it.
pub struct Scratch {
    pub db: Db,
    folder: TempDir,
}

impl Scratch {
    /// An empty database in `parent`.
    pub fn new(parent: &Path) -> Result<Self> {
        let made = tempfile::Builder::new().prefix(PARTIAL).tempdir_in(parent);
        let folder = made.map_err(|cause| Error::io("write in", parent, cause))?;
        let path = folder.path().join("estate.db");
        files::open_private(&path)?;
        Ok(Self { db: Db::connect(path, PATIENT)?, folder })
    }

    /// What `source` held at one moment. No writer waits for it.
    pub fn of(source: &Path, parent: &Path) -> Result<Self> {
        let mut copy = Self::new(parent)?;
        let from = Db::reader(source.to_owned(), PATIENT)?;
        let copied = Transfer::new(&from.connection, &mut copy.db.connection).and_then(|it| step(&it, -1));
        from.must_be_unchanged()?;
        copy.db.explained(copied).map(|()| copy)
    }

    /// Brings it up to this version's format, with no backup first.
    pub fn upgrade(&self) -> Result<()> {
        migrate::run(&self.db, PATIENT, false)
    }

    /// Leaves one synced file that needs no log, and hands it to `place`, which moves it.
    pub fn finish(self, place: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        self.db.batch("PRAGMA journal_mode = DELETE")?;
        self.close(place)
    }

    /// The same, for the file that is to be the estate's own.
    pub fn finish_for_use(self, place: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        // Leaving the log empties it into the file.
        self.db.batch("PRAGMA journal_mode = DELETE")?;
        self.db.batch("PRAGMA journal_mode = WAL")?;
        self.close(place)
    }

    fn close(self, place: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let (path, _folder) = (self.db.path.clone(), self.folder);
        drop(self.db);
        File::open(&path).and_then(|it| it.sync_all()).map_err(|cause| Error::io("write", &path, cause))?;
        place(&path)
    }
}

impl Db {
    /// Replaces all that is in this database, in one transaction. `before` runs under its write lock.
    pub fn replace_with<T>(&mut self, source: &Db, before: impl FnOnce() -> Result<T>) -> Result<T> {
        self.batch("PRAGMA synchronous = FULL")?;
        let explain = |cause| store::explain(&self.path, cause);
        let transfer = Transfer::new(&source.connection, &mut self.connection).map_err(explain)?;
        // A step of no pages takes the lock, and keeps it.
        step(&transfer, 0).map_err(explain)?;
        let outcome = before()?;
        step(&transfer, -1).map_err(explain)?;
        drop(transfer);
        self.trim_log();
        Ok(outcome)
    }
}

fn step(transfer: &Transfer, pages: i32) -> rusqlite::Result<()> {
    match transfer.step(pages)? {
        StepResult::Done | StepResult::More => Ok(()),
        _ => Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), None)),
    }
}

/// The backups' folder beside `database`, which is made if need be.
pub(crate) fn folder(database: &Path) -> Result<PathBuf> {
    let folder = database.with_file_name(FOLDER);
    files::make_private_folder(&folder).map(|()| folder)
}

/// Newest first.
pub(crate) fn list(database: &Path) -> Vec<Backup> {
    let read = |entry: fs::DirEntry| {
        let name = entry.file_name();
        let (at, kind) = name.to_str()?.strip_suffix(".db")?.split_once('-')?;
        let at = at.parse::<jiff::Timestamp>().ok()?.into();
        Some(Backup { path: entry.path(), kind: kind.parse().ok()?, at, bytes: entry.metadata().ok()?.len() })
    };
    let mut all: Vec<Backup> = entries(database).filter_map(read).collect();
    all.sort_by_key(|backup| std::cmp::Reverse(backup.at));
    all
}

/// Makes a backup in the estate's own folder, or else at `to`, and lets the oldest of its kind go.
pub(crate) fn make(database: &Path, kind: BackupKind, to: Option<&Path>) -> Result<Backup> {
    let at = crate::now();
    let path = match to {
        Some(path) => path.to_owned(),
        None => folder(database)?.join(format!("{}-{kind}.db", stamp(at))),
    };
    let parent = path.parent().unwrap_or(&path);
    must_be_new(&path)?;
    let copy = Scratch::of(database, parent)?;
    // The other two kinds are made under the write lock, where hooks wait.
    if matches!(kind, BackupKind::Daily | BackupKind::Manual) {
        copy.db.check_pages().map_err(|it| match it.code {
            Code::Corrupt => it.code.because(
                format!("The database {} is damaged, so no backup was made.", database.display()),
                it.hint,
            ),
            _ => it,
        })?;
    }
    copy.finish(|file| {
        must_be_new(&path)?;
        fs::rename(file, &path).map_err(|cause| Error::io("write", &path, cause))
    })?;
    let synced = File::open(parent).and_then(|it| it.sync_all()).and_then(|()| path.metadata());
    let bytes = synced.map_err(|cause| Error::io("write", &path, cause))?.len();
    // By its name the new one may be the oldest, if the clock has gone back.
    let others = list(database).into_iter().filter(|it| it.kind == kind && it.path != path);
    others.skip(kind.kept() - 1).for_each(|old| drop(fs::remove_file(old.path)));
    Ok(Backup { path, kind, at, bytes })
}

/// Masks the secrets in a backup, which keeps its format: the version that made it can still restore it.
pub(crate) fn mask(backup: &Path) -> Result<()> {
    let copy = Scratch::of(backup, backup.parent().unwrap_or(backup))?;
    copy.db.write(Keep::Activity, masks::apply)?;
    copy.db.wipe()?;
    copy.finish(|file| fs::rename(file, backup).map_err(|cause| Error::io("write", backup, cause)))
}

pub(crate) fn must_be_new(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(Code::Refused
            .because(format!("{} exists already.", path.display()), "Name a file that is not there yet.")),
        Err(_) => Ok(()),
    }
}

/// Deletes the copies that killed processes left unfinished.
pub(crate) fn clear_partial(database: &Path) {
    for entry in entries(database).filter(|it| it.file_name().to_string_lossy().starts_with(PARTIAL)) {
        let age = entry.metadata().and_then(|it| it.modified()).ok().and_then(|at| at.elapsed().ok());
        if age.is_some_and(|age| age > DAY / 24) {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}

/// A time that can be part of a file's name.
pub(crate) fn stamp(at: Timestamp) -> String {
    at.to_string().replace(['-', ':'], "")
}

fn entries(database: &Path) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(database.with_file_name(FOLDER)).into_iter().flatten().flatten()
}
