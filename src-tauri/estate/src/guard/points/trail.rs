//! The changes that one session's calls made, file by file, gathered from the points around those calls.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use watchbill_core::Result;
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::{point::PointId, session::Session};

use super::commits::Reflog;
use super::difference::{Change, Difference};
use super::restore::shown;
use super::store::{Series, Store};
use super::version::{Entry, Kind, bytes};
use crate::db::store::word;
use crate::sys::git;

/// What one call did to one file. `None` where there was no file.
#[derive(Clone)]
pub(super) struct Step {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
    pub at: Timestamp,
    /// Another session's command was running too.
    pub is_contested: bool,
}

/// A file that git does not ignore, in a series. It has at least one step, oldest first.
#[derive(Clone)]
pub(super) struct Changed {
    pub series: Series,
    pub path: PathBuf,
    pub steps: Vec<Step>,
}

#[derive(Clone, Default)]
pub(crate) struct Trail {
    /// By whole path.
    pub(super) files: BTreeMap<PathBuf, Changed>,
    /// The newest point that has been read.
    pub read_to: PointId,
    /// Up to when points of its time have been thinned away, so that only each file's last writer is known.
    pub thinned_until: Option<Timestamp>,
}

struct Point {
    id: PointId,
    before: PointId,
    at: Timestamp,
    is_own: bool,
    is_merged: bool,
}

impl Trail {
    pub fn last_change_at(&self) -> Option<Timestamp> {
        self.files.values().flat_map(|it| &it.steps).map(|it| it.at).max()
    }

    pub fn keep_from(&mut self, start: Timestamp) {
        self.files.values_mut().for_each(|file| file.steps.retain(|it| it.at >= start));
        self.files.retain(|_, file| !file.steps.is_empty());
        self.thinned_until = self.thinned_until.filter(|it| *it >= start);
    }

    /// Work that moved with the session into the worktree that it was given is one change, and not two.
    fn carried_here(&mut self, series: &Series, path: &Path, steps: Vec<Step>) -> Vec<Step> {
        let content = |entry: Option<&Entry>| entry.map(|it| it.content.clone());
        let arrived = content(steps.first().and_then(|it| it.new.as_ref()));
        let is_source =
            |it: &Changed| it.series.id != series.id && it.path == path && content(it.ends()[1]) == arrived;
        let source = self.files.iter().find(|(_, it)| is_source(it)).map(|(whole, _)| whole.clone());
        match source.and_then(|whole| self.files.remove(&whole)) {
            Some(source) => source.steps.into_iter().chain(steps.into_iter().skip(1)).collect(),
            None => steps,
        }
    }

    /// Those that it did not put back as it found them.
    pub fn names(&self, checkout: &Path) -> Vec<String> {
        let standing = self.files.iter().filter(|(_, it)| !it.is_undone());
        standing.map(|(path, _)| shown(path.strip_prefix(checkout).unwrap_or(path))).collect()
    }
}

impl Changed {
    pub fn ends(&self) -> [Option<&Entry>; 2] {
        [self.steps.first().and_then(|it| it.old.as_ref()), self.steps.last().and_then(|it| it.new.as_ref())]
    }

    pub fn is_undone(&self) -> bool {
        matches!(self.ends(), [old, new] if old == new)
    }
}

impl Store {
    /// Each session's newest point.
    pub fn newest_by_session(&self) -> Result<HashMap<SessionId, PointId>> {
        let sql = "SELECT session, max(id) FROM points WHERE session NOT NULL GROUP BY session";
        Ok(self.db.all(sql, (), |row| Ok((word(row, 0)?, row.get(1)?)))?.into_iter().collect())
    }

    /// Whether a point of any checkout is as old as this.
    pub fn reaches_back_to(&self, at: Timestamp) -> Result<bool> {
        let sql = "SELECT 1 FROM points JOIN series ON series.id = series WHERE checkout NOT NULL AND at <= ? LIMIT 1";
        Ok(self.db.number(sql, [at.to_string()])? == 1)
    }

    /// Adds what the session changed in that time, and after the points that `trail` has read.
    pub fn follow(&self, session: &Session, [since, until]: [Timestamp; 2], trail: &mut Trail) -> Result<()> {
        let mut by_series = BTreeMap::<i64, (Series, Vec<Point>)>::new();
        for point in self.points_of(session, since, until, trail.read_to)? {
            trail.read_to = point.id;
            if let Some(series) = self.series_of(point.id)? {
                by_series.entry(series.id).or_insert((series, Vec::new())).1.push(point);
            }
        }
        for (series, points) in by_series.into_values() {
            let (mut reflog, mut steps) = (Reflog::of(self, &series), BTreeMap::<PathBuf, Vec<Step>>::new());
            for point in points {
                let difference = self.difference(&series, point.before, point.id)?;
                let own = own_steps(session, &series, &point, &difference);
                if point.is_merged && (series.root == session.checkout || !own.is_empty()) {
                    trail.thinned_until = trail.thinned_until.max(Some(point.at));
                }
                let by_git =
                    if own.is_empty() { BTreeSet::new() } else { reflog.checked_out(&difference)? };
                for (path, step) in own.into_iter().filter(|(path, _)| !by_git.contains(path)) {
                    steps.entry(path).or_default().push(step);
                }
            }
            let ignored = if self.project.is_git { ignored(&reflog, steps.keys()) } else { BTreeSet::new() };
            for (path, steps) in steps.into_iter().filter(|(path, _)| !ignored.contains(path)) {
                let is_given = session.tracking.worktrees.values().any(|it| *it == series.root);
                let steps = if is_given { trail.carried_here(&series, &path, steps) } else { steps };
                let blank = Changed { series: series.clone(), path: path.clone(), steps: Vec::new() };
                trail.files.entry(series.outer(&path)).or_insert(blank).steps.extend(steps);
            }
        }
        Ok(())
    }

    /// Oldest first: those after its own calls, and those that have taken in thinned points of its time.
    fn points_of(
        &self,
        session: &Session,
        since: Timestamp,
        until: Timestamp,
        after: PointId,
    ) -> Result<Vec<Point>> {
        let sql = "SELECT point.id, before, at, session IS ?1, before != previous FROM (
                SELECT *, lag(id) OVER earlier AS before, lag(at) OVER earlier AS before_at FROM points
                WINDOW earlier AS (PARTITION BY series ORDER BY id)) AS point
            JOIN series ON series.id = point.series
            WHERE checkout NOT NULL AND before NOT NULL AND point.id > ?4 AND at >= ?2
                AND iif(before = previous, session IS ?1 AND cause = 'call' AND at <= ?3, before_at <= ?3)
            ORDER BY point.id";
        self.db.all(sql, (session.id.as_str(), since.to_string(), until.to_string(), after), |row| {
            let (id, before, at) = (row.get(0)?, row.get(1)?, word(row, 2)?);
            Ok(Point { id, before, at, is_own: row.get(3)?, is_merged: row.get(4)? })
        })
    }
}

fn own_steps(
    session: &Session,
    series: &Series,
    point: &Point,
    difference: &Difference,
) -> Vec<(PathBuf, Step)> {
    let changes = || difference.files.iter().filter(|(_, it)| it.has_content());
    // A file that is moved keeps its author.
    let moved: BTreeSet<_> = changes().filter_map(|(_, it)| Some(&it.old.as_ref()?.entry.content)).collect();
    let was_touched = |path: &Path| {
        series.root == session.checkout && session.touched.iter().any(|it| Path::new(it) == path)
    };
    let step = |(path, change): (&PathBuf, &Change)| {
        let author = change.new.as_ref().and_then(|it| it.author.as_deref());
        let is_its = match author {
            _ if !point.is_merged => point.is_own,
            Some(author) => author == session.id.as_str(),
            None => change.new.is_none() && was_touched(path),
        };
        let is_unclaimed =
            change.new.as_ref().is_some_and(|it| it.author.is_none() && !moved.contains(&it.entry.content));
        let [old, new] =
            change.entries().map(|it| it.filter(|it| it.has_content() || it.kind == Kind::Unsaved).cloned());
        // Nor has what left the stash an author.
        let is_contested = is_unclaimed && difference.repositories.is_empty();
        is_its.then(|| (path.clone(), Step { old, new, at: point.at, is_contested }))
    };
    changes().filter_map(step).collect()
}

fn ignored<'a>(repository: &Reflog, paths: impl Iterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let ask = |arguments: &[&str], input: &[u8]| -> BTreeSet<PathBuf> {
        git::records(&repository.ask(arguments, input)).map(PathBuf::from).collect()
    };
    let names: Vec<u8> = paths.flat_map(|it| [b"./", bytes(it), b"\0"].concat()).collect();
    if names.is_empty() {
        return BTreeSet::new();
    }
    // With the index, git gives up at the first path in a submodule. Without the dot, at a name that begins with a colon.
    let matching = ask(&["check-ignore", "--no-index", "-z", "--stdin"], &names);
    let matching: BTreeSet<_> =
        matching.iter().filter_map(|it| it.strip_prefix(".").ok()).map(PathBuf::from).collect();
    if matching.is_empty() {
        return matching;
    }
    &matching - &ask(&["ls-files", "-z", "--cached", "--ignored", "--exclude-standard"], &[])
}
