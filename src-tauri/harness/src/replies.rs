//! The parts of a hook's output that more than one harness spells alike.

use serde_json::{Value, json};
use watchbill_core::Error;
use watchbill_core::model::hook::{HookEvent, Moment};
use watchbill_core::{base::frame::Framed, prompts::notices};

pub fn context(event: &str, text: &Framed) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
}

/// For a tool call that is about to run.
pub fn permission(decision: &str, reason: &Framed) -> Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }})
}

/// For the harness's own prompt.
pub fn answer(decision: Value) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}

/// The user sees this in their terminal, and the model does not. Once a turn is enough.
pub fn add_fault(output: &mut Value, event: Option<&HookEvent>, fault: Option<&Error>) {
    let is_rare = event.is_some_and(|event| matches!(event.moment, Moment::Start(_) | Moment::Prompt(_)));
    if let Some(fault) = fault.filter(|_| is_rare) {
        output["systemMessage"] = json!(notices::not_recorded(fault));
    }
}
