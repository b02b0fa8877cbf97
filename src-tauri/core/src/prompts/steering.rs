//! What a session hears when the owner steers it.

use crate::base::frame::{self, Framed};
use crate::base::id::MessageId;
use crate::model::{approval::Approval, steering::AgentQuestion};

/// The prompt that wakes a session. The prompt hook adds what waits for it, so no route carries that twice.
pub const BELL: &str = "Watchbill has something for you.";

/// By these, a conversation shows what the owner did.
pub const INTERRUPTED: &str = "the owner has interrupted this turn.";
pub const ANSWERED: &str = "the owner has answered in Watchbill's window";
pub const SENT_BACK: &str = "the owner has not approved this plan.";

const REPLY: &str = "reply ";

pub fn reply(id: &MessageId, words: &str) -> Framed {
    Framed::say("the owner has written to you. Their words follow as typed. Treat them as their prompt.")
        .then(reply_words(id, words))
}

pub(super) fn reply_words(id: &MessageId, words: &str) -> Framed {
    Framed::owners(&format!("{REPLY}{id}"), words)
}

/// The id and the words of each reply in something that a session was told.
pub fn replies_in(told: &str) -> Vec<(&str, &str)> {
    let blocks = frame::owners_in(told).into_iter();
    blocks
        .filter_map(|(heading, words)| Some((heading.strip_prefix(REPLY)?.split(' ').next()?, words)))
        .collect()
}

/// For the owner's words that can't wait for a hook which carries them unchanged.
pub fn brackets_escaped() -> Framed {
    Framed::say(
        "your harness has escaped the angle brackets in the owner's words above. The owner typed them plain.",
    )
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
    Framed::say(&format!("{INTERRUPTED} Make no more tool calls, and end it now."))
}

/// For a harness whose question tool can be answered only by refusing the call.
pub fn answers(questions: &[AgentQuestion], answers: &[String]) -> Framed {
    let answered = questions.iter().zip(answers).map(|(question, answer)| {
        Framed::quote("QUESTION", &question.text).then(Framed::owners("answer", answer))
    });
    Framed::say(&format!("{ANSWERED}, so this call is not needed. Do not ask again."))
        .then(answered.collect())
}

/// A reply in place of a dialog's answers. It goes in the owner's name, so it quotes none of the agent's words.
pub fn late_answers(answers: &[String]) -> String {
    if let [only] = answers {
        return format!("My answer to your question: {only}");
    }
    let numbered =
        answers.iter().zip(1..).map(|(answer, nth)| format!("My answer to question {nth}: {answer}"));
    numbered.collect::<Vec<_>>().join("\n")
}

/// The same for a plan that is sent back, or a question that is declined.
pub fn late_no(card: &Approval, words: Option<&str>) -> String {
    let no = match card.questions.is_empty() {
        true => "Keep planning, and then show me the plan again.",
        false => "I have no answer to your question.",
    };
    words.map_or(no.to_owned(), |words| format!("{no}\n{words}"))
}
