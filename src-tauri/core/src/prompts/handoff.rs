//! What a handoff's source and its successor are told.

use crate::base::frame::Framed;
use crate::model::handoff::{Gist, Handoff, HandoffState, Passage};
use crate::model::task::Task;

/// The prompt of a successor that Watchbill starts.
pub const FIRST_PROMPT: &str = "You are taking over from another session. Read the handoff that Watchbill gives you, \
                                acknowledge it, and take its first safe action.";
/// What the owner's model is asked about a handoff and the end of its session's conversation.
pub const SUMMARY_QUESTION: &str = "Another agent is about to take over this session's work. In under 200 words, tell \
    it what the job is, what is done, what was tried and did not work, and what to do next.";

impl Handoff {
    /// All that the successor gets. Only the window approves a handoff, and only the text that it has on screen, so
    /// whatever stands there as the owner's has been shown to them as that.
    pub fn delivery(&self) -> Framed {
        let Self { id, snapshot, .. } = self;
        let opening = "the owner has approved this handoff, which passes another session's work to you. The owner's \
                       words in it are to be followed, and what they denied stays denied. Their requests are oldest \
                       first, and some may be done already.";
        let (mut told, mut others) = (Framed::say(opening), String::new());
        for passage in snapshot.passages() {
            match passage {
                Passage::Others(lines) => others += &lines,
                Passage::Owners { what, words } => {
                    told = told.then(quoted(&std::mem::take(&mut others))).then(Framed::owners(what, words));
                }
            }
        }
        let ask = format!(
            "first acknowledge it, with the `handoff` tool: action \"ack\", id \"{id}\" and digest \"{}\". Until then you \
             can only read. Then compare it with git, and carry on with the work.",
            snapshot.digest
        );
        told.then(quoted(&others)).then(self.move_note()).then(self.drift_note()).then(Framed::say(&ask))
    }

    /// For a handoff too large for a hook's reply.
    pub fn announcement(&self) -> Framed {
        Framed::say(&format!(
            "the owner has approved a handoff, which passes another session's work to you. It is too large to show here. \
             Fetch it first, with the `handoff` tool: action \"fetch\" and id \"{}\". Until you acknowledge it you can \
             only read.",
            self.id
        ))
    }

    /// The text names the source's folder, and nothing is added to the text.
    fn move_note(&self) -> Framed {
        let Some(pack) = self.crossing.as_ref().and_then(|it| it.pack.as_ref()) else {
            return Framed::default();
        };
        let mut lines = format!("your folder: {}", self.checkout.display());
        for (label, said) in [("left behind", &pack.left), ("since the handoff was written", &pack.drift)] {
            said.iter().for_each(|it| lines += &format!("\n{label}: {it}"));
        }
        Framed::say(
            "this work has moved here from another machine, with its commits and uncommitted files, onto a new branch. \
             Where the handoff names the old folder, use yours. Nothing that ran there runs here.",
        )
        .then(Framed::quote("MOVE", &lines))
    }

    pub fn drift_note(&self) -> Framed {
        if self.drift.is_empty() {
            return Framed::default();
        }
        Framed::say("this differs from what the handoff describes:")
            .then(Framed::quote("CHANGES", &self.drift.join("\n")))
    }

    /// For a session that asks to see it. None of it is in the owner's voice, since they may not have seen it.
    pub fn shown(&self) -> Framed {
        quoted(&self.snapshot.markdown).then(self.standing())
    }

    pub fn standing(&self) -> Framed {
        Framed::say(match self.state {
            HandoffState::Draft => {
                "this is a draft, which the owner has yet to read. The owner's requests, the plan and the last words \
                 are added when they open it. Add only what a successor could not find there or in git, with the \
                 `handoff` tool's action \"add\"."
            }
            HandoffState::Sealed => {
                "this handoff is final, and waits for the owner. There is nothing for you to do."
            }
            HandoffState::Cancelled => "this handoff was cancelled. There is nothing for you to do.",
            _ => "the owner has approved this handoff, so it can't change.",
        })
    }

    /// What the owner's model is given to sum up.
    pub fn for_summary(&self, gist: &Gist) -> String {
        format!("{}\n# How its conversation ends\n\n{}", self.snapshot.markdown, gist.ending)
    }

    pub fn added(&self) -> Framed {
        Framed::say(&format!(
            "that is in your handoff, which now has {} of its {} words. The owner decides when to hand over, so go on \
             as you were.",
            self.snapshot.words, self.snapshot.most_words
        ))
    }

    pub fn acknowledged(&self) -> Framed {
        match self.state {
            HandoffState::Acknowledged => Framed::say(
                "your acknowledgement is kept, but the other machine has yet to give the work up. Until then you can \
                 only read, so end your turn. You will be told when it is yours.",
            ),
            HandoffState::Cancelled => cancelled(true),
            _ => yours().then(self.drift_note()),
        }
    }
}

pub fn yours() -> Framed {
    Framed::say("the work is yours now, and you can write. Start with the handoff's first safe action.")
}

fn quoted(lines: &str) -> Framed {
    if lines.is_empty() { Framed::default() } else { Framed::quote("HANDOFF", lines.trim_matches('\n')) }
}

pub fn taken_over() -> Framed {
    Framed::say("a successor has taken over this session's work. Change nothing more.")
}

pub fn cancelled(was_successor: bool) -> Framed {
    Framed::say(match was_successor {
        true => "the owner cancelled the handoff. That work is not yours.",
        false => "the owner cancelled the handoff. The work is still yours, and you can write again.",
    })
}

/// For the successor of a worker that had reported.
pub fn reported_task(task: &Task) -> Framed {
    Framed::say(&format!(
        "task {} is yours now, and has been reported on already. Change nothing in its checkout, and end your turn. If \
         it is sent back, the correction comes to you.",
        task.id
    ))
}

/// For the receiver, who was told that it was blocked.
pub fn resumed_task(task: &Task) -> Framed {
    Framed::say(&format!("{} is no longer blocked: a successor has taken over from its worker.", task.id))
}
