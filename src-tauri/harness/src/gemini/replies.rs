//! What a hook prints for Gemini CLI.

use serde_json::json;
use watchbill_core::Error;
use watchbill_core::model::hook::{HookEvent, Moment, Reply};

use crate::replies::{add_fault, context};

pub fn write(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    let moment = event.map(|event| &event.moment);
    let mut output = match (reply, moment.and_then(takes_context)) {
        (Reply::Context(text), Some(name)) => context(name, text),
        (Reply::Nothing | Reply::Context(_), _) => json!({}),
        (Reply::Allow(reason), _) => json!({ "decision": "allow", "reason": reason }),
        (
            Reply::Ask(reason)
            | Reply::Deny(reason)
            | Reply::Block(reason)
            | Reply::GoOn(reason)
            | Reply::Answers(_, reason),
            _,
        ) => {
            json!({ "decision": "deny", "reason": reason })
        }
        (Reply::Halt(reason), _) => json!({ "continue": false, "stopReason": reason }),
        (Reply::Warn(text), _) => json!({ "systemMessage": text }),
    };
    add_fault(&mut output, event, fault);
    // With nothing on stdout it would show stderr, which names the fault, at every hook.
    (output != json!({}) || fault.is_some()).then(|| output.to_string())
}

fn takes_context(moment: &Moment) -> Option<&'static str> {
    match moment {
        Moment::Start(_) => Some("SessionStart"),
        Moment::Prompt(_) => Some("BeforeAgent"),
        Moment::AfterTool(_) => Some("AfterTool"),
        _ => None,
    }
}
