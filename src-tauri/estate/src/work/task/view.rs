//! Tasks as the doors show them.

use serde::{Deserialize, Serialize};
use watchbill_core::base::id::{Digest, ProjectId, SessionId, TaskId};
use watchbill_core::base::{Type, text::hanging, time::Timestamp};
use watchbill_core::model::project::Project;
use watchbill_core::model::task::{Party, Task, TaskState};
use watchbill_core::model::{
    audit::AuditVerdict, changes::Changes, event::Topic, lease::Epoch, notice::Delivery,
};
use watchbill_core::rules::next::{self, Action, Next, Situation, Standing};
use watchbill_core::{Code, Result, prompts::replies::tasks};

use super::{load, pin};
use crate::db::store::{Db, Keep};
use crate::projects::{policy, project};
use crate::{Estate, sessions::registry, work::worktree};

const CLOSED_SHOWN: i64 = 100;

/// Apart from the title, it holds nobody's words.
#[derive(Debug, Serialize, Deserialize, Type)]
pub struct TaskSummary {
    pub id: TaskId,
    pub project: ProjectId,
    pub title: String,
    pub state: TaskState,
    pub digest: Digest,
    pub standing: Standing,
    /// How many there have been.
    pub attempts: u32,
    pub worker: Option<SessionId>,
    pub receiver: Option<SessionId>,
    pub delivery: Option<Delivery>,
    pub epoch: Option<Epoch>,
    /// What the last report pinned.
    pub commit: Option<String>,
    pub verdict: Option<AuditVerdict>,
    pub is_integrated: bool,
    pub next: Next,
    pub created_at: Timestamp,
}

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct TaskDetail {
    #[serde(flatten)]
    pub summary: TaskSummary,
    pub task: Task,
    /// The worker's checkout, or the review, is no longer what was audited.
    pub is_stale: bool,
    pub max_attempts: u32,
    /// For a stopped task, its workers' commits that its target holds all the same. `None` if git can't say.
    pub on_target: Option<Vec<String>>,
}

/// Every open task and the newest closed ones, oldest first, across projects or in one.
pub fn tasks(estate: &Estate, project: Option<&ProjectId>) -> Result<Vec<TaskSummary>> {
    let sql = "SELECT doc FROM tasks WHERE (?1 IS NULL OR project = ?1) AND (open = 1 OR rowid IN
               (SELECT rowid FROM tasks WHERE (?1 IS NULL OR project = ?1) AND open = 0 ORDER BY rowid DESC LIMIT ?2))
               ORDER BY project, rowid";
    summaries(&estate.db, &estate.db.docs(sql, (project.map(ProjectId::as_str), CLOSED_SHOWN))?, |_| {
        Ok(false)
    })
}

/// The tasks that stand still until the owner acts, in every project. It goes by the last look at each checkout.
pub(crate) fn waiting_for_owner(db: &Db) -> Result<Vec<TaskSummary>> {
    let open = db.docs("SELECT doc FROM tasks WHERE open = 1 ORDER BY project, rowid", ())?;
    Ok(summaries(db, &open, |task| was_stale(db, task))?
        .into_iter()
        .filter(|it| it.next.needs_owner)
        .collect())
}

fn was_stale(db: &Db, task: &Task) -> Result<bool> {
    let Some(audit) = task.audit().filter(|_| task.state == TaskState::Audited) else { return Ok(false) };
    Ok(db.if_readable(db.get(&stale_row(task)))?.flatten() == Some(audit.at))
}

fn note_look(db: &Db, task: &Task, is_stale: bool) -> Result<()> {
    if db.is_read_only() || was_stale(db, task)? == is_stale {
        return Ok(());
    }
    db.write(Keep::Activity, |tx| {
        match task.audit().filter(|_| is_stale) {
            Some(audit) => tx.set(&stale_row(task), &audit.at)?,
            None => tx.unset(&stale_row(task))?,
        }
        tx.event(Topic::Tasks, &task.project, None, "")
    })
}

/// It holds the time of the audit that was found stale, so it says nothing of a later one.
fn stale_row(task: &Task) -> String {
    format!("stale-audit/{}/{}", task.project, task.id)
}

fn summaries(db: &Db, tasks: &[Task], is_stale: impl Fn(&Task) -> Result<bool>) -> Result<Vec<TaskSummary>> {
    let mut summaries = Vec::new();
    for own in tasks.chunk_by(|one, other| one.project == other.project) {
        let others = super::unfinished(db, &own[0].project)?;
        for task in own {
            summaries.push(summary(db, task, &others, is_stale(task)?)?);
        }
    }
    Ok(summaries)
}

pub fn detail(estate: &Estate, project: &ProjectId, id: &str) -> Result<TaskDetail> {
    let task = load(&estate.db, project, id)?;
    let whole = project::get(estate, project)?;
    let is_stale = task.attempts.last().filter(|_| task.state == TaskState::Audited).is_some_and(|it| {
        task.current_audit(pin::content_of(&whole, &it.checkout).map(|now| now.digest()).as_ref()).is_none()
    });
    // The look stands if it can't be kept.
    note_look(&estate.db, &task, is_stale).ok();
    Ok(TaskDetail {
        summary: summary(&estate.db, &task, &super::unfinished(&estate.db, project)?, is_stale)?,
        is_stale,
        on_target: (task.state == TaskState::Stopped).then(|| on_target(&estate.db, &whole, &task)).flatten(),
        max_attempts: policy::trusted(&estate.db, project)?.tasks.max_attempts.0,
        task,
    })
}

fn on_target(db: &Db, project: &Project, task: &Task) -> Option<Vec<String>> {
    Some(
        super::commits::commits_on_target(db, &project.root, task)
            .ok()?
            .into_iter()
            .map(|it| it.id)
            .collect(),
    )
}

pub(crate) fn task_summary(estate: &Estate, task: &Task) -> Result<TaskSummary> {
    summary(&estate.db, task, &super::unfinished(&estate.db, &task.project)?, false)
}

/// The worker's own changes, as reported in an attempt.
pub(crate) fn task_changes(estate: &Estate, project: &ProjectId, id: &str, attempt: u32) -> Result<Changes> {
    let task = load(&estate.db, project, id)?;
    let found =
        task.attempts.iter().find(|it| it.number == attempt).and_then(|it| Some((it, it.report.as_ref()?)));
    let (attempt, report) = found
        .ok_or_else(|| Code::NotFound.because(format!("Attempt {attempt} has no report."), "Wait for it."))?;
    let from = attempt.audit.as_ref().map_or(&attempt.base, |audit| &audit.from);
    worktree::changes_between(&project::get(estate, project)?.root, from, &report.commit)
}

impl TaskSummary {
    /// Its worker is told to work, where anyone else is told to wait.
    pub fn seen_by(self, reader: &registry::Caller) -> Self {
        let is_worker = self.worker.is_some() && self.worker.as_ref() == reader.own_session();
        let own = tasks::for_worker(&self.id, self.state)
            .filter(|_| is_worker && (self.next.action, self.next.who) == (Action::Wait, Party::Worker));
        Self { next: own.unwrap_or(self.next), ..self }
    }
}

impl TaskDetail {
    pub fn in_words(&self) -> String {
        let (task, next) = (&self.task, &self.summary.next.text);
        format!(
            "{} is {}. Next: {next}\n{}{}",
            task.id,
            task.state,
            task.spec.in_quoted_words(),
            self.history()
        )
    }

    /// The same without its empty fields. It holds others' words, so a session gets it only in a frame.
    pub fn for_session(&self) -> String {
        format!(
            "{} is {}.\n{}{}",
            self.task.id,
            self.task.state,
            self.task.spec.for_bystander(),
            self.history()
        )
    }

    fn history(&self) -> String {
        let (task, last) = (&self.task, self.task.attempts.last());
        let report = task
            .report()
            .map(|it| format!("Reported {} at {}: {}", it.result, it.commit, hanging(&it.summary)));
        let audit = task.audit().map(|it| format!("Audit, {}: {}", it.verdict, it.in_quoted_words()));
        let blocker = last.and_then(|it| it.blocker.as_ref()).map(|it| {
            format!(
                "Blocker, attempt {}: {}\nFor the {}: {}\nResume in: {}",
                it.attempt,
                hanging(&it.cause),
                it.who,
                it.action,
                hanging(&it.resume_at)
            )
        });
        let more: Vec<String> =
            [report, audit, blocker, task.problem.as_deref().map(hanging)].into_iter().flatten().collect();
        more.join("\n")
    }
}

/// Finding `is_stale` costs a `git status`, which a list does without.
fn summary(db: &Db, task: &Task, others: &[Task], is_stale: bool) -> Result<TaskSummary> {
    let last = task.attempts.last();
    let session = |id| db.if_readable(registry::load_if_named(db, id));
    let worker = session(last.and_then(|it| it.worker.as_ref()))?;
    let receiver = session(last.and_then(|it| it.receiver.as_ref()))?.flatten();
    let lease_in_conflict = db.if_readable(super::is_in_conflict(db, task))?;
    let policy = db.if_readable(policy::trusted(db, &task.project))?;
    let is_known = worker.is_some() && lease_in_conflict.is_some() && policy.is_some();
    let worker = worker.flatten();
    let situation = Situation {
        worker: worker.as_ref(),
        has_live_receiver: receiver.is_some_and(|it| it.is_live()),
        lease_in_conflict: lease_in_conflict.unwrap_or(false),
        is_stale,
        budget: policy.unwrap_or_default().tasks.max_attempts.0,
        queued: db.if_readable(super::queued::step_due(db, task))?.flatten(),
        others,
    };
    let next = if is_known || task.is_closed() { next::of(task, &situation) } else { unreadable(task) };
    Ok(TaskSummary {
        id: task.id.clone(),
        project: task.project.clone(),
        title: task.spec.title.clone(),
        state: task.state,
        digest: task.digest.clone(),
        standing: next::standing(task),
        attempts: task.attempts.len() as u32,
        next,
        worker: last.and_then(|it| it.worker.clone()),
        receiver: last.and_then(|it| it.receiver.clone()),
        delivery: last.filter(|it| !it.is_adopted).map(|it| it.delivery),
        epoch: last.map(|it| it.epoch),
        commit: task.report().map(|it| it.commit.clone()),
        verdict: task.audit().map(|it| it.verdict),
        is_integrated: task.is_integrated(),
        created_at: task.created_at,
    })
}

fn unreadable(task: &Task) -> Next {
    Next {
        task: Some(task.id.clone()),
        action: Action::Wait,
        who: Party::Owner,
        text: format!("The worker, lease or policy of {} can't be read. Run `watchbill doctor`", task.id),
        needs_owner: true,
    }
}
