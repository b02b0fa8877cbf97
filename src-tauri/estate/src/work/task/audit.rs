//! Runs a task's audit, in a detached process: gathers the evidence, has it judged, and delivers the one verdict.

use watchbill_core::base::{id::ProjectId, time::Timestamp};
use watchbill_core::model::audit::{Audit, CheckStatus};
use watchbill_core::model::notice::{Deliverable, Notice};
use watchbill_core::model::task::{Task, TaskMove, TaskState};
use watchbill_core::model::{ledger::EntryKind, project::Project};
use watchbill_core::rules::audit::{Evidence, Runs, Work};
use watchbill_core::{Code, Error, Result, rules};

use super::runner::{self, VerifierLock};
use super::{commits, evidence, pin, runs::Audited, settle};
use crate::db::store::{Keep, Tx};
use crate::db::{leases, outcomes};
use crate::projects::{ledger, project};
use crate::sessions::registry::{self, Caller};
use crate::{Estate, sys::process};

/// Audits afresh, and waits for the result. A run of the verifier that ends meanwhile is not repeated.
pub(crate) fn audit_task(estate: &Estate, caller: &Caller, id: &str) -> Result<Audit> {
    registry::admit(&estate.db, caller)?;
    let (project, asked_at) = (&caller.project.id, crate::now());
    wait_for_audit(estate, project, id)?;
    audit_with(estate, project, id, asked_at)?;
    let task = wait_for_audit(estate, project, id)?;
    match (&task.problem, task.audit()) {
        (None, Some(audit)) => Ok(audit.clone()),
        (why, _) => Err(Code::Io.because(
            format!("The audit of {} reached no verdict. {}", task.id, why.clone().unwrap_or_default()),
            "Mend the cause, and run it again.",
        )),
    }
}

/// Returns at once.
pub fn ask_for_audit(estate: &Estate, project: &ProjectId, id: &str) -> Result<Task> {
    audit_with(estate, project, id, crate::now())
}

pub(crate) fn wait_for_audit(estate: &Estate, project: &ProjectId, id: &str) -> Result<Task> {
    loop {
        settle::settle_tasks(estate)?;
        let task = super::load(&estate.db, project, id)?;
        match task.runner.filter(|_| task.state != TaskState::Accepted) {
            Some(runner) => process::wait_for(runner),
            None => return Ok(task),
        }
    }
}

fn audit_with(estate: &Estate, project: &ProjectId, id: &str, runs_since: Timestamp) -> Result<Task> {
    estate.db.write(Keep::Fact, |tx| {
        let mut task = super::load(tx, project, id)?;
        task.after(TaskMove::Audit)?;
        start_audit(estate, &mut task, Some(runs_since));
        super::save(tx, &task, "").map(|()| task)
    })
}

/// Call it in the transaction that saves the task. The new process takes the place of any earlier one.
pub(super) fn start_audit(estate: &Estate, task: &mut Task, runs_since: Option<Timestamp>) {
    let since = runs_since.unwrap_or_else(crate::now).unix_millis().to_string();
    task.runner =
        process::detach(&estate.layout, &["run-audit", task.project.as_str(), task.id.as_str(), &since]);
    task.problem = task.runner.is_none().then(|| "The audit's process could not start.".to_owned());
}

/// A run of the verifier on the same commit that ended after `runs_since` is used again.
pub(crate) fn run_audit(estate: &Estate, project: &ProjectId, id: &str, runs_since: Timestamp) -> Result<()> {
    let project = project::get(estate, project)?;
    let mut verifier = VerifierLock::take(estate, &project, id)?;
    let Some(task) = runner::own_task(estate, &project.id, id)?.filter(|task| task.integration.is_none())
    else {
        return Ok(());
    };
    let outcome = gather_and_judge(estate, &mut verifier, &project, &task, runs_since);
    runner::change_own_task(estate, &task, |tx, task| {
        task.runner = None;
        match outcome {
            Ok(audit) => keep(tx, task, audit),
            Err(error) => {
                task.problem = Some(error.to_string());
                Ok("could not be audited".to_owned())
            }
        }
    })?;
    estate.outdate_copies(&project.id);
    Ok(())
}

fn gather_and_judge(
    estate: &Estate,
    verifier: &mut VerifierLock,
    project: &Project,
    task: &Task,
    runs_since: Timestamp,
) -> Result<Audit> {
    let unreported = || Error::internal("a reported task has no report");
    let commit = &task.report().ok_or_else(unreported)?.commit;
    let work = evidence::read(&project.root, task, task.attempts.last().ok_or_else(unreported)?, commit);
    let runs = match &work {
        Ok(work) => earlier_runs(task, work, runs_since)
            .unwrap_or_else(|| Audited { estate, project, task, commit, work }.run(verifier)),
        Err(_) => Runs { work: verifier.verify(task, commit), others: Vec::new() },
    };

    // The verifier can take long, so all that can change is read after it.
    let task = &super::load(&estate.db, &project.id, task.id.as_str())?;
    let attempt = task.attempts.last().ok_or_else(unreported)?;
    let report = attempt.report.as_ref().ok_or_else(unreported)?;
    let paths = task.frozen.iter().chain(&report.evidence).map(|file| &file.path);
    let (stray_commits, content) = std::thread::scope(|scope| {
        let content = scope.spawn(|| pin::content_of(project, &attempt.checkout));
        (
            commits::outside_audit(&estate.db, &project.root, task, &report.commit),
            content.join().ok().flatten(),
        )
    });
    let evidence = Evidence {
        worker: registry::load(&estate.db, &report.by)?,
        lease: leases::load(&estate.db, &project.id, &attempt.checkout)?,
        content: content.map(|content| content.digest()),
        files: paths.map(|path| pin::hashed(&attempt.checkout, path)).collect(),
        stray_commits: stray_commits.clone().unwrap_or_default(),
        work: stray_commits.and(work).map_err(|error| error.message),
        attempt,
        report,
        runs,
    };
    // It must count as later than the review that it has read, whatever the clock says.
    let at = attempt.review.as_ref().map_or_else(crate::now, |review| review.at.max(crate::now()));
    Ok(rules::audit::judge(task, &evidence, at))
}

/// The last audit's, if they could all be made, and were still going on at `since`.
fn earlier_runs(task: &Task, work: &Work, since: Timestamp) -> Option<Runs> {
    let audit = task.audit().filter(|it| it.from == work.from)?;
    let all = || std::iter::once(&audit.run).chain(audit.other_runs.iter().map(|it| &it.run));
    // One that is dated ahead ran before the clock was set back.
    let is_recent = all().map(|run| run.ended_at).max().is_some_and(|at| at > since && at <= crate::now());
    let runs = Runs { work: audit.run.clone(), others: audit.other_runs.clone() };
    let were_made = audit.run.has_started() && all().all(|run| run.status != CheckStatus::Unknown);
    (is_recent && were_made && runs.next(work).is_none()).then_some(runs)
}

/// A verdict is told once. Auditing the same commit again to the same end tells nobody.
fn keep(tx: &Tx, task: &mut Task, audit: Audit) -> Result<String> {
    let is_news = task.audit().is_none_or(|earlier| earlier.verdict != audit.verdict);
    task.advance(TaskMove::Audit)?;
    let attempt = super::last_attempt(task)?;
    attempt.audit = Some(audit.clone());
    let receiver = attempt.receiver.clone();
    if !is_news {
        return Ok(String::new());
    }
    if let Some(mut receiver) = registry::load_if_named(tx, receiver.as_ref())? {
        let left = "SELECT count(*) FROM tasks WHERE project = ? AND id != ? AND open = 1 AND doc ->> 'state' != 'ACCEPTED'";
        let is_all_done = audit.faults().count() == 0
            && tx.number(left, [task.project.as_str(), task.id.as_str()])? == 0
            && registry::live_in(tx, &task.project)?.iter().all(|it| it.vitals.live_lanes == 0);
        let parcel = Deliverable::Verdict(task.id.clone());
        receiver.untell(parcel.clone());
        receiver.tell(Notice::whole(parcel, task.verdict_for_receiver(&audit, is_all_done)));
        registry::save(tx, &receiver)?;
    }
    outcomes::note(tx, audit.verdict.into(), &*task, &format!("Audited: {}", audit.headline))?;
    let line = format!("The audit of {} gives {}: {}", task.id, audit.verdict, audit.headline);
    ledger::observe(tx, &task.project, Some(audit.commit), EntryKind::Note, &line)?;
    super::alert(tx, task, &format!("{}: {}", task.id, audit.headline))?;
    Ok(format!("was audited: {}", audit.verdict))
}
