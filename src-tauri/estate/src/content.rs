//! What is in a checkout, in a form that shows whether and where it has changed.

use std::{collections::BTreeSet, fs, os::unix::fs::MetadataExt, path::Path};

use watchbill_core::{completion::Content, id::Digest, project::Project};

use crate::git;

/// How much is hashed in all. Past this, a file's size and times stand for its content.
const HASHED_BYTES: u64 = 32 << 20;

/// `None` in a plain folder, or if git does not answer.
pub fn of(project: &Project, checkout: &Path) -> Option<Content> {
    let tree = git::state(project, checkout).known()?.clone();
    let mut budget = HASHED_BYTES;
    let dirty = tree.dirty.into_iter().map(|path| {
        let hash = hash(project, &checkout.join(&path), &mut budget);
        (path, hash)
    });
    Some(Content { commit: tree.head.commit, dirty: dirty.collect() })
}

fn hash(project: &Project, path: &Path, budget: &mut u64) -> String {
    let Ok(file) = path.symlink_metadata() else { return "gone".to_owned() };
    let exact = if file.is_symlink() {
        fs::read_link(path).ok().map(|target| Digest::of(target.as_os_str().as_encoded_bytes()))
    } else if file.is_dir() {
        // Git lists a submodule, or a repository inside this one, as a single path.
        path.join(".git").exists().then(|| of(project, path)).flatten().map(|inner| inner.digest())
    } else if file.is_file() && file.len() <= *budget {
        *budget -= file.len();
        fs::read(path).ok().map(Digest::of)
    } else {
        None
    };
    let by_times = || format!("{} {}.{}", file.len(), file.ctime(), file.ctime_nsec());
    format!("{:o} {}", file.mode(), exact.map_or_else(by_times, |digest| digest.to_string()))
}

/// The paths that differ between two contents of a checkout, committed or not.
pub fn changed(checkout: &Path, before: &Content, after: &Content) -> BTreeSet<String> {
    let committed = match (&before.commit, &after.commit) {
        (Some(old), Some(new)) if old != new => {
            git::paths(checkout, &["diff", "--name-only", "--no-renames", "-z", old, new, "--"])
        }
        (None, Some(first)) => git::paths(checkout, &["ls-tree", "-r", "--name-only", "-z", first]),
        _ => None,
    };
    before.differences(after).into_iter().chain(committed.unwrap_or_default()).collect()
}
