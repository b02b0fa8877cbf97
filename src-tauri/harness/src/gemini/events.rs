//! Gemini CLI's hook input.

use watchbill_core::model::hook::dialog::{Answering, Dialog};
use watchbill_core::model::hook::{HookEvent, Moment, StartCause};
use watchbill_core::model::session::Ending;

use super::tools::{self, SHELL, tool};
use crate::fields::Fields;
use crate::input::{Dialect, start_cause};

pub const DIALECT: Dialect =
    Dialect { harness: super::ID, before_tool: "BeforeTool", shells: &[SHELL], moment, complete };

fn complete(event: HookEvent, fields: &Fields) -> HookEvent {
    let is_resuming = event.moment == Moment::Start(StartCause::Resume);
    HookEvent {
        // A resume starts by naming a new transcript, which it then deletes to go on in the old one.
        transcript: event.transcript.filter(|_| !is_resuming),
        cwd: tools::folder(fields, event.cwd),
        // Only the transcript names the model.
        model: None,
        call: tools::call(fields),
        // "ask" is undocumented, and no event says whether anyone is at the terminal.
        can_ask: false,
        ..event
    }
}

/// `PreCompress` is not among these: it fires before every model call, whether or not anything is compressed.
fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" => Moment::Start(start_cause(fields)),
        "BeforeAgent" => Moment::Prompt(typed(&fields.text("prompt").unwrap_or_default()).to_owned()),
        "BeforeTool" => Moment::BeforeTool(tool(fields)?),
        "AfterTool" => Moment::AfterTool(tool(fields)?),
        "Notification" if fields.text("notification_type").as_deref() == Some("ToolPermission") => {
            let details = fields.object("details");
            // The hook before the call has shown these already, and in full.
            if matches!(details.text("type").as_deref(), Some("ask_user" | "exit_plan_mode")) {
                return Ok(None);
            }
            let tool = tools::asked(&details);
            Moment::Dialog(Dialog { tool, input: String::new(), answering: Answering::TerminalOnly })
        }
        "AfterAgent" => Moment::Stop { background: None },
        "SessionEnd" if fields.text("reason").as_deref() == Some("clear") => Moment::End(Ending::Cleared),
        "SessionEnd" => Moment::End(Ending::Ended),
        _ => return Ok(None),
    }))
}

/// A headless run puts the packet in front of its prompt.
pub(super) fn typed(prompt: &str) -> &str {
    let after_context = prompt.strip_prefix("<hook_context>").and_then(|it| it.split_once("</hook_context>"));
    after_context.map_or(prompt, |(_, rest)| rest.trim_start())
}
