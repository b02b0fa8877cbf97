//! What a point holds of one path.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use rusqlite::Row;
use watchbill_core::model::point::WhyUnsaved;

/// The author of what Watchbill writes for a worker, such as a conflict's markers. Losing that loses nobody's work.
pub(super) const NOBODY: &str = "watchbill";

/// Stored by number. Those from `Git` on are few, and have an index of their own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Folder,
    File,
    Link,
    /// Where a repository's branches point, and what is staged in it.
    Git,
    /// Commits and staged content, as git packs them.
    Pack,
    /// A folder that git ignores, and that a tool is proved to have made.
    Made,
    /// Another worktree, or the estate.
    Apart,
    Unsaved,
}

const KINDS: [Kind; 8] =
    [Kind::Folder, Kind::File, Kind::Link, Kind::Git, Kind::Pack, Kind::Made, Kind::Apart, Kind::Unsaved];

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Entry {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    /// The hashes of its chunks, a link's target, or the word for why it is not saved.
    pub content: Vec<u8>,
}

impl Entry {
    pub fn bare(kind: Kind, mode: u32) -> Self {
        Self { kind, mode, size: 0, content: Vec::new() }
    }

    pub fn unsaved(why: WhyUnsaved, size: u64) -> Self {
        Self { size, content: why.as_str().into(), ..Self::bare(Kind::Unsaved, 0) }
    }

    pub fn why_unsaved(&self) -> Option<WhyUnsaved> {
        str::from_utf8(&self.content).ok().filter(|_| self.kind == Kind::Unsaved)?.parse().ok()
    }

    pub fn has_content(&self) -> bool {
        matches!(self.kind, Kind::File | Kind::Link)
    }

    /// The point knows nothing of what is in it, or beneath it.
    pub fn is_opaque(&self) -> bool {
        matches!(self.kind, Kind::Made | Kind::Apart | Kind::Unsaved)
    }
}

/// A folder is filed in itself, with no name. What git holds is filed under a name with a slash, which no file has.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    pub folder: PathBuf,
    pub name: OsString,
}

impl Key {
    pub fn of_folder(path: &Path) -> Self {
        Self { folder: path.to_owned(), name: OsString::new() }
    }

    pub fn of_file(path: &Path) -> Option<Self> {
        Some(Self { folder: path.parent()?.to_owned(), name: path.file_name()?.to_owned() })
    }

    pub fn of_git(repository: &Path, name: &str) -> Self {
        Self { folder: repository.to_owned(), name: format!("/{name}").into() }
    }

    pub fn is_gits(&self) -> bool {
        self.name.as_bytes().starts_with(b"/")
    }

    pub fn path(&self) -> PathBuf {
        if self.name.is_empty() || self.is_gits() {
            self.folder.clone()
        } else {
            self.folder.join(&self.name)
        }
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Version {
    pub row: i64,
    pub key: Key,
    pub entry: Entry,
    /// A hash of what stat said. 0 where that can't be trusted to change with the content.
    pub stamp: i64,
    /// The session that made every change since `base`.
    pub author: Option<String>,
    /// The content that its author first found there, if there was a file. For a state of git's that is marked as
    /// wiped, the names in its index that were, each ending in a NUL.
    pub base: Option<Vec<u8>>,
    pub is_wiped: bool,
}

impl Version {
    pub const SELECT: &str =
        "SELECT rowid, folder, name, kind, mode, size, content, stamp, author, base, is_wiped FROM versions";

    pub fn read(row: &Row) -> rusqlite::Result<Self> {
        let kind = row.get::<_, u8>(3)?;
        let kind =
            *KINDS.get(usize::from(kind)).ok_or(rusqlite::Error::IntegralValueOutOfRange(3, kind.into()))?;
        Ok(Self {
            row: row.get(0)?,
            key: Key { folder: path_from(row.get(1)?), name: OsString::from_vec(row.get(2)?) },
            entry: Entry {
                kind,
                mode: row.get(4)?,
                size: row.get::<_, i64>(5)? as u64,
                content: row.get(6)?,
            },
            stamp: row.get(7)?,
            author: row.get(8)?,
            base: row.get(9)?,
            is_wiped: row.get::<_, Option<bool>>(10)?.unwrap_or(false),
        })
    }
}

pub(super) fn bytes(path: &(impl AsRef<OsStr> + ?Sized)) -> &[u8] {
    path.as_ref().as_bytes()
}

pub(super) fn path_from(bytes: Vec<u8>) -> PathBuf {
    OsString::from_vec(bytes).into()
}
