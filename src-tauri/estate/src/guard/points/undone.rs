//! The changes in a session's trail that were put back, by the session or by anyone else.

use std::{fs, path::Path, time::Instant};

use watchbill_core::{Result, base::time::Timestamp, model::handoff::Undone};
use watchbill_gate::secret;

use super::patch::{COMPARING, FILE_BYTES};
use super::trail::{Changed, Trail};
use super::version::{Entry, Kind};
use super::{content::id_of, restore::shown, store::Store};
use crate::sys::files;

impl Store {
    /// The last `most`, oldest first.
    pub fn undone(&self, trail: &Trail, checkout: &Path, most: usize) -> Result<Vec<Undone>> {
        let mut all: Vec<_> =
            trail.files.iter().flat_map(|(path, it)| dropped(it).map(move |it| (path, it))).collect();
        all.sort_by_key(|(_, (at, _))| *at);
        let (mut undone, deadline) = (Vec::new(), Instant::now() + COMPARING);
        for (path, (_, sides)) in &all[all.len().saturating_sub(most)..] {
            let path = path.strip_prefix(checkout).unwrap_or(path);
            let (patch, ..) =
                Self::patch(path, *sides, [self.text(sides[0])?, self.text(sides[1])?], deadline);
            let patch = changed_lines(&patch);
            undone.extend((!patch.is_empty()).then(|| Undone { path: shown(path), lines: patch }));
        }
        Ok(undone)
    }
}

/// The sign at the start of a line would keep a secret after it from being recognised.
fn changed_lines(patch: &str) -> String {
    if patch.contains("PRIVATE KEY-----") {
        return secret::MASK.to_owned();
    }
    let changed =
        patch.lines().skip_while(|it| !it.starts_with("@@")).filter(|it| it.starts_with(['+', '-']));
    changed.map(|line| format!("{}{}\n", &line[..1], secret::mask(&line[1..]))).collect()
}

/// Each state that the session gave the file and that was dropped for an earlier one: when, and the two states.
fn dropped(file: &Changed) -> impl Iterator<Item = (Timestamp, [Option<&Entry>; 2])> {
    let content = |it: Option<&Entry>| it.map(|it| it.content.clone());
    // The states that lead to the present one, each with the time at which the session made it.
    let mut way: Vec<(Option<&Entry>, Option<Timestamp>)> = Vec::new();
    let mut found = Vec::new();
    let mut go_back_to = |way: &mut Vec<_>, state: Option<Vec<u8>>| {
        let Some(index) = way.iter().position(|(it, _)| content(*it) == state) else { return false };
        let own =
            way.split_off(index + 1).into_iter().rev().find_map(|(it, at): (_, Option<_>)| Some((at?, it)));
        found.extend(own.map(|(at, tried)| (at, [way[index].0, tried])));
        true
    };
    for step in &file.steps {
        for (state, at) in [(step.old.as_ref(), None), (step.new.as_ref(), Some(step.at))] {
            if !go_back_to(&mut way, content(state)) {
                way.push((state, at));
            }
        }
    }
    // A rewind after its last call is in no step of its own.
    if let Some(state) = now(file) {
        go_back_to(&mut way, state);
    }
    // What was stashed and then brought back was not given up.
    found.retain(|(_, [_, tried])| {
        tried.is_some_and(|it| it.kind == Kind::File)
            && way.iter().all(|(it, _)| content(*it) != content(*tried))
    });
    found.into_iter()
}

/// The file's content as it is on disk, if that can be told.
fn now(file: &Changed) -> Option<Option<Vec<u8>>> {
    let path = file.series.outer(&file.path);
    match files::look_directly(&path) {
        None => file.series.root.exists().then_some(None),
        Some(it) if it.is_file() && it.len() <= FILE_BYTES => Some(Some(id_of(&fs::read(&path).ok()?))),
        Some(_) => None,
    }
}
