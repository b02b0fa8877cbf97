//! How the estate reads and writes ordinary files.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::time::{Duration, Instant};
use std::{path::Path, thread};

use serde::de::DeserializeOwned;
use watchbill_core::base::{limits, text};
use watchbill_core::{Error, Result};

/// Opens a file that only this user can read, making it and its folder if need be.
pub(crate) fn open_private(path: &Path) -> Result<File> {
    let open = || {
        private_folder(path.parent().unwrap_or(path))?;
        OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)
    };
    open().map_err(|cause| Error::io("open", path, cause))
}

/// Replaces a file in one step, so that a crash leaves the old content or the new. A symlink at `path` is
/// replaced and not followed: a cloned repository could point one anywhere.
pub fn replace(path: &Path, content: &str) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content.as_bytes())?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

/// As `replace`, for a caller that has `staging` to itself. What a killed writer left there is cleared away.
pub(crate) fn replace_by_way_of(staging: &Path, path: &Path, content: &str) -> Result<()> {
    let write = || {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        fs::remove_file(staging).ok();
        let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(staging)?;
        file.write_all(content.as_bytes())?;
        fs::rename(staging, path)
    };
    write().map_err(|cause| Error::io("write", path, cause))
}

/// Whether the file's lock was had in time.
pub(crate) fn lock_within(file: &File, patience: Duration) -> bool {
    within(patience, || file.try_lock().is_ok())
}

/// The same, for a lock that others may share.
pub(crate) fn share_within(file: &File, patience: Duration) -> bool {
    within(patience, || file.try_lock_shared().is_ok())
}

fn within(patience: Duration, succeeds: impl Fn() -> bool) -> bool {
    let started = Instant::now();
    while !succeeds() {
        if started.elapsed() > patience {
            return false;
        }
        thread::sleep(Duration::from_millis(2));
    }
    true
}

/// A file that people edit, without what their editor added. `None` if there is no such file.
pub(crate) fn read_edited(path: &Path) -> Result<Option<String>> {
    let size = match path.metadata() {
        Ok(metadata) if metadata.is_file() => metadata.len(),
        Ok(_) => return Err(Error::io("read", path, "it is not a plain file")),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(Error::io("read", path, cause)),
    };
    limits::within(&path.display().to_string(), size as usize, limits::EDITED_FILE)?;
    let content = File::open(path).and_then(|file| io::read_to_string(file.take(size)));
    Ok(Some(text::as_typed(&content.map_err(|cause| Error::io("read", path, cause))?)))
}

/// Makes a folder that only this user can enter, with any that are missing above it.
pub(crate) fn make_private_folder(folder: &Path) -> Result<()> {
    private_folder(folder).map_err(|cause| Error::io("make", folder, cause))
}

fn private_folder(folder: &Path) -> io::Result<()> {
    fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)
}

/// One of the estate's own small files. `None` if it is missing or damaged.
pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

pub(crate) fn diff(before: &str, after: &str) -> String {
    similar::TextDiff::from_lines(before, after).unified_diff().missing_newline_hint(false).to_string()
}

/// Whether the folder exists, and its path leads through no link.
pub(crate) fn is_direct(folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|real| real == folder)
}

/// `None` also for a path that could only be reached through a link.
pub(crate) fn look_directly(path: &Path) -> Option<fs::Metadata> {
    path.symlink_metadata().ok().filter(|_| path.parent().is_none_or(is_direct))
}
