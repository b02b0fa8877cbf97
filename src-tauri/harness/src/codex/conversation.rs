//! Codex's conversation. Most things are written twice, as an item that the model saw and as an event. The items are
//! what is shown, since every version writes them. The events add what a call did.

use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::model::conversation::Part;

use super::calls;
use crate::conversation::{self, Format, Place, Record, calls::owners_command, find_near_end};
use crate::conversation::{
    carried, holds_a_reply, is_element, is_interruption, is_listed, note, with_answer, within,
};
use crate::{fields::Fields, past::name};

pub const FORMAT: Format = Format { read, adds_to: calls::adds_to, title, lane_folders };

const BOOKKEEPING: &str = "session_meta turn_context token_usage_record world_state inter_agent_communication_metadata \
    security_risk_score retained_context";
const UNSHOWN_ITEMS: &str = "reasoning additional_tools ghost_snapshot compaction compaction_summary compaction_trigger \
    context_compaction configuration_update tool_search_call tool_search_output function_call_output custom_tool_call_output";
/// Elements that Codex writes in the user's name.
const INJECTED: &str = "environment_context user_instructions INSTRUCTIONS turn_aborted skill subagent_notification \
    hook_prompt recommended_plugins codex_internal_context goal_context user_action image";
const FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];
const INDEX_REACH: u64 = 1 << 20;

fn read(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    let (payload, about) = (line.object("payload"), line.object("metadata"));
    // A lane's record starts with a copy of its parent's, and a summary is written again where it takes effect.
    if about.get("inherited_user_message") == Some(true) || about.get("compaction_output") == Some(true) {
        return Some(Vec::new());
    }
    let part = match line.text("type")?.as_str() {
        "response_item" => match payload.text("type")?.as_str() {
            "message" => message(&payload),
            "agent_message" => Some(between_agents(&payload)),
            kind if is_listed(UNSHOWN_ITEMS, kind) => None,
            kind if kind.ends_with("_call") => return Some(call(kind, &payload, place)),
            _ => return None,
        },
        "event_msg" => event(&payload).filter(|_| !is_inherited(line, place)),
        "compacted" => Some(Part::Compaction { summary: payload.text("message").map(summary) }),
        kind => is_listed(BOOKKEEPING, kind).then_some(None)?,
    };
    Some(part.into_iter().collect())
}

/// No hook can end its turn, so an interruption from the window is a refused call, or words after one.
fn call(kind: &str, payload: &Fields, place: &Place) -> Vec<Part> {
    let call = calls::call(kind, payload, place);
    let is_stopped = call.output.as_ref().is_some_and(|it| it.lines().take(3).any(is_interruption));
    let mut parts = with_answer(call, payload.text("name").as_deref() == Some("request_user_input"));
    parts.extend(is_stopped.then(|| note(conversation::INTERRUPTED)));
    parts
}

fn is_inherited(line: &Fields, place: &Place) -> bool {
    let own_start = || {
        Fields::read(&place.first_line()?).0.object("payload").get::<u64>("subagent_history_start_ordinal")
    };
    line.get::<u64>("ordinal").zip(own_start()).is_some_and(|(nth, start)| nth < start)
}

fn texts(payload: &Fields) -> impl Iterator<Item = String> + use<> {
    payload.get::<Vec<Value>>("content").unwrap_or_default().into_iter().filter_map(|block| {
        let image = (block["type"] == "input_image").then_some("[image]");
        block["text"].as_str().or(image).map(String::from)
    })
}

fn message(payload: &Fields) -> Option<Part> {
    let is_injected =
        |it: &str| is_element(it, INJECTED) || it == "</image>" || it.starts_with("# AGENTS.md instructions");
    match payload.text("role")?.as_str() {
        "assistant" => Some(Part::Reply { text: texts(payload).collect() }),
        "user" => {
            let typed: Vec<String> =
                texts(payload).filter(|it| holds_a_reply(it) || !is_injected(it)).collect();
            let text = typed.join("\n");
            if !is_element(&text, "user_shell_command") {
                return Some(Part::Prompt { text });
            }
            let result = within(&text, "result")?;
            let printed = result.split_once("\nOutput:\n").map_or(result, |it| it.1).trim_end().to_owned();
            let mut call = owners_command(within(&text, "command")?.trim(), Some(printed));
            call.has_failed = !result.trim_start().starts_with("Exit code: 0\n");
            Some(Part::Call(call))
        }
        _ if texts(payload).any(|it| is_interruption(&it)) => Some(note(conversation::INTERRUPTED)),
        _ => texts(payload).find_map(carried),
    }
}

/// A lane's brief, or what a lane sends back.
fn between_agents(payload: &Fields) -> Part {
    let whole: String = texts(payload).collect();
    let text = whole.split_once("Payload:\n").map_or(whole.as_str(), |it| it.1);
    let sender = super::tools::own_name(&payload.text("author").unwrap_or_default());
    match text {
        "" => note(format!("A message from {sender}, which Codex has encrypted.")),
        _ if whole.starts_with("Message Type: NEW_TASK") => Part::Prompt { text: text.to_owned() },
        _ => note(format!("A message from {sender}: {text}")),
    }
}

fn event(payload: &Fields) -> Option<Part> {
    match payload.text("type")?.as_str() {
        "turn_aborted" => Some(note(conversation::INTERRUPTED)),
        "thread_rolled_back" => Some(note("The conversation was taken back to an earlier prompt.")),
        "error" => payload.text("message").map(note),
        "task_complete" => payload.object("error").text("message").map(note),
        _ => None,
    }
}

/// Without the line that introduces it to the model.
fn summary(message: String) -> String {
    let rest = message.strip_prefix("Another language model started").and_then(|it| it.split_once('\n'));
    rest.map_or(message.clone(), |it| it.1.to_owned())
}

fn home(rollout: &Path) -> Option<&Path> {
    rollout.ancestors().take(5).find(|it| FOLDERS.contains(&name(it)))?.parent()
}

/// Its lanes are threads like any other.
fn lane_folders(record: &Record) -> Vec<PathBuf> {
    home(&record.path).into_iter().flat_map(|home| FOLDERS.map(|it| home.join(it))).collect()
}

fn title(record: &Record) -> Option<String> {
    find_near_end(&home(&record.path)?.join("session_index.jsonl"), INDEX_REACH, |line| {
        let line = Fields::read(Some(&line).filter(|it| it.contains(&record.thread))?).0;
        line.text("thread_name").filter(|_| line.text("id").as_ref() == Some(&record.thread))
    })
}
