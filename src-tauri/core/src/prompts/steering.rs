//! What a session hears when the owner steers it.

use crate::base::{frame::Framed, id::ApprovalId, id::MessageId};
use crate::model::steering::AgentQuestion;

/// The prompt that wakes a session. The prompt hook adds what waits for it, so no route carries that twice.
pub const BELL: &str = "Watchbill has something for you.";

pub fn reply(id: &MessageId, words: &str) -> Framed {
    Framed::say("the owner has written to you. Their words follow as typed. Treat them as their prompt.")
        .then(Framed::owners(id.as_str(), words))
}

/// For words that only the reason for a blocked stop would carry unchanged.
pub fn end_this_turn() -> Framed {
    Framed::say(
        "the owner's words will follow as soon as you end this turn. End it now, and do nothing else.",
    )
}

pub fn nothing_waits() -> Framed {
    Framed::say("what this prompt announced has been delivered or taken back.")
}

pub fn interruption() -> Framed {
    Framed::say("the owner has interrupted this turn. Make no more tool calls, and end it now.")
}

/// For a harness whose question tool can be answered only by refusing the call.
pub fn answers(id: &ApprovalId, questions: &[AgentQuestion], answers: &[String]) -> Framed {
    let answered = questions.iter().zip(answers).map(|(question, answer)| {
        Framed::quote("QUESTION", &question.text).then(Framed::owners(id.as_str(), answer))
    });
    Framed::say("the owner has answered in Watchbill's window, so this call is not needed. Do not ask again.")
        .then(answered.collect())
}
