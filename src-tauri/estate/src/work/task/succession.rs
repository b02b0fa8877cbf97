//! In a rotation's last step, the source's part in every task passes to its successor.

use watchbill_core::model::notice::{Deliverable, Delivery, Notice};
use watchbill_core::model::task::{Attempt, Task, TaskMove, TaskState};
use watchbill_core::{Code, Result, model::session::Session, prompts};

use super::{assign, audit, change_lease, last_attempt, save, settle};
use crate::db::store::{Db, Tx};
use crate::{Estate, db::leases, sessions::registry};

/// The tasks that are still the session's to finish or to correct, oldest first.
pub(crate) fn worked_by(db: &Db, session: &Session) -> Result<Vec<Task>> {
    let mut tasks = super::unfinished(db, &session.project)?;
    tasks.retain(|task| is_with(task, session));
    Ok(tasks)
}

fn is_with(task: &Task, session: &Session) -> bool {
    !matches!(task.state, TaskState::Accepted | TaskState::Stopped)
        && task.attempts.last().is_some_and(|it| it.worker.as_ref() == Some(&session.id))
}

/// The turn of a report may never end, now that its session is archived, and the audit waits for that.
pub(crate) fn wind_up_reports(estate: &Estate, tx: &Tx, source: &Session) -> Result<()> {
    for mut task in worked_by(tx, source)? {
        if task.report().is_some() && last_attempt(&mut task)?.usage.release.is_none() {
            settle::wind_up(tx, &mut task)?;
            if matches!(task.state, TaskState::Reported | TaskState::Audited) {
                audit::start_audit(estate, &mut task, None);
            }
            save(tx, &task, "")?;
        }
    }
    Ok(())
}

/// The caller saves both sessions.
pub(crate) fn pass(tx: &Tx, source: &mut Session, successor: &mut Session) -> Result<()> {
    let is_verdict = |notice: &mut Notice| matches!(notice.about, Some(Deliverable::Verdict(_)));
    successor.tracking.notices.extend(source.tracking.notices.extract_if(.., is_verdict));
    for seen in super::unfinished(tx, &source.project)? {
        let mut task = seen.clone();
        let Some(mut attempt) = task.attempts.pop() else { continue };
        if attempt.receiver.as_ref() == Some(&source.id) {
            attempt.receiver = Some(successor.id.clone());
        }
        if is_with(&seen, source) {
            let has_died = task.state == TaskState::Blocked && attempt.report.is_none();
            if has_died && attempt.checkout.is_dir() {
                resume(tx, &mut task, &mut attempt, source, successor)?;
            }
            if attempt.ended_at.is_none() {
                hand_on(tx, &task, &mut attempt, source, successor)?;
            } else {
                successor.task.get_or_insert(task.id.clone());
                let told = attempt.report.as_ref().map(|_| prompts::handoff::reported_task(&task));
                told.into_iter().for_each(|told| successor.tell(Notice::quiet(told)));
            }
            attempt.former_workers.extend(attempt.worker.replace(successor.id.clone()));
        }
        task.attempts.push(attempt);
        if task != seen {
            save(tx, &task, "passed on with a rotation")?;
        }
    }
    Ok(())
}

/// The attempt of a worker that died goes on where it was, and uses up none of the task's attempts.
fn resume(
    tx: &Tx,
    task: &mut Task,
    attempt: &mut Attempt,
    source: &mut Session,
    successor: &mut Session,
) -> Result<()> {
    let taken = change_lease(tx, &task.project, &attempt.checkout, |lease| {
        lease.release_for(&task.id);
        lease.release(&successor.id);
        lease.take_for(&task.id, &successor.id, tx.now)
    })?;
    if taken.is_none() {
        return Err(Code::Refused.because(
            format!("This handoff carries {}, and another session is writing in its checkout.", task.id),
            "Nothing was changed. Acknowledge it again once that session's turn has ended.",
        ));
    }
    source.tracking.leased.remove(&attempt.checkout);
    successor.tracking.leased.insert(attempt.checkout.clone());
    task.advance(TaskMove::Retry)?;
    task.advance(TaskMove::Deliver)?;
    if attempt.delivery == Delivery::Acknowledged {
        task.advance(TaskMove::Claim)?;
    }
    (attempt.ended_at, attempt.blocker, attempt.usage.release) = (None, None, None);
    (attempt.left, attempt.tree) = (None, None);
    let receiver = attempt.receiver.as_ref().filter(|it| **it != successor.id);
    registry::tell(tx, receiver, Notice::quiet(prompts::handoff::resumed_task(task)))
}

fn hand_on(
    tx: &Tx,
    task: &Task,
    attempt: &mut Attempt,
    source: &mut Session,
    successor: &mut Session,
) -> Result<()> {
    if let Some(other) = &successor.tracking.assignment {
        return Err(Code::Refused.because(
            format!("You have {} already, and this handoff carries {}.", other.task, task.id),
            "Report on your own task and end your turn first.",
        ));
    }
    settle::count_usage(tx, attempt, source)?;
    source.untell(Deliverable::Task(task.id.clone()));
    attempt.epoch = leases::load(tx, &task.project, &attempt.checkout)?.epoch;
    assign::take_up(tx, task, attempt, successor)?;
    let is_claimed = task.state == TaskState::Claimed;
    successor.tracking.assignment.iter_mut().for_each(|work| work.awaits_start = is_claimed);
    successor.tell(task.notice(attempt));
    Ok(())
}

/// Where a session would work on a task. A successor goes on in the checkout that it took over, wherever it is itself.
pub(super) fn checkout_for<'a>(task: &'a Task, worker: &'a Session) -> &'a std::path::Path {
    let has_rotated = task.attempts.iter().any(|it| !it.former_workers.is_empty());
    let last = task.attempts.last().filter(|it| has_rotated && is_with(task, worker) && it.checkout.is_dir());
    last.map_or(&worker.checkout, |it| &it.checkout)
}
