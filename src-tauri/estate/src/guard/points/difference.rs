//! What differs between two points of a series. It costs as much as there are changes, however large the checkout.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use watchbill_core::Result;
use watchbill_core::model::point::PointId;

use super::git_state::GitState;
use super::store::{Series, Store};
use super::version::{Entry, Kind, Version};

#[derive(Debug, Clone, Default)]
pub(crate) struct Change {
    pub old: Option<Version>,
    pub new: Option<Version>,
}

impl Change {
    pub fn entries(&self) -> [Option<&Entry>; 2] {
        [&self.old, &self.new].map(|it| it.as_ref().map(|it| &it.entry))
    }

    /// It is of a file or a link, on at least one side.
    pub fn has_content(&self) -> bool {
        self.entries().into_iter().flatten().any(Entry::has_content)
    }
}

#[derive(Default)]
pub(crate) struct Difference {
    pub files: BTreeMap<PathBuf, Change>,
    /// Each repository's older state and its newer one.
    pub repositories: BTreeMap<PathBuf, [Option<GitState>; 2]>,
    /// Files that one point holds, in a folder that the other did not look into.
    pub hidden: BTreeMap<PathBuf, Change>,
}

impl Store {
    pub fn difference(&self, series: &Series, older: PointId, newer: PointId) -> Result<Difference> {
        let ended =
            "INDEXED BY versions_ended WHERE series = ?1 AND until > ?2 AND until <= ?3 AND since <= ?2";
        let begun = "INDEXED BY versions_begun WHERE series = ?1 AND since > ?2 AND since <= ?3 AND (until IS NULL OR until > ?3)";
        let mut difference = Difference::default();
        for (side, condition) in [ended, begun].into_iter().enumerate() {
            for version in self.versions(condition, (series.id, older, newer))? {
                let path = version.key.path();
                if version.entry.kind == Kind::Git {
                    difference.repositories.entry(path).or_default()[side] =
                        Some(self.git_state(&version.entry)?);
                } else if !version.key.is_gits() {
                    let change = difference.files.entry(path).or_default();
                    *(if side == 0 { &mut change.old } else { &mut change.new }) = Some(version);
                }
            }
        }
        difference.repositories.retain(|_, [old, new]| old != new);
        difference.files.retain(|_, change| matches!(change.entries(), [old, new] if old != new));
        let is_one_sided = |change: &Change| change.old.is_none() || change.new.is_none();
        if difference.files.values().any(is_one_sided) {
            let [then, now] = [self.opaque_at(series, older)?, self.opaque_at(series, newer)?];
            let is_in =
                |path: &Path, all: &BTreeMap<_, _>| path.ancestors().skip(1).any(|it| all.contains_key(it));
            let is_hidden = |path: &PathBuf, change: &mut Change| {
                change.old.is_none() && is_in(path, &then) || change.new.is_none() && is_in(path, &now)
            };
            difference.hidden = difference.files.extract_if(.., is_hidden).collect();
        }
        Ok(difference)
    }

    /// The folders that a point did not look into.
    pub(super) fn opaque_at(&self, series: &Series, point: PointId) -> Result<BTreeMap<PathBuf, Kind>> {
        let all = self.special_at(series, point)?.into_iter();
        Ok(all.filter(|it| it.key.name.is_empty()).map(|it| (it.key.folder, it.entry.kind)).collect())
    }

    pub(super) fn git_states_at(
        &self,
        series: &Series,
        point: PointId,
    ) -> Result<BTreeMap<PathBuf, GitState>> {
        let all = self.special_at(series, point)?.into_iter().filter(|it| it.entry.kind == Kind::Git);
        all.map(|it| Ok((it.key.folder, self.git_state(&it.entry)?))).collect()
    }
}
