//! Finds the records of a session's lanes. A lane is only ever looked up among files, and never made into a path.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::Record;
use crate::past::{Head, LANE_DEPTH, files_in, name};
use crate::{adapter, opencode::database, stored::KeepOpen};

/// How far below a lane folder a record can be.
const DEPTH: usize = 3;

struct Known {
    thread: String,
    parent: String,
    path: PathBuf,
}

fn files(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files = files_in(folder, DEPTH).into_iter().filter(|it| name(it).ends_with(".jsonl"));
    files.chain(database::sessions(folder, true).unwrap_or_default())
}

fn known(session: &Record, path: PathBuf) -> Option<Known> {
    match (adapter(session.harness).head)(&path)? {
        Head::Lane { thread, parent } => Some(Known { thread, parent, path }),
        Head::Session { .. } => None,
    }
}

fn is_own(session: &Record, thread: &str) -> bool {
    thread == session.thread || session.path.file_stem().is_some_and(|it| it == thread)
}

fn record(session: &Record, path: &Path) -> Record {
    Record { path: path.to_owned(), broken_at: None, ..session.clone() }
}

/// `None` unless it is one of this session's, or one of theirs.
pub fn lane(session: &Record, lane: &str) -> Option<Record> {
    let all: Vec<PathBuf> =
        (session.format().lane_folders)(session).iter().flat_map(|it| files(it)).collect();
    let find = |thread: &str| {
        let named = all.iter().filter(|path| name(path).contains(thread));
        named.filter_map(|path| known(session, path.clone())).find(|it| it.thread == thread)
    };
    let wanted = find(lane)?;
    let record = record(session, &wanted.path);
    let mut line = std::iter::successors(Some(wanted), |it| find(&it.parent)).take(LANE_DEPTH);
    line.any(|it| is_own(session, &it.parent)).then_some(record)
}

/// Lists the lanes of many sessions, which can share a folder, and reads each folder once.
#[derive(Default)]
pub struct Lanes(HashMap<PathBuf, Vec<Known>>);

impl Lanes {
    pub fn of(&mut self, session: &Record) -> Vec<(String, Record)> {
        let _databases = KeepOpen::begin();
        let folders = (session.format().lane_folders)(session);
        for folder in &folders {
            let read = || files(folder).filter_map(|path| known(session, path)).collect();
            self.0.entry(folder.clone()).or_insert_with(read);
        }
        let mut rest: Vec<&Known> = folders.iter().filter_map(|it| self.0.get(it)).flatten().collect();
        let mut found: Vec<&Known> = rest.extract_if(.., |it| is_own(session, &it.parent)).collect();
        let mut next = 0;
        while let Some(&parent) = found.get(next) {
            found.extend(rest.extract_if(.., |it| it.parent == parent.thread));
            next += 1;
        }
        found.into_iter().map(|it| (it.thread.clone(), record(session, &it.path))).collect()
    }
}
