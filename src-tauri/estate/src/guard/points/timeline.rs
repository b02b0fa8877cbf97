//! Lists a project's points.

use std::path::Path;

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::text::count;
use watchbill_core::model::point::{
    PointCause, PointChanges, PointId, PointsRoom, RestorePoint, Timeline, UnsavedFile, WhyUnsaved,
};
use watchbill_core::model::project::Project;
use watchbill_core::{Code, Error, Result};

use super::restore::shown;
use super::store::{Series, Store};
use super::version::{Kind, path_from};
use crate::projects::{policy, project};
use crate::{Estate, db::store::word};

/// The points of a checkout, or of one session's calls in any checkout. `older_than` turns the page.
pub(crate) fn timeline(
    estate: &Estate,
    project: &Project,
    checkout: &Path,
    session: Option<&SessionId>,
    older_than: Option<PointId>,
    most: u32,
) -> Result<Timeline> {
    let Some(store) = Store::existing(estate, project)? else { return Ok(Timeline::default()) };
    let series = store.find_series(checkout)?;
    let sql = "SELECT point.id, at, checkout, cause, session, call, previous, files, moves_git,
            (SELECT max(id) FROM points WHERE series = point.series AND id < point.id)
        FROM points AS point JOIN series ON series.id = point.series
        WHERE checkout NOT NULL AND iif(?1 IS NULL, point.series = ?2, session = ?1) AND point.id < ?3 ORDER BY point.id DESC LIMIT ?4";
    let values = (
        session.map(SessionId::as_str),
        series.as_ref().map(|it| it.id),
        older_than.unwrap_or(i64::MAX),
        i64::from(most) + 1,
    );
    let mut points = store.db.all(sql, values, |row| {
        let before = row.get(9)?;
        Ok(RestorePoint {
            id: row.get(0)?,
            at: word(row, 1)?,
            checkout: project.root.join(path_from(row.get(2)?)).components().collect(),
            cause: word(row, 3)?,
            session: word(row, 4)?,
            call: row.get(5)?,
            before,
            is_merged: before.is_some() && before != row.get(6)?,
            files: row.get(7)?,
            moves_git: row.get(8)?,
            other_change: None,
        })
    })?;
    let has_older = points.len() > most as usize;
    points.truncate(most as usize);
    for point in
        points.iter_mut().filter(|it| it.files == 0 && !it.moves_git && it.cause != PointCause::First)
    {
        point.other_change = Some(store.other_change(point)?);
    }
    Ok(Timeline { points, has_older, unsaved: series.map_or(Ok(Vec::new()), |it| store.unsaved(&it))? })
}

/// `last` is the highest id that has been given out.
fn no_such_point(id: PointId, last: PointId) -> Error {
    let thinned = if (1..=last).contains(&id) { " It has been thinned away." } else { "" };
    Code::NotFound.because(
        format!("This project has no restore point {id}.{thinned}"),
        "`watchbill timeline` lists those that are kept.",
    )
}

/// The store and the series that hold a point.
pub(crate) fn holding(estate: &Estate, project: &Project, id: PointId) -> Result<(Store, Series)> {
    let store = Store::existing(estate, project)?.ok_or_else(|| no_such_point(id, 0))?;
    match store.series_of(id)? {
        Some(series) => Ok((store, series)),
        None => Err(no_such_point(
            id,
            store.db.number("SELECT max(seq) FROM sqlite_sequence WHERE name = 'points'", ())?,
        )),
    }
}

/// What differs from the point before it.
pub(crate) fn point_changes(estate: &Estate, project: &ProjectId, id: PointId) -> Result<PointChanges> {
    let (store, series) = holding(estate, &project::get(estate, project)?, id)?;
    let before =
        store.db.number("SELECT max(id) FROM points WHERE series = ? AND id < ?", [series.id, id])?;
    store.changes(&series, if before == 0 { id } else { before }, id)
}

pub(crate) fn room(estate: &Estate, project: &Project) -> Result<PointsRoom> {
    let store = Store::existing(estate, project)?;
    let points = store.as_ref().map_or(Ok(0), |it| it.db.number("SELECT count(*) FROM points", ()))? as u32;
    let budget = policy::trusted(&estate.db, &project.id)?.undo.budget();
    Ok(PointsRoom {
        project: project.name.clone(),
        points,
        bytes: store.map_or(0, |it| it.whole_size()),
        budget,
    })
}

impl Store {
    fn other_change(&self, point: &RestorePoint) -> Result<String> {
        let difference = match (self.series_of(point.id)?, point.before) {
            (Some(series), Some(before)) => self.difference(&series, before, point.id)?,
            _ => return Ok("no saved file".to_owned()),
        };
        let entries: Vec<_> =
            difference.files.values().filter_map(|it| it.entries().into_iter().flatten().last()).collect();
        let unsaved: Vec<_> = entries.iter().filter_map(|it| it.why_unsaved()).collect();
        let has = |kind| entries.iter().any(|it| it.kind == kind);
        Ok(match unsaved.len() {
            0 if has(Kind::Made) => "build output".to_owned(),
            0 if has(Kind::Apart) => "a worktree".to_owned(),
            0 if has(Kind::Folder) => count(entries.len(), "folder"),
            0 => "no saved file".to_owned(),
            files if unsaved.iter().all(|it| *it == WhyUnsaved::TooLarge) => {
                format!("{}, too large to save", count(files, "file"))
            }
            files => format!("{}, not saved", count(files, "file")),
        })
    }

    /// What the newest point does not hold.
    pub fn unsaved(&self, series: &Series) -> Result<Vec<UnsavedFile>> {
        let unsaved = self.special(series)?.into_iter().filter_map(|it| {
            let why = it.entry.why_unsaved()?.in_words();
            let (path, why) = match it.key.is_gits() {
                true => (it.key.folder.join(".git"), format!("of the commits that no remote has, {why}")),
                false => (it.key.path(), why.to_owned()),
            };
            Some(UnsavedFile { path: shown(&path), bytes: it.entry.size, why })
        });
        Ok(unsaved.collect())
    }
}
