//! Codex's hook input. A lane's events carry its session's id, and its own as `agent_id`.

use std::path::{Path, PathBuf};

use watchbill_core::model::hook::dialog::{Answering, Dialog};
use watchbill_core::model::hook::{HookEvent, LaneSighting, Moment};
use watchbill_core::model::session::Ending;

use super::tools::{DEFAULT_LANE, own_name, tool};
use crate::input::{Dialect, start_cause};
use crate::{fields::Fields, past::first_lines};

pub const DIALECT: Dialect =
    Dialect { harness: super::ID, before_tool: "PreToolUse", shells: &["Bash"], moment, complete };

fn complete(event: HookEvent, fields: &Fields) -> HookEvent {
    HookEvent {
        model: fields.label("model"),
        lane: fields.text("agent_id"),
        call: fields.text("tool_use_id"),
        // Codex takes "ask" for a failed hook, and runs the command.
        can_ask: false,
        ..event
    }
}

fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    let lane = |transcript| lane(fields, transcript);
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(start_cause(fields)),
        // A lane's prompt begins no turn of its session's. With older models it tells of one that is sent on again.
        "UserPromptSubmit" => lane("transcript_path")
            .map_or_else(|| Moment::Prompt(fields.text("prompt").unwrap_or_default()), Moment::LaneStart),
        "PreToolUse" => Moment::BeforeTool(tool(fields)?),
        "PostToolUse" => Moment::AfterTool(tool(fields)?),
        "PermissionRequest" => Moment::Dialog(Dialog {
            tool: Some(tool(fields)?),
            input: fields.raw("tool_input"),
            answering: Answering::Beforehand,
        }),
        "Interrupt" => Moment::ToolFailed { command: None, interrupted: true },
        "PreCompact" => Moment::BeforeCompaction,
        "Stop" => Moment::Stop { background: None },
        "SubagentStart" => return Ok(lane("transcript_path").map(Moment::LaneStart)),
        "SubagentStop" => return Ok(lane("agent_transcript_path").map(Moment::LaneStop)),
        "SessionEnd" => Moment::End(Ending::Ended),
        _ => return Ok(None),
    }))
}

/// `transcript` is the field that holds the lane's own.
fn lane(fields: &Fields, transcript: &str) -> Option<LaneSighting> {
    let (thread_id, transcript) = (fields.text("agent_id")?, fields.text(transcript).map(PathBuf::from));
    Some(LaneSighting {
        thread_id,
        kind: fields.text("agent_type").unwrap_or_else(|| DEFAULT_LANE.to_owned()),
        call: None,
        name: transcript.as_deref().and_then(lane_name),
        transcript,
        result: fields.text("last_assistant_message"),
    })
}

/// No event has the name that a lane was given. The first line of its transcript does.
fn lane_name(transcript: &Path) -> Option<String> {
    let first = first_lines(transcript).next()?;
    Fields::read(&first).0.object("payload").text("agent_path").as_deref().map(own_name)
}
