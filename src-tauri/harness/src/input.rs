//! What every harness's hook input has in common, and what is known of one that can't be read.

use std::path::PathBuf;

use watchbill_core::Code;
use watchbill_core::base::limits;
use watchbill_core::model::hook::{HookEvent, Moment, StartCause, Unreadable};
use watchbill_core::model::{checkpoint::TodoState, harness::Harness};

use crate::{adapter, fields::Fields};

/// `None` for an event that Watchbill has no use for. An error says what the input lacks.
type Meaning = Result<Option<Moment>, &'static str>;

/// Where one harness's input differs from the others'.
pub struct Dialect {
    pub harness: Harness,
    /// The event that announces a tool call.
    pub before_tool: &'static str,
    /// The tools that run a command.
    pub shells: &'static [&'static str],
    pub moment: fn(Option<&str>, &Fields) -> Meaning,
    /// Adds what only this harness tells.
    pub complete: fn(HookEvent, &Fields) -> HookEvent,
}

impl Dialect {
    pub fn read(&self, input: &str) -> Result<Option<HookEvent>, Unreadable> {
        let (fields, mistake) = Fields::read(input);
        let name = fields.text("hook_event_name");
        let cwd: Option<PathBuf> = fields.get("cwd");
        let harness = adapter(self.harness).name;
        let unreadable = |cause: &dyn std::fmt::Display| Unreadable {
            error: Code::Invalid.because(
                format!("A hook's input from {harness} could not be read: {cause}."),
                format!("If this goes on, check that {harness} and Watchbill are both up to date."),
            ),
            cwd: cwd.clone(),
            may_run_command: match (name.as_deref(), fields.text("tool_name").as_deref()) {
                (Some(name), _) if name != self.before_tool => false,
                (_, Some(tool)) => self.shells.contains(&tool),
                (Some(_), None) => true,
                (None, None) => input.len() > limits::HOOK_INPUT,
            },
        };
        if let Some(mistake) = mistake {
            return Err(unreadable(&mistake));
        }
        let Some(moment) = (self.moment)(name.as_deref(), &fields).map_err(|cause| unreadable(&cause))?
        else {
            return Ok(None);
        };
        let event = HookEvent {
            harness: self.harness,
            thread_id: fields
                .label("session_id")
                .or_else(|| fields.label("sessionId"))
                .ok_or_else(|| unreadable(&"it has no usable session_id"))?,
            cwd: cwd.clone().ok_or_else(|| unreadable(&"it has no cwd"))?,
            transcript: fields.text("transcript_path").map(PathBuf::from),
            model: None,
            context_window: None,
            compacts_at: None,
            lane: None,
            call: None,
            can_ask: false,
            bypasses_prompts: None,
            moment,
        };
        Ok(Some((self.complete)(event, &fields)))
    }
}

pub fn start_cause(fields: &Fields) -> StartCause {
    match fields.text("source").as_deref() {
        Some("resume") => StartCause::Resume,
        Some("clear") => StartCause::Clear,
        Some("compact") => StartCause::Compaction,
        _ => StartCause::Fresh,
    }
}

pub fn todo_state(status: Option<&str>) -> TodoState {
    match status {
        Some("completed") => TodoState::Done,
        Some("in_progress") => TodoState::InProgress,
        _ => TodoState::Pending,
    }
}
