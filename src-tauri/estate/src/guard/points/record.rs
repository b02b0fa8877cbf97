//! Writes down what a look found, with who made each change.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use watchbill_core::Result;
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::point::{PointCause, PointId};

use super::content::Saver;
use super::store::{Series, Store};
use super::take::{Label, Taken, Turn};
use super::version::{Entry, Key, Kind, NOBODY, Version, bytes};
use crate::db::store::{Keep, Tx};

/// A path whose stamp has changed. Its content may not have.
pub(super) struct Update {
    pub key: Key,
    pub old: Option<Version>,
    pub new: Option<Entry>,
    pub stamp: i64,
}

impl Update {
    fn is_change(&self) -> bool {
        match (self.old.as_ref().map(|it| &it.entry), self.new.as_ref()) {
            (Some(old), Some(new)) => {
                (old.kind, old.mode, &old.content) != (new.kind, new.mode, &new.content)
            }
            (old, new) => old.is_some() || new.is_some(),
        }
    }

    fn is_of(&self, is_it: impl Fn(&Entry) -> bool) -> bool {
        self.old.iter().map(|it| &it.entry).chain(&self.new).any(is_it)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    pub updates: Vec<Update>,
    /// New stamps. `None` for a folder that has gone.
    pub folders: BTreeMap<PathBuf, Option<i64>>,
    /// Work has left the stash, and who wrote it is not known.
    pub is_unstashed: bool,
}

impl Turn<'_> {
    pub(super) fn record(
        &self,
        draft: Draft,
        mut saver: Saver,
        newest: Option<PointId>,
        label: &Label,
    ) -> Result<Taken> {
        let series = self.series.id;
        let (changes, same): (Vec<_>, Vec<_>) = draft.updates.into_iter().partition(Update::is_change);
        let standing = newest.filter(|_| changes.is_empty()).map(|id| Taken { id, after: None });
        if let Some(taken) =
            standing.filter(|_| same.is_empty() && draft.folders.is_empty() && label.kept_until.is_none())
        {
            return Ok(taken);
        }
        let keep = if label.kept_until.is_some() { Keep::Fact } else { Keep::Activity };
        self.store.db.write(keep, |tx| {
            saver.flush(tx)?;
            for Update { old, new, stamp, .. } in &same {
                let Some((old, new)) = old.as_ref().zip(new.as_ref()) else { continue };
                tx.run(
                    "UPDATE versions SET stamp = ?, size = ? WHERE rowid = ?",
                    (stamp, new.size as i64, old.row),
                )?;
            }
            for (folder, stamp) in &draft.folders {
                match stamp {
                    Some(stamp) => tx.run(
                        "INSERT OR REPLACE INTO folders VALUES (?, ?, ?)",
                        (series, bytes(folder), stamp),
                    ),
                    None => {
                        tx.run("DELETE FROM folders WHERE series = ? AND folder = ?", (series, bytes(folder)))
                    }
                }?;
            }
            let taken = match standing {
                Some(taken) => taken,
                None => {
                    let author = Some(label.session.as_ref().map_or(NOBODY, |it| it.as_str()))
                        .filter(|_| label.is_author && newest.is_some() && !draft.is_unstashed);
                    let id = add_point(tx, self.series, newest, label, &changes)?;
                    add_versions(tx, series, id, author, &changes)?;
                    Taken { id, after: newest }
                }
            };
            if let Some(until) = label.kept_until {
                keep_until(tx, taken.id, until)?;
            }
            Ok(taken)
        })
    }
}

impl Store {
    /// None of these is thinned away before then.
    pub fn keep(&self, points: impl IntoIterator<Item = PointId>, until: Timestamp) -> Result<()> {
        self.db.write(Keep::Fact, |tx| points.into_iter().try_for_each(|point| keep_until(tx, point, until)))
    }
}

pub(super) fn keep_until(tx: &Tx, point: PointId, until: Timestamp) -> Result<()> {
    tx.run(
        "UPDATE points SET kept_until = max(ifnull(kept_until, ''), ?) WHERE id = ?",
        (until.to_string(), point),
    )
    .map(drop)
}

fn add_point(
    tx: &Tx,
    series: &Series,
    previous: Option<PointId>,
    label: &Label,
    changes: &[Update],
) -> Result<PointId> {
    let files = changes.iter().filter(|it| it.is_of(Entry::has_content)).count() as i64;
    let moves_git = changes.iter().any(|it| it.is_of(|entry| entry.kind == Kind::Git));
    let is_gone = series.root.read_dir().map_or(true, |mut inside| inside.next().is_none());
    let first = Label { cause: PointCause::First, ..Label::OUTSIDE };
    let Label { cause, session, call, .. } = if previous.is_some() { label } else { &first };
    tx.run(
        "INSERT INTO points (series, previous, at, cause, session, call, files, moves_git, is_gone) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (series.id, previous, tx.now.to_string(), cause.as_str(), session.as_ref().map(|it| it.as_str()), call, files, moves_git, is_gone),
    )?;
    tx.number("SELECT last_insert_rowid()", ())
}

fn add_versions(
    tx: &Tx,
    series: i64,
    point: PointId,
    author: Option<&str>,
    changes: &[Update],
) -> Result<()> {
    let ended = || changes.iter().filter_map(|it| it.old.as_ref());
    for old in ended() {
        tx.run("UPDATE versions SET until = ? WHERE rowid = ?", (point, old.row))?;
    }
    // A file that is moved is still the work of whoever wrote it.
    let left: HashMap<_, _> = ended()
        .filter(|it| it.entry.has_content() && it.entry.size > 0)
        .map(|it| (&it.entry.content, it))
        .collect();
    for Update { key, old, new, stamp } in changes {
        let Some(new) = new else { continue };
        let (author, base) = match (left.get(&new.content), old) {
            (Some(moved), _) => (moved.author.as_deref(), moved.base.as_ref()),
            (None, None) => (author, None),
            (None, Some(old)) if old.entry.kind == Kind::Unsaved => (None, None),
            (None, Some(old)) if [author, Some(NOBODY)].contains(&old.author.as_deref()) => {
                (author, old.base.as_ref())
            }
            (None, Some(old)) => (author, Some(&old.entry.content)),
        };
        let (folder, name, base) = (bytes(&key.folder), bytes(&key.name), base.filter(|_| author.is_some()));
        tx.run(
            "INSERT INTO versions VALUES (?, ?, ?, ?, NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (
                series,
                folder,
                name,
                point,
                new.kind as u8,
                new.mode,
                new.size as i64,
                &new.content,
                stamp,
                author,
                base,
            ),
        )?;
    }
    Ok(())
}
