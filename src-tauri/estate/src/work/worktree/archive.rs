//! A removed worktree's uncommitted work. Unlike what Undo keeps, it never expires, and opens with `tar` and `git apply`.

use std::path::{Path, PathBuf};
use std::{ffi::OsStr, fs, io::Write, os::unix::ffi::OsStrExt, process::Command};

use watchbill_core::{Error, Result};

use crate::guard::gate::Output;
use crate::sys::{files, git};

/// Writes `files.tar` with what no commit holds, and `staged.patch` and `modules.tar` where they apply.
pub(super) fn save_work(checkout: &Path, into: &Path) -> Result<Option<PathBuf>> {
    let status =
        ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
    let (status, index) = (
        git::act_raw(checkout, &status, None)?,
        git::act_raw(checkout, &["ls-files", "-z", "--stage", "-v"], None)?,
    );
    let records = || status.split(|byte| *byte == 0);
    let ignored = |record: &[u8]| Some(checkout.join(OsStr::from_bytes(record.strip_prefix(b"!! ")?)));
    let output = Output::of_checkout(checkout, records().filter_map(ignored).collect());
    let is_disposable = |record: &&[u8]| ignored(record).is_some_and(|path| output.covers(&path));
    let changed = records().filter(|record| !is_disposable(record)).filter_map(|record| record.get(3..));
    // Status is silent about a file that git is told to assume unchanged, and about a submodule's ignored files.
    let unseen = index
        .split(|byte| *byte == 0)
        .filter(|record| !record.starts_with(b"H ") || record.starts_with(b"H 160000"));
    let unseen = unseen.filter_map(|record| record.splitn(2, |byte| *byte == b'\t').nth(1));
    let exists = |path: &&[u8]| checkout.join(OsStr::from_bytes(path)).symlink_metadata().is_ok();
    let paths: Vec<&[u8]> = changed.chain(unseen).filter(exists).collect();

    let staged =
        git::act_raw(checkout, &["diff-index", "--cached", "--patch", "--binary", "HEAD", "--"], None)?;
    let git_folder = PathBuf::from(git::act(checkout, &["rev-parse", "--absolute-git-dir"])?);
    let has_modules = git_folder.join("modules").is_dir();
    if !staged.is_empty() {
        let patch = into.join("staged.patch");
        let mut file = files::open_private(&patch)?;
        file.write_all(&staged)
            .and_then(|()| file.sync_all())
            .map_err(|cause| Error::io("write", &patch, cause))?;
    }
    if has_modules {
        archive(&git_folder, &[b"modules"], &into.join("modules.tar"))?;
    }
    if !paths.is_empty() {
        archive(checkout, &paths, &into.join("files.tar"))?;
    }
    Ok(fs::exists(into).is_ok_and(|exists| exists).then(|| into.to_owned()))
}

fn archive(folder: &Path, paths: &[&[u8]], target: &Path) -> Result<()> {
    let file = files::open_private(target)?;
    let pack = || {
        let mut list = tempfile::NamedTempFile::new()?;
        paths.iter().try_for_each(|path| list.write_all(&[b"./", *path, b"\0"].concat()))?;
        let output = Command::new("tar")
            .current_dir(folder)
            .arg("-cf")
            .arg(target)
            .args(["--null", "-T"])
            .arg(list.path())
            .output()?;
        if output.status.success() {
            file.sync_all()
        } else {
            Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr)))
        }
    };
    pack().map_err(|cause| Error::io("save the worktree's work, so nothing was removed, in", target, cause))
}
