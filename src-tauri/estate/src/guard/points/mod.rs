//! Restore points: the state of a checkout before and after each call that could change it.
//!
//! A project's points are in a store of their own, which owns its bytes. Each state of each path is one row, good from
//! one point until another, so a point costs only as much as has changed, and is made whole or not at all.

mod commits;
mod content;
mod difference;
mod disentangle;
mod format_5;
mod git_state;
mod index;
mod own;
mod patch;
mod record;
mod remake;
mod restore;
mod restore_git;
mod scan;
mod store;
mod take;
mod take_git;
mod thin;
mod timeline;
mod trail;
mod trail_diff;
mod undone;
mod version;
mod wiped;
mod wiped_index;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use watchbill_core::model::{event::Topic, point::WhyUnsaved, project::Project};
use watchbill_core::{Error, Result};

use crate::sys::{faults, process};
use crate::{Estate, Layout, db::store::Keep};

pub(crate) use self::commits::is_written;
pub(crate) use self::git_state::{Holder, Tip, size as pack_size, stash_list};
pub(crate) use self::restore::{Plan, Scope};
pub(crate) use self::store::{Reach, Series, Store, folder_of};
pub(crate) use self::take::{Label, Look, Taken, Turn};
pub(crate) use self::timeline::{holding, point_changes, room, timeline};
pub(crate) use self::{trail::Trail, trail_diff::LineCounts};

/// For work that no agent waits on.
pub(crate) const UNHURRIED: Duration = Duration::from_secs(3600);
/// A first point that takes longer is finished in the background.
const AT_CONNECT: Duration = Duration::from_millis(300);

impl Store {
    /// For a point that somebody waits on. One that can't be made by the deadline is finished in the background.
    pub fn in_time<T>(
        &self,
        checkout: &Path,
        deadline: Instant,
        work: impl FnOnce(&Turn) -> Result<T>,
    ) -> Result<T> {
        let (series, project) = (self.series(checkout)?, self.project.id.as_str());
        let outcome = work(&self.turn(&series, deadline)?);
        if outcome.is_err() && Instant::now() >= deadline {
            process::detach(&self.layout, &["take-point", project, &checkout.to_string_lossy()]);
        } else if self.is_due_for_thinning() && self.note_thinning().is_ok() {
            process::detach(&self.layout, &["thin-points", project]);
        }
        outcome
    }

    /// The size from which the newest point has left files out for want of room.
    pub fn crowded_out(&self, series: &Series) -> Result<Option<u64>> {
        let special = self.special(series)?.into_iter();
        Ok(special
            .filter(|it| it.entry.why_unsaved() == Some(WhyUnsaved::NoRoom))
            .map(|it| it.entry.size)
            .min())
    }

    /// Whether a look at all of the series takes in each of these whole paths.
    pub fn covers<'a>(&self, series: &Series, mut paths: impl Iterator<Item = &'a PathBuf>) -> Result<bool> {
        let opaque = self.opaque_at(series, self.newest(series)?.unwrap_or_default())?;
        Ok(paths.all(|path| {
            let path = series.inner(path);
            path.is_relative()
                && !scan::is_passed_over(&path)
                && !path.ancestors().any(|it| opaque.contains_key(it))
        }))
    }

    /// The first of these whole paths that is there, and that the newest point does not hold, with the reason.
    pub fn first_unsaved<'a>(
        &self,
        series: &Series,
        mut paths: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<Option<(&'a PathBuf, WhyUnsaved)>> {
        let special = self.special(series)?.into_iter().filter(|it| !it.key.is_gits());
        let unsaved: HashMap<_, _> =
            special.filter_map(|it| Some((series.outer(&it.key.path()), it.entry.why_unsaved()?))).collect();
        Ok(paths
            .find_map(|path| Some((path, *unsaved.get(path).filter(|why| **why != WhyUnsaved::Special)?))))
    }
}

pub(crate) fn note_failure(layout: &Layout, checkout: &Path, error: &Error) {
    let message = format!("No restore point was made of {}. {}", layout.short(checkout), error.message);
    faults::record_once(&layout.estate, &Error { message, ..error.clone() });
}

/// As a project is connected. A failure is left to the first hook to report.
pub(crate) fn begin(estate: &Estate, project: &Project) {
    let take = |turn: &Turn| turn.take(&Look::default(), &Label::OUTSIDE);
    Store::open(estate, project)
        .and_then(|it| it.in_time(&project.root, Instant::now() + AT_CONNECT, take))
        .ok();
}

pub(crate) fn take_point(
    estate: &Estate,
    project: &Project,
    checkout: &Path,
    label: &Label,
) -> Result<Taken> {
    let store = Store::open(estate, project)?;
    let series = store.series(checkout)?;
    let taken = store.turn(&series, Instant::now() + UNHURRIED)?.take(&Look::default(), label)?;
    estate.db.write(Keep::Activity, |tx| tx.event(Topic::Points, &project.id, None, "")).map(|()| taken)
}
