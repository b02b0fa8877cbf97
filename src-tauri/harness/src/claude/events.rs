//! Claude Code's hook input.

use watchbill_core::model::hook::dialog::{Answering, Dialog};
use watchbill_core::model::hook::{Background, HookEvent, LaneSighting, Moment, Tool};
use watchbill_core::model::{quota::TurnFailure, session::Ending};

use super::tools::{self, tool};
use super::transcript;
use crate::fields::Fields;
use crate::input::{Dialect, start_cause};

pub const DIALECT: Dialect = Dialect {
    harness: super::ID,
    before_tool: "PreToolUse",
    shells: &["Bash", "Monitor", "PowerShell"],
    moment,
    complete,
};

fn complete(event: HookEvent, fields: &Fields) -> HookEvent {
    HookEvent {
        model: fields.label("model"),
        context_window: fields.object("context_window").get("context_window_size"),
        lane: fields.text("agent_id"),
        call: fields.text("tool_use_id"),
        bypasses_prompts: fields.text("permission_mode").map(|mode| mode == "bypassPermissions"),
        // "ask" prompts even over an allow rule. It is not relied on where prompts are switched off.
        can_ask: !matches!(fields.text("permission_mode").as_deref(), Some("bypassPermissions" | "dontAsk"))
            && is_attended(),
        ..event
    }
}

fn is_attended() -> bool {
    std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended != "0")
}

fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(start_cause(fields)),
        // A background lane's end is announced as a prompt that nobody typed.
        "UserPromptSubmit" => Moment::Prompt(
            fields.text("prompt").filter(|text| !text.starts_with("<task-notification")).unwrap_or_default(),
        ),
        "PreToolUse" => Moment::BeforeTool(tool(fields)?),
        "PostToolUse" => Moment::AfterTool(tool(fields)?),
        "PostToolUseFailure" => {
            let command = tool(fields).ok().and_then(|tool| match tool {
                Tool::Shell { command } => Some(command),
                _ => None,
            });
            Moment::ToolFailed { command, interrupted: fields.get("is_interrupt").unwrap_or(false) }
        }
        "PermissionRequest" => Moment::Dialog(Dialog {
            tool: Some(tool(fields)?),
            input: fields.raw("tool_input"),
            // The event fires in a headless run too, which denies the call once its hooks have returned.
            answering: if is_attended() { Answering::Alongside } else { Answering::Unattended },
        }),
        "Notification" => match fields.text("notification_type").as_deref() {
            Some("elicitation_dialog" | "elicitation_url_dialog") => Moment::Dialog(Dialog {
                tool: None,
                input: String::new(),
                answering: Answering::TerminalOnly,
            }),
            Some("idle_prompt") => Moment::Idle,
            _ => return Ok(None),
        },
        "StopFailure" => failure(fields).map_or(Moment::Idle, Moment::Failed),
        "PreCompact" => Moment::BeforeCompaction,
        "Stop" => Moment::Stop { background: background(fields) },
        "SubagentStart" => return Ok(lane(fields).map(Moment::LaneStart)),
        "SubagentStop" => return Ok(lane(fields).map(Moment::LaneStop)),
        "SessionEnd" if fields.text("reason").as_deref() == Some("clear") => Moment::End(Ending::Cleared),
        "SessionEnd" => Moment::End(Ending::Ended),
        _ => return Ok(None),
    }))
}

/// Only the transcript gives a limit's reset as a time. A lane's failure is not its session's.
fn failure(fields: &Fields) -> Option<TurnFailure> {
    let error = fields.text("error").filter(|_| fields.text("agent_id").is_none())?;
    Some(match error.as_str() {
        transcript::RATE_LIMIT => TurnFailure::Limit { resets_at: None },
        _ => TurnFailure::error(&fields.text("last_assistant_message").unwrap_or(error)),
    })
}

/// Claude Code's own forks, such as the one that compacts, stop as lanes of no type. They are not the session's.
fn lane(fields: &Fields) -> Option<LaneSighting> {
    let thread_id = fields.text("agent_id")?;
    let kind = fields.get::<String>("agent_type").unwrap_or_else(|| tools::DEFAULT_LANE.to_owned());
    let transcript =
        fields.get("agent_transcript_path").or_else(|| tools::lane_transcript(fields, &thread_id));
    (!kind.is_empty()).then(|| LaneSighting {
        call: transcript.as_deref().and_then(transcript::spawning_call),
        name: None,
        result: fields.text("last_assistant_message"),
        thread_id,
        kind,
        transcript,
    })
}

/// A scheduled wake-up counts, since it sets the session going again with no prompt from anyone.
fn background(fields: &Fields) -> Option<Vec<Background>> {
    let tasks: Vec<serde_json::Value> = fields.get("background_tasks")?;
    let wake_ups: Vec<serde_json::Value> = fields.get("session_crons").unwrap_or_default();
    let running = tasks
        .iter()
        .chain(&wake_ups)
        .filter(|task| !matches!(task["status"].as_str(), Some("completed" | "failed" | "killed")));
    let named = |task: &serde_json::Value| match task["type"].as_str() {
        // These are listed by a task's id, which is no lane's.
        Some("workflow" | "teammate") => Background::Lanes,
        _ => Background::One(task["id"].as_str().unwrap_or_default().to_owned()),
    };
    Some(running.map(named).collect())
}
