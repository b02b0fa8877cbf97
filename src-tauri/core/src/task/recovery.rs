//! When an attempt fails: what stands in the way, whether to try again, and what is to be done next.

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Attempt, Correction, Delivery, IntegrationState, ReportResult, Task, TaskState};
use crate::{
    Code, Result,
    audit::AuditVerdict,
    id::{Digest, TaskId},
    session::Session,
    text,
};

words! {
    Party {
        Owner = "owner",
        Receiver = "receiver",
        Worker = "worker",
        Watchbill = "watchbill",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Blocker {
    pub cause: String,
    /// The same for a failure that comes again.
    pub fingerprint: Digest,
    /// The earlier attempt that failed in the same way.
    pub repeats: Option<u32>,
    pub action: String,
    pub who: Party,
    pub attempt: u32,
    pub resume_at: String,
    pub rollback: String,
}

pub enum Failure {
    Reported(ReportResult, String),
    WorkerDied,
    /// The checks that failed, and what they found.
    Audited(String, String),
}

pub fn blocker(task: &Task, attempt: &Attempt, failure: Failure) -> Blocker {
    let receiver = if attempt.receiver.is_some() { Party::Receiver } else { Party::Owner };
    let (check, cause, who, action) = match failure {
        Failure::WorkerDied => {
            let cause = "The worker closed without a report.".to_owned();
            (
                "death".to_owned(),
                cause,
                receiver,
                "Settle its lease with `watchbill recover`, then retry with a new worker",
            )
        }
        Failure::Audited(checks, found) => {
            (checks, found, receiver, "Retry, so that a worker gets the correction")
        }
        Failure::Reported(result, summary) => {
            let (who, action) = match result {
                ReportResult::OwnerDecisionRequired => {
                    (Party::Owner, "Answer the worker in a note, and retry")
                }
                ReportResult::InputChanged => (
                    Party::Owner,
                    "Put the frozen input back and retry, or stop this task and write a new one",
                ),
                ReportResult::LeaseConflict => (receiver, "Let the other writer finish, then retry"),
                _ => (receiver, "Remove what stood in its way, then retry with a note"),
            };
            (result.to_string(), format!("The worker reported {result}: {summary}"), who, action)
        }
    };
    let fingerprint = fingerprint(&check, &cause);
    let is_same = |it: &&Attempt| {
        it.number < attempt.number && it.blocker.iter().any(|it| it.fingerprint == fingerprint)
    };
    let commit = attempt.report.as_ref().map_or(&attempt.base, |report| &report.commit);
    Blocker {
        cause: text::clip(&cause, 4000),
        repeats: task.attempts.iter().rfind(is_same).map(|it| it.number),
        fingerprint,
        action: action.to_owned(),
        who,
        attempt: attempt.number,
        resume_at: format!("{}, at {}", attempt.checkout.display(), text::short_commit(commit)),
        rollback: task.spec.rollback.clone(),
    }
}

/// Leaves out what differs from run to run: the folders of paths, times, and ids in hex.
pub fn fingerprint(check: &str, output: &str) -> Digest {
    let is_varying = |word: &str| {
        let bare = word.trim_matches(|it: char| !it.is_alphanumeric());
        let number = bare.trim_end_matches(['m', 'n', 'µ', 's', 'Z']);
        let is_numeric = number.starts_with(|it: char| it.is_ascii_digit())
            && number.chars().all(|it| it.is_ascii_digit() || ".:-Tm".contains(it));
        is_numeric && (number != bare || number.contains(['.', ':', '-']) || number.len() > 3)
            || bare.starts_with("0x")
            || bare.len() >= 7 && bare.chars().all(|it| it.is_ascii_hexdigit())
    };
    let words: Vec<&str> = output.split_whitespace().collect();
    let is_unit = |index: usize| {
        words
            .get(index)
            .is_some_and(|word| ["ms", "s", "seconds"].contains(&word.trim_end_matches([')', ',', '.'])))
    };
    let kept = words
        .iter()
        .enumerate()
        .filter(|(index, word)| !word.contains('/') && !is_varying(word) && !is_unit(index + 1));
    Digest::of_parts(&std::iter::once(check).chain(kept.map(|(_, word)| *word)).collect::<Vec<_>>())
}

pub struct Retry<'a> {
    /// The git tree of the last attempt's checkout, as it is now.
    pub tree: Option<&'a str>,
    pub budget: u32,
    /// The owner pressed the button.
    pub is_owners_decision: bool,
}

pub fn may_retry(task: &Task, retry: &Retry) -> Result<()> {
    task.after(super::TaskMove::Retry)?;
    let Some(last) = task.attempts.last() else { return Ok(()) };
    let repeats = last.blocker.as_ref().and_then(|blocker| blocker.repeats);
    let words = |it: &Attempt| it.correction.as_ref().map(Correction::in_words).unwrap_or_default();
    // Each worker that died was a different one, so there a retry always changes something.
    if let Some(earlier) = task.attempts.iter().find(|it| Some(it.number) == repeats && last.report.is_some())
        && earlier.tree.as_deref() == retry.tree
        && (words(last).is_empty() || words(last) == words(earlier))
    {
        return Err(Code::Refused.because(
            format!(
                "Attempt {} failed as attempt {} did, and nothing has changed since.",
                last.number, earlier.number
            ),
            "Change the checkout, or retry with a note that tells the worker something new.",
        ));
    }
    if last.number >= retry.budget && !retry.is_owners_decision {
        return Err(Code::OwnerOnly.because(
            format!(
                "{} has had {}, so the owner decides.",
                task.id,
                text::count(last.number as usize, "attempt")
            ),
            "The owner can retry or stop it, on the Tasks screen.",
        ));
    }
    Ok(())
}

words! {
    /// Most pressing first.
    Action {
        SettleLease = "settle_lease",
        Audit = "audit",
        Decide = "decide",
        Accept = "accept",
        Integrate = "integrate",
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
#[derive(Debug, Clone, PartialEq, Serialize, Type)]
pub struct Next {
    pub task: Option<TaskId>,
    pub action: Action,
    pub who: Party,
    pub text: String,
}

pub struct Situation<'a> {
    pub worker: Option<&'a Session>,
    pub lease_in_conflict: bool,
    /// The project's tasks that are not integrated.
    pub others: &'a [Task],
    pub budget: u32,
}

/// The dependencies that are not accepted.
pub fn awaited(task: &Task, others: &[Task]) -> Vec<String> {
    let open =
        others.iter().filter(|it| task.spec.depends_on.contains(&it.id) && it.state != TaskState::Accepted);
    open.map(|it| it.id.to_string()).collect()
}

pub fn next(task: &Task, now: &Situation) -> Next {
    use {Action::*, Party::*};
    let (id, last) = (&task.id, task.attempts.last());
    let receiver = if last.is_some_and(|it| it.receiver.is_some()) { Receiver } else { Owner };
    let is_idle = now.worker.is_some_and(|it| it.turn_started_at.is_none() && it.fence.is_none());
    let is_lost = |it: &Task| it.state == TaskState::Stopped && task.spec.depends_on.contains(&it.id);
    let (action, who, text) = match task.state {
        _ if now.lease_in_conflict => {
            (SettleLease, Owner, format!("Settle the lease that the dead worker of {id} left"))
        }
        TaskState::Stopped => (Nothing, Owner, format!("{id} was stopped")),
        TaskState::Pending if task.approved_at.is_none() => {
            (Approve, Owner, format!("Approve or deny {id}, in the Inbox"))
        }
        TaskState::Pending if now.others.iter().any(is_lost) => {
            (Stop, Owner, format!("Stop {id}: a task that it depends on was stopped"))
        }
        TaskState::Pending => {
            (Wait, Owner, format!("{id} waits until {} is accepted", awaited(task, now.others).join(", ")))
        }
        TaskState::Ready => match task.open_attempt() {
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
        TaskState::Reported if last.is_some_and(|it| it.usage.release.is_none()) => {
            (Wait, Worker, format!("The audit of {id} starts when its worker's turn ends"))
        }
        TaskState::Reported => (Audit, Owner, format!("Run the audit of {id} again")),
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
                let who = last.and_then(|it| it.blocker.as_ref()).map_or(receiver, |it| it.who);
                (
                    Retry,
                    who,
                    format!(
                        "Retry {id}, which is {}",
                        task.state.as_str().to_lowercase().replace("correction_required", "to be corrected")
                    ),
                )
            }
        },
        TaskState::Accepted => match task.integration.as_ref().map(|it| it.state) {
            None => (Integrate, Owner, format!("Integrate {id}")),
            Some(IntegrationState::Failed) => {
                (Integrate, Owner, format!("Mend what stopped the integration of {id}, and try again"))
            }
            Some(IntegrationState::Done) => (Nothing, Owner, format!("{id} is integrated")),
            Some(_) => (Wait, Watchbill, format!("{id} is being integrated")),
        },
    };
    Next { task: Some(id.clone()), action, who, text }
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
        TaskState::Ready if task.open_attempt().is_none() => Standing::Ready,
        TaskState::Ready | TaskState::Sent | TaskState::Claimed | TaskState::Running => Standing::Running,
        TaskState::Reported => Standing::AwaitingAudit,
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
    })
}

#[cfg(test)]
mod tests {
    use super::fingerprint;

    #[test]
    fn a_failure_is_known_again_whatever_its_times_and_paths() {
        let first = fingerprint("verifier", "12:01:07 /tmp/a1/t.py: 2 failed in 0.31s (5 ms) at 0x7f3a");
        assert_eq!(
            first,
            fingerprint("verifier", "12:44:59 /tmp/zz/t.py: 2 failed in 1.20s (71 ms) at 0x11b0")
        );
        assert_ne!(
            first,
            fingerprint("verifier", "12:01:07 /tmp/a1/t.py: 1 failed in 0.31s (5 ms) at 0x7f3a")
        );
        assert_ne!(first, fingerprint("scope", "12:01:07 /tmp/a1/t.py: 2 failed in 0.31s (5 ms) at 0x7f3a"));
    }
}
