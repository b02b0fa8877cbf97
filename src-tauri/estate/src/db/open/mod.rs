//! Opens the estate, bringing its database up to this version's format.

mod aside;
mod backup;
mod masks;
mod migrate;

use std::{cell::RefCell, collections::BTreeSet, fs, path::PathBuf, time::Duration};

use watchbill_core::base::id::ProjectId;
use watchbill_core::{Code, Error, Result};

use crate::Layout;
use crate::db::store::{self, BRIEF, Db, PATIENT};
use crate::sys::{faults, files, platform};

pub(crate) use self::{
    aside::Mover,
    backup::{Scratch, clear_partial, folder, list, make, mask, must_be_new, stamp},
};

/// One connection to the estate. Each door opens its own; there is no daemon.
pub struct Estate {
    pub(crate) layout: Layout,
    pub(crate) db: Db,
    pub(crate) stale_copies: RefCell<BTreeSet<ProjectId>>,
}

impl Estate {
    /// Opens the estate, making it if there is none.
    pub fn open(layout: Layout) -> Result<Self> {
        if let Some(estate) = Self::open_or_set_aside(&layout, PATIENT)? {
            return Ok(estate);
        }
        platform::must_be_local(&layout.database())?;
        files::open_private(&layout.database())?;
        Ok(Self::over(migrated(layout.database(), PATIENT)?, layout))
    }

    /// Opens the estate for a hook, which never makes one.
    pub fn open_existing(layout: &Layout) -> Result<Option<Self>> {
        Self::open_or_set_aside(layout, BRIEF)
    }

    /// Neither makes a database nor moves one.
    pub fn open_as_found(layout: &Layout) -> Result<Option<Self>> {
        Self::open_within(layout, PATIENT)
    }

    /// For a connection that is kept open: follows a restore that has put a new file in place, and says if it did.
    pub fn reopen_if_replaced(&mut self) -> Result<bool> {
        let is_replaced = self.db.is_replaced();
        if is_replaced && let Some(estate) = Self::open_as_found(&self.layout)? {
            *self = estate;
            return Ok(true);
        }
        Ok(false)
    }

    fn open_or_set_aside(layout: &Layout, patience: Duration) -> Result<Option<Self>> {
        let damage = match Self::open_within(layout, patience) {
            Err(error) if error.code == Code::Corrupt && layout.database().exists() => error,
            opened => return opened,
        };
        let Ok(mover) = Mover::take(layout) else { return Err(damage) };
        // A restore may have ended since the first look.
        match Self::open_within(layout, patience) {
            Err(error) if error.code == Code::Corrupt => {
                Err(mover.set_aside().ok().and_then(|_| aside::refusal(layout)).unwrap_or(error))
            }
            opened => opened,
        }
    }

    fn open_within(layout: &Layout, patience: Duration) -> Result<Option<Self>> {
        let path = layout.database();
        if !path.try_exists().map_err(|cause| Error::io("open", &path, cause))? {
            return aside::refusal(layout).map_or(Ok(None), Err);
        }
        if aside::is_emptied(&path) {
            return Err(store::damage(&path, "its file is empty".to_owned()));
        }
        Ok(Some(Self::over(migrated(path, patience)?, layout.clone())))
    }

    fn over(db: Db, layout: Layout) -> Self {
        Self { layout, db, stale_copies: RefCell::default() }
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// For an operation that has changed what a project's readable copies show. Its door writes them afterwards.
    pub(crate) fn outdate_copies(&self, project: &ProjectId) {
        self.stale_copies.borrow_mut().insert(project.clone());
    }
}

/// There is a database, or a damaged one waits to be restored.
pub(crate) fn exists(layout: &Layout) -> bool {
    layout.database().exists() || aside::refusal(layout).is_some()
}

fn migrated(path: PathBuf, patience: Duration) -> Result<Db> {
    platform::must_be_local(&path)?;
    let db = Db::connect(path.clone(), patience)?;
    match migrate::run(&db, patience, true) {
        Err(error) if error.code == Code::ReadOnly => {
            drop(db);
            let db = Db::reader(path, patience).map_err(|_| error)?;
            migrate::run(&db, patience, true).map(|()| db)
        }
        outcome => outcome.map(|()| db),
    }
}

pub(crate) fn kept_in(estate: &Estate, folder: &str) -> impl Iterator<Item = (String, PathBuf)> {
    let entries = fs::read_dir(estate.layout.estate.join(folder)).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

/// For one of many things: a failure that is its own is kept as a fault, so that the others go on.
pub(crate) fn apart(estate: &Estate, outcome: Result<()>) -> Result<()> {
    match outcome {
        Err(error) if matches!(error.code, Code::Unreadable | Code::Policy | Code::NotFound | Code::Io) => {
            faults::record_once(&estate.layout.estate, &error);
            Ok(())
        }
        outcome => outcome,
    }
}
