//! What a hook prints for Codex. A key or value that it does not take fails the hook, and the tool then runs.

use serde_json::json;
use watchbill_core::Error;
use watchbill_core::model::hook::{HookEvent, Moment, Reply};
use watchbill_core::prompts::notices;

use crate::replies::{add_fault, answer, context, permission};

pub fn write(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    let moment = event.map(|event| &event.moment);
    let mut output = match (reply, moment) {
        (Reply::Context(text), Some(Moment::Start(_))) => context("SessionStart", text),
        (Reply::Context(text), Some(Moment::Prompt(_))) => context("UserPromptSubmit", text),
        (Reply::Context(text), Some(Moment::AfterTool(_))) => context("PostToolUse", text),
        (Reply::Allow(_), Some(Moment::Dialog(_))) => answer(json!({ "behavior": "allow" })),
        (Reply::Deny(reason), Some(Moment::Dialog(_))) => {
            answer(json!({ "behavior": "deny", "message": reason }))
        }
        // Before a tool it takes only a denial, so silence is the yes.
        (Reply::Nothing | Reply::Context(_) | Reply::Allow(_), _) => json!({}),
        (Reply::Ask(reason) | Reply::Deny(reason) | Reply::Answers(_, reason), _)
        | (Reply::Halt(reason), Some(Moment::BeforeTool(_))) => permission("deny", reason),
        (Reply::Block(reason) | Reply::GoOn(reason), _) => json!({ "decision": "block", "reason": reason }),
        // Codex gives this to the model as the tool's result, and goes on.
        (Reply::Halt(reason), _) => {
            let reason = reason.clone().then(notices::call_did_run());
            json!({ "continue": false, "stopReason": reason })
        }
        (Reply::Warn(text), _) => json!({ "systemMessage": text }),
    };
    add_fault(&mut output, event, fault);
    (output != json!({})).then(|| output.to_string())
}
