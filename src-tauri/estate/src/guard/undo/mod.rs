//! Undo, Restore and rewind. Each puts back some of a restore point, having saved what that replaces.

mod keeping;
mod plan;
mod rewind;
mod save;

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use watchbill_core::base::id::{ApprovalId, Digest};
use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::loss::{
    FILES_NAMED, FileStanding, Loss, LostFile, Saved, SavedPoints, SavedState,
};
use watchbill_core::model::{event::Topic, point::PointId, session::Session};
use watchbill_core::{Code, Result};

pub(crate) use self::keeping::{take_up_folders, thin};
pub(crate) use self::rewind::{give_commits, must_stay_in, preview, rewind};
pub(crate) use self::save::{Measurement, Setting, measure_loss, note_end, save_work};
use crate::db::store::{Keep, Tx, json};
use crate::guard::approval;
use crate::guard::points::{self, Scope, UNHURRIED};
use crate::{Estate, projects::project, sys::window::Window};

static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// Puts back what a command changed, or the work that it wiped. The next call takes this one back.
pub fn undo(estate: &Estate, _: &Window, id: &ApprovalId, snapshot: &str) -> Result<Approval> {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    take_up_folders(estate)?;
    let expired =
        || Code::NotFound.because("The saved work has expired, and was deleted.", "Nothing was changed.");
    let load = || {
        let request = approval::load(&estate.db, id)?;
        let saved = request.saved_work(snapshot)?.clone();
        Result::Ok((saved.points.ok_or_else(expired)?, saved, request))
    };
    // Its session was killed before it could say that the command had ended.
    if matches!(load()?.0, SavedPoints { after: None, is_partial: false, .. }) {
        note_end(estate, id, Instant::now() + UNHURRIED)?;
    }
    let (points, saved, request) = load()?;
    let project = project::get(estate, &request.project)?;
    let (store, series) = points::holding(estate, &project, points.restores)
        .map_err(|it| if it.code == Code::NotFound { expired() } else { it })?;
    if store.series_of(points.before)?.is_none() {
        return Err(expired());
    }
    let is_its_doing = |after| {
        Result::Ok(
            store.difference(&series, points.before, after)?.files.contains_key(&series.inner(&project.root)),
        )
    };
    // Making its folder again would have a project that was moved taken for a copy.
    if !project.root.exists() && !points.after.map_or(Ok(false), is_its_doing)? {
        return Err(Code::NotFound.because(
            format!("The project's folder {} is gone.", project.root.display()),
            "Nothing was changed. If it was moved, run `watchbill status` in its new place, then try again.",
        ));
    }
    let scope = match points.after {
        Some(after) if request.kind == ApprovalKind::Loss => Scope::Wiped(points.before, after),
        after => Scope::Call(points.before, after),
    };
    let (state, words) = match (saved.state, request.kind) {
        (SavedState::Kept, ApprovalKind::Loss) => (SavedState::Undone, "The owner restored what was lost"),
        (SavedState::Kept, _) => (SavedState::Undone, "The owner undid"),
        _ => (SavedState::Kept, "The owner took back the undo of"),
    };
    let (line, mut replaced) = (format!("{words}: {}", request.summary), points.restores);
    let mut done = rewind::put_back(estate, &store, &series, points.restores, &scope, &line, |plan| {
        replaced = points.interrupted.unwrap_or(plan.present);
        let points = Some(SavedPoints { interrupted: Some(replaced), ..points });
        estate.db.write(Keep::Fact, |tx| record(tx, id, Saved { points, ..saved.clone() }, "").map(drop))
    })
    .inspect_err(|error| {
        if error.code != Code::Io {
            estate.db.write(Keep::Fact, |tx| record(tx, id, saved.clone(), "")).ok();
        }
    })?;
    done.skipped.truncate(FILES_NAMED);
    let expires_at = crate::now().plus(store.policy.keep());
    store.keep([points.before, replaced].into_iter().chain(points.after), expires_at)?;
    let points = Some(SavedPoints { restores: replaced, interrupted: None, ..points });
    estate.db.write(Keep::Fact, |tx| {
        let mut request = record(
            tx,
            id,
            Saved { state, snapshot: crate::new_id(), expires_at, points, skipped: done.skipped, ..saved },
            &line,
        )?;
        if request.state.is_open() {
            approval::carry_out(tx, &mut request)?;
        }
        Ok(request)
    })
}

/// A card for work that a call has wiped between two points.
pub(crate) fn file_loss(
    tx: &Tx,
    session: &Session,
    call: &str,
    folder: &std::path::Path,
    [before, after]: [PointId; 2],
    mut files: Vec<LostFile>,
    until: Timestamp,
) -> Result<()> {
    files.sort_by_key(|file| file.standing == FileStanding::Ignored);
    let names: Vec<_> = files.iter().map(|file| file.path.clone()).collect();
    let loss = Loss {
        file_count: files.len() as u32,
        untracked_count: files.iter().filter(|file| file.standing != FileStanding::Changed).count() as u32,
        lines: files.iter().filter_map(|file| file.lines).fold(0, u32::saturating_add),
        files: files.into_iter().take(FILES_NAMED).collect(),
        saves_work: true,
        keep_days: (until.since(tx.now).as_secs() / 3600).div_ceil(24) as u32,
        ..Loss::default()
    };
    let points = Some(SavedPoints { after: Some(after), ..SavedPoints::from(before) });
    let digest = Digest::of_parts(&[session.project.as_str(), &after.to_string()]);
    let card = Approval {
        session: Some(session.id.clone()),
        asker: session.title.clone(),
        summary: text::clip(&format!("Uncommitted work was wiped in {}", text::some_of(&names, 3)), 200),
        detail: call.to_owned(),
        folder: folder.to_owned(),
        reason: "This call wiped uncommitted work that its session did not write. A restore point holds that work.".to_owned(),
        act: "lost work".to_owned(),
        loss: Some(loss),
        saved: Some(Saved { state: SavedState::Kept, snapshot: crate::new_id(), expires_at: until, commands: Vec::new(), skipped: Vec::new(), points }),
        ..Approval::new(crate::new_id(), ApprovalKind::Loss, session.project.clone(), digest, tx.now)
    };
    approval::save(tx, &card)
}

pub(crate) fn record(tx: &Tx, id: &ApprovalId, saved: Saved, line: &str) -> Result<Approval> {
    let request = Approval { saved: Some(saved), ..approval::load(tx, id)? };
    tx.run("UPDATE approvals SET doc = ? WHERE id = ?", (json(&request)?, id.as_str()))?;
    tx.event(Topic::Approvals, &request.project, request.session.as_ref(), line).map(|()| request)
}
