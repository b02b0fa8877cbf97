//! Reads `git status`.

use std::path::{Path, PathBuf};
use std::{ffi::OsStr, os::unix::ffi::OsStrExt, time::Duration};

use watchbill_core::model::project::Head;

use super::pipe;

const STATUS: &[&str] =
    &["status", "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-uall", "-z"];

/// HEAD, and the changed and untracked paths as they are spelled on disk. `None` unless git gave a whole answer in time.
pub(crate) fn status(checkout: &Path, limit: Duration) -> Option<(Head, Vec<PathBuf>)> {
    let printed = super::run_within(checkout, STATUS, limit)?;
    let (mut commit, mut branch, mut dirty) = (None, None, Vec::new());
    for record in pipe::records(&printed).map(OsStr::as_bytes) {
        let field = |index: usize| record.splitn(index + 1, |&byte| byte == b' ').nth(index);
        let text = |index| field(index).map(|bytes| String::from_utf8_lossy(bytes).into_owned());
        let path = |index| field(index).map(|bytes| PathBuf::from(OsStr::from_bytes(bytes)));
        match record[0] {
            b'#' if record.starts_with(b"# branch.oid ") => commit = text(2),
            b'#' if record.starts_with(b"# branch.head ") => branch = text(2),
            b'#' => {}
            b'1' => dirty.push(path(8)?),
            b'u' => dirty.push(path(10)?),
            b'?' => dirty.push(path(1)?),
            _ => return None,
        }
    }
    // Even a clean checkout has these two lines, so silence is not taken for one.
    let unless = |value: String, none: &str| (value != none).then_some(value);
    Some((Head { commit: unless(commit?, "(initial)"), branch: unless(branch?, "(detached)") }, dirty))
}
