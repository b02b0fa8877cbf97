//! Codex's hook input. A lane's events carry its session's id, and its own as `agent_id`.

use std::path::PathBuf;

use watchbill_core::{
    Code,
    dialog::{Answering, Dialog},
    hook::{HookEvent, LaneSighting, Moment, StartCause, Unreadable},
    limits,
    session::{Ending, Harness},
};

use super::tools::{DEFAULT_LANE, tool};
use crate::fields::Fields;

pub fn read(input: &str) -> Result<Option<HookEvent>, Unreadable> {
    let (fields, mistake) = Fields::read(input);
    let name = fields.text("hook_event_name");
    let cwd: Option<PathBuf> = fields.get("cwd");
    let unreadable = |cause: &dyn std::fmt::Display| Unreadable {
        error: Code::Invalid.because(
            format!("A hook's input from Codex CLI could not be read: {cause}."),
            "If this goes on, check that Codex CLI and Watchbill are both up to date.",
        ),
        cwd: cwd.clone(),
        may_run_command: match (name.as_deref(), fields.text("tool_name").as_deref()) {
            (Some("PreToolUse"), None) | (Some("PreToolUse") | None, Some("Bash")) => true,
            (None, None) => input.len() > limits::HOOK_INPUT,
            _ => false,
        },
    };
    if let Some(mistake) = mistake {
        return Err(unreadable(&mistake));
    }
    let Some(moment) = moment(name.as_deref(), &fields).map_err(|cause| unreadable(&cause))? else {
        return Ok(None);
    };
    let label = |name| fields.text(name).filter(|text| text.len() <= limits::LABEL);
    Ok(Some(HookEvent {
        harness: Harness::Codex,
        thread_id: label("session_id").ok_or_else(|| unreadable(&"it has no usable session_id"))?,
        cwd: cwd.clone().ok_or_else(|| unreadable(&"it has no cwd"))?,
        transcript: fields.text("transcript_path").map(PathBuf::from),
        model: label("model"),
        context_window: None,
        lane: fields.text("agent_id"),
        call: fields.text("tool_use_id"),
        // Codex takes "ask" for a failed hook, and runs the command.
        can_ask: false,
        moment,
    }))
}

fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    let lane = |transcript| lane(fields, transcript);
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(match fields.text("source").as_deref() {
            Some("resume") => StartCause::Resume,
            Some("clear") => StartCause::Clear,
            Some("compact") => StartCause::Compaction,
            _ => StartCause::Fresh,
        }),
        // A lane's prompt begins no turn of its session's. It is the only sign of a lane that is sent on again.
        "UserPromptSubmit" => lane("transcript_path")
            .map_or_else(|| Moment::Prompt(fields.text("prompt").unwrap_or_default()), Moment::LaneStart),
        "PreToolUse" => Moment::BeforeTool(tool(fields)?),
        "PostToolUse" => Moment::AfterTool(tool(fields)?),
        "PermissionRequest" => Moment::Dialog(Dialog {
            tool: Some(tool(fields)?),
            input: fields.raw("tool_input"),
            answering: Answering::Beforehand,
        }),
        "Interrupt" => Moment::ToolFailed { interrupted: true },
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
    Some(LaneSighting {
        thread_id: fields.text("agent_id")?,
        kind: fields.text("agent_type").unwrap_or_else(|| DEFAULT_LANE.to_owned()),
        call: None,
        transcript: fields.text(transcript).map(PathBuf::from),
        result: fields.text("last_assistant_message"),
    })
}
