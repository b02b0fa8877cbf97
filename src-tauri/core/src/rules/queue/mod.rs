//! What the queue does next. It is worked out afresh from stored state, so a missed event or a restart changes nothing.

mod worker;

use std::collections::BTreeMap;

use crate::base::id::TaskId;
use crate::model::queue::{Place, QueueRun};
use crate::model::task::{IntegrationState, Landing, Task, TaskState};
use crate::model::{audit::AuditVerdict, harness::Harness};

pub use self::worker::{WorkerState, limited_until};

/// How often in a row the queue begins again what was cut short.
pub const MOST_RESTARTS: u32 = 3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Step {
    /// Give it to its last worker, or to a new one.
    Start,
    /// Its worker's turn ended with no report.
    Remind,
    /// The usage limit that stopped its worker has reset.
    Resume,
    /// Keep a dead worker's work, and free its lease.
    Recover,
    Audit,
    Correct,
    Retry,
    Land(Landing),
    /// Its worker has nothing more to do.
    CloseWorker,
}

/// Where one task stands, for the queue.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Stage {
    Due(Step),
    /// A worker or Watchbill is at it.
    UnderWay,
    /// For the owner, or for other tasks.
    Waits,
}

pub struct Entry<'a> {
    pub task: &'a Task,
    /// That of its last attempt.
    pub worker: WorkerState,
    /// Watchbill launched that worker for this task, and nobody has used it since the audit.
    pub has_spare_worker: bool,
    pub lease_in_conflict: bool,
    /// An edit can give it a parent after its work has begun, and then it lands after that one.
    pub has_open_parents: bool,
    pub max_attempts: u32,
}

impl Entry<'_> {
    pub fn stage(&self, landing: Option<Landing>) -> Stage {
        use {Stage::*, Step::*};
        let (task, last) = (self.task, self.task.attempts.last());
        let landing = landing.filter(|_| !self.has_open_parents);
        let was_cut_short = (1..=MOST_RESTARTS).contains(&task.cut_short);
        let if_attempts_remain =
            |step| if task.attempts.len() < self.max_attempts as usize { Due(step) } else { Waits };
        match task.state {
            _ if task.is_closed() => Waits,
            _ if task.runner.is_some() => UnderWay,
            _ if task.problem.is_some() && !was_cut_short && task.open_attempt().is_none() => Waits,
            _ if self.lease_in_conflict && self.worker == WorkerState::Killed => Due(Recover),
            _ if self.lease_in_conflict => Waits,
            _ if last.is_some_and(|it| it.usage.release.is_none()) => self.with_worker(),
            TaskState::Ready if self.worker == WorkerState::Busy => UnderWay,
            TaskState::Ready => Due(Start),
            TaskState::Reported | TaskState::Audited if was_cut_short => Due(Audit),
            TaskState::Audited => match (task.audit().map(|it| it.verdict), landing) {
                (Some(AuditVerdict::CorrectionRequired), _) => if_attempts_remain(Correct),
                (Some(AuditVerdict::Eligible), Some(method)) => Due(Land(method)),
                (Some(AuditVerdict::Eligible), None) if self.has_spare_worker => Due(CloseWorker),
                _ => Waits,
            },
            TaskState::Blocked if task.report().is_none() && self.worker == WorkerState::Killed => {
                if_attempts_remain(Retry)
            }
            TaskState::CorrectionRequired => if_attempts_remain(Retry),
            TaskState::Accepted => match &task.integration {
                None => landing.map_or(Waits, |method| Due(Land(method))),
                Some(it) if it.state != IntegrationState::Failed => Waits,
                Some(it) if was_cut_short => Due(Land(it.method)),
                Some(it) if it.failed_verifier => if_attempts_remain(Correct),
                Some(_) => Waits,
            },
            _ => Waits,
        }
    }

    fn with_worker(&self) -> Stage {
        let open = self.task.open_attempt();
        let reminded_at = open.and_then(|it| it.reminded_at);
        match self.worker {
            WorkerState::Reset(at) if open.is_some() && reminded_at < Some(at) => Stage::Due(Step::Resume),
            WorkerState::Idle if self.task.state.is_with_worker() && reminded_at.is_none() => {
                Stage::Due(Step::Remind)
            }
            WorkerState::Idle | WorkerState::Reset(_) | WorkerState::NeedsOwner => Stage::Waits,
            // What follows from a closed worker is about to be settled.
            _ => Stage::UnderWay,
        }
    }

    /// A task keeps its place from its start until its audit lets it go, so that a correction finds its worker.
    fn takes_a_place(&self, stage: Stage) -> bool {
        let is_with_worker = self.task.attempts.last().is_some_and(|it| it.usage.release.is_none());
        match stage {
            _ if self.task.is_closed() => false,
            Stage::Due(Step::Recover | Step::Audit | Step::Correct | Step::Retry) => true,
            _ => is_with_worker || self.task.runner.is_some() && self.task.state != TaskState::Accepted,
        }
    }

    pub fn harness(&self, run: &QueueRun) -> Harness {
        self.task.spec.harness.unwrap_or(run.harness)
    }
}

pub struct Facts<'a> {
    pub run: &'a QueueRun,
    /// The open tasks, oldest first.
    pub entries: &'a [Entry<'a>],
    /// For each task, those that it depends on and whose code it would start without.
    pub lacking: &'a BTreeMap<TaskId, Vec<TaskId>>,
    /// The harnesses that a usage limit has stopped, each with the words for that.
    pub paused: &'a BTreeMap<Harness, String>,
    /// Why the limit on spend lets no more work start.
    pub overspent: Option<&'a str>,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub steps: Vec<(TaskId, Step)>,
    /// In the order that they would start.
    pub places: Vec<Place>,
    pub at_work: u32,
    /// Every task has ended, or waits for the owner.
    pub is_at_rest: bool,
}

pub fn plan(facts: &Facts) -> Plan {
    let (mut plan, mut waiting) = (Plan { is_at_rest: true, ..Plan::default() }, Vec::new());
    for entry in facts.entries {
        let (task, stage) = (entry.task, entry.stage(facts.run.landing));
        plan.at_work += u32::from(entry.takes_a_place(stage));
        let is_unstarted = task.approved_at.is_some()
            && matches!(task.state, TaskState::Pending | TaskState::Ready)
            && !entry.takes_a_place(stage);
        match stage {
            Stage::Due(Step::Remind | Step::Resume) if facts.overspent.is_some() => {}
            Stage::Due(Step::Start) | Stage::Waits => {}
            Stage::Due(step) => plan.steps.push((task.id.clone(), step)),
            Stage::UnderWay => plan.is_at_rest = false,
        }
        waiting.extend(is_unstarted.then_some((entry, stage)));
    }
    let depths = depths(facts.lacking);
    waiting
        .sort_by_key(|(it, _)| (depths.get(&it.task.id).copied().unwrap_or(0), it.task.attempts.is_empty()));
    let mut free = facts.run.max_workers.saturating_sub(plan.at_work);
    for (entry, stage) in waiting {
        let task = entry.task;
        let waits_for = facts.lacking.get(&task.id).cloned().unwrap_or_default();
        let pause = facts.paused.get(&entry.harness(facts.run)).map(String::as_str);
        let problem = task.problem.as_deref().filter(|_| stage == Stage::Waits);
        if stage == Stage::Due(Step::Start) && waits_for.is_empty() && facts.overspent.is_none() {
            if pause.is_some() {
                plan.is_at_rest = false;
            } else if free > 0 {
                free -= 1;
                plan.steps.push((task.id.clone(), Step::Start));
            }
        }
        let held = problem.or(facts.overspent).or(pause).map(String::from);
        plan.places.push(Place { id: task.id.clone(), waits_for, held });
    }
    plan.is_at_rest &= plan.steps.is_empty();
    plan
}

/// How many tasks have to land, one after another, before each can start.
fn depths(lacking: &BTreeMap<TaskId, Vec<TaskId>>) -> BTreeMap<&TaskId, usize> {
    fn depth<'a>(
        id: &'a TaskId,
        lacking: &'a BTreeMap<TaskId, Vec<TaskId>>,
        known: &mut BTreeMap<&'a TaskId, usize>,
    ) -> usize {
        if let Some(depth) = known.get(id) {
            return *depth;
        }
        // Noted first, so that even a cycle comes to an end.
        known.insert(id, 0);
        let parents = lacking.get(id).into_iter().flatten();
        let own = parents.map(|parent| depth(parent, lacking, known) + 1).max().unwrap_or(0);
        known.insert(id, own);
        own
    }
    let mut known = BTreeMap::new();
    for id in lacking.keys() {
        depth(id, lacking, &mut known);
    }
    known
}
