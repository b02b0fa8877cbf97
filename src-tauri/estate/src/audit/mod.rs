//! Runs a task's audit, in a detached process: gathers the evidence, has it judged, and delivers the one verdict.

mod work;

use watchbill_core::{
    Code, Error, Result,
    audit::{self, Audit, CheckStatus, Evidence},
    event::Topic,
    id::ProjectId,
    ledger::EntryKind,
    notice::{Notice, Parcel},
    project::Project,
    task::{Task, TaskMove, TaskState},
    time::Timestamp,
};

use crate::{
    Estate, lease, ledger, process,
    registry::{self, Caller},
    store::{Keep, Tx},
    task::{self, Bench},
};

impl Estate {
    /// Audits afresh, and waits for the result. A run of the verifier that ends meanwhile is not repeated.
    pub fn audit_task(&self, caller: &Caller, id: &str) -> Result<Audit> {
        registry::admit(&self.db, caller)?;
        let (project, asked_at) = (&caller.project.id, crate::now());
        self.wait_for_audit(project, id)?;
        self.audit_with(project, id, asked_at)?;
        let task = self.wait_for_audit(project, id)?;
        match (&task.problem, task.audit()) {
            (None, Some(audit)) => Ok(audit.clone()),
            (why, _) => Err(Code::Io.because(
                format!("The audit of {} reached no verdict. {}", task.id, why.clone().unwrap_or_default()),
                "Mend the cause, and run it again.",
            )),
        }
    }

    /// Returns at once.
    pub fn ask_for_audit(&self, project: &ProjectId, id: &str) -> Result<Task> {
        self.audit_with(project, id, crate::now())
    }

    pub fn wait_for_audit(&self, project: &ProjectId, id: &str) -> Result<Task> {
        loop {
            self.settle_tasks()?;
            let task = task::load(&self.db, project, id)?;
            match task.runner.filter(|_| task.state != TaskState::Accepted) {
                Some(runner) => process::wait_for(runner),
                None => return Ok(task),
            }
        }
    }

    fn audit_with(&self, project: &ProjectId, id: &str, runs_since: Timestamp) -> Result<Task> {
        self.db.write(Keep::Fact, |tx| {
            let mut task = task::load(tx, project, id)?;
            task.after(TaskMove::Audit)?;
            self.start_audit(&mut task, Some(runs_since));
            task::save(tx, &task, "").map(|()| task)
        })
    }

    /// Call it in the transaction that saves the task. The new process takes the place of any earlier one.
    pub(crate) fn start_audit(&self, task: &mut Task, runs_since: Option<Timestamp>) {
        let since = runs_since.unwrap_or_else(crate::now).unix_millis().to_string();
        task.runner =
            process::detach(&self.site, &["run-audit", task.project.as_str(), task.id.as_str(), &since]);
        task.problem = task.runner.is_none().then(|| "The audit's process could not start.".to_owned());
    }

    /// A run of the verifier on the same commit that ended after `runs_since` is used again.
    pub fn run_audit(&self, project: &ProjectId, id: &str, runs_since: Timestamp) -> Result<()> {
        let project = self.project(project)?;
        let mut bench = Bench::take(self, &project, id)?;
        let Some(task) = self.own_task(&project.id, id)?.filter(|task| task.integration.is_none()) else {
            return Ok(());
        };
        let outcome = self.gather_and_judge(&mut bench, &project, &task, runs_since);
        self.change_own_task(&task, |tx, task| {
            task.runner = None;
            match outcome {
                Ok(audit) => keep(tx, task, audit),
                Err(error) => {
                    task.problem = Some(error.to_string());
                    Ok("could not be audited".to_owned())
                }
            }
        })?;
        self.refresh_copies(&project);
        Ok(())
    }

    fn gather_and_judge(
        &self,
        bench: &mut Bench,
        project: &Project,
        task: &Task,
        runs_since: Timestamp,
    ) -> Result<Audit> {
        let unreported = || Error::internal("a reported task has no report");
        let commit = &task.report().ok_or_else(unreported)?.commit;
        let earlier = task
            .audit()
            .map(|audit| &audit.run)
            // One that is dated ahead ran before the clock was set back.
            .filter(|run| run.ended_at <= crate::now())
            .filter(|run| run.ended_at > runs_since && run.status != CheckStatus::Unknown);
        let run = earlier.cloned().unwrap_or_else(|| bench.verify(task, commit));

        // The verifier can take long, so all that can change is read after it.
        let task = &task::load(&self.db, &project.id, task.id.as_str())?;
        let attempt = task.attempts.last().ok_or_else(unreported)?;
        let report = attempt.report.as_ref().ok_or_else(unreported)?;
        let paths = task.frozen.iter().chain(&report.evidence).map(|file| &file.path);
        let (work, content) = std::thread::scope(|scope| {
            let content = scope.spawn(|| task::content_of(project, &attempt.checkout));
            (work::read(&project.root, task, attempt, &report.commit), content.join().ok().flatten())
        });
        let evidence = Evidence {
            worker: registry::load(&self.db, &report.by)?,
            lease: lease::load(&self.db, &project.id, &attempt.checkout)?,
            content: content.map(|content| content.digest()),
            files: paths.map(|path| task::hashed(&attempt.checkout, path)).collect(),
            work: work.map_err(|error| error.message),
            attempt,
            report,
            run,
        };
        // It must count as later than the review that it has read, whatever the clock says.
        let at = attempt.review.as_ref().map_or_else(crate::now, |review| review.at.max(crate::now()));
        Ok(audit::judge(task, &evidence, at))
    }
}

/// A verdict is told once. Auditing the same commit again to the same end tells nobody.
fn keep(tx: &Tx, task: &mut Task, audit: Audit) -> Result<String> {
    let is_news = task.audit().is_none_or(|earlier| earlier.verdict != audit.verdict);
    task.advance(TaskMove::Audit)?;
    let attempt = task::last_attempt(task)?;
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
        let parcel = Parcel::Verdict(task.id.clone());
        receiver.untell(parcel.clone());
        receiver.tell(Notice {
            text: task.verdict_for_receiver(&audit, is_all_done),
            about: Some(parcel),
            is_whole: true,
        });
        registry::save(tx, &receiver)?;
    }
    crate::away::note(tx, audit.verdict.into(), &*task, &format!("Audited: {}", audit.headline))?;
    let line = format!("The audit of {} gives {}: {}", task.id, audit.verdict, audit.headline);
    ledger::observe(tx, &task.project, Some(audit.commit), EntryKind::Note, &line)?;
    tx.event(Topic::Alerts, &task.project, None, &format!("{}: {}", task.id, audit.headline))?;
    Ok(format!("was audited: {}", audit.verdict))
}
