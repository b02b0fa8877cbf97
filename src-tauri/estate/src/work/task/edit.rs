//! Editing an open task. Its worker is told, its work is kept, and what was reported is audited afresh.

use std::path::Path;

use watchbill_core::base::id::ProjectId;
use watchbill_core::model::notice::{Deliverable, Delivery};
use watchbill_core::model::task::{Edit, Task, TaskDraft, TaskState, Terms};
use watchbill_core::{Code, Result};

use super::{add, assign, audit, load, proposal, save, settle, terms};
use crate::db::store::{Keep, Tx};
use crate::projects::{ledger, policy};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, sys::process};

/// What would be typed to write the task again, for an edit or a copy.
pub(crate) fn task_draft(estate: &Estate, project: &ProjectId, id: &str) -> Result<TaskDraft> {
    Ok(load(&estate.db, project, id)?.draft(&policy::trusted(&estate.db, project)?))
}

pub(crate) fn edit_task_file(estate: &Estate, caller: &Caller, id: &str, path: &Path) -> Result<Task> {
    let (earlier, source) =
        (task_draft(estate, &caller.project.id, id)?, terms::read_file("The task file", path)?);
    edit_task(estate, caller, id, &Edit::of_file(earlier, &path.display().to_string(), &source)?)
}

/// The task as the edit would leave it. Nothing is stored.
pub(crate) fn preview_edit(estate: &Estate, caller: &Caller, id: &str, edit: &Edit) -> Result<Task> {
    let (mut task, terms) = read(estate, caller, id, edit)?;
    task.take_terms(terms, crate::now());
    Ok(task)
}

pub(crate) fn edit_task(estate: &Estate, caller: &Caller, id: &str, edit: &Edit) -> Result<Task> {
    let (seen, terms) = read(estate, caller, id, edit)?;
    // A landing may have moved the target just before it is ended, and settling finds that out.
    if let Some(landing) = seen.runner.filter(|_| seen.state == TaskState::Accepted && !seen.has(&terms)) {
        process::kill(landing);
        process::wait_for(landing);
        settle::settle_tasks(estate)?;
    }
    let mut outdated = None;
    let task = estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let mut task = load(tx, &seen.project, id)?;
        task.must_be_editable()?;
        (task.problem, task.cut_short) = (None, 0);
        if task.has(&terms) && task.model == terms.spec.model {
            return save(tx, &task, "").map(|()| task);
        }
        let is_landing = task.state == TaskState::Accepted && task.runner.is_some();
        if is_landing || (&task.digest, &task.model) != (&seen.digest, &seen.model) {
            return Err(Code::Stale.because(
                format!("{} changed while it was being edited.", task.id),
                "Nothing was changed. Edit it again.",
            ));
        }
        outdated = task.runner.take();
        task.take_terms(terms, tx.now);
        terms::must_have_parents(tx, &task, &[])?;
        proposal::renew(tx, &task)?;
        tell_worker(tx, &task)?;
        ledger::note(tx, &task.project, &format!("The owner edited {}, {}", task.id, task.spec.title))?;
        match task.state {
            TaskState::Pending => add::release_if_due(tx, &mut task)?,
            // Otherwise it starts as the turn of the report ends.
            TaskState::Reported if task.attempts.last().is_some_and(|it| it.usage.release.is_some()) => {
                audit::start_audit(estate, &mut task, None);
            }
            _ => {}
        }
        save(tx, &task, "was edited").map(|()| task)
    })?;
    // A start or an audit under the old terms could run for hours, and the next waits for its lock.
    outdated.into_iter().for_each(process::kill);
    estate.outdate_copies(&task.project);
    Ok(task)
}

fn read(estate: &Estate, caller: &Caller, id: &str, edit: &Edit) -> Result<(Task, Terms)> {
    let task = load(&estate.db, &caller.project.id, id)?;
    task.must_be_editable()?;
    let terms = terms::of_edited(estate, caller, &task, edit)?;
    terms::must_have_parents(&estate.db, &Task { spec: terms.spec.clone(), ..task.clone() }, &[])?;
    Ok((task, terms))
}

/// A worker that is still starting gets the task as it is by then.
fn tell_worker(tx: &Tx, task: &Task) -> Result<()> {
    let Some(attempt) = task.open_attempt() else { return Ok(()) };
    let Some(mut worker) = registry::load_if_named(tx, attempt.worker.as_ref())? else { return Ok(()) };
    assign::bind(task, &mut worker);
    worker.untell(Deliverable::Task(task.id.clone()));
    worker.tell(if attempt.delivery == Delivery::Queued {
        task.notice(attempt)
    } else {
        task.edited(attempt)
    });
    registry::record(tx, &worker, "")
}
