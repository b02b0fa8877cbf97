//! Claude Code's hook input.

use std::path::PathBuf;

use watchbill_core::{
    Code,
    hook::{HookEvent, Moment, StartCause, Tool, Unreadable},
    limits,
    session::{Ending, Harness},
};

use crate::fields::Fields;

pub fn read(input: &str) -> Result<Option<HookEvent>, Unreadable> {
    let (fields, mistake) = Fields::read(input);
    let name = fields.text("hook_event_name");
    let cwd: Option<PathBuf> = fields.get("cwd");
    let unreadable = |cause: &dyn std::fmt::Display| Unreadable {
        error: Code::Invalid.because(
            format!("A hook's input from Claude Code could not be read: {cause}."),
            "If this goes on, check that Claude Code and Watchbill are both up to date.",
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
    let thread_id = fields.text("session_id").filter(|id| id.len() <= limits::LABEL);
    Ok(Some(HookEvent {
        harness: Harness::Claude,
        thread_id: thread_id.ok_or_else(|| unreadable(&"it has no usable session_id"))?,
        cwd: cwd.clone().ok_or_else(|| unreadable(&"it has no cwd"))?,
        transcript: fields.text("transcript_path").map(PathBuf::from),
        model: fields.text("model").filter(|model| model.len() <= limits::LABEL),
        lane: fields.text("agent_id"),
        // "ask" prompts even over an allow rule. It is not relied on where prompts are switched off.
        can_ask: fields.text("permission_mode").as_deref() != Some("bypassPermissions")
            && std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended != "0"),
        moment,
    }))
}

fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(match fields.text("source").as_deref() {
            Some("resume") => StartCause::Resume,
            Some("clear") => StartCause::Clear,
            Some("compact") => StartCause::Compaction,
            _ => StartCause::Fresh,
        }),
        "UserPromptSubmit" => Moment::Prompt,
        "PreToolUse" => Moment::BeforeTool(tool(fields)?),
        "PostToolUse" => Moment::AfterTool(tool(fields)?),
        "PostToolUseFailure" => {
            Moment::ToolFailed { interrupted: fields.get("is_interrupt").unwrap_or(false) }
        }
        "PermissionRequest" => Moment::Dialog(match tool(fields)? {
            Tool::Question => return Ok(None),
            tool => format!("Asks in its terminal: {}", tool.describe(|path| path.display().to_string())),
        }),
        "Notification" => match fields.text("notification_type").as_deref() {
            Some("elicitation_dialog") => Moment::Dialog("Asks for input in its terminal".to_owned()),
            Some("idle_prompt") => Moment::Idle,
            _ => return Ok(None),
        },
        "StopFailure" => Moment::Idle,
        "Stop" => Moment::Stop,
        "SubagentStop" => Moment::LaneStop,
        "SessionEnd" if fields.text("reason").as_deref() == Some("clear") => Moment::End(Ending::Cleared),
        "SessionEnd" => Moment::End(Ending::Ended),
        _ => return Ok(None),
    }))
}

fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let path = input.text("file_path").or_else(|| input.text("notebook_path")).map(PathBuf::from);
    Ok(match (name.as_str(), input.get::<String>("command")) {
        // Monitor runs a shell command too, and watches its output.
        ("Bash" | "Monitor", Some(command)) => Tool::Shell { command },
        ("Bash", None) => return Err("its command is not text"),
        ("Write" | "Edit" | "MultiEdit" | "NotebookEdit", _) => {
            Tool::Edit { paths: path.into_iter().collect() }
        }
        ("AskUserQuestion" | "ExitPlanMode", _) => Tool::Question,
        _ => Tool::Other { name, path },
    })
}
