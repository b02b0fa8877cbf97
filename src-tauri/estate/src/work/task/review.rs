//! A review of the reported commit, by anyone who did not work on it.

use watchbill_core::base::text;
use watchbill_core::model::ledger::stored;
use watchbill_core::model::task::{Review, Task, TaskState};
use watchbill_core::{Code, Result};

use super::{audit, last_attempt, load, save};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, db::store::Keep};

/// `commit` is the one that the reviewer read, if they say. The audit follows, on the verifier's last run.
pub(crate) fn review_task(
    estate: &Estate,
    caller: &Caller,
    id: &str,
    passed: bool,
    note: Option<&str>,
    commit: Option<&str>,
) -> Result<Task> {
    let note =
        note.filter(|note| !note.trim().is_empty()).map(|note| stored("The note", note)).transpose()?;
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let mut task = load(tx, &caller.project.id, id)?;
        let report = task.report().filter(|_| matches!(task.state, TaskState::Reported | TaskState::Audited));
        let Some(reported) = report.map(|report| report.commit.clone()) else {
            return Err(Code::Refused.because(
                format!("{} is {}, with nothing to review.", task.id, task.state),
                "Wait for its report.",
            ));
        };
        if caller.actor.session().is_some_and(|by| task.attempts.iter().any(|it| it.was_worked_by(by))) {
            return Err(Code::Refused
                .because("A worker can't review its own work.", "The owner or another session has to."));
        }
        if commit.is_some_and(|read| read.len() < 7 || !reported.starts_with(read)) {
            let hint = format!("Read {}, and review that.", text::short_commit(&reported));
            return Err(Code::Stale
                .because(format!("That is not the commit that {} was reported at.", task.id), hint));
        }
        let attempt = last_attempt(&mut task)?;
        // It must count as later than the audit that it makes stale, whatever the clock says.
        let after_audit =
            attempt.audit.as_ref().map(|audit| audit.at.plus(std::time::Duration::from_millis(1)));
        attempt.review = Some(Review {
            passed,
            by: registry::author(tx, caller)?,
            commit: reported,
            note,
            at: tx.now.max(after_audit.unwrap_or_default()),
        });
        if let Some(since) = attempt.usage.release.map(|_| attempt.began_at) {
            audit::start_audit(estate, &mut task, Some(since));
        }
        save(tx, &task, if passed { "passed a review" } else { "failed a review" }).map(|()| task)
    })
}
