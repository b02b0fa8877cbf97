//! What a session is told of its request.

use crate::model::approval::{Approval, ApprovalKind, ApprovalState};
use crate::{base::frame::Framed, model::hook::Reply};

impl Approval {
    /// What the hook answers once it has stopped waiting. `safer` is another way to the same end.
    pub fn reply(&self, safer: Option<&str>) -> Reply {
        let safer = safer.map(Framed::say).unwrap_or_default();
        let refused = |why: &str| {
            let line =
                format!("this {} needs the owner's approval, and {why} {}", self.subject(), self.reason);
            let advice =
                "Do not work around this. Go on with other work; you will be told if it is approved.";
            Reply::Deny(Framed::say(&line).then(Framed::say(advice)).then(safer.clone()))
        };
        match self.state {
            // Nobody has read the rest of the command, so the harness's own prompts still apply to it.
            ApprovalState::Used if self.by_grant => Reply::Nothing,
            ApprovalState::Used => {
                Reply::Allow(Framed::say(&format!("the owner approved this {}.", self.subject())))
            }
            ApprovalState::HandedOver => {
                let loss = self.loss.as_ref().map(|loss| format!(" {}", loss.in_words())).unwrap_or_default();
                Reply::Ask(Framed::say(&format!("allow this {}? {}{loss}", self.subject(), self.reason)))
            }
            ApprovalState::NotSaved => Reply::Deny(Framed::say(&format!(
                "refused, because the work that this would destroy could not be saved first. {} Do not work \
                 around this. Tell the owner.",
                self.save_failure.as_deref().unwrap_or_default()
            ))),
            ApprovalState::Denied => Reply::Deny(self.denial().then(safer)),
            ApprovalState::Unanswered => refused("the owner has not answered. It is queued in their Inbox."),
            _ => refused("this call has none."),
        }
    }

    /// Follows "this".
    fn subject(&self) -> String {
        if self.kind == ApprovalKind::Command { format!("command ({})", self.act) } else { self.act.clone() }
    }

    fn denial(&self) -> Framed {
        let no = Framed::say(&match (self.kind, self.act.as_str()) {
            (ApprovalKind::Prompt, "plan") => {
                format!("{} Keep planning, and then show it again.", super::steering::SENT_BACK)
            }
            (ApprovalKind::Prompt, "question") => "the owner gives no answer to this.".to_owned(),
            _ => format!(
                "the owner denied this {}. Do not try another way to the same effect.",
                self.subject()
            ),
        });
        no.then(self.owners_words())
    }

    /// What a session hears of its question, if it is resumed.
    pub fn withdrawal(&self) -> Framed {
        let id = self.subject.as_deref().unwrap_or_default();
        Framed::say(&format!(
            "your question {id} was withdrawn when this session closed. Ask again if you still need to."
        ))
    }

    /// What a session is told about a decision that came after its hook stopped waiting.
    pub fn late_notice(&self) -> Framed {
        let is_tool = self.kind == ApprovalKind::Tool;
        let verdict = match self.state {
            ApprovalState::Approved if is_tool => Framed::say(
                "the owner has now approved your call to the tool below. If it is still right, call it again \
                 with exactly the same input. It will pass once, within the hour.",
            )
            .then(self.owners_words()),
            ApprovalState::Approved => Framed::say(
                "the owner has now approved the command below. If it is still right, run exactly the same \
                 command in the same folder. It will pass once, within the hour.",
            )
            .then(self.owners_words()),
            _ => self.denial(),
        };
        verdict.then(Framed::quote(if is_tool { "TOOL" } else { "COMMAND" }, &self.summary))
    }

    /// A yes that a hook is waiting for has no room for words, so they follow it.
    pub fn words_with_yes(&self) -> Framed {
        Framed::say("the owner approved the request below, and added a note.")
            .then(Framed::quote("REQUEST", &self.summary))
            .then(self.owners_words())
    }

    pub fn owners_words(&self) -> Framed {
        self.typed_by_owner().map(|words| Framed::owners("note", words)).unwrap_or_default()
    }

    /// A second writer's card holds Watchbill's own account of what was moved, and that names files.
    pub fn typed_by_owner(&self) -> Option<&str> {
        self.words
            .as_deref()
            .filter(|_| self.kind != ApprovalKind::Lease || self.state == ApprovalState::Denied)
    }
}

pub fn dialog_approved() -> Framed {
    Framed::say("the owner approved this.")
}
