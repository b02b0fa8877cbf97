//! The worker's part: fetching a task, claiming it, and its one report.

use std::path::Path;
use std::time::{Duration, Instant};

use watchbill_core::base::{frame::Framed, id::Digest, limits};
use watchbill_core::model::completion::{Gate, GateState};
use watchbill_core::model::notice::{Deliverable, Delivery};
use watchbill_core::model::task::{Attempt, Report, ReportResult, Task, TaskMove};
use watchbill_core::model::{project::FOLDER, session::Session};
use watchbill_core::prompts::{self, write_gate};
use watchbill_core::rules::recovery::Failure;
use watchbill_core::{Code, Result};
use watchbill_gate::secret;

use super::pin::{hashed, pin};
use super::{assign, change_lease, last_attempt, load, settle};
use crate::db::store::{Db, Keep};
use crate::projects::{policy, project};
use crate::sessions::registry::{self, Caller, save};
use crate::{Estate, guard::completion, sys::git};

/// Each check has its own limit. This only bounds them all together.
const ALL_CHECKS: Duration = Duration::from_secs(3600);

/// Gives the worker all of its task, which delivers one that a hook could only announce.
pub(crate) fn fetch_task(estate: &Estate, caller: &Caller, id: &str) -> Result<Framed> {
    estate.db.write(Keep::Fact, |tx| {
        let (task, attempt, mut worker) = as_worker(tx, caller, id)?;
        worker.untell(Deliverable::Task(task.id.clone()));
        save(tx, &worker)?;
        assign::delivered(tx, &worker, &task.id).map(|()| task.prompt(&attempt))
    })
}

pub(crate) fn claim_task(estate: &Estate, caller: &Caller, id: &str, digest: &Digest) -> Result<Task> {
    estate.db.write(Keep::Fact, |tx| {
        let (mut task, attempt, mut worker) = as_worker(tx, caller, id)?;
        let was_edited = task.edited_at.is_some_and(|at| at >= attempt.began_at);
        if task.digest != *digest {
            let hint = match was_edited {
                true => "Nothing was changed. The owner has edited it. Fetch it, and echo its new digest.",
                false => "Nothing was changed. Echo the whole digest that came with the task.",
            };
            return Err(Code::Stale.because(format!("That is not the digest of {}.", task.id), hint));
        }
        // New words need no second claim, but it does no harm.
        if was_edited && attempt.delivery == Delivery::Acknowledged {
            return Ok(task);
        }
        task.advance(TaskMove::Claim)?;
        last_attempt(&mut task)?.delivery = Delivery::Acknowledged;
        worker.tracking.assignment.iter_mut().for_each(|work| work.awaits_start = true);
        save(tx, &worker)?;
        super::save(tx, &task, "was claimed").map(|()| task)
    })
}

/// Runs the completion gate, pins the checkout's content, and releases the lease.
pub(crate) fn report_task(
    estate: &Estate,
    caller: &Caller,
    id: &str,
    result: ReportResult,
    summary: &str,
) -> Result<Task> {
    limits::filled("The summary", summary, limits::TASK)?;
    let step = if result == ReportResult::Finished { TaskMove::Finish } else { TaskMove::Block };
    let (task, attempt, worker) = as_worker(&estate.db, caller, id)?;
    task.after(step)?;
    let project = project::get(estate, &task.project)?;
    if result == ReportResult::Finished {
        must_have_heard(&task, &worker)?;
        must_be_resolved(&task, &attempt)?;
        earn_report(estate, &attempt, &worker)?;
    }
    let pinned = pin(&project, &task, &attempt)?;
    if pinned.content.is_none() && result == ReportResult::Finished {
        // The audit could never tell that the checkout is still as it was reported.
        return Err(Code::Io.because(
            format!("`git status` gave no answer in {}.", attempt.checkout.display()),
            "Nothing was reported. Run it there to see why, and report again.",
        ));
    }
    let evidence = task.spec.evidence_path.as_ref().map(|path| hashed(&attempt.checkout, path));
    estate.db.write(Keep::Fact, |tx| {
        let (mut task, mut attempt, mut worker) = as_worker(tx, caller, id)?;
        task.advance(step)?;
        if result == ReportResult::Finished {
            must_have_heard(&task, &worker)?;
        }
        let (summary, by, turn) = (secret::mask(summary), worker.id.clone(), worker.turn_started_at);
        attempt.report = Some(Report {
            result,
            summary: summary.clone(),
            by,
            at: tx.now,
            commit: pinned.commit,
            evidence,
            turn,
        });
        (attempt.ended_at, attempt.left, attempt.tree) = (Some(tx.now), pinned.content, Some(pinned.tree));
        if step == TaskMove::Block {
            settle::block(tx, &task, &mut attempt, Failure::Reported(result, summary))?;
        }
        change_lease(tx, &task.project, &attempt.checkout, |lease| lease.release_for(&task.id))?;
        *last_attempt(&mut task)? = attempt;
        worker
            .tracking
            .assignment
            .iter_mut()
            .for_each(|work| (work.has_reported, work.awaits_start) = (true, false));
        completion::let_go(tx, &mut worker)?;
        save(tx, &worker)?;
        super::save(tx, &task, &format!("was reported as {result}"))
    })?;
    settle::settle_tasks(estate)?;
    load(&estate.db, &project.id, id)
}

/// No verifier would notice a conflict's markers in a document.
fn must_be_resolved(task: &Task, attempt: &Attempt) -> Result<()> {
    let has_markers = |path: &&String| {
        let bytes = std::fs::read(attempt.checkout.join(path)).unwrap_or_default();
        let has = |marker: &[u8]| bytes.split(|it| *it == b'\n').any(|line| line.starts_with(marker));
        has(b"<<<<<<< HEAD") || has(b">>>>>>> refs/heads/")
    };
    let conflicts = task.attempts.iter().flat_map(|it| &it.catch_up).flat_map(|it| &it.conflicts);
    conflicts.into_iter().find(has_markers).map_or(Ok(()), |path| {
        Err(Code::Refused.because(
            format!("{path} still has a conflict's markers in it."),
            "Nothing was reported. Resolve the conflict, and report again.",
        ))
    })
}

/// Work can't be finished to words that its worker has not seen.
fn must_have_heard(task: &Task, worker: &Session) -> Result<()> {
    let about = Some(Deliverable::Task(task.id.clone()));
    if task.edited_at.is_none() || worker.tracking.notices.iter().all(|notice| notice.about != about) {
        return Ok(());
    }
    Err(Code::Stale.because(
        format!("The owner has edited {}, and you have not seen its new words.", task.id),
        "Nothing was reported. Fetch it, do what it now asks, and report again.",
    ))
}

/// The completion gate, for all that has changed since the task began.
fn earn_report(estate: &Estate, attempt: &Attempt, worker: &Session) -> Result<()> {
    let (project, policy) =
        (project::get(estate, &worker.project)?, policy::trusted(&estate.db, &worker.project)?);
    if policy.checks.is_empty() {
        return Ok(());
    }
    let mut there = Session { checkout: attempt.checkout.clone(), ..worker.clone() };
    let diff = ["diff", "--name-only", "--no-renames", "-z", &attempt.base, "--"];
    for listing in [&diff[..], &["ls-files", "--others", "--exclude-standard", "-z"]] {
        let paths = git::act(&attempt.checkout, listing)?;
        let is_work = |path: &&str| !path.is_empty() && !Path::new(path).starts_with(FOLDER);
        there.tracking.unchecked.extend(paths.split('\0').filter(is_work).map(String::from));
    }
    let checks = completion::check_turn(estate, &project, &there, &policy, Instant::now() + ALL_CHECKS)?;
    if checks.is_empty() {
        return Ok(());
    }
    let unearned = estate.db.write(Keep::Fact, |tx| {
        let worker = registry::load(tx, &worker.id)?;
        let mut there = Session { checkout: attempt.checkout.clone(), ..worker.clone() };
        let gate: Gate = completion::conclude(tx, &estate.layout, &mut there, &project, &policy, checks)?;
        let failure =
            completion::first_failure(tx, &there, &gate)?.filter(|_| gate.state == GateState::NotEarned);
        registry::record(tx, &Session { checkout: worker.checkout, ..there }, "").map(|()| failure)
    })?;
    unearned.map_or(Ok(()), |run| {
        let why = prompts::completion::failure(prompts::completion::AT_REPORT, &run);
        Err(Code::Refused
            .because(why.as_str(), "Nothing was reported. Mend it and report again, or report FAILED."))
    })
}

fn as_worker(db: &Db, caller: &Caller, id: &str) -> Result<(Task, Attempt, Session)> {
    registry::admit(db, caller)?;
    let task = load(db, &caller.project.id, id)?;
    let session = caller.own_session();
    let Some((attempt, session)) =
        task.attempts.last().zip(session).filter(|(it, by)| it.worker.as_ref() == Some(by))
    else {
        return Err(Code::Refused.because(
            format!(
                "Only the session that {} was delegated to can do this, and not one of its lanes.",
                task.id
            ),
            "Nothing was changed.",
        ));
    };
    if attempt.ended_at.is_some() {
        let why = if attempt.report.is_some() { "has its report already" } else { "is over" };
        return Err(Code::Refused.because(
            format!("Attempt {} of {} {why}, and the task is {}.", attempt.number, task.id, task.state),
            "Nothing was changed. An attempt has one report. End your turn.",
        ));
    }
    let worker = registry::load(db, session)?;
    match write_gate::fenced(&worker) {
        Some(why) => Err(Code::Stale.because(format!("Refused: {why}."), "Nothing was changed.")),
        None => Ok((task.clone(), attempt.clone(), worker)),
    }
}
