//! What a hook prints for Claude Code.

use serde_json::{Map, Value, json};
use watchbill_core::Error;
use watchbill_core::model::hook::{HookEvent, Moment, Reply, Tool};
use watchbill_core::model::{hook::dialog::Dialog, steering::Asking};

use crate::replies::{add_fault, answer, context, permission};

pub fn write(event: Option<&HookEvent>, reply: &Reply, fault: Option<&Error>) -> Option<String> {
    let moment = event.map(|event| &event.moment);
    let at_dialog = matches!(moment, Some(Moment::Dialog(_)));
    let mut output = match reply {
        Reply::Nothing => json!({}),
        Reply::Context(text) => match event.and_then(|event| takes_context(&event.moment)) {
            Some(name) => context(name, text),
            None => json!({}),
        },
        Reply::Answers(answers, _) => answer(allow(moment, answers)),
        Reply::Allow(_) if at_dialog => answer(allow(moment, &[])),
        Reply::Deny(reason) if at_dialog => answer(json!({ "behavior": "deny", "message": reason })),
        Reply::Allow(reason) => permission("allow", reason),
        Reply::Ask(reason) => permission("ask", reason),
        Reply::Deny(reason) => permission("deny", reason),
        // The reason for a block reaches the model twice, and the terminal calls it a problem.
        Reply::GoOn(text) => context("Stop", text),
        Reply::Block(reason) => json!({ "decision": "block", "reason": reason }),
        Reply::Halt(reason) => {
            let is_before_tool = matches!(moment, Some(Moment::BeforeTool(_)));
            let mut output = if is_before_tool { permission("deny", reason) } else { json!({}) };
            (output["continue"], output["stopReason"]) = (json!(false), json!(reason));
            output
        }
        Reply::Warn(text) => json!({ "systemMessage": text }),
    };
    add_fault(&mut output, event, fault);
    (output != json!({})).then(|| output.to_string())
}

/// A tool that is there to ask the user takes a yes only with its input, which is where the answers go.
fn allow(moment: Option<&Moment>, answers: &[String]) -> Value {
    let Some(Moment::Dialog(Dialog { tool: Some(Tool::Question(asking)), input, .. })) = moment else {
        return json!({ "behavior": "allow" });
    };
    let mut input: Map<String, Value> = serde_json::from_str(input).unwrap_or_default();
    if let Asking::Questions(asked) = asking {
        input.insert(
            "answers".to_owned(),
            asked.iter().map(|it| it.text.as_str()).zip(answers.iter().map(String::as_str)).collect(),
        );
    }
    json!({ "behavior": "allow", "updatedInput": input })
}

fn takes_context(moment: &Moment) -> Option<&'static str> {
    match moment {
        Moment::Start(_) => Some("SessionStart"),
        Moment::Prompt(_) => Some("UserPromptSubmit"),
        Moment::AfterTool(_) => Some("PostToolUse"),
        _ => None,
    }
}
