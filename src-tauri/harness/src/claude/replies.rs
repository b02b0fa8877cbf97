//! What a hook prints for Claude Code.

use serde_json::json;
use watchbill_core::Error;
use watchbill_core::model::hook::{HookEvent, Moment, Reply};

use crate::replies::{add_fault, answer, context, permission};

pub fn write(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    let at_dialog = event.is_some_and(|event| matches!(event.moment, Moment::Dialog(_)));
    let mut output = match reply {
        Reply::Nothing => json!({}),
        Reply::Context(text) => match event.and_then(|event| takes_context(&event.moment)) {
            Some(name) => context(name, text),
            None => json!({}),
        },
        Reply::Allow(_) if at_dialog => answer(json!({ "behavior": "allow" })),
        Reply::Deny(reason) if at_dialog => answer(json!({ "behavior": "deny", "message": reason })),
        Reply::Allow(reason) => permission("allow", reason),
        Reply::Ask(reason) => permission("ask", reason),
        Reply::Deny(reason) => permission("deny", reason),
        Reply::Block(reason) => json!({ "decision": "block", "reason": reason }),
        Reply::Halt(reason) => json!({ "continue": false, "stopReason": reason }),
        Reply::Warn(text) => json!({ "systemMessage": text }),
    };
    add_fault(&mut output, event, fault);
    (output != json!({})).then(|| output.to_string())
}

fn takes_context(moment: &Moment) -> Option<&'static str> {
    match moment {
        Moment::Start(_) => Some("SessionStart"),
        Moment::Prompt(_) => Some("UserPromptSubmit"),
        Moment::AfterTool(_) => Some("PostToolUse"),
        _ => None,
    }
}
