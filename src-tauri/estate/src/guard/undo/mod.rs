//! Saves the work that a command is about to destroy, and brings it back.

mod plan;
mod snapshot;
mod tree;

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{collections::BTreeMap, fs};

use watchbill_core::base::id::{ApprovalId, ProjectId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::loss::{Loss, Saved, SavedState};
use watchbill_core::model::policy::{Policy, Undo};
use watchbill_core::model::{approval::Approval, event::Topic, process::Process};
use watchbill_core::{Code, Result};
use watchbill_gate::Place;

use self::snapshot::Snapshot;
use crate::db::store::{Db, Keep, Tx, json};
use crate::db::{clock, leases, open};
use crate::guard::lease::{self, Need};
use crate::guard::{approval, gate};
use crate::projects::{ledger, policy, project};
use crate::{Estate, guard::git_state::Plan, sys::process, sys::window::Window};

const MEASURING: Duration = Duration::from_secs(10);
const SIZING: Duration = Duration::from_secs(10);
const UNDOING: Duration = Duration::from_secs(600);
/// Apart from the requests, so that finding what has expired reads none of them.
const EXPIRIES: &str = "undo_expiries";
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

/// A command's loss at one moment, and how to save it.
pub(crate) struct Measurement {
    pub loss: Loss,
    plan: Plan,
    policy: Undo,
    root: PathBuf,
}

pub(crate) fn measure_loss(
    estate: &Estate,
    project: &ProjectId,
    command: &str,
    place: &Place,
    deadline: Instant,
) -> Result<Measurement> {
    let policy = policy::trusted(&estate.db, project)?.undo;
    let within = |most| deadline.min(Instant::now() + most);
    let stakes = gate::measure(command, place, within(MEASURING));
    let (loss, plan) = plan::fit(stakes, &policy, &place.cwd, within(SIZING));
    Ok(Measurement { loss, plan, policy, root: project::load(&estate.db, project)?.root })
}

/// Saves all that the measurement said would be saved, or fails.
pub(crate) fn save_work(
    estate: &Estate,
    id: &ApprovalId,
    measured: &Measurement,
    deadline: Instant,
) -> Result<()> {
    let Measurement { loss, plan, policy, root } = measured;
    if !loss.saves_work && !loss.saves_tip {
        return Ok(());
    }
    // The expiry comes first, so that a hook that is killed leaves nothing for good.
    let expires_at = estate.db.write(Keep::Fact, |tx| keep_for(tx, id, policy))?;
    let snapshot: String = crate::new_id();
    let taken = Snapshot::take(plan, root, saved_in(estate, id).join(&snapshot), policy.bytes(), deadline)
        .inspect_err(|_| drop(fs::remove_dir_all(saved_in(estate, id))))?;
    let saved = Saved { state: SavedState::Kept, snapshot, expires_at, commands: taken.commands() };
    estate.db.write(Keep::Fact, |tx| record(tx, id, saved, "Saved what the command would destroy").map(drop))
}

/// Brings back what `snapshot` holds, and saves what that replaces in its place: the next call undoes this one.
pub fn undo(estate: &Estate, _: &Window, id: &ApprovalId, snapshot: &str) -> Result<Approval> {
    let _turn = ONE_AT_A_TIME.lock().unwrap_or_else(PoisonError::into_inner);
    let request = approval::load(&estate.db, id)?;
    let saved = request.saved_work(snapshot)?;
    let root = project::load(&estate.db, &request.project)?.root;
    let earlier = Snapshot::open(saved_in(estate, id).join(&saved.snapshot), &root)?;
    let needs = lease::needs(&estate.db, &earlier.writes())?;
    let expires_at = estate.db.write(Keep::Fact, |tx| {
        must_be_free(tx, &needs)?;
        close(tx, &needs, process::this())?;
        keep_for(tx, id, &policy::trusted(tx, &request.project)?.undo)
    })?;
    let snapshot: String = crate::new_id();
    let swapped = earlier.swap(&root, saved_in(estate, id).join(&snapshot), Instant::now() + UNDOING);
    estate.db.write(Keep::Fact, |tx| close(tx, &needs, None))?;
    swapped?;
    let (state, done) = match saved.state {
        SavedState::Kept => (SavedState::Undone, "The owner undid"),
        _ => (SavedState::Kept, "The owner took back the undo of"),
    };
    let line = format!("{done}: {}", request.summary);
    estate.db.write(Keep::Fact, |tx| {
        ledger::note(tx, &request.project, &line)?;
        record(tx, id, Saved { state, snapshot, expires_at, ..saved.clone() }, &line)
    })
}

/// Deletes saved work whose time is up.
pub(crate) fn settle_saved(estate: &Estate) -> Result<()> {
    let now = clock::believed_time(estate);
    for (id, at) in expiries(&estate.db)?.into_iter().filter(|(_, at)| *at <= now) {
        let is_due = |tx: &Tx| Ok(expiries(tx)?.get(&id) == Some(&at));
        let was_due = estate.db.write(Keep::Fact, |tx| {
            if let (true, Some(saved)) = (is_due(tx)?, approval::find(tx, &id)?.and_then(|it| it.saved)) {
                record(tx, &id, Saved { state: SavedState::Expired, commands: Vec::new(), ..saved }, "")?;
            }
            is_due(tx)
        })?;
        if was_due && (fs::remove_dir_all(saved_in(estate, &id)).is_ok() || !saved_in(estate, &id).exists()) {
            estate.db.write(Keep::Fact, |tx| {
                let mut rest = expiries(tx)?;
                rest.remove(&id);
                tx.set(EXPIRIES, &rest)
            })?;
        }
    }
    Ok(())
}

/// Gives an expiry to work that was saved after the backup that has since been restored.
pub(crate) fn date_stray_work(estate: &Estate) -> Result<()> {
    let known = expiries(&estate.db)?;
    for (name, folder) in open::kept_in(estate, "undo") {
        let id = ApprovalId::from(name);
        if known.contains_key(&id) {
            continue;
        }
        let changed = folder.metadata().and_then(|it| it.modified()).ok();
        let saved_at = changed.and_then(|at| jiff::Timestamp::try_from(at).ok()).map(Timestamp::from);
        estate.db.write(Keep::Fact, |tx| {
            let mut all = expiries(tx)?;
            all.entry(id).or_insert(saved_at.unwrap_or(tx.now).plus(Policy::default().undo.keep()));
            tx.set(EXPIRIES, &all)
        })?;
    }
    Ok(())
}

/// The commands that put a remote branch back name the repository, so a move writes them again.
pub(crate) fn repoint_saved(estate: &Estate, tx: &Tx, project: &ProjectId, root: &Path) -> Result<()> {
    for id in expiries(tx)?.keys() {
        let saved = approval::find(tx, id)?.filter(|it| it.project == *project).and_then(|it| it.saved);
        let Some(saved) = saved.filter(|it| !it.commands.is_empty()) else { continue };
        let folders = saved_in(estate, id).read_dir().into_iter().flatten().flatten();
        let snapshots = folders.filter_map(|folder| Snapshot::open(folder.path(), root).ok());
        if let Some(commands) = snapshots.map(|it| it.commands()).find(|it| !it.is_empty()) {
            record(tx, id, Saved { commands, ..saved }, "")?;
        }
    }
    Ok(())
}

fn saved_in(estate: &Estate, id: &ApprovalId) -> PathBuf {
    estate.layout.estate.join("undo").join(id.as_str())
}

fn expiries(db: &Db) -> Result<BTreeMap<ApprovalId, Timestamp>> {
    Ok(db.get(EXPIRIES)?.unwrap_or_default())
}

fn keep_for(tx: &Tx, id: &ApprovalId, policy: &Undo) -> Result<Timestamp> {
    let (mut all, until) = (expiries(tx)?, tx.now.plus(policy.keep()));
    all.insert(id.clone(), until);
    tx.set(EXPIRIES, &all).map(|()| until)
}

fn record(tx: &Tx, id: &ApprovalId, saved: Saved, line: &str) -> Result<Approval> {
    let request = Approval { saved: Some(saved), ..approval::load(tx, id)? };
    tx.run("UPDATE approvals SET doc = ? WHERE id = ?", (json(&request)?, id.as_str()))?;
    tx.event(Topic::Approvals, &request.project, request.session.as_ref(), line).map(|()| request)
}

fn must_be_free(tx: &Tx, needs: &[Need]) -> Result<()> {
    for need in needs {
        if let Some(holder) = lease::writer(tx, &leases::load(tx, &need.project.id, &need.checkout)?)? {
            return Err(Code::Refused.because(
                format!("{holder} is writing in {}.", need.checkout.display()),
                "Nothing was changed. Stop it, or wait until it has finished, then try again.",
            ));
        }
    }
    Ok(())
}

/// No session can take these leases while `by` lives.
fn close(tx: &Tx, needs: &[Need], by: Option<Process>) -> Result<()> {
    needs.iter().try_for_each(|need| {
        let mut lease = leases::load(tx, &need.project.id, &need.checkout)?;
        lease.integrator = by;
        leases::save(tx, &lease)
    })
}
