//! Measures what a held command would destroy, and makes the restore points on either side of it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use watchbill_core::base::id::{ApprovalId, SessionId};
use watchbill_core::model::loss::{Keeper, Loss, Saved, SavedPoints, SavedState};
use watchbill_core::model::{point::PointId, project::Project};
use watchbill_core::{Code, Result};
use watchbill_gate::Place;
use watchbill_harness::install::quote;

use crate::guard::approval;
use crate::guard::gate::{self, Plan, Stakes};
use crate::guard::points::{Holder, Label, Look, Reach, Series, Store, Tip};
use crate::projects::{policy, project};
use crate::{Estate, Layout, db::store::Keep, sys::locate};

const MEASURING: Duration = Duration::from_secs(30);
const SIZING: Duration = Duration::from_secs(10);

/// Where a command runs.
pub(crate) struct Setting<'a> {
    pub project: &'a Project,
    pub checkout: &'a Path,
    pub place: &'a Place,
    /// The checkout's newest point was made just now.
    pub has_point: bool,
}

/// A command's loss at one moment, and how to save it.
pub(crate) struct Measurement {
    pub loss: Loss,
    /// All of it is the session's own work, and a point holds it.
    pub is_own: bool,
    plan: Plan,
}

pub(crate) fn measure_loss(
    estate: &Estate,
    session: &SessionId,
    command: &str,
    setting: &Setting,
    deadline: Instant,
) -> Result<Measurement> {
    let policy = policy::trusted(&estate.db, &setting.project.id)?.undo;
    let within = |most| deadline.min(Instant::now() + most);
    let mut stakes = gate::measure(command, setting.place, within(MEASURING));
    // Where that can't be told, nothing is.
    let (own, has_own_commits) = whose(estate, session, setting, &stakes).unwrap_or_default();
    let has_own_files = own.len() == stakes.files.len();
    if !has_own_files {
        stakes.leave_out_doubted();
    }
    let (loss, plan) = super::plan::fit(stakes, &own, &policy, setting.place, within(SIZING));
    let is_known = loss.unmeasured.is_empty() && loss.unsaved.is_empty() && loss.saves_work;
    let is_local = loss.commits.iter().all(|it| matches!(it.keeper, Keeper::Branch | Keeper::Stash));
    Ok(Measurement { is_own: has_own_files && has_own_commits && is_known && is_local, loss, plan })
}

/// The session's own files among those at stake, and whether all the commits are its own.
fn whose(
    estate: &Estate,
    session: &SessionId,
    setting: &Setting,
    stakes: &Stakes,
) -> Option<(BTreeSet<PathBuf>, bool)> {
    let store = Store::existing(estate, setting.project).ok()?.filter(|_| setting.has_point)?;
    let series = store.find_series(setting.checkout).ok()??;
    let has_own_commits =
        stakes.commit_ids.iter().all(|commit| store.is_own_commit(session, commit) == Ok(true));
    Some((store.own_files(&series, session, stakes.files.keys()).ok()?, has_own_commits))
}

/// Saves all that the measurement said would be saved, or fails. `None` if that was nothing.
pub(crate) fn save_work(
    estate: &Estate,
    id: &ApprovalId,
    measured: &Measurement,
    setting: &Setting,
    deadline: Instant,
) -> Result<Option<Saved>> {
    let Measurement { loss, plan, .. } = measured;
    if !loss.saves_work && !loss.saves_tip {
        return Ok(None);
    }
    let store = Store::open(estate, setting.project)?;
    let expires_at = crate::now().plus(store.policy.keep());
    let label = Label { kept_until: Some(expires_at), ..Label::OUTSIDE };
    let repositories: BTreeSet<_> =
        plan.indexes.iter().chain(plan.tips.iter().map(|tip| &tip.repository)).cloned().collect();
    let take = |series: Series| {
        let point = store.turn(&series, deadline)?.take(&Look { tips: &plan.tips, only: None }, &label)?.id;
        match store.first_unsaved(&series, plan.paths.iter())? {
            Some((path, why)) => Err(Code::Io
                .because(format!("{} was not saved, because {}.", path.display(), why.in_words()), "")),
            None => Ok(point),
        }
    };
    // What reaches past the checkout's own points gets a pair of its own.
    let own = store.series(setting.checkout)?;
    let is_within = setting.has_point && store.covers(&own, plan.paths.iter().chain(&repositories))?;
    let apart = || {
        let reach = Reach {
            paths: plan.paths.iter().cloned().collect(),
            repositories: repositories.iter().cloned().collect(),
        };
        take(store.series_for(id, &reach)?)
    };
    let point = if is_within { take(own).or_else(|_| apart()) } else { apart() }?;
    let commands = putting_back(&estate.layout, setting.project, point, &plan.tips);
    Ok(Some(Saved {
        state: SavedState::Kept,
        snapshot: crate::new_id(),
        expires_at,
        commands,
        skipped: Vec::new(),
        points: Some(SavedPoints::from(point)),
    }))
}

/// For each remote branch, a command to run in the project that puts it back, even after git has pruned the commits.
pub(super) fn putting_back(layout: &Layout, project: &Project, point: PointId, tips: &[Tip]) -> Vec<String> {
    let command = |tip: &Tip| {
        let (Holder::Remote { remote, branch }, Some(commit)) = (&tip.holder, &tip.commit) else {
            return None;
        };
        let is_own = locate::common_directory(&tip.repository) == locate::common_directory(&project.root);
        let elsewhere = if is_own { String::new() } else { format!(" -C {}", quote(&tip.repository)) };
        let [remote, refspec] =
            [remote, &format!("{commit}:refs/heads/{branch}")].map(|it| quote(it.as_ref()));
        Some(format!(
            "{} rewind {point} --commits &&\ngit{elsewhere} push --force-with-lease {remote} {refspec}",
            layout.command()
        ))
    };
    tips.iter().filter_map(command).collect()
}

/// The command has run, so what it did can be told from what comes later.
pub(crate) fn note_end(estate: &Estate, id: &ApprovalId, deadline: Instant) -> Result<()> {
    let Some(request) = approval::find(&estate.db, id)? else { return Ok(()) };
    let Some((saved, points)) = request.saved.as_ref().and_then(|it| Some((it, it.points?))) else {
        return Ok(());
    };
    let store = Store::open(estate, &project::get(estate, &request.project)?)?;
    let Some(series) = store.series_of(points.before)?.filter(|_| points.restores == points.before) else {
        return Ok(());
    };
    let label = Label { kept_until: Some(saved.expires_at), ..Label::OUTSIDE };
    let after = Some(store.turn(&series, deadline)?.take(&Look::default(), &label)?.id);
    let saved = Saved { points: Some(SavedPoints { after, ..points }), ..saved.clone() };
    estate.db.write(Keep::Fact, |tx| super::record(tx, id, saved, "").map(drop))
}
