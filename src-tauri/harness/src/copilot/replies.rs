//! What a hook prints for Copilot CLI. It reads every key at the top level, and none of them ends a turn.

use serde_json::json;
use watchbill_core::Error;
use watchbill_core::base::frame::Framed;
use watchbill_core::model::hook::{HookEvent, Moment, Reply};
use watchbill_core::prompts::notices;

pub fn write(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    let moment = event.map(|event| &event.moment);
    let permission = |decision, reason| {
        Some(json!({ "permissionDecision": decision, "permissionDecisionReason": reason }))
    };
    // Such a line is shown to the user, and taken out before the rest is read.
    let shown = |text: &Framed| json!({ "type": "progress", "message": text });
    let output = match (reply, moment) {
        (Reply::Context(text), Some(Moment::Start(_) | Moment::Prompt(_) | Moment::AfterTool(_))) => {
            Some(json!({ "additionalContext": text }))
        }
        (Reply::Nothing | Reply::Context(_), _) => None,
        (Reply::Halt(reason), Some(Moment::AfterTool(_))) => Some(json!({ "additionalContext": reason })),
        (Reply::Allow(reason), _) => permission("allow", reason),
        (Reply::Ask(reason) | Reply::Deny(reason) | Reply::Answers(_, reason) | Reply::Halt(reason), _) => {
            permission("deny", reason)
        }
        (Reply::Block(reason) | Reply::GoOn(reason), _) => {
            Some(json!({ "decision": "block", "reason": reason }))
        }
        (Reply::Warn(text), _) => Some(shown(text)),
    };
    let fault = fault.filter(|_| matches!(moment, Some(Moment::Prompt(_))));
    output.or_else(|| Some(shown(&notices::not_recorded(fault?)))).map(|it| it.to_string())
}
