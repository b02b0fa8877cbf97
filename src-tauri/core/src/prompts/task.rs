//! What a worker and a receiver are told. Neither ever gets another session's transcript.

use crate::base::{frame::Framed, id::TaskId, text};
use crate::model::audit::Audit;
use crate::model::notice::{Deliverable, Delivery, Notice};
use crate::model::task::{Attempt, Blocker, CatchUp, LineComment, Task};

/// The prompt that a launched worker starts with. Its first hook brings the task.
pub const LAUNCH: &str = "Watchbill has a task for you. Claim it, do it, and report on it.";

impl Task {
    pub fn prompt(&self, attempt: &Attempt) -> Framed {
        let id = &self.id;
        self.in_full(
            attempt,
            &format!("the owner has approved task {id} for you, and this is attempt {}.", attempt.number),
        )
    }

    fn in_full(&self, attempt: &Attempt, news: &str) -> Framed {
        let Self { id, digest, .. } = self;
        let first = match attempt.delivery {
            Delivery::Acknowledged => "It is claimed already, so carry on with it.".to_owned(),
            _ => format!("First claim it: the `task` tool, with action claim, id {id} and digest {digest}"),
        };
        let to_read = attempt.instructions.iter().chain(&self.frozen).filter(|file| file.hash.is_some());
        let to_read: Vec<&str> = to_read.map(|file| file.path.as_str()).collect();
        let mut earlier: Vec<&Attempt> =
            self.attempts.iter().filter(|it| it.number < attempt.number).collect();
        let last = earlier.pop();
        let still_asked: Framed = earlier.iter().map(|it| it.owners_corrections()).collect();
        [
            Some(Framed::say(&format!("{news} {first}"))),
            Some(Framed::owners(&format!("task {id}"), self.spec.for_worker().trim_end())),
            Some(Framed::say(&format!("work in {}.", attempt.checkout.display()))),
            (self.model != self.spec.model)
                .then(|| Framed::say(&format!("its model has been raised since: {}.", self.model.in_words()))),
            (!to_read.is_empty())
                .then(|| Framed::say("read these files first.").then(Framed::quote("FILES", &to_read.join("\n")))),
            self.spec.method_text.as_ref().map(|method| {
                Framed::say("the method that the task names read as follows. Go by this copy, and not by the file.")
                    .then(Framed::quote("METHOD", method))
            }),
            (!still_asked.is_empty())
                .then(|| Framed::say("the owner's corrections of earlier attempts still hold.").then(still_asked)),
            last.map(Attempt::lesson),
            self.pull_request.as_ref().filter(|it| it.number.is_some()).map(|it| it.for_worker()),
            last.and_then(|it| it.catch_up.as_ref()).map(|it| self.catching_up(it)),
            Some(Framed::say(
                "write only in its scope. Then report once, with action report, a summary, and result FINISHED, \
                 BLOCKED, FAILED, OWNER_DECISION_REQUIRED, INPUT_CHANGED or LEASE_CONFLICT; and end your turn. \
                 Watchbill checks the work itself, tests and verifier included, so report what is true.",
            )),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn catching_up(&self, CatchUp { is_begun, conflicts }: &CatchUp) -> Framed {
        let target = Framed::quote("TARGET", self.target.as_deref().unwrap_or_default());
        let next = Framed::say(match (is_begun, conflicts.is_empty()) {
            (true, false) => {
                "that branch has moved on, and is now half merged into your checkout. Resolve the conflicts in \
                 these files, keeping what both sides meant. You need not commit."
            }
            (true, true) => {
                "that branch has moved on, and is now merged into your checkout. Make the work fit it. You need \
                 not commit."
            }
            (false, _) => "that branch has moved on. Merge it into your checkout, and make the work fit it.",
        });
        let files =
            (!conflicts.is_empty()).then(|| Framed::quote("CONFLICTS", &text::some_of(conflicts, 40)));
        [target, next].into_iter().chain(files).collect()
    }

    /// For the session that proposed it.
    pub fn decision(&self, verdict: &str) -> Framed {
        Framed::say(&format!("the owner {verdict} task {}, which is now {}.", self.id, self.state))
    }

    /// For a worker that has had the task in other words.
    pub fn edited(&self, attempt: &Attempt) -> Notice {
        let Self { id, digest, .. } = self;
        let news = format!("the owner has edited task {id}. Keep your work, and go by the new words alone.");
        let announcement = format!(
            "{news} They are too many to give here, and their digest is {digest}. Get them now with the `task` tool, \
             action fetch and id {id}."
        );
        let whole = self.in_full(attempt, &news);
        Notice::carrying(Deliverable::Task(id.clone()), whole, Framed::say(&announcement))
    }

    /// For the session whose work it was made of.
    pub fn adopted(&self, attempt: &Attempt) -> Framed {
        Framed::say(&format!(
            "the owner has made task {} of your work in {}, to check and merge it. A further change there is no \
             part of it, and holds it up.",
            self.id,
            attempt.checkout.display()
        ))
    }

    pub fn stopped(&self) -> Framed {
        Framed::say(&format!("the owner has stopped task {}. Do no more on it.", self.id))
    }

    pub fn blocked_for_receiver(&self, blocker: &Blocker) -> Framed {
        Framed::say(&format!("{} is BLOCKED. For the {}: {}.", self.id, blocker.who, blocker.action))
            .then(Framed::quote("BLOCKER", &blocker.cause))
    }

    pub fn notice(&self, attempt: &Attempt) -> Notice {
        let Self { id, digest, .. } = self;
        let announcement = format!(
            "the owner has approved task {id} for you, with digest {digest}. It is too large to give here. Get it \
             with the `task` tool, action fetch and id {id}."
        );
        Notice::carrying(Deliverable::Task(id.clone()), self.prompt(attempt), Framed::say(&announcement))
    }

    pub fn verdict_for_receiver(&self, audit: &Audit, is_all_done: bool) -> Framed {
        let close = if is_all_done {
            " No other task is left, so the work can close once the owner accepts."
        } else {
            ""
        };
        Framed::say(&format!(
            "the audit of {} at {} gives {}. Accepting and integrating are the owner's.{close}",
            self.id,
            text::short_commit(&audit.commit),
            audit.verdict
        ))
        .then(Framed::quote("AUDIT", &audit.in_words()))
    }
}

pub fn withdrawn(task: &TaskId) -> Framed {
    Framed::say(&format!("{task} is no longer yours. Do no more on it."))
}

pub fn reminder(task: &TaskId) -> Framed {
    Framed::say(&format!(
        "{task} has no report, and the owner may be away. Finish it and report, with the `task` tool. If only the \
         owner can decide something, report OWNER_DECISION_REQUIRED with your question."
    ))
}

pub fn limit_has_reset(task: &TaskId) -> Framed {
    Framed::say(&format!("the usage limit should have reset by now. Go on with {task}."))
}

impl Attempt {
    /// Why the next attempt is needed.
    fn lesson(&self) -> Framed {
        let receivers = self.correction.as_ref().map_or("", |it| &it.note).replacen(&self.owners_note, "", 1);
        let cause = self.blocker.as_ref().map_or("", |blocker| &blocker.cause);
        let found = format!("{cause}\n{}", receivers.trim());
        [
            Some(Framed::say(&format!(
                "attempt {} was not accepted. Its work is in {}.",
                self.number,
                self.checkout.display()
            ))),
            (!found.trim().is_empty()).then(|| Framed::quote("CORRECTION", found.trim())),
            Some(self.owners_corrections()),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    fn owners_corrections(&self) -> Framed {
        let note = (!self.owners_note.is_empty()).then(|| Framed::owners("correction", &self.owners_note));
        let comments = self.correction.iter().flat_map(|it| &it.comments);
        note.into_iter().chain(comments.map(LineComment::framed)).collect()
    }
}

impl LineComment {
    pub(super) fn place(&self) -> String {
        format!(
            "{}:{}{}",
            text::one_line(&self.path),
            self.line,
            if self.is_removed { " (removed)" } else { "" }
        )
    }

    /// Only the window takes comments. The file's name is the worker's choice.
    fn framed(&self) -> Framed {
        Framed::quote("LINE", &self.place()).then(Framed::owners("comment on that line", &self.text))
    }
}
