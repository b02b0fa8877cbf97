//! What a hook prints for Codex. A key or value that it does not take fails the hook, and the tool then runs.

use serde_json::{Value, json};
use watchbill_core::{
    Error,
    frame::Framed,
    hook::{HookEvent, Moment, Reply},
};

pub fn write(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    let moment = event.map(|event| &event.moment);
    let mut output = match (reply, moment) {
        (Reply::Context(text), Some(Moment::Start(_))) => context("SessionStart", text),
        (Reply::Context(text), Some(Moment::Prompt(_))) => context("UserPromptSubmit", text),
        (Reply::Context(text), Some(Moment::AfterTool(_))) => context("PostToolUse", text),
        (Reply::Allow(_), Some(Moment::Dialog(_))) => permission(json!({ "behavior": "allow" })),
        (Reply::Deny(reason), Some(Moment::Dialog(_))) => {
            permission(json!({ "behavior": "deny", "message": reason }))
        }
        // Before a tool it takes only a denial, so silence is the yes.
        (Reply::Nothing | Reply::Context(_) | Reply::Allow(_), _) => json!({}),
        (Reply::Ask(reason) | Reply::Deny(reason), _) => json!({ "hookSpecificOutput": {
            "hookEventName": "PreToolUse",
            "permissionDecision": "deny",
            "permissionDecisionReason": reason,
        }}),
        (Reply::Block(reason), _) => json!({ "decision": "block", "reason": reason }),
        // Codex gives this to the model as the tool's result, and goes on.
        (Reply::Halt(reason), _) => {
            let reason = reason.clone().then(Framed::say("your last call did run. Now end your turn."));
            json!({ "continue": false, "stopReason": reason })
        }
        (Reply::Warn(text), _) => json!({ "systemMessage": text }),
    };
    // The user sees this in their terminal, and the model does not. Once a turn is enough.
    if let Some(fault) = fault.filter(|_| matches!(moment, Some(Moment::Start(_) | Moment::Prompt(_)))) {
        output["systemMessage"] = json!(Framed::say(&format!("this session is not being recorded. {fault}")));
    }
    (output != json!({})).then(|| output.to_string())
}

fn context(event: &str, text: &Framed) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": text } })
}

fn permission(decision: Value) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}
