//! What is in a checkout, in a form that shows whether and where it has changed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};
use std::{fs, os::unix::fs::MetadataExt, path::Path};

use watchbill_core::base::{id::Digest, time::Timestamp};
use watchbill_core::model::completion::Content;
use watchbill_core::model::project::{FOLDER, Project};

use crate::sys::git;

/// How much is hashed in all. Past this, a file's size and times stand for its content.
const HASHED_BYTES: u64 = 32 << 20;
/// A verdict rests on the answer, so a large or cold repository is waited for.
pub(crate) const PATIENCE: Duration = Duration::from_secs(30);

/// `None` in a plain folder, or if git does not answer.
pub(crate) fn of(project: &Project, checkout: &Path) -> Option<Content> {
    within(project, checkout, PATIENCE)
}

pub(crate) fn within(project: &Project, checkout: &Path, limit: Duration) -> Option<Content> {
    project.is_git.then(|| read(checkout, Instant::now() + limit)).flatten()
}

fn read(checkout: &Path, deadline: Instant) -> Option<Content> {
    let (head, paths) = git::status(checkout, deadline.saturating_duration_since(Instant::now()))?;
    let (mut dirty, mut budget) = (BTreeMap::<String, String>::new(), HASHED_BYTES);
    for path in paths.into_iter().collect::<BTreeSet<_>>() {
        // Names that are not UTF-8 can come out alike, and then their hashes are joined.
        let hashes = dirty.entry(path.to_string_lossy().into_owned()).or_default();
        *hashes += &hash(&checkout.join(&path), &mut budget, deadline)?;
    }
    Some(Content { commit: head.commit, dirty })
}

fn hash(path: &Path, budget: &mut u64, deadline: Instant) -> Option<String> {
    let Ok(file) = path.symlink_metadata() else { return Some("gone".to_owned()) };
    let exact = if file.is_symlink() {
        fs::read_link(path).ok().map(|target| Digest::of(target.as_os_str().as_encoded_bytes()))
    } else if file.is_dir() && path.join(".git").exists() {
        // Git lists a submodule, or a repository inside this one, as a single path.
        Some(read(path, deadline)?.digest())
    } else if file.is_file() && file.len() <= *budget {
        *budget -= file.len();
        fs::read(path).ok().map(Digest::of)
    } else {
        None
    };
    let by_times = || format!("{} {}.{}", file.len(), file.ctime(), file.ctime_nsec());
    Some(format!("{:o} {}", file.mode(), exact.map_or_else(by_times, |digest| digest.to_string())))
}

/// The paths that differ between two contents of a checkout, committed or not. `None` if git does not say.
pub(crate) fn changed(checkout: &Path, before: &Content, after: &Content) -> Option<BTreeSet<String>> {
    let committed = match (&before.commit, &after.commit) {
        (old, new) if old == new => BTreeSet::new(),
        (Some(old), Some(new)) => {
            listed(checkout, &["diff", "--name-only", "--no-renames", "-z", old, new, "--"])?
        }
        (one, other) => {
            listed(checkout, &["ls-tree", "-r", "--name-only", "-z", one.as_ref().or(other.as_ref())?])?
        }
    };
    Some(before.differences(after).into_iter().chain(committed).collect())
}

/// As `changed`, but for the files that have only been committed, and are on disk as they were.
pub(crate) fn rewritten(checkout: &Path, before: &Content, now: &Content) -> Option<BTreeSet<String>> {
    let (mut paths, mut budget) = (changed(checkout, before, now)?, HASHED_BYTES);
    let deadline = Instant::now() + PATIENCE;
    paths.retain(|path| match before.dirty.get(path) {
        Some(was) if !path.contains(char::REPLACEMENT_CHARACTER) => {
            hash(&checkout.join(path), &mut budget, deadline).as_ref() != Some(was)
        }
        _ => true,
    });
    Some(paths)
}

/// A repository with no commit and no file.
pub(crate) fn is_empty_repository(folder: &Path) -> bool {
    let holds_only_git = |inside: fs::ReadDir| inside.flatten().map(|it| it.file_name()).eq([".git"]);
    folder.read_dir().is_ok_and(holds_only_git) && git::head(folder).commit.is_none()
}

pub(crate) fn tracked(checkout: &Path) -> Option<BTreeSet<String>> {
    listed(checkout, &["ls-files", "-z"])
}

fn listed(checkout: &Path, args: &[&str]) -> Option<BTreeSet<String>> {
    let printed = git::run_within(checkout, args, PATIENCE)?;
    Some(git::records(&printed).map(|path| path.to_string_lossy().into_owned()).collect())
}

/// For a plain folder, where only the files' times show a change. A folder is named when it has gained or lost an
/// entry, as `.` at the top. `None` if there is too much to look through.
pub(crate) fn written_since(top: &Path, since: Timestamp) -> Option<BTreeSet<String>> {
    let (mut written, mut waiting, deadline) =
        (BTreeSet::new(), vec![top.to_owned()], Instant::now() + PATIENCE);
    while let Some(path) = waiting.pop() {
        if Instant::now() > deadline {
            return None;
        }
        let Ok(file) = path.symlink_metadata() else { continue };
        if file.ctime() * 1000 + file.ctime_nsec() / 1_000_000 > since.unix_millis() {
            let name = path.strip_prefix(top).ok()?.to_string_lossy();
            written.insert(if name.is_empty() { ".".to_owned() } else { name.into_owned() });
        }
        if file.is_dir() {
            let entries = fs::read_dir(&path).into_iter().flatten().flatten();
            waiting.extend(entries.filter(|entry| entry.file_name() != FOLDER).map(|entry| entry.path()));
        }
    }
    Some(written)
}
