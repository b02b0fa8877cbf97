//! How long saved work lasts, and taking up what format 5 saved.

use std::fs;

use watchbill_core::base::id::ApprovalId;
use watchbill_core::model::approval::Approval;
use watchbill_core::model::event::Topic;
use watchbill_core::model::loss::{Saved, SavedPoints, SavedState};
use watchbill_core::model::project::Project;
use watchbill_core::{Error, Result};

use crate::db::{clock, open, store::Keep};
use crate::guard::approval;
use crate::guard::points::{Label, Store};
use crate::{Estate, projects::project, sys::files};

/// Thins a project's points, and marks each request whose saved work has gone with them.
pub(crate) fn thin(estate: &Estate, project: &Project) -> Result<()> {
    let Some(store) = Store::existing(estate, project)? else { return Ok(()) };
    let now = clock::believed_time(estate);
    store.thin(now)?;
    let sql = "SELECT doc FROM approvals WHERE project = ? AND doc ->> '$.saved.points' NOT NULL";
    for request in estate.db.docs::<Approval>(sql, [project.id.as_str()])? {
        let Some((saved, points)) = request.saved.and_then(|it| Some((it.clone(), it.points?))) else {
            continue;
        };
        let is_gone = |point| store.series_of(point).map(|it| it.is_none());
        if saved.expires_at <= now
            || is_gone(points.before)?
            || is_gone(points.restores)?
            || points.after.map_or(Ok(false), is_gone)?
        {
            let expired = Saved { state: SavedState::Expired, commands: Vec::new(), points: None, ..saved };
            estate.db.write(Keep::Fact, |tx| super::record(tx, &request.id, expired, ""))?;
        }
    }
    estate.db.write(Keep::Activity, |tx| tx.event(Topic::Points, &project.id, None, ""))
}

/// Format 5 kept a folder for each request. It goes once the store holds the same.
pub(crate) fn take_up_folders(estate: &Estate) -> Result<()> {
    let all = estate.layout.estate.join("undo");
    if !all.exists() {
        return Ok(());
    }
    let lock = files::open_private(&estate.layout.estate.join("undo.lock"))?;
    lock.lock().map_err(|cause| Error::io("lock", &all, cause))?;
    for (name, folder) in open::kept_in(estate, "undo") {
        let request = approval::find(&estate.db, &ApprovalId::from(name))?;
        let outcome = request.map_or(Ok(()), |request| {
            let Some(saved) =
                request.saved.filter(|it| it.state != SavedState::Expired && it.points.is_none())
            else {
                return Ok(());
            };
            let store = Store::open(estate, &project::get(estate, &request.project)?)?;
            let label = Label { kept_until: Some(saved.expires_at), ..Label::OUTSIDE };
            let (point, tips) = store.take_in(&request.id, &folder.join(&saved.snapshot), &label)?;
            let commands = super::save::putting_back(&estate.layout, &store.project, point, &tips);
            let points = Some(SavedPoints { is_partial: true, ..SavedPoints::from(point) });
            estate.db.write(Keep::Fact, |tx| {
                super::record(tx, &request.id, Saved { commands, points, ..saved }, "").map(drop)
            })
        });
        open::apart(
            estate,
            outcome.and_then(|()| {
                fs::remove_dir_all(&folder).map_err(|cause| Error::io("delete", &folder, cause))
            }),
        )?;
    }
    fs::remove_dir(&all).ok();
    Ok(())
}
