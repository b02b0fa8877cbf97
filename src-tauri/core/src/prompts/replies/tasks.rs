//! The replies of `task` and `status`.

use std::path::Path;

use super::{GO_ON, peers::doing};
use crate::base::id::{SessionId, TaskId};
use crate::base::{frame::Framed, text};
use crate::model::audit::{Audit, AuditVerdict};
use crate::model::session::Status;
use crate::model::task::{Party, TaskState};
use crate::rules::next::{Action, Next};

/// What a session has just done to a task.
#[derive(Debug, Clone, Copy)]
pub enum Deed {
    Added,
    Edited,
    Delegated,
    Recalled,
    Claimed,
    Reported,
    Reviewed,
    Corrected,
    Retried,
    Raised,
    Stopped,
}

/// The next step as its worker sees it, while it has the task. To everyone else that is a time to wait.
pub fn for_worker(id: &TaskId, state: TaskState) -> Option<Next> {
    let text = match state {
        TaskState::Sent => {
            format!("Claim {id}: the `task` tool, with action claim and the digest that came with it")
        }
        TaskState::Claimed | TaskState::Running => {
            format!("Do the work of {id} now. Then report once: the `task` tool, with action report")
        }
        _ => return None,
    };
    Some(Next { task: Some(id.clone()), action: Action::Work, who: Party::Worker, text, needs_owner: false })
}

/// `is_receiver`: the reader gets the task's verdict.
pub fn done(deed: Deed, id: &TaskId, next: &Next, is_receiver: bool) -> Framed {
    let step = step(next, is_receiver);
    Framed::say(&match deed {
        Deed::Added if next.action == Action::Approve => {
            format!(
                "{id} is added, and waits for the owner's approval. You will be told. Go on with other work."
            )
        }
        Deed::Delegated if is_receiver => {
            format!("{id} is on its way to its worker. You will be told the result. Go on with other work.")
        }
        Deed::Reported => format!("your report on {id} is in. End your turn, and change nothing more."),
        Deed::Added => format!("{id} is added. {step}"),
        Deed::Edited => format!("{id} is edited. {step}"),
        Deed::Delegated => format!("{id} is on its way to its worker. {GO_ON}"),
        Deed::Recalled => format!("{id} is taken back before its worker saw it. {step}"),
        Deed::Claimed => format!("{id} is yours. {step}"),
        Deed::Reviewed => format!("your review of {id} is recorded. {step}"),
        Deed::Corrected => format!("your correction of {id} is recorded. {step}"),
        Deed::Retried => format!("{id} can be tried again. {step}"),
        Deed::Raised => format!("the new model, effort or budget holds for the next worker of {id}. {step}"),
        Deed::Stopped => format!("{id} is stopped. {GO_ON}"),
    })
}

/// A session has proposed these together.
pub fn proposed(ids: &[&str]) -> Framed {
    Framed::say(&format!(
        "added, in your order: {}. They wait for the owner's approval. You will be told. Go on with other work.",
        ids.join(", ")
    ))
}

fn step(Next { task, action, who, text, .. }: &Next, is_receiver: bool) -> String {
    match (action, who) {
        (Action::Work, _) => format!("{text}."),
        (Action::Nothing, Party::Owner) if task.is_none() => format!("No task is open. {GO_ON}"),
        (Action::Wait | Action::Nothing, _) => format!("{text}. {GO_ON}"),
        (Action::Delegate, _) => format!("{text}: the `task` tool, with action delegate."),
        (Action::Retry, Party::Receiver) if is_receiver => {
            format!("{text}: the `task` tool, with action retry.")
        }
        (_, Party::Receiver) if is_receiver => format!("{text}: the `task` tool, with action correct."),
        (_, Party::Receiver) => {
            format!("The next step is for the session that delegated it: {text}. {GO_ON}")
        }
        _ => format!("The next step is the owner's: {text}. {GO_ON}"),
    }
}

/// `details` is all that others have written about it.
pub fn shown(details: &str, next: &Next, is_receiver: bool) -> Framed {
    Framed::quote("TASK", details).then(Framed::say(&step(next, is_receiver)))
}

pub fn audited(id: &TaskId, audit: &Audit, next: &Next, is_receiver: bool) -> Framed {
    let outcome = match audit.verdict {
        AuditVerdict::Eligible => "found no fault",
        AuditVerdict::CorrectionRequired => "found something to correct",
        AuditVerdict::OwnerDecisionRequired => "has a question for the owner",
        _ => "could not pass the work",
    };
    let (commit, step) = (text::short_commit(&audit.commit), step(next, is_receiver));
    Framed::quote("AUDIT", &audit.in_words())
        .then(Framed::say(&format!("the audit of {id} at {commit} {outcome}. {step}")))
}

pub struct Other<'a> {
    pub id: &'a SessionId,
    pub title: &'a str,
    pub status: Status,
    pub checkout: &'a Path,
}

pub struct Open<'a> {
    pub id: &'a TaskId,
    pub title: &'a str,
    pub next: &'a Next,
}

/// `recovered` is what has just been settled.
pub fn status(
    others: &[Other],
    tasks: &[Open],
    recovered: &[String],
    next: &Next,
    is_receiver: bool,
) -> Framed {
    let sessions = others.iter().map(|it| {
        format!("session {}: {}, {}, in {}", it.id, it.title, doing(it.status), it.checkout.display())
    });
    let open = tasks.iter().map(|it| format!("task {}: {}. {}", it.id, it.title, it.next.text));
    let lines: Vec<String> =
        recovered.iter().cloned().chain(sessions).chain(open).map(|line| text::one_line(&line)).collect();
    let quoted =
        if lines.is_empty() { Framed::default() } else { Framed::quote("STATUS", &lines.join("\n")) };
    let company = match others.len() {
        0 => "no other session is running".to_owned(),
        count => format!("found {}", text::count(count, "other session")),
    };
    quoted.then(Framed::say(&format!("{company}. {}", step(next, is_receiver))))
}
