//! The sessions that a harness has left on disk. Only the head of a transcript is read, however long it is.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, time::SystemTime};

use walkdir::{DirEntry, WalkDir};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::harness::Harness;

use crate::stored::{KeepOpen, stamp};
use crate::{adapter, install::UserFolders};

/// A first prompt can hold pasted images.
const HEAD_BYTES: u64 = 16 << 20;
const HEAD_LINES: usize = 1024;
pub(crate) const LANE_DEPTH: usize = 16;
const SHORTEST_COMMIT: usize = 7;

/// Whose transcript a file is.
pub enum Head {
    Session { thread: String, folder: PathBuf, started_at: Timestamp, commits: Vec<String> },
    Lane { thread: String, parent: String },
}

#[derive(Debug)]
pub struct PastSession {
    pub harness: Harness,
    pub thread: String,
    pub folder: PathBuf,
    /// Commits that its checkout had as it began. They are looked for only if its folder is gone.
    pub commits: Vec<String>,
    pub started_at: Timestamp,
    /// When its transcript was last written.
    pub written_at: Timestamp,
    pub transcript: PathBuf,
    /// Its lanes' transcripts, and any earlier ones of its own.
    pub others: Vec<PathBuf>,
    /// The size of them all.
    pub bytes: u64,
    created: Option<SystemTime>,
}

#[derive(Debug, Default)]
pub struct Past {
    /// Oldest first, and a fork after its parent.
    pub sessions: Vec<PastSession>,
    /// Transcripts that could not be read, or that lead to no session.
    pub skipped: u32,
}

pub fn find(user: &UserFolders) -> Past {
    let (mut past, _databases) = (Past::default(), KeepOpen::begin());
    for harness in crate::all() {
        gather(&mut past, harness, user);
    }
    past.sort();
    past
}

impl Past {
    pub fn sort(&mut self) {
        // A fork can copy its parent's times along with its lines.
        self.sessions.sort_by_key(|it| (it.started_at, it.created, it.written_at));
    }
}

fn gather(past: &mut Past, harness: Harness, user: &UserFolders) {
    let mut files: Vec<_> = (adapter(harness).transcripts)(user)
        .into_iter()
        .filter_map(|path| Some((stamp(&path)?, path)))
        .collect();
    files.sort_by_key(|(stamp, _)| std::cmp::Reverse(stamp.written_at));
    let (mut sessions, mut parents, mut lanes) = (BTreeMap::new(), BTreeMap::new(), Vec::new());
    for (stamp, path) in files {
        // A path that is not text can't be stored.
        match path.to_str().and_then(|_| (adapter(harness).head)(&path)) {
            Some(Head::Session { thread, folder, started_at, mut commits }) if folder.is_absolute() => {
                commits
                    .retain(|id| id.len() >= SHORTEST_COMMIT && id.bytes().all(|it| it.is_ascii_hexdigit()));
                let session = sessions.entry(thread.clone()).or_insert_with(|| PastSession {
                    harness,
                    thread,
                    folder,
                    commits,
                    started_at,
                    written_at: stamp.written_at.unwrap_or(started_at).max(started_at),
                    transcript: path.clone(),
                    others: Vec::new(),
                    bytes: 0,
                    created: stamp.created,
                });
                session.started_at = session.started_at.min(started_at);
                session.bytes += stamp.length;
                session.others.extend(Some(path).filter(|path| *path != session.transcript));
            }
            Some(Head::Lane { thread, parent }) => {
                parents.insert(thread, parent.clone());
                lanes.push((parent, path, stamp.length));
            }
            _ => past.skipped += 1,
        }
    }
    for (parent, path, bytes) in lanes {
        let mut ancestors = std::iter::successors(Some(&parent), |it| parents.get(*it)).take(LANE_DEPTH);
        match ancestors.find(|it| sessions.contains_key(*it)).and_then(|it| sessions.get_mut(it)) {
            Some(session) => {
                session.others.push(path);
                session.bytes += bytes;
            }
            None => past.skipped += 1,
        }
    }
    past.sessions.extend(sessions.into_values());
}

/// What is in a folder, or nothing if it can't be listed.
pub(crate) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The plain files in a folder, and in those up to `depth` below it.
pub(crate) fn files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let found =
        WalkDir::new(folder).follow_links(true).min_depth(1).max_depth(depth + 1).into_iter().flatten();
    found.filter(|it| it.file_type().is_file()).map(DirEntry::into_path).collect()
}

pub(crate) fn name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Those that are not blank. Each is read only when it is asked for.
pub(crate) fn first_lines(path: &Path) -> impl Iterator<Item = String> + use<> {
    let lines = File::open(path).into_iter().flat_map(|it| BufReader::new(it.take(HEAD_BYTES)).split(b'\n'));
    let trimmed =
        |line: Vec<u8>| String::from_utf8_lossy(&line).trim_start_matches('\u{feff}').trim().to_owned();
    lines.take(HEAD_LINES).map_while(Result::ok).map(trimmed).filter(|line| !line.is_empty())
}
