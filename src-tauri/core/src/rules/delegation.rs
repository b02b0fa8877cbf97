//! The five conditions of a delegation.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{Type, id::TaskId};
use crate::model::lease::{Lease, LeaseState};
use crate::model::task::{Task, TaskState};
use crate::{Code, Result, base::text, model::audit::CheckStatus, model::completion::Exit};
use crate::{model::harness::Harness, model::session::Session};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Worker {
    /// By its whole id.
    Session {
        #[serde(deserialize_with = "crate::base::origin::any_id")]
        #[specta(type = String)]
        id: String,
    },
    /// A new one, in the task's own worktree.
    Launch { harness: Harness },
}

words! {
    ConditionName {
        Ready = "ready",
        Sessions = "sessions",
        Checkout = "checkout",
        Parallel = "parallel",
        Inputs = "inputs",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Condition {
    pub name: ConditionName,
    /// `UNKNOWN` for what is tried only on delegating.
    pub status: CheckStatus,
    pub detail: String,
}

/// What was read of the worker's checkout.
pub struct CheckoutFacts<'a> {
    pub checkout: &'a Path,
    pub lease: Lease,
    /// `None` if git did not answer.
    pub uncommitted: Option<Vec<String>>,
    /// What is uncommitted there is the task's own work.
    pub is_tasks_own: bool,
    /// `None` unless it was run.
    pub preflight: Option<(Exit, String)>,
}

pub struct Facts<'a> {
    pub task: &'a Task,
    /// `None` for one that is yet to be launched.
    pub worker: Option<&'a Session>,
    pub receiver: Option<&'a Session>,
    /// `None` for a worktree that is yet to be made.
    pub ground: Option<CheckoutFacts<'a>>,
    /// The frozen files that are no longer as they were.
    pub changed_inputs: Vec<String>,
    /// The tasks that it depends on, and whose code the worker would start without.
    pub lacking: Vec<TaskId>,
    /// The project's other tasks that are not closed.
    pub others: &'a [Task],
}

pub fn conditions(facts: &Facts) -> Vec<Condition> {
    let judged = [
        (ConditionName::Ready, unready(facts), "The task is ready"),
        (ConditionName::Sessions, unfit_sessions(facts), "The worker can take it, and the receiver is there"),
        (ConditionName::Checkout, unfit_checkout(facts), "The checkout is free, and holds no other work"),
        (ConditionName::Parallel, clashes(facts), "No running task shares its checkout"),
        (ConditionName::Inputs, bad_inputs(facts), "What it stands on is as it was"),
    ];
    let is_untried =
        facts.task.spec.preflight.is_some() && facts.ground.iter().all(|it| it.preflight.is_none());
    let condition = |(name, faults, good): (ConditionName, Vec<String>, &str)| {
        let (status, detail) = match name {
            _ if !faults.is_empty() => (CheckStatus::Fail, faults.join("; ")),
            ConditionName::Inputs if is_untried => {
                (CheckStatus::Unknown, "The preflight check runs as you delegate".to_owned())
            }
            _ => (CheckStatus::Pass, good.to_owned()),
        };
        Condition { name, status, detail }
    };
    judged.map(condition).to_vec()
}

/// Names each condition that fails.
pub fn must_hold(facts: &Facts) -> Result<()> {
    let failed = conditions(facts).into_iter().filter(|it| it.status == CheckStatus::Fail);
    let lines: Vec<String> = failed.map(|it| format!("{}: {}.", it.name, it.detail)).collect();
    if lines.is_empty() {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("{} was not delegated.\n{}", facts.task.id, lines.join("\n")),
        "Mend each of these, and delegate again.",
    ))
}

fn unready(Facts { task, others, .. }: &Facts) -> Vec<String> {
    let why = match task.state {
        TaskState::Ready if task.open_attempt().is_some() || task.runner.is_some() => {
            "It is on its way to a worker already".to_owned()
        }
        TaskState::Ready => return Vec::new(),
        TaskState::Pending if task.approved_at.is_none() => {
            "It is PENDING: the owner has not approved it".to_owned()
        }
        TaskState::Pending => format!(
            "It is PENDING until these are integrated: {}",
            crate::rules::next::awaited(task, others).join(", ")
        ),
        state => format!("It is {state}, and not READY"),
    };
    vec![why]
}

fn unfit_sessions(Facts { task, worker, receiver, .. }: &Facts) -> Vec<String> {
    let mut faults = Vec::new();
    for (part, session) in [("worker", worker), ("receiver", receiver)] {
        let Some(session) = session else { continue };
        let is_worker = part == "worker";
        let assigned = session.tracking.assignment.as_ref().filter(|_| is_worker);
        let whys = [
            (session.project != task.project, "is in another project"),
            (!session.is_live(), "has closed"),
            (session.status == crate::model::session::Status::Unknown, "may not be running"),
            (session.fence.is_some(), "is part of a rotation"),
            (is_worker && session.turn_started_at.is_some(), "is in the middle of a turn"),
            (is_worker && session.health.is_strained(), "is under a health warning"),
            (assigned.is_some_and(|it| it.task != task.id), "has another task"),
        ];
        faults.extend(
            whys.iter().filter(|it| it.0).map(|it| format!("The {part}, {}, {}", session.title, it.1)),
        );
    }
    faults
}

fn unfit_checkout(facts: &Facts) -> Vec<String> {
    let Some(CheckoutFacts { lease, uncommitted, is_tasks_own, .. }) = &facts.ground else {
        return Vec::new();
    };
    let leased = match lease.state {
        LeaseState::Conflict => {
            Some("A dead worker's lease is in CONFLICT there, until `watchbill recover` settles it")
        }
        LeaseState::Held => Some("Its lease is held"),
        LeaseState::Free | LeaseState::Released => None,
    };
    let unclean = match uncommitted {
        None => Some("git could not tell whether it is clean".to_owned()),
        Some(paths) if paths.is_empty() || *is_tasks_own => None,
        Some(paths) => {
            Some(format!("It is not clean, with uncommitted changes to {}", text::some_of(paths, 3)))
        }
    };
    leased.map(String::from).into_iter().chain(unclean).collect()
}

fn clashes(Facts { ground, others, .. }: &Facts) -> Vec<String> {
    let is_running = |it: &&Task| it.open_attempt().is_some() || it.state == TaskState::Reported;
    let is_here = |it: &&Task| {
        it.attempts.last().zip(ground.as_ref()).is_some_and(|(its, ours)| its.checkout == ours.checkout)
    };
    let clash =
        |it: &Task| format!("{} is in the same checkout, and parallel tasks need separate worktrees", it.id);
    others.iter().filter(is_running).filter(is_here).map(clash).collect()
}

fn bad_inputs(Facts { task, changed_inputs, lacking, ground, .. }: &Facts) -> Vec<String> {
    let parents: Vec<String> = lacking.iter().map(ToString::to_string).collect();
    let lacking = (!parents.is_empty() && task.state == TaskState::Ready).then(|| {
        format!(
            "It would start without the code of {}, so merge or pull that in first",
            text::some_of(&parents, 5)
        )
    });
    let changed = (!changed_inputs.is_empty()).then(|| {
        format!("The frozen input {} has changed, or is not there", text::some_of(changed_inputs, 5))
    });
    let failed = ground.iter().flat_map(|it| &it.preflight).find(|(exit, _)| *exit != Exit::Status(0));
    let failed = failed.map(|(exit, output)| match text::one_line(text::end(output, 500).trim()) {
        said if said.is_empty() => format!("The preflight check {exit}"),
        said => format!("The preflight check {exit}: {said}"),
    });
    lacking.into_iter().chain(changed).chain(failed).collect()
}
