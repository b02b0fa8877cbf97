//! Reads git's list of a repository's checkouts.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt, path::PathBuf};

use watchbill_core::model::project::Head;

use crate::sys::locate;

pub(crate) const LIST_WORKTREES: &[&str] = &["worktree", "list", "--porcelain", "-z"];

/// Git still lists one whose folder has been deleted.
pub struct Listed {
    /// With its links resolved.
    pub path: PathBuf,
    pub head: Head,
}

/// `listing` is what [`LIST_WORKTREES`] printed. A bare repository is no checkout, and is left out.
pub(crate) fn worktrees_in(listing: &[u8]) -> Vec<Listed> {
    let fields: Vec<&[u8]> = listing.split(|&byte| byte == 0).collect();
    let read = |record: &[&[u8]]| {
        let field = |name: &str| record.iter().find_map(|field| field.strip_prefix(name.as_bytes()));
        let text = |name| field(name).map(|value| String::from_utf8_lossy(value).into_owned());
        let path = field("worktree ").filter(|_| field("bare").is_none())?;
        let head = Head { branch: text("branch refs/heads/"), commit: text("HEAD ") };
        Some(Listed { path: locate::resolve(OsStr::from_bytes(path).as_ref()), head })
    };
    fields.split(|field| field.is_empty()).filter_map(read).collect()
}
