//! Takes into the store what format 5 saved for Undo: a folder with a manifest, the files' content, and packs.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::Deserialize;
use watchbill_core::base::id::ApprovalId;
use watchbill_core::model::point::PointId;
use watchbill_core::{Error, Result};

use super::content::Saver;
use super::git_state::{GitState, Holder, Tip};
use super::index::Index;
use super::record::{Draft, Update};
use super::store::{Reach, Store};
use super::take::Label;
use super::take_git::{STATE, pack_key, saved};
use super::version::{Entry, Key, Kind};
use crate::{db::store::json, sys::locate};

#[derive(Deserialize)]
struct Manifest {
    /// Where the project was then.
    root: Option<PathBuf>,
    nodes: Vec<(OsString, Node)>,
    indexes: Vec<SavedIndex>,
    tips: Vec<Tip>,
    /// The repository of each numbered pack.
    packs: Vec<PathBuf>,
}

#[derive(Deserialize)]
enum Node {
    Missing,
    Folder(Option<u32>),
    Link(OsString),
    /// A stretch of the one file `content`.
    File {
        mode: u32,
        start: u64,
        length: u64,
    },
}

#[derive(Deserialize)]
struct SavedIndex {
    checkout: PathBuf,
    #[serde(flatten)]
    index: Index,
}

impl Store {
    /// Gives the point that now holds it, and its tips. Run again, it gives the same.
    pub fn take_in(&self, request: &ApprovalId, folder: &Path, label: &Label) -> Result<(PointId, Vec<Tip>)> {
        let failed = |cause| Error::io("read the saved work in", folder, cause);
        let manifest = fs::read(folder.join("manifest.json")).map_err(failed)?;
        let Manifest { root, nodes, indexes, mut tips, packs } =
            serde_json::from_slice(&manifest).map_err(|cause| failed(cause.into()))?;
        let here = |path: &Path| {
            locate::rebased(path, root.as_ref().unwrap_or(&self.project.root), &self.project.root)
        };
        tips.iter_mut().for_each(|tip| tip.repository = here(&tip.repository));
        let mut states: BTreeMap<PathBuf, GitState> =
            packs.iter().map(|it| (here(it), GitState::default())).collect();
        for SavedIndex { checkout, index } in indexes {
            states.entry(here(&checkout)).or_default().staged = index;
        }
        for Tip { repository, holder, commit, .. } in tips.clone() {
            let (state, commit) = (states.entry(repository).or_default(), commit.unwrap_or_default());
            match holder {
                Holder::Ref(name) => drop(state.refs.insert(name, commit)),
                Holder::Stash(message) => state.stashes.push((commit, message)),
                Holder::Detached | Holder::Remote { .. } => {}
            }
        }
        let paths = nodes.iter().map(|(path, _)| here(path.as_ref())).collect();
        let series =
            self.series_for(request, &Reach { paths, repositories: states.keys().cloned().collect() })?;
        let turn = self.turn(&series, Instant::now() + super::UNHURRIED)?;
        if let Some(point) = self.newest(&series)? {
            return Ok((point, tips));
        }

        let (mut saver, mut entries) = (Saver::new(self, turn.deadline), BTreeMap::new());
        let mut content = File::open(folder.join("content")).map_err(failed)?;
        for (path, node) in nodes {
            let path = series.inner(&here(path.as_ref()));
            let entry = match node {
                Node::Missing => continue,
                Node::Folder(mode) => Entry::bare(Kind::Folder, mode.unwrap_or(0o755)),
                Node::Link(target) => Entry { content: target.into_vec(), ..Entry::bare(Kind::Link, 0) },
                Node::File { mode, start, length } => {
                    content.seek(SeekFrom::Start(start)).map_err(failed)?;
                    let entry = saved(&mut saver, Kind::File, (&content).take(length))?;
                    if entry.size < length {
                        return Err(failed(std::io::ErrorKind::UnexpectedEof.into()));
                    }
                    Entry { mode, ..entry }
                }
            };
            let key =
                Key::of_file(&path).filter(|_| entry.has_content()).unwrap_or_else(|| Key::of_folder(&path));
            entries.insert(key, entry);
        }
        for (number, repository) in packs.iter().enumerate() {
            let pack = saved(
                &mut saver,
                Kind::Pack,
                File::open(folder.join(format!("{number}.pack"))).map_err(failed)?,
            )?;
            entries.insert(pack_key(&series.inner(&here(repository)), &pack), pack);
        }
        for (repository, state) in states {
            entries.insert(
                Key::of_git(&series.inner(&repository), STATE),
                saved(&mut saver, Kind::Git, json(&state)?.as_bytes())?,
            );
        }
        let updates = entries
            .into_iter()
            .map(|(key, entry)| Update { key, old: None, new: Some(entry), stamp: 0 })
            .collect();
        Ok((turn.record(Draft { updates, ..Draft::default() }, saver, None, label)?.id, tips))
    }
}
