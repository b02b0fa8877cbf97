//! What Watchbill says to a session unasked: a few lines as it opens, and a route with a prompt.

use crate::base::frame::{Framed, OwnerMark};
use crate::model::{policy::Route, record::Record};

/// It asks only for what Watchbill can't see for itself. `program` is how the session's shell can reach Watchbill.
pub fn introduction(mark: OwnerMark, program: &str, watch_only: bool) -> Framed {
    let gates = if watch_only {
        "This session is set to Watch only: nothing is stopped."
    } else {
        "Irreversible commands wait for the owner. Never work around a refusal."
    };
    let own = [
        format!("this project's commits and check results are logged for you. {gates}"),
        format!(
            "if you come to a decision, a lesson (kind learning) or a blocker (kind open) that later sessions need, \
             keep it with the `record` tool, or `{program} record`."
        ),
    ];
    Framed::voices(mark).then(own.iter().map(|line| Framed::say(line)).collect())
}

/// For a session that opened before the owner set it.
pub fn new_goal(goal: &str) -> Framed {
    match goal.trim() {
        "" => Framed::say("the owner has withdrawn the project's goal."),
        _ => Framed::say("the owner has set the project's goal. It replaces any earlier one.")
            .then(Framed::owners("goal", goal)),
    }
}

/// Likewise.
pub fn new_decision(decision: &Record) -> Framed {
    let replaced = decision.supersedes.as_ref().map(|id| format!(", in place of {id}")).unwrap_or_default();
    Framed::say(&format!("the owner has made a decision{replaced}."))
        .then(Framed::owners(&format!("decision {}", decision.id), &decision.text))
}

/// The first route that has a word or phrase of the prompt, in any letter case.
pub fn route(routes: &[Route], prompt: &str) -> Option<Framed> {
    if routes.is_empty() {
        return None;
    }
    let prompt = spaced_words(prompt);
    let route = routes
        .iter()
        .find(|route| route.when.iter().any(|phrase| prompt.contains(&spaced_words(&phrase.0))))?;
    let ways = [
        ("run the check", &route.check),
        ("use the skill", &route.skill),
        ("it is for the role", &route.role),
    ];
    let ways: Vec<String> =
        ways.iter().filter_map(|(way, name)| Some(format!("{way} \"{}\"", name.as_ref()?))).collect();
    Some(Framed::say(&crate::base::text::clip(
        &format!("the project's route for this prompt: {}.", ways.join("; ")),
        400,
    )))
}

/// With a space at each end, so that a phrase is found only as whole words.
fn spaced_words(text: &str) -> String {
    let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", words.collect::<Vec<_>>().join(" ").to_lowercase())
}
