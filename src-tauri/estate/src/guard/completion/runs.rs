//! Runs one check, and keeps its result with what it ran on.

use std::{collections::BTreeMap, path::Path, time::Instant};

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::completion::{CheckResult, CheckRun, CheckState, Content};
use watchbill_core::model::{policy::Check, project::Project, session::Session};
use watchbill_core::rules::completion::LatestResult;
use watchbill_core::{Result, rules};
use watchbill_gate::secret;

use super::current::Look;
use crate::db::store::{Db, Keep};
use crate::sys::content::{self, PATIENCE};
use crate::{Estate, sessions::registry, sys::run};

/// A check's last run in the checkout where a session's checks ran, with its output.
pub fn check_run(estate: &Estate, session: &SessionId, name: &str) -> Result<Option<CheckRun>> {
    let session = registry::load(&estate.db, session)?;
    last(&estate.db, super::checkout_of(&session), name)
}

/// Reuses the last result while the content is unchanged. A check can itself leave files, so `content` is
/// read again after a run.
pub(super) fn run_check(
    estate: &Estate,
    project: &Project,
    session: &Session,
    check: &Check,
    content: &mut Option<Content>,
    deadline: Instant,
) -> Result<CheckResult> {
    let (checkout, name) = (&session.checkout, &check.name.0);
    let is_kept = latest(&estate.db, &project.id, checkout)?.contains_key(name);
    let reused = reusable(&estate.db, checkout, check, content.as_ref())?;
    if let Some(run) = reused.filter(|run| is_kept && !wrote_past_git(session, content.as_ref(), run.at)) {
        return Ok(run.result);
    }
    let (started, left) = (crate::now(), || deadline.saturating_duration_since(Instant::now()));
    let ran = run::within(run::shell_in(checkout), &check.run.0, check.time_limit().min(left()));
    let before = content.take();
    if before.is_some() {
        *content = content::within(project, checkout, PATIENCE.min(left()));
    }
    let has_moved = before != *content;
    let was_disturbed = was_disturbed(estate, session, started, has_moved)?;
    let result = rules::completion::judge_run(check, &ran.exit, &ran.output, was_disturbed);
    // If the files moved, a pass says nothing of them as they are now: the owner may have saved one. Nor does
    // a failure in the background, since its own session is free to work.
    let is_sound = match result.state {
        CheckState::Unknown => false,
        CheckState::Fail if !check.background => true,
        _ => !has_moved,
    };
    let run = CheckRun {
        proof: content.as_ref().filter(|_| is_sound).map(|content| rules::completion::proof(check, content)),
        command: secret::mask_command(&check.run.0),
        output: ran.output,
        at: started,
        result: result.clone(),
    };
    let litter = before.as_ref().zip(content.as_ref()).map(|(before, after)| litter(session, before, after));
    let ran_on = if is_sound { content.clone() } else { before };
    estate.db.write(Keep::Activity, |tx| {
        let mut all = latest(tx, &project.id, checkout)?;
        all.insert(name.clone(), LatestResult::new(check, result.clone(), ran_on, tx.now));
        for content in all.values_mut().filter_map(|latest| latest.content.as_mut()) {
            for (path, hash) in litter.iter().flatten() {
                match hash {
                    Some(hash) => content.dirty.insert(path.clone(), hash.clone()),
                    None => content.dirty.remove(path),
                };
            }
        }
        tx.set(&latest_key(&project.id, checkout), &all)?;
        tx.set(&run_key(checkout, name), &run)
    })?;
    Ok(match result.state {
        CheckState::Pass => {
            Look::with(&estate.db, project, checkout, content.clone())?.at(&result, check, false)
        }
        _ => result,
    })
}

/// Whether a session wrote in the checkout since `started`, or was at work while its files changed.
fn was_disturbed(estate: &Estate, session: &Session, started: Timestamp, has_changed: bool) -> Result<bool> {
    // What is dated ahead is from before the clock was set back, and would spoil every run until it caught up.
    let is_since = |at: Timestamp| (started..=crate::now()).contains(&at);
    let is_at_work = |other: &Session| other.turn_started_at.is_some() || is_since(other.last_seen_at);
    let has_written = |other: &Session| other.tracking.last_write_at.is_some_and(is_since);
    Ok(has_written(&registry::load(&estate.db, &session.id)?)
        || super::neighbours(&estate.db, session)?
            .iter()
            .any(|other| has_written(other) || has_changed && is_at_work(other)))
}

/// What a run left behind, such as a cache or a coverage file, which puts no result out of date: the files that
/// changed during it, that git does not track and that the session has not written. Each has its new hash.
fn litter(session: &Session, before: &Content, after: &Content) -> Vec<(String, Option<String>)> {
    let mut moved = before.differences(after);
    moved.retain(|path| !session.touched.contains(path) && !session.tracking.unchecked.contains(path));
    let Some(tracked) = (!moved.is_empty()).then(|| content::tracked(&session.checkout)).flatten() else {
        return Vec::new();
    };
    moved.difference(&tracked).map(|path| (path.clone(), after.dirty.get(path).cloned())).collect()
}

/// Whether, since `at`, the session may have written a file that git does not list, such as an ignored one.
fn wrote_past_git(session: &Session, content: Option<&Content>, at: Timestamp) -> bool {
    let is_listed = |path: &String| content.is_some_and(|content| content.dirty.contains_key(path));
    session.tracking.last_write_at > Some(at) && !session.tracking.unchecked.iter().all(is_listed)
}

pub(super) fn reusable(
    db: &Db,
    checkout: &Path,
    check: &Check,
    content: Option<&Content>,
) -> Result<Option<CheckRun>> {
    let proof = content.map(|content| rules::completion::proof(check, content));
    Ok(last(db, checkout, &check.name.0)?.filter(|run| proof.is_some() && run.proof == proof))
}

pub(super) fn last(db: &Db, checkout: &Path, name: &str) -> Result<Option<CheckRun>> {
    db.get(&run_key(checkout, name))
}

/// By the check's name. It is kept apart from the runs, whose output is too large to read at every look.
pub(super) fn latest(
    db: &Db,
    project: &ProjectId,
    checkout: &Path,
) -> Result<BTreeMap<String, LatestResult>> {
    Ok(db.get(&latest_key(project, checkout))?.unwrap_or_default())
}

fn run_key(checkout: &Path, name: &str) -> String {
    format!("check/{}\n{name}", checkout.display())
}

fn latest_key(project: &ProjectId, checkout: &Path) -> String {
    format!("checked/{project}/{}", checkout.display())
}
