//! A database that can't be used is moved, whole and unchanged, to a folder of its own.
//!
//! A note stays in its place. Without one, hooks would take the estate for unconnected and stop nothing, and the
//! next command would start an empty one.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use watchbill_core::{Code, Error, Result};

use super::backup::stamp;
use crate::{Layout, db::store::RESTORE, sys::files};

/// The right to move the database file, or to put another in its place.
pub struct Mover<'a> {
    layout: &'a Layout,
    _lock: File,
}

impl<'a> Mover<'a> {
    /// It never waits, since a hook may be asking.
    pub fn take(layout: &'a Layout) -> Result<Self> {
        let lock = files::open_private(&layout.estate.join("restore.lock"))?;
        lock.try_lock().map_err(|_| {
            Code::Locked.because("Another program is restoring the database.", "Wait for it to finish.")
        })?;
        Ok(Self { layout, _lock: lock })
    }

    /// Returns the folder that holds the old database, if there was one. A crash midway is finished by the next call.
    pub fn set_aside(&self) -> Result<Option<PathBuf>> {
        let database = self.layout.database();
        let folder = match noted(self.layout) {
            _ if database.exists() => self.layout.estate.join("set-aside").join(stamp(crate::now())),
            Some(folder) => folder,
            None if database.with_extension("db-wal").exists() => {
                self.layout.estate.join("set-aside").join(stamp(crate::now()))
            }
            None => return Ok(None),
        };
        files::make_private_folder(&folder)?;
        files::replace(&note(self.layout), &folder.file_name().unwrap_or_default().to_string_lossy())?;
        // The database goes first, so that nobody can open it without its log.
        for from in ["db", "db-wal", "db-shm"].map(|ending| database.with_extension(ending)) {
            let to = folder.join(from.file_name().unwrap_or_default());
            // What is there already is the real one. This was left by a program that opened too late to write.
            match if to.exists() { fs::remove_file(&from) } else { fs::rename(&from, &to) } {
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
                    return Err(Error::io("move", &from, cause));
                }
                _ => {}
            }
        }
        Ok(Some(folder))
    }

    /// Call it after `set_aside`.
    pub fn put(&self, sound: &Path) -> Result<()> {
        let database = self.layout.database();
        let moved = fs::rename(sound, &database).and_then(|()| File::open(&self.layout.estate)?.sync_all());
        moved.map_err(|cause| Error::io("write", &database, cause))?;
        fs::remove_file(note(self.layout)).ok();
        Ok(())
    }
}

/// Why there is no database, if one was set aside.
pub(super) fn refusal(layout: &Layout) -> Option<Error> {
    let message = |folder: PathBuf| {
        format!("The database is damaged, and was set aside unchanged in {}.", folder.display())
    };
    noted(layout).map(|folder| Code::Corrupt.because(message(folder), RESTORE))
}

/// SQLite would take an emptied file for a new database, and delete its log.
pub(super) fn is_emptied(database: &Path) -> bool {
    let is_empty = || database.metadata().is_ok_and(|it| it.len() == 0);
    // A new database gets its first page before its log gets anything.
    is_empty() && database.with_extension("db-wal").metadata().is_ok_and(|it| it.len() > 0) && is_empty()
}

fn noted(layout: &Layout) -> Option<PathBuf> {
    fs::read_to_string(note(layout)).ok().map(|name| layout.estate.join("set-aside").join(name))
}

fn note(layout: &Layout) -> PathBuf {
    layout.estate.join("estate.damaged")
}
