//! What is to be done next: for one task, and for a project's tasks as a whole.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{SessionId, TaskId};
use crate::model::session::{FenceKind, Session};
use crate::model::task::{IntegrationState, Party, Task, TaskState};
use crate::rules::queue::Step;
use crate::{base::text, model::audit::AuditVerdict, model::completion::GateState, model::notice::Delivery};

words! {
    /// Most pressing first.
    Action {
        Work = "work",
        SettleLease = "settle_lease",
        Audit = "audit",
        Decide = "decide",
        Accept = "accept",
        Integrate = "integrate",
        /// A failed check, a conflict or a review of its pull request.
        Answer = "answer",
        Retry = "retry",
        Approve = "approve",
        Delegate = "delegate",
        Prompt = "prompt",
        Stop = "stop",
        Wait = "wait",
        Nothing = "nothing",
    }
}

/// The way forward. It is in Watchbill's words alone, so any session can be shown it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Next {
    pub task: Option<TaskId>,
    pub action: Action,
    pub who: Party,
    pub text: String,
    /// The work is under way, and stands still until the owner acts. A proposal has its card, and a ready task can wait.
    pub needs_owner: bool,
}

pub struct Situation<'a> {
    pub worker: Option<&'a Session>,
    pub has_live_receiver: bool,
    pub lease_in_conflict: bool,
    /// Its audit is known not to be current.
    pub is_stale: bool,
    /// The project's tasks that are not integrated.
    pub others: &'a [Task],
    pub budget: u32,
    /// What the queue is going to do about it, if that runs.
    pub queued: Option<Step>,
}

/// The dependencies that are not integrated.
pub fn awaited(task: &Task, others: &[Task]) -> Vec<String> {
    let open = others.iter().filter(|it| task.spec.depends_on.contains(&it.id) && !it.is_integrated());
    open.map(|it| it.id.to_string()).collect()
}

pub fn of(task: &Task, now: &Situation) -> Next {
    use {Action::*, Party::*};
    let (id, last) = (&task.id, task.attempts.last());
    let receiver = if now.has_live_receiver { Receiver } else { Owner };
    // A worker that was launched has its first prompt on its command line.
    let is_starting = |it: &Session| it.release.is_none() && last.is_some_and(|it| it.launch.is_some());
    let is_idle = now.worker.is_some_and(|it| it.turn_started_at.is_none() && !is_starting(it));
    let is_lost = |it: &Task| it.state == TaskState::Stopped && task.spec.depends_on.contains(&it.id);
    if let Some(text) = now.queued.and_then(|step| in_the_queue(id, step)) {
        return Next { task: Some(id.clone()), action: Wait, who: Watchbill, text, needs_owner: false };
    }
    let (action, who, text) = match task.state {
        _ if now.lease_in_conflict => {
            (SettleLease, Owner, format!("Settle the lease that the dead worker of {id} left"))
        }
        TaskState::Stopped => {
            let left = task.pull_request.as_ref().map(|it| format!(". {}", it.left_behind()));
            (Nothing, Owner, format!("{id} was stopped{}", left.unwrap_or_default()))
        }
        TaskState::Pending if task.approved_at.is_none() => {
            (Approve, Owner, format!("Approve or deny {id}, in the Inbox"))
        }
        TaskState::Pending if now.others.iter().any(is_lost) => {
            (Stop, Owner, format!("Edit or stop {id}: a task that it depends on was stopped"))
        }
        TaskState::Pending => {
            (Wait, Owner, format!("{id} waits for {} to be integrated", awaited(task, now.others).join(", ")))
        }
        _ if task.open_attempt().is_some() && now.worker.is_some_and(|it| it.fence.is_some()) => {
            (Wait, Owner, format!("{id} waits until its worker's rotation is completed or cancelled"))
        }
        TaskState::Ready => match task.open_attempt() {
            None if task.runner.is_some() => {
                (Wait, Watchbill, format!("The checkout of {id} is being made ready"))
            }
            None if task.problem.is_some() => (Delegate, Owner, format!("Mend what kept {id} from a worker")),
            None => (Delegate, receiver, format!("Delegate {id} to a worker")),
            Some(it) if it.worker.is_none() => (Wait, Watchbill, format!("The worker of {id} is starting")),
            Some(it) if it.was_woken || !is_idle => (Wait, Worker, format!("{id} is not delivered yet")),
            Some(_) => (Prompt, Owner, format!("{id} waits for its worker's next prompt")),
        },
        TaskState::Sent | TaskState::Claimed | TaskState::Running if is_idle => {
            let owed =
                if last.is_some_and(|it| it.delivery == Delivery::Acknowledged) { "report" } else { "claim" };
            (Prompt, Owner, format!("Prompt the worker of {id}: its turn ended with no {owed}"))
        }
        TaskState::Sent | TaskState::Claimed | TaskState::Running => {
            (Wait, Worker, format!("{id} is being worked on"))
        }
        TaskState::Reported | TaskState::Audited if task.runner.is_some() => {
            (Wait, Watchbill, format!("{id} is being audited"))
        }
        TaskState::Reported | TaskState::Audited if last.is_some_and(|it| it.usage.release.is_none()) => {
            (Wait, Worker, format!("The audit of {id} starts when its worker's turn ends"))
        }
        TaskState::Reported => (Audit, Owner, format!("Run the audit of {id} again")),
        TaskState::Audited if now.is_stale => (Audit, Owner, format!("Audit {id} again: its audit is stale")),
        TaskState::Audited => match task.audit().map(|audit| audit.verdict) {
            Some(AuditVerdict::Eligible) => (Accept, Owner, format!("Accept {id}: its audit found no fault")),
            Some(AuditVerdict::CorrectionRequired) => {
                (Decide, receiver, format!("Request a correction of {id}"))
            }
            Some(AuditVerdict::OwnerDecisionRequired) => {
                (Decide, Owner, format!("Answer the audit's question on {id}"))
            }
            _ => (Decide, Owner, format!("Look into why the audit of {id} stopped")),
        },
        TaskState::Blocked | TaskState::CorrectionRequired => match last {
            Some(it) if it.number >= now.budget => {
                (Retry, Owner, format!("Retry or stop {id}, after {} attempts", it.number))
            }
            _ => {
                let blocker = last.and_then(|it| it.blocker.as_ref());
                let who = if blocker.is_some_and(|it| it.who == Owner) { Owner } else { receiver };
                let text = match blocker.and_then(|it| it.repeats) {
                    Some(earlier) => {
                        format!("Retry {id} with something new: it failed as attempt {earlier} did")
                    }
                    None if task.state == TaskState::Blocked => format!("Retry {id}, which is blocked"),
                    None => format!("Retry {id}, which is to be corrected"),
                };
                (Retry, who, text)
            }
        },
        TaskState::Accepted => match task.integration.as_ref().map(|it| it.state) {
            None => (Integrate, Owner, format!("Integrate {id}")),
            Some(IntegrationState::Failed) => {
                (Integrate, Owner, format!("Mend what stopped the integration of {id}, and try again"))
            }
            Some(IntegrationState::Proposed) => match task.pull_request.as_ref().and_then(|it| it.holdup) {
                Some(holdup) => {
                    (Answer, Owner, format!("Look at the pull request of {id}: it {}", holdup.in_words()))
                }
                None => (Wait, Owner, format!("The pull request of {id} waits to be merged on GitHub")),
            },
            Some(IntegrationState::Done) => (Nothing, Owner, format!("{id} is integrated")),
            Some(_) => (Wait, Watchbill, format!("{id} is being integrated")),
        },
    };
    let could_not_start = action == Delegate && task.problem.is_some();
    let needs_owner =
        who == Owner && (could_not_start || !matches!(action, Approve | Delegate | Wait | Nothing));
    Next { task: Some(id.clone()), action, who, text, needs_owner }
}

fn in_the_queue(id: &TaskId, step: Step) -> Option<String> {
    Some(match step {
        Step::Start => format!("{id} waits for its turn in the queue"),
        Step::Remind | Step::Resume => format!("The queue is telling the worker of {id} to go on"),
        Step::Recover | Step::Correct | Step::Retry => format!("The queue is sending {id} back to a worker"),
        Step::Audit => format!("The queue is auditing {id} again"),
        Step::Land(_) => format!("The queue is integrating {id}"),
        Step::CloseWorker => return None,
    })
}

words! {
    /// Which holds of a project's tasks as a whole.
    Standing {
        Ready = "READY",
        AwaitingAudit = "AWAITING_AUDIT",
        AwaitingOwner = "AWAITING_OWNER",
        Running = "RUNNING",
        Blocked = "BLOCKED",
        /// Nothing is left, and the work can close.
        Done = "DONE",
    }
}

pub fn standing(task: &Task) -> Standing {
    match task.state {
        _ if task.is_closed() => Standing::Done,
        TaskState::Ready if task.open_attempt().is_none() && task.runner.is_none() => Standing::Ready,
        TaskState::Ready | TaskState::Sent | TaskState::Claimed | TaskState::Running => Standing::Running,
        TaskState::Reported => Standing::AwaitingAudit,
        TaskState::Pending if task.approved_at.is_none() => Standing::AwaitingOwner,
        TaskState::Audited | TaskState::Accepted => Standing::AwaitingOwner,
        _ => Standing::Blocked,
    }
}

/// The one next action, of all that a project's tasks call for.
pub fn most_pressing(all: impl Iterator<Item = Next>) -> Next {
    all.filter(|next| next.action != Action::Nothing).min_by_key(|next| next.action).unwrap_or_else(|| Next {
        task: None,
        action: Action::Nothing,
        who: Party::Owner,
        text: "No task is left, so the work can close".to_owned(),
        needs_owner: false,
    })
}

/// What keeps the work from closing although no task is left. The turn in which `asker` asks does not count.
/// `gone` are closed sessions whose checks are still the last word on their checkouts.
pub fn besides_tasks(
    live: &[Session],
    gone: &[Session],
    asker: Option<&SessionId>,
) -> Option<(Standing, Next)> {
    let those = |is: &dyn Fn(&Session) -> bool| live.iter().chain(gone).filter(|it| is(it)).count();
    let with_gate = |state| {
        those(&|it| {
            it.gate.as_ref().is_some_and(|gate| gate.state == state) && !it.is_fenced(FenceKind::Archived)
        })
    };
    let lanes = live.iter().map(|it| it.vitals.live_lanes as usize).sum();
    let working = those(&|it| it.turn_started_at.is_some() && Some(&it.id) != asker);
    let (running, blocked) = ((Standing::Running, Action::Wait), (Standing::Blocked, Action::Decide));
    let (count, noun, what, (standing, action), who) = [
        (lanes, "lane", "still running", running, Party::Worker),
        (working, "session", "still at work", running, Party::Worker),
        (with_gate(GateState::Running), "session", "still being checked", running, Party::Watchbill),
        (with_gate(GateState::Red), "session", "left on a failing check", blocked, Party::Owner),
        (
            with_gate(GateState::Unknown) + with_gate(GateState::Stale),
            "session",
            "not known to pass the checks",
            (Standing::Done, Action::Nothing),
            Party::Watchbill,
        ),
    ]
    .into_iter()
    .find(|(count, ..)| *count > 0)?;
    let text = format!(
        "No task is left, but {} {} {what}",
        text::count(count, noun),
        if count == 1 { "is" } else { "are" }
    );
    Some((standing, Next { task: None, action, who, text, needs_owner: who == Party::Owner }))
}
