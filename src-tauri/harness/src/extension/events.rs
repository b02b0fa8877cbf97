//! The events that `hook.ts` declares.

use watchbill_core::model::hook::dialog::{Answering, Dialog};
use watchbill_core::model::hook::{HookEvent, LaneSighting, Moment, Tool};
use watchbill_core::model::{quota::TurnFailure, session::Ending};

use crate::{fields::Fields, input::start_cause};

/// These CLIs pass on each provider's own words for a refusal.
const LIMITS: [&str; 6] =
    ["rate limit", "rate_limit", "usage limit", "usage_limit", "quota", "too many requests"];

pub fn complete(event: HookEvent, fields: &Fields) -> HookEvent {
    HookEvent {
        model: fields.label("model"),
        context_window: fields.get("context_window").filter(|size| *size > 0),
        lane: fields.label("agent_id"),
        call: fields.text("tool_use_id"),
        can_ask: fields.get("can_ask") == Some(true),
        ..event
    }
}

/// `tool` sorts the CLI's own tools.
pub fn moment(
    name: Option<&str>,
    fields: &Fields,
    tool: fn(&Fields) -> Result<Tool, &'static str>,
) -> Result<Option<Moment>, &'static str> {
    let dialog =
        |tool, answering| Moment::Dialog(Dialog { tool, input: fields.raw("tool_input"), answering });
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(start_cause(fields)),
        "UserPromptSubmit" => Moment::Prompt(fields.text("prompt").unwrap_or_default()),
        "PreToolUse" => Moment::BeforeTool(tool(fields)?),
        "PostToolUse" => Moment::AfterTool(tool(fields)?),
        "PostToolUseFailure" => {
            let command = tool(fields).ok().and_then(|it| it.command().map(String::from));
            Moment::ToolFailed { command, interrupted: false }
        }
        "PermissionRequest" => dialog(Some(tool(fields)?), Answering::Alongside),
        "DialogOpened" => dialog(None, Answering::TerminalOnly),
        // As a call that ends with no effect does, it ends the wait and nothing else.
        "DialogClosed" => Moment::ToolFailed { command: None, interrupted: false },
        "Interrupt" => Moment::ToolFailed { command: None, interrupted: true },
        "PreCompact" => Moment::BeforeCompaction,
        "Stop" => Moment::Stop { background: None },
        "StopFailure" => fields.text("error").map_or(Moment::Idle, |it| Moment::Failed(failure(&it))),
        "SubagentStart" => return Ok(lane(fields).map(Moment::LaneStart)),
        "SubagentStop" => return Ok(lane(fields).map(Moment::LaneStop)),
        "SessionEnd" if fields.text("reason").as_deref() == Some("clear") => Moment::End(Ending::Cleared),
        "SessionEnd" => Moment::End(Ending::Ended),
        _ => return Ok(None),
    }))
}

fn failure(message: &str) -> TurnFailure {
    let words = message.to_lowercase();
    match words.starts_with("429") || LIMITS.iter().any(|it| words.contains(it)) {
        true => TurnFailure::Limit { resets_at: None },
        false => TurnFailure::error(message),
    }
}

fn lane(fields: &Fields) -> Option<LaneSighting> {
    Some(LaneSighting {
        thread_id: fields.label("agent_id")?,
        kind: fields.text("agent_type").unwrap_or_default(),
        call: fields.text("tool_use_id"),
        name: None,
        transcript: fields.get("agent_transcript_path"),
        result: fields.text("last_assistant_message"),
    })
}
