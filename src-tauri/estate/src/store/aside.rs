//! A database that can't be used is moved, whole and unchanged, to a folder of its own.
//!
//! A note stays in its place. Without one, hooks would take the estate for unconnected and stop nothing, and the
//! next command would start an empty one.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use watchbill_core::{Code, Error, Result};

use super::{backup::stamp, failure::RESTORE};
use crate::{Site, files};

/// The right to move the database file, or to put another in its place.
pub struct Mover<'a> {
    site: &'a Site,
    _lock: File,
}

impl<'a> Mover<'a> {
    /// It never waits, since a hook may be asking.
    pub fn take(site: &'a Site) -> Result<Self> {
        let lock = files::open_private(&site.estate.join("restore.lock"))?;
        lock.try_lock().map_err(|_| {
            Code::Locked.because("Another program is restoring the database.", "Wait for it to finish.")
        })?;
        Ok(Self { site, _lock: lock })
    }

    /// Returns the folder that holds the old database, if there was one. A crash midway is finished by the next call.
    pub fn set_aside(&self) -> Result<Option<PathBuf>> {
        let database = self.site.database();
        let folder = match noted(self.site) {
            _ if database.exists() => self.site.estate.join("set-aside").join(stamp(crate::now())),
            Some(folder) => folder,
            None if database.with_extension("db-wal").exists() => {
                self.site.estate.join("set-aside").join(stamp(crate::now()))
            }
            None => return Ok(None),
        };
        files::make_private_folder(&folder)?;
        files::replace(&note(self.site), &folder.file_name().unwrap_or_default().to_string_lossy())?;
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
        let database = self.site.database();
        let moved = fs::rename(sound, &database).and_then(|()| File::open(&self.site.estate)?.sync_all());
        moved.map_err(|cause| Error::io("write", &database, cause))?;
        fs::remove_file(note(self.site)).ok();
        Ok(())
    }
}

impl super::Db {
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

/// Why there is no database, if one was set aside.
pub fn refusal(site: &Site) -> Option<Error> {
    let message = |folder: PathBuf| {
        format!("The database is damaged, and was set aside unchanged in {}.", folder.display())
    };
    noted(site).map(|folder| Code::Corrupt.because(message(folder), RESTORE))
}

/// SQLite would take an emptied file for a new database, and delete its log.
pub fn is_emptied(database: &Path) -> bool {
    let is_empty = || database.metadata().is_ok_and(|it| it.len() == 0);
    // A new database gets its first page before its log gets anything.
    is_empty() && database.with_extension("db-wal").metadata().is_ok_and(|it| it.len() > 0) && is_empty()
}

fn noted(site: &Site) -> Option<PathBuf> {
    fs::read_to_string(note(site)).ok().map(|name| site.estate.join("set-aside").join(name))
}

fn note(site: &Site) -> PathBuf {
    site.estate.join("estate.damaged")
}
