//! Finds work that only the index held, and that a call unstaged. No file changes then, so no file shows the loss.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use watchbill_core::Result;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::loss::{FileStanding, LostFile};
use watchbill_core::model::point::PointId;
use watchbill_core::rules::wiping::{Lines, wiped_lines};

use super::difference::Difference;
use super::git_state::GitState;
use super::index::{Index, name_in};
use super::store::{Series, Store};
use super::version::{Key, Kind, Version, bytes};
use super::{content::id_of, restore::shown, take::Turn, take_git::STATE};
use crate::db::store::Keep;
use crate::sys::git::{self, Blobs, FILE_BYTES};

impl Store {
    /// By repository, the names that were found wiped between two points, and the index that held them.
    pub(super) fn wiped_entries(
        &self,
        series: &Series,
        [before, after]: [PointId; 2],
    ) -> Result<BTreeMap<PathBuf, (BTreeSet<OsString>, Index)>> {
        let condition = "WHERE series = ? AND until > ? AND until <= ? AND kind = 3 AND is_wiped";
        let read = |it: Version| {
            let names = git::records(&it.base.unwrap_or_default()).map(OsString::from).collect();
            Ok((it.key.folder, (names, self.git_state(&it.entry)?.staged)))
        };
        self.versions(condition, (series.id, before, after))?.into_iter().map(read).collect()
    }
}

impl Turn<'_> {
    /// `writers` may wipe what they wrote. What is found is marked, for Restore.
    pub(super) fn wiped_in_index(
        &self,
        [_, after]: [PointId; 2],
        difference: &Difference,
        writers: &[SessionId],
    ) -> Result<Vec<LostFile>> {
        let mut files = Vec::new();
        for (repository, states) in &difference.repositories {
            let [Some(old), Some(new)] = states else { continue };
            let mut wiped = self.unstaged(repository, [old, new], difference, writers)?;
            let joined = |wiped: &BTreeMap<PathBuf, _>| {
                wiped.keys().flat_map(|it| [bytes(it), b"\0"].concat()).collect::<Vec<u8>>()
            };
            if !wiped.is_empty() {
                let filtered = self.filtered(&self.series.outer(repository), &joined(&wiped));
                wiped.retain(|name, _| !filtered.contains(name));
            }
            if !wiped.is_empty() {
                let key = Key::of_git(repository, STATE);
                let sql = "UPDATE versions SET is_wiped = 1, base = ? WHERE series = ? AND until = ? AND folder = ? AND name = ?";
                let row = (joined(&wiped), self.series.id, after, bytes(&key.folder), bytes(&key.name));
                self.store.db.write(Keep::Fact, |tx| tx.run(sql, row))?;
            }
            files.extend(wiped.into_values());
        }
        Ok(files)
    }

    /// By their names in the repository.
    fn unstaged(
        &self,
        repository: &Path,
        [old, new]: [&GitState; 2],
        difference: &Difference,
        writers: &[SessionId],
    ) -> Result<BTreeMap<PathBuf, LostFile>> {
        let (kept, mut wiped) = (new.staged.blobs(), BTreeMap::new());
        // The sides of a conflict come from commits, and a link or a submodule has no lines.
        let plain = old.staged.entries.iter().filter_map(|entry| {
            match entry.to_string_lossy().split([' ', '\t']).take(3).collect::<Vec<_>>()[..] {
                ["100644" | "100755", blob, "0"] if !kept.contains(blob) => {
                    Some((Path::new(name_in(entry)), blob.to_owned()))
                }
                _ => None,
            }
        });
        let gone: Vec<_> = plain.collect();
        if gone.is_empty() {
            return Ok(wiped);
        }
        let (mut blobs, none) = (Blobs::open(&self.series.outer(repository))?, Lines::new());
        // A stash keeps the index in its second parent.
        let made = (&new.tips() - &old.tips()).into_iter().take(8).flat_map(|it| [format!("{it}^2"), it]);
        let keepers: Vec<_> = made.chain([":0".to_owned()]).collect();
        let read = |it: &Option<Version>| match it.as_ref().filter(|it| it.entry.kind == Kind::File) {
            Some(file) => self.store.read(&file.entry.content, FILE_BYTES),
            None => Ok(Vec::new()),
        };
        for (name, blob) in gone.into_iter().take_while(|_| Instant::now() < self.deadline) {
            let path = repository.join(name);
            let (Some(key), Some(staged)) = (Key::of_file(&path), blobs.bytes(&blob)?) else { continue };
            let change = difference.files.get(&path);
            let file = change.map_or_else(|| self.store.live(self.series, &key), |it| Ok(it.old.clone()))?;
            let content = id_of(&staged);
            // One that is there, and that no point holds, can't be compared.
            let is_unseen = change.is_none() && file.is_none() && self.series.outer(&path).exists();
            if is_unseen
                || file.as_ref().is_some_and(|it| it.entry.content == content || it.entry.is_opaque())
            {
                continue;
            }
            let mut held_by = |commit: &str| blobs.bytes(&format!("{commit}:{}", name.to_string_lossy()));
            let (had, mut in_git) =
                (read(&file)?, Vec::from_iter(old.commit().map(&mut held_by).transpose()?.flatten()));
            // An earlier draft of what the file has is no loss.
            if wiped_lines(&staged, &had, &in_git, &none).is_none() {
                continue;
            }
            for keeper in &keepers {
                in_git.extend(held_by(keeper)?);
            }
            in_git.extend(change.map(|it| read(&it.new)).transpose()?);
            let Some(lines) = wiped_lines(&staged, &had, &in_git, &none) else { continue };
            let condition = "WHERE series = ? AND folder = ? AND name = ? AND content = ? ORDER BY since";
            let written = self
                .store
                .versions(condition, (self.series.id, bytes(&key.folder), bytes(&key.name), &content))?
                .pop();
            if written
                .or(file)
                .and_then(|it| it.author)
                .is_some_and(|author| writers.iter().any(|it| it.as_str() == author))
            {
                continue;
            }
            let lost = LostFile {
                path: shown(&path),
                standing: FileStanding::Changed,
                lines: (lines > 0).then_some(lines),
                bytes: staged.len() as u64,
            };
            wiped.insert(name.to_owned(), lost);
        }
        Ok(wiped)
    }
}
