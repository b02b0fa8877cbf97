//! What follows for a task from what has become of its worker. It is derived from stored state, so a crash loses none of it.

use watchbill_core::Result;
use watchbill_core::model::health::{Health, Release};
use watchbill_core::model::notice::{Deliverable, Delivery};
use watchbill_core::model::session::{FenceKind, Session};
use watchbill_core::model::task::{Attempt, Task, TaskMove, TaskState};
use watchbill_core::model::{assignment::Assignment, launch::LaunchState, lease::LeaseState};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::rules::recovery::{self, Failure};

use super::{audit, change_lease, last_attempt, load, runner, save};
use crate::db::store::{Db, Keep, Tx};
use crate::db::{open, outcomes};
use crate::sessions::{health, lane, launch, registry, spend};
use crate::{Estate, sys::process};

enum Due {
    /// It never reached a worker, so it was no attempt.
    Withdraw(String),
    Block,
    /// The turn of its report is over.
    WindUp,
    RunnerLost,
}

pub(crate) fn settle_tasks(estate: &Estate) -> Result<()> {
    if estate.db.is_read_only() {
        return Ok(());
    }
    let settle = |seen: Task| match due(&estate.db, &seen)? {
        None => Ok(()),
        Some(Due::RunnerLost) => runner::settle_runner(estate, &seen),
        Some(_) => estate
            .db
            .write(Keep::Fact, |tx| settle_task(estate, tx, load(tx, &seen.project, seen.id.as_str())?)),
    };
    super::busy(&estate.db)?.into_iter().try_for_each(|seen| open::apart(estate, settle(seen)))
}

fn settle_task(estate: &Estate, tx: &Tx, mut task: Task) -> Result<()> {
    match due(tx, &task)? {
        Some(Due::Withdraw(why)) => {
            withdraw(tx, &mut task)?;
            outcomes::note(tx, AwayOutcome::Stalled, &task, &why)?;
            (task.problem, task.cut_short) = (Some(why), 0);
        }
        Some(Due::Block) => {
            task.advance(TaskMove::Block)?;
            wind_up(tx, &mut task)?;
            let mut attempt = Attempt { ended_at: Some(tx.now), ..last_attempt(&mut task)?.clone() };
            change_lease(tx, &task.project, &attempt.checkout, |lease| lease.state = LeaseState::Conflict)?;
            *last_attempt(&mut task)? = attempt.clone();
            block(tx, &task, &mut attempt, Failure::WorkerDied)?;
            *last_attempt(&mut task)? = attempt;
        }
        Some(Due::WindUp) => {
            wind_up(tx, &mut task)?;
            if matches!(task.state, TaskState::Reported | TaskState::Audited) {
                audit::start_audit(estate, &mut task, None);
            }
        }
        Some(Due::RunnerLost) | None => return Ok(()),
    }
    save(tx, &task, "")
}

fn due(db: &Db, task: &Task) -> Result<Option<Due>> {
    if task.runner.is_some_and(|runner| !process::is_alive(runner)) {
        return Ok(Some(Due::RunnerLost));
    }
    let Some(attempt) = task.attempts.last().filter(|it| it.usage.release.is_none()) else { return Ok(None) };
    let Some(worker) = registry::load_if_named(db, attempt.worker.as_ref())? else {
        let launch = attempt.launch.as_ref().map(|id| launch::load(db, id)).transpose()?;
        let failed = launch.filter(|it| matches!(it.state, LaunchState::Failed | LaunchState::Cancelled));
        return Ok(failed.map(|it| {
            Due::Withdraw(format!("Its worker did not start. {}", it.detail.unwrap_or_default()))
        }));
    };
    // The source of a rotation keeps its task for the successor, dead or alive.
    let is_gone = !worker.is_live() && !worker.is_fenced(FenceKind::HandingOver);
    Ok(match (&attempt.report, attempt.delivery) {
        (Some(report), _) => {
            (report.turn.is_none() || worker.turn_started_at != report.turn).then_some(Due::WindUp)
        }
        (None, _) if !is_gone => None,
        (None, Delivery::Queued) => {
            Some(Due::Withdraw(format!("{} closed before the task was delivered.", worker.title)))
        }
        (None, _) => Some(Due::Block),
    })
}

/// Keeps the blocker's record, and tells the receiver and the owner.
pub(super) fn block(tx: &Tx, task: &Task, attempt: &mut Attempt, failure: Failure) -> Result<()> {
    let blocker = recovery::blocker(task, attempt, failure);
    registry::tell(tx, attempt.receiver.as_ref(), task.blocked_for_receiver(&blocker))?;
    outcomes::note(tx, AwayOutcome::Stalled, task, &format!("Blocked. {}", blocker.cause))?;
    attempt.blocker = Some(blocker);
    super::alert(tx, task, &format!("{} is blocked: {}", task.id, task.spec.title))
}

/// Takes back a task that has not been delivered.
pub(super) fn withdraw(tx: &Tx, task: &mut Task) -> Result<()> {
    wind_up(tx, task)?;
    let Some(attempt) = task.attempts.pop() else { return Ok(()) };
    change_lease(tx, &task.project, &attempt.checkout, |lease| lease.release_for(&task.id))
}

/// The worker's part is over, and what it used is counted. One that may not know that yet stays bound by the task.
pub(super) fn wind_up(tx: &Tx, task: &mut Task) -> Result<()> {
    let id = task.id.clone();
    let attempt = last_attempt(task)?;
    let Some(mut worker) = registry::load_if_named(tx, attempt.worker.as_ref())? else {
        return Ok(());
    };
    let is_at_it = attempt.delivery != Delivery::Queued
        && attempt.report.as_ref().is_none_or(|it| it.turn.is_some() && it.turn == worker.turn_started_at);
    if let Some(work) = worker.tracking.assignment.clone().filter(|_| is_at_it) {
        worker.tracking.withdrawn = Some(Assignment { is_withdrawn: worker.is_live(), ..work });
    }
    count_usage(tx, attempt, &mut worker)?;
    attempt.usage.release = Some(worker.release.unwrap_or(Release::Unknown));
    attempt.usage.until.get_or_insert(tx.now);
    worker.untell(Deliverable::Task(id));
    registry::record(tx, &worker, "")
}

pub(super) fn count_usage(tx: &Tx, attempt: &mut Attempt, worker: &mut Session) -> Result<()> {
    let Some(work) = worker.tracking.assignment.take() else { return Ok(()) };
    worker.scope = None;
    health::measure(tx, worker)?;
    let usage = &mut attempt.usage;
    let replied = spend::own_by_model(tx, worker)?
        .into_iter()
        .filter(|(model, now)| work.by_model_before.get(model) != Some(now));
    usage.models.extend(work.models.into_iter().chain(replied.map(|(model, _)| model)));
    if usage.models.is_empty() {
        usage.models.extend(worker.model.clone());
    }
    let is_whole = !lane::has_unknown_spend(tx, worker)?;
    let spent = worker.vitals.tokens.known().filter(|_| is_whole).map(|now| now - work.tokens_before);
    let earlier = if attempt.former_workers.is_empty() { Some(0) } else { usage.tokens };
    usage.tokens = earlier.zip(spent).map(|(earlier, spent)| earlier + spent);
    usage.passed_hard_limit = worker.health == Health::RotateRequired;
    Ok(())
}
