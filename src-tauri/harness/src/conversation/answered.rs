//! What the owner did at a question or a plan. A record has that only in the call's output, and often as a failure.

use serde_json::Value;
use watchbill_core::base::frame;
use watchbill_core::model::conversation::{Part, ToolCall};
use watchbill_core::prompts::steering::{ANSWERED, SENT_BACK};

use super::note;

pub const PLAN_APPROVED: &str = "You approved the plan.";
pub const PLAN_SENT_BACK: &str = "You sent the plan back.";
pub const ANSWER: &str = "You answered: ";

/// The call, and after it what the owner made of it. `asks` goes by the tool's name, since any command can print anything.
pub fn with_answer(call: ToolCall, asks: bool) -> Vec<Part> {
    match call.output.as_deref().filter(|_| asks).and_then(outcome) {
        Some(what) => vec![Part::Call(ToolCall { has_failed: false, ..call }), note(what)],
        None => vec![Part::Call(call)],
    }
}

fn outcome(output: &str) -> Option<String> {
    let first = output.lines().next()?;
    if first.starts_with("User has approved your plan") || first.starts_with("Plan approved") {
        return Some(PLAN_APPROVED.to_owned());
    }
    if first.contains(SENT_BACK)
        || ["Plan rejected", "Plan not approved"].iter().any(|it| first.starts_with(it))
    {
        return Some(PLAN_SENT_BACK.to_owned());
    }
    let answers = if first.contains(ANSWERED) {
        frame::owners_in(output).into_iter().map(|it| it.1.to_owned()).collect()
    } else if let Some(answer) = output.strip_prefix("User responded:") {
        vec![answer.trim().to_owned()]
    } else {
        serde_json::from_str::<Value>(output).map_or_else(|_| quoted(output), |it| texts(&it["answers"]))
    };
    (!answers.is_empty()).then(|| format!("{ANSWER}{}", answers.join(" · ")))
}

/// Claude Code writes `"QUESTION"="ANSWER", "QUESTION"="ANSWER".`
fn quoted(output: &str) -> Vec<String> {
    let answer = |rest: &str| Some(rest.rsplit_once("\", \"").or(rest.rsplit_once('"'))?.0.to_owned());
    output.split("\"=\"").skip(1).filter_map(answer).collect()
}

fn texts(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(members) => members.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}
