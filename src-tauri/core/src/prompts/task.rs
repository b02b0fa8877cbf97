//! What a worker and a receiver are told. Neither ever gets another session's transcript.

use crate::model::notice::{Deliverable, Delivery, Notice};
use crate::model::task::{Attempt, Hashed, Task};
use crate::{base::frame::Framed, base::text, model::audit::Audit};

impl Task {
    pub fn prompt(&self, attempt: &Attempt) -> Framed {
        let Self { id, digest, .. } = self;
        let hashed = |file: &Hashed| Some(format!("- {} (sha256 {})\n", file.path, file.hash.as_ref()?));
        let files: String = attempt.instructions.iter().chain(&self.frozen).filter_map(hashed).collect();
        let mut body = format!("Work in: {}\n{}", attempt.checkout.display(), self.spec.in_words());
        if self.model != self.spec.model {
            body += &format!("Model, as raised since: {}\n", self.model.in_words());
        }
        if !files.is_empty() {
            body += &format!("Read these first:\n{files}");
        }
        let earlier = self.attempts.iter().rfind(|it| it.number < attempt.number);
        let first = match attempt.delivery {
            Delivery::Acknowledged => "It is claimed already, so carry on with it.".to_owned(),
            _ => format!("First claim it: the `task` tool, with action claim, id {id} and digest {digest}"),
        };
        [
            Framed::say(&format!(
                "the owner has approved task {id} for you, and this is attempt {}, at epoch {}. {first}",
                attempt.number, attempt.epoch
            )),
            Framed::quote("TASK", &body),
            earlier.map(Attempt::lesson).unwrap_or_default(),
            Framed::say(
                "write only in its scope. Then report once, with action report, a summary, and result FINISHED, \
                 BLOCKED, FAILED, OWNER_DECISION_REQUIRED, INPUT_CHANGED or LEASE_CONFLICT; and end your turn. \
                 Watchbill checks the work itself, tests and verifier included, so report what is true.",
            ),
        ]
        .into_iter()
        .collect()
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

impl Attempt {
    /// Why the next attempt is needed.
    fn lesson(&self) -> Framed {
        let cause = self.blocker.as_ref().map(|blocker| blocker.cause.as_str());
        let words = self.correction.as_ref().map(crate::model::task::Correction::in_words);
        let body: Vec<&str> = cause.into_iter().chain(words.as_deref()).collect();
        Framed::say(&format!(
            "attempt {} was not accepted. Its work is in {}.",
            self.number,
            self.checkout.display()
        ))
        .then(Framed::quote("CORRECTION", &body.join("\n")))
    }
}
