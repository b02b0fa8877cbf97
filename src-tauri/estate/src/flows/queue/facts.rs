//! Gathers what the queue's next steps follow from.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, time::Timestamp};
use watchbill_core::model::queue::{Place, QueueRun};
use watchbill_core::model::spend::{self as money, Cost};
use watchbill_core::model::task::{Task, TaskState};
use watchbill_core::model::{harness::Harness, project::Project};
use watchbill_core::rules::queue::{self, Facts, Step};
use watchbill_core::{Error, Result};

use crate::sessions::{harnesses, launch, registry, spend};
use crate::{Estate, db::store::Db, work::task};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct QueueView {
    /// `None` unless the queue is running.
    pub run: Option<QueueRun>,
    /// In the order that they would start.
    pub places: Vec<Place>,
    /// How many tasks count against the limit on workers.
    pub at_work: u32,
    /// By this run's workers, in words.
    pub spent: Option<String>,
    /// Every task has ended, or waits for the owner.
    pub is_at_rest: bool,
}

pub(super) struct Look {
    pub steps: Vec<(Task, Step)>,
    pub open: usize,
    pub view: QueueView,
}

pub(crate) fn view(estate: &Estate, project: &Project) -> Result<QueueView> {
    look(estate, project).map(|it| it.view)
}

pub(super) fn look(estate: &Estate, project: &Project) -> Result<Look> {
    let db = &estate.db;
    let stored = task::queue_run(db, &project.id)?;
    let run = stored.clone().map_or_else(|| fresh_run(estate, project), Ok)?;
    // One at work that can't be read still counts against the limits.
    db.whole(|| task::busy_in(db, &project.id))?;
    let mut tasks = task::unfinished(db, &project.id)?;
    tasks.retain(|it| !it.is_closed());
    let entries = tasks.iter().map(|it| task::queue_entry(db, it)).collect::<Result<Vec<_>>>()?;
    let mut lacking = BTreeMap::new();
    for task in tasks.iter().filter(|it| matches!(it.state, TaskState::Pending | TaskState::Ready)) {
        // A target that is gone is the start's to report.
        if let Some(target) =
            task.target.as_ref().filter(|_| !task.spec.depends_on.is_empty() && task.attempts.is_empty())
            && (task.state == TaskState::Pending || task::target_of(project, task).is_ok())
        {
            lacking.insert(
                task.id.clone(),
                task::parents_lacking(db, project, task, &format!("refs/heads/{target}"))?,
            );
        }
    }
    let cost = stored.as_ref().map(|run| spent(db, project, run)).transpose()?;
    let overspent = cost.and_then(|cost| overspent(&run, cost));
    let facts = Facts {
        run: &run,
        entries: &entries,
        lacking: &lacking,
        paused: &paused(db, &tasks)?,
        overspent: overspent.as_deref(),
    };
    let plan = queue::plan(&facts);
    let with_task = |(id, step)| Some((tasks.iter().find(|it| it.id == id)?.clone(), step));
    Ok(Look {
        steps: plan.steps.into_iter().filter_map(with_task).collect(),
        open: tasks.len(),
        view: QueueView {
            places: plan.places,
            at_work: plan.at_work,
            spent: cost.map(in_words),
            is_at_rest: plan.is_at_rest || stored.is_none(),
            run: stored,
        },
    })
}

/// With the first harness that could be launched.
pub(super) fn fresh_run(estate: &Estate, project: &Project) -> Result<QueueRun> {
    let in_use = harnesses::in_use(&estate.layout);
    let can_start =
        |it: &&Harness| launch::plan_launch(estate, &project.id, **it, &project.root, None).is_ok();
    let harness = in_use.iter().find(can_start).or(in_use.first());
    let run = QueueRun::new(*harness.ok_or_else(|| Error::internal("there is no harness"))?, crate::now());
    Ok(QueueRun { dollars_before: spent(&estate.db, project, &run)?.at_least, ..run })
}

/// By every session that has worked on a task, with its subagents, since the run began.
fn spent(db: &Db, project: &Project, run: &QueueRun) -> Result<Cost> {
    let first = spend::slot_of(run.started_at);
    let sessions = registry::seen_since(db, &project.id, spend::start_of(first))?;
    let workers: BTreeSet<&str> =
        sessions.iter().filter(|it| it.task.is_some()).map(|it| it.id.as_str()).collect();
    let sums = spend::sums(db, &project.id, first..=i64::MAX)?;
    let theirs = sums.iter().filter(|it| workers.contains(it.session.as_str()));
    let cost = theirs.fold(Cost::default(), |all, it| all.plus(it.cost));
    Ok(Cost { at_least: (cost.at_least - run.dollars_before).max(0.0), ..cost })
}

fn in_words(cost: Cost) -> String {
    money::money((!cost.is_partial).then_some(cost.at_least), cost.at_least)
}

fn overspent(run: &QueueRun, cost: Cost) -> Option<String> {
    let limit = run.max_dollars?;
    if cost.at_least >= limit {
        return Some(format!("This run has spent {}, and its limit is ${limit:.2}.", in_words(cost)));
    }
    cost.is_partial.then(|| {
        "A worker's model has no price, so the limit on spend can't be kept. Give one under [prices] in the policy."
            .to_owned()
    })
}

/// A limit belongs to the account, so any session's stop counts.
fn paused(db: &Db, tasks: &[Task]) -> Result<BTreeMap<Harness, String>> {
    let mut sessions = registry::live(db)?;
    for attempt in tasks.iter().filter_map(|it| it.attempts.last()) {
        sessions.extend(registry::load_if_named(db, attempt.worker.as_ref())?);
    }
    let (now, mut latest) = (crate::now(), BTreeMap::<Harness, Timestamp>::new());
    for session in sessions {
        if let Some(until) = session.limit_stop().map(queue::limited_until).filter(|until| now < *until) {
            latest.entry(session.harness).and_modify(|it| *it = until.max(*it)).or_insert(until);
        }
    }
    let words = |(harness, until): (Harness, Timestamp)| {
        let (name, time) = (watchbill_harness::name(harness), until.short(now, &crate::zone()));
        (harness, format!("{name} has met a usage limit, and is tried again at {time}."))
    };
    Ok(latest.into_iter().map(words).collect())
}
