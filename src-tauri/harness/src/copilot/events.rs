//! Copilot CLI's hook input, in the form that it gives to hooks named as Claude Code's are.

use std::env;
use std::path::{Path, PathBuf};

use watchbill_core::model::hook::dialog::{Answering, Dialog};
use watchbill_core::model::hook::{HookEvent, LaneSighting, Moment, Tool};
use watchbill_core::model::session::Ending;

use super::tools::{self, SHELL, tool};
use super::{past, settings, transcript};
use crate::fields::Fields;
use crate::input::{Dialect, start_cause};

pub const DIALECT: Dialect =
    Dialect { harness: super::ID, before_tool: "PreToolUse", shells: &[SHELL], moment, complete };

/// It also runs the hooks in a repository's Claude Code settings. The variable alone would not tell, since a session
/// could set it for a real Claude Code, whose input has no time.
pub fn is_its_input(input: &str) -> bool {
    env::var_os("COPILOT_PROJECT_DIR").is_some() && !Fields::read(input).0.raw("timestamp").is_empty()
}

fn complete(event: HookEvent, fields: &Fields) -> HookEvent {
    // A lane's hooks give its own id as the session's.
    let lane = fields.label("agent_id");
    let parent = fields.label("parent_agent_id").filter(|_| lane.is_some());
    let thread_id = parent.unwrap_or(event.thread_id);
    HookEvent {
        transcript: event.transcript.or_else(|| transcript_of(&thread_id)),
        call: tools::call(fields),
        thread_id,
        lane,
        ..event
    }
}

/// Most events do not name it.
fn transcript_of(thread: &str) -> Option<PathBuf> {
    let is_a_name = !thread.contains(['/', '.']);
    Some(settings::own_folder().filter(|_| is_a_name)?.join(past::SESSIONS).join(thread).join(past::FILE))
}

/// `PreCompact` is not among these: it compacts in the background, and no event says when that has ended.
fn moment(name: Option<&str>, fields: &Fields) -> Result<Option<Moment>, &'static str> {
    let lane = lane(fields);
    Ok(Some(match name.unwrap_or_default() {
        "SessionStart" if lane.is_none() => Moment::Start(start_cause(fields)),
        // Unlike `SubagentStart`, this has the brief, which tells lanes of one kind apart.
        "UserPromptSubmit" => {
            let prompt = fields.text("prompt").unwrap_or_default();
            match lane {
                Some(lane) => Moment::LaneStart(LaneSighting { call: Some(tools::request(&prompt)), ..lane }),
                None => Moment::Prompt(typed(&prompt).to_owned()),
            }
        }
        "PreToolUse" => Moment::BeforeTool(tool(fields)?),
        "PostToolUse" => Moment::AfterTool(tool(fields)?),
        "PostToolUseFailure" => Moment::ToolFailed {
            command: tool(fields).ok().and_then(|it| it.command().map(String::from)),
            interrupted: false,
        },
        "Notification" if fields.text("notification_type").as_deref() == Some("permission_prompt") => {
            let message = fields.text("message").unwrap_or_default();
            let tool = message.strip_prefix("Run command: ").map(|it| Tool::Shell { command: it.to_owned() });
            Moment::Dialog(Dialog { tool, input: String::new(), answering: Answering::TerminalOnly })
        }
        "Stop" if lane.is_none() => Moment::Stop { background: None },
        "SubagentStop" => return Ok(lane.map(Moment::LaneStop)),
        "SessionEnd" if lane.is_none() => return Ok(ending(fields).map(Moment::End)),
        _ => return Ok(None),
    }))
}

/// A session that was never prompted ends too, and never started.
fn ending(fields: &Fields) -> Option<Ending> {
    let own = transcript_of(&fields.label("session_id")?);
    let Some(own) = own.filter(|it| it.ancestors().nth(2).is_some_and(Path::is_dir)) else {
        return Some(Ending::Ended);
    };
    transcript::await_end(&own);
    (!past::is_unused(&own)).then(|| if past::has_successor(&own) { Ending::Cleared } else { Ending::Ended })
}

fn lane(fields: &Fields) -> Option<LaneSighting> {
    Some(LaneSighting {
        thread_id: fields.label("agent_id")?,
        kind: fields.text("agent_type").unwrap_or_else(|| tools::DEFAULT_LANE.to_owned()),
        result: fields.text("last_assistant_message"),
        ..LaneSighting::default()
    })
}

/// The end of background work comes as a prompt that nobody typed, and Plan mode puts words of its own in front.
fn typed(prompt: &str) -> &str {
    let planned = prompt.strip_prefix("[[PLAN]]").and_then(|it| it.split_once("My request: "));
    if prompt.starts_with("<system_notification>") { "" } else { planned.map_or(prompt, |it| it.1) }
}
