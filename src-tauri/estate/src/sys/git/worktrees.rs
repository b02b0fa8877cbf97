//! A repository's checkouts: git's list of them, and what git does not share with a new one.

use std::os::unix::{ffi::OsStrExt, fs::symlink};
use std::{ffi::OsStr, path::Path, path::PathBuf};

use watchbill_core::{Error, Result, model::project::Head};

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

/// git-crypt looks for its keys in each checkout's own git directory, and without them git can neither write nor
/// compare the files. They are linked and not copied, so that `git-crypt lock` leaves none behind.
pub(crate) fn lend_keys(main: &Path, worktree: &Path) -> Result<()> {
    const KEYS: &str = "git-crypt";
    let (Some(from), Some(to)) = (locate::git_directory(main), locate::git_directory(worktree)) else {
        return Ok(());
    };
    let (keys, link) = (locate::resolve(&from.join(KEYS)), to.join(KEYS));
    if !keys.is_dir() || link.symlink_metadata().is_ok() {
        return Ok(());
    }
    // A relative link outlasts a move of the project.
    let within =
        locate::common_directory(worktree).and_then(|it| Some(keys.strip_prefix(it).ok()?.to_owned()));
    let target = within.map_or(keys, |it| Path::new("../..").join(it));
    symlink(target, &link).map_err(|cause| Error::io("link", &link, cause))
}
