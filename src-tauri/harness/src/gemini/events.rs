//! Gemini CLI's hook input.

use std::path::PathBuf;

use watchbill_core::{
    Code,
    dialog::{Answering, Dialog},
    hook::{HookEvent, Moment, StartCause, Unreadable},
    limits,
    session::{Ending, Harness},
};

use super::tools::{self, SHELL, tool};
use crate::fields::Fields;

pub fn read(input: &str) -> Result<Option<HookEvent>, Unreadable> {
    let (fields, mistake) = Fields::read(input);
    let name = fields.text("hook_event_name");
    let cwd: Option<PathBuf> = fields.get("cwd");
    let unreadable = |cause: &dyn std::fmt::Display| Unreadable {
        error: Code::Invalid.because(
            format!("A hook's input from Gemini CLI could not be read: {cause}."),
            "If this goes on, check that Gemini CLI and Watchbill are both up to date.",
        ),
        cwd: cwd.clone(),
        may_run_command: match (name.as_deref(), fields.text("tool_name").as_deref()) {
            (Some("BeforeTool"), None) | (Some("BeforeTool") | None, Some(SHELL)) => true,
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
        harness: Harness::Gemini,
        thread_id: thread_id.ok_or_else(|| unreadable(&"it has no usable session_id"))?,
        cwd: tools::folder(&fields, cwd.clone().ok_or_else(|| unreadable(&"it has no cwd"))?),
        transcript: fields.text("transcript_path").map(PathBuf::from),
        // Only the transcript names the model.
        model: None,
        context_window: None,
        lane: None,
        call: tools::call(&fields),
        // "ask" is undocumented, and no event says whether anyone is at the terminal.
        can_ask: false,
        moment,
    }))
}

/// `PreCompress` is not among these: it fires before every model call, whether or not anything is compressed.
fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(match fields.text("source").as_deref() {
            Some("resume") => StartCause::Resume,
            Some("clear") => StartCause::Clear,
            _ => StartCause::Fresh,
        }),
        "BeforeAgent" => Moment::Prompt(typed(&fields.text("prompt").unwrap_or_default()).to_owned()),
        "BeforeTool" => Moment::BeforeTool(tool(fields)?),
        "AfterTool" => Moment::AfterTool(tool(fields)?),
        "Notification" if fields.text("notification_type").as_deref() == Some("ToolPermission") => {
            let tool = tools::asked(&fields.object("details"));
            Moment::Dialog(Dialog { tool, input: String::new(), answering: Answering::TerminalOnly })
        }
        "AfterAgent" => Moment::Stop { background: None },
        "SessionEnd" if fields.text("reason").as_deref() == Some("clear") => Moment::End(Ending::Cleared),
        "SessionEnd" => Moment::End(Ending::Ended),
        _ => return Ok(None),
    }))
}

/// A headless run puts the packet in front of its prompt, where its words must not choose a route.
fn typed(prompt: &str) -> &str {
    let after_context = prompt.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>"));
    after_context.map_or(prompt, |(_, rest)| rest)
}
