//! Finds the uncommitted work that a call wiped, and that its session did not write.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::{cell::OnceCell, time::Instant};

use watchbill_core::Result;
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::loss::{FileStanding, LostFile};
use watchbill_core::model::point::PointId;
use watchbill_core::rules::wiping::{Lines, gained, wiped_lines};
use watchbill_gate::{listed, output, paths};

use super::difference::{Change, Difference};
use super::store::{Series, Store};
use super::version::{Kind, NOBODY, Version, bytes};
use super::{restore::shown, take::Turn};
use crate::db::store::Keep;
use crate::sys::git::{self, Blobs, FILE_BYTES};

/// Programs delete their own ignored files of these kinds all day. A point holds them, and no card is made.
const PASSING: &str =
    "log logs tmp temp cache .cache pid lock o d class gcda swp bak coverage .coverage .DS_Store";

/// So much of a call's other files is searched for lines that it moved there.
const SEARCHED_BYTES: u64 = 8 << 20;

struct Wiped<'a> {
    version: &'a Version,
    file: LostFile,
    is_deleted: bool,
}

impl Store {
    /// Whether all that was wiped between two points of this series is as it was again.
    pub fn is_mended(&self, series: &Series, before: PointId, after: PointId) -> Result<bool> {
        let wiped: Vec<_> = self
            .difference(series, before, after)?
            .files
            .into_values()
            .filter_map(|it| it.old)
            .filter(|it| it.is_wiped)
            .collect();
        for version in &wiped {
            if self.live(series, &version.key)?.is_none_or(|now| now.entry.content != version.entry.content) {
                return Ok(false);
            }
        }
        let staged = self.wiped_entries(series, [before, after])?;
        let now = self.git_states_at(series, self.newest(series)?.unwrap_or(after))?;
        let is_staged_again = staged.iter().all(|(repository, (names, then))| {
            now.get(repository).is_some_and(|now| then.differences(&now.staged).is_disjoint(names))
        });
        Ok(is_staged_again && !(wiped.is_empty() && staged.is_empty()))
    }
}

impl Turn<'_> {
    /// `writers` may wipe what they wrote. What is found is marked, for Restore, and kept until `until`.
    pub fn find_wiped(
        &self,
        points: [PointId; 2],
        difference: &Difference,
        writers: &[SessionId],
        until: Timestamp,
    ) -> Result<Vec<LostFile>> {
        let mut files = self.wiped_files(points, difference, writers)?;
        let staged = self.wiped_in_index(points, difference, writers)?;
        let named: HashSet<_> = files.iter().map(|it| it.path.clone()).collect();
        files.extend(staged.into_iter().filter(|it| !named.contains(&it.path)));
        if !files.is_empty() {
            self.store.keep(points, until)?;
        }
        Ok(files)
    }

    fn wiped_files(
        &self,
        [before, _]: [PointId; 2],
        difference: &Difference,
        writers: &[SessionId],
    ) -> Result<Vec<LostFile>> {
        let moved: HashSet<_> =
            difference.files.values().filter_map(|it| Some(&it.new.as_ref()?.entry.content)).collect();
        let is_suspect = |(_, change): &(&PathBuf, &Change)| {
            let is_others = |it: &Version| {
                writers
                    .iter()
                    .map(SessionId::as_str)
                    .chain([NOBODY])
                    .all(|own| it.author.as_deref() != Some(own))
            };
            !change.entries()[1].is_some_and(|it| it.is_opaque())
                && change.old.as_ref().is_some_and(|it| {
                    it.entry.kind == Kind::File
                        && it.entry.size > 0
                        && is_others(it)
                        && !moved.contains(&it.entry.content)
                })
        };
        let suspects: Vec<_> = difference.files.iter().filter(is_suspect).collect();
        if suspects.is_empty() {
            return Ok(Vec::new());
        }
        let states = self.store.git_states_at(self.series, before)?;
        let mut by_repository: BTreeMap<Option<&Path>, Vec<_>> = BTreeMap::new();
        for suspect in suspects {
            by_repository
                .entry(suspect.0.ancestors().find(|it| states.contains_key(*it)))
                .or_default()
                .push(suspect);
        }
        let (mut wiped, elsewhere) = (Vec::new(), OnceCell::new());
        let elsewhere = || elsewhere.get_or_init(|| self.gained_in(difference).unwrap_or_default());
        for (repository, suspects) in by_repository {
            let mut keepers: Vec<String> =
                repository.and_then(|it| states[it].commit()).map(String::from).into_iter().collect();
            if let Some([old, Some(new)]) = repository.and_then(|it| difference.repositories.get(it)) {
                let made = &new.tips() - &old.as_ref().map(|it| it.tips()).unwrap_or_default();
                // A stash keeps untracked files in its third parent.
                keepers.extend(made.into_iter().take(8).flat_map(|it| [format!("{it}^3"), it]));
            }
            wiped.extend(self.wiped_in(repository, &keepers, suspects, &elsewhere)?);
        }
        if !wiped.is_empty() {
            // An earlier call can have copied it. Settings count for where they are, and not only for what they say.
            let sql = "SELECT content FROM versions WHERE series = ? AND until IS NULL AND kind = 1";
            let kept: HashSet<Vec<u8>> =
                self.store.db.all(sql, [self.series.id], |row| row.get(0))?.into_iter().collect();
            wiped.retain(|it| {
                paths::is_settings(&it.version.key.path()) || !kept.contains(&it.version.entry.content)
            });
        }
        if !wiped.is_empty() {
            self.store.db.write(Keep::Fact, |tx| {
                wiped.iter().try_for_each(|it| {
                    tx.run("UPDATE versions SET is_wiped = 1 WHERE rowid = ?", [it.version.row]).map(drop)
                })
            })?;
        }
        Ok(wiped.into_iter().map(|it| it.file).collect())
    }

    fn gained_in(&self, difference: &Difference) -> Result<Lines> {
        let (mut lines, mut left) = (Lines::new(), SEARCHED_BYTES);
        for change in difference.files.values() {
            let [old, new] = change.entries().map(|it| it.filter(|it| it.kind == Kind::File));
            let Some(new) = new.filter(|it| it.size <= left) else { continue };
            left -= new.size;
            let had = old.map_or(Ok(Vec::new()), |it| self.store.read(&it.content, FILE_BYTES))?;
            lines.extend(gained(&had, &self.store.read(&new.content, new.size)?));
        }
        Ok(lines)
    }

    /// Git holds such a file encrypted, or as a pointer, so the two can't be compared. `names` each end in a NUL.
    pub(super) fn filtered(&self, checkout: &Path, names: &[u8]) -> BTreeSet<PathBuf> {
        let listing = git::output(checkout, &["check-attr", "-z", "--stdin", "filter"], names, self.deadline)
            .unwrap_or_default();
        let fields: Vec<_> = git::records(&listing).collect();
        fields.chunks_exact(3).filter(|it| it[2] != "unspecified").map(|it| it[0].into()).collect()
    }

    fn wiped_in<'a, 'b>(
        &self,
        repository: Option<&Path>,
        keepers: &[String],
        suspects: Vec<(&PathBuf, &'a Change)>,
        elsewhere: &dyn Fn() -> &'b Lines,
    ) -> Result<Vec<Wiped<'a>>> {
        let checkout = repository.map(|it| self.series.outer(it)).filter(|it| it.join(".git").exists());
        let within =
            |path: &Path| path.strip_prefix(repository.unwrap_or(Path::new(""))).unwrap_or(path).to_owned();
        let (mut blobs, mut wiped) = (None, Vec::new());
        for (path, change) in suspects.into_iter().take_while(|_| Instant::now() < self.deadline) {
            let Some(version) = &change.old else { continue };
            let new = change.entries()[1].filter(|it| it.kind == Kind::File);
            let had = self.store.read(&version.entry.content, FILE_BYTES)?;
            let has = new.map_or(Ok(Vec::new()), |it| self.store.read(&it.content, FILE_BYTES))?;
            if has.starts_with(&had) {
                continue;
            }
            let mut in_git = Vec::new();
            if let Some(checkout) = &checkout {
                let blobs = match &mut blobs {
                    Some(blobs) => blobs,
                    none => none.insert(Blobs::open(checkout)?),
                };
                for keeper in keepers {
                    in_git.extend(blobs.bytes(&format!("{keeper}:{}", within(path).to_string_lossy()))?);
                }
            }
            // The other files are read only once something seems lost.
            let judge = |elsewhere| wiped_lines(&had, &has, &in_git, elsewhere);
            let none = Lines::new();
            let Some(lines) = judge(&none).and_then(|_| judge(elsewhere())) else { continue };
            let standing = match (&checkout, in_git.is_empty()) {
                (None, _) => FileStanding::Outside,
                (Some(_), true) => FileStanding::Untracked,
                (Some(_), false) => FileStanding::Changed,
            };
            let file = LostFile {
                path: shown(path),
                standing,
                lines: (lines > 0).then_some(lines),
                bytes: version.entry.size,
            };
            wiped.push(Wiped { version, file, is_deleted: new.is_none() });
        }
        let Some(checkout) = checkout.filter(|_| !wiped.is_empty()) else { return Ok(wiped) };
        let names: Vec<u8> =
            wiped.iter().flat_map(|it| [bytes(&within(&it.version.key.path())), b"\0"].concat()).collect();
        let ignored = git::output(&checkout, &["check-ignore", "-z", "--stdin"], &names, self.deadline)
            .unwrap_or_default();
        let (ignored, filtered): (BTreeSet<_>, _) =
            (git::records(&ignored).collect(), self.filtered(&checkout, &names));
        wiped.retain_mut(|it| {
            let path = within(&it.version.key.path());
            if !ignored.contains(path.as_os_str()) {
                return it.file.standing != FileStanding::Changed || !filtered.contains(&path);
            }
            it.file.standing = FileStanding::Ignored;
            let is_passing =
                path.iter().chain(path.extension()).any(|name| listed(PASSING, &name.to_string_lossy()));
            paths::is_settings(&path) || it.is_deleted && !is_passing && !output::is_throwaway(&path)
        });
        Ok(wiped)
    }
}
