//! Pi's conversation, in the order that it was written. So a branch that the owner has left is still shown.

use serde_json::Value;
use watchbill_core::model::conversation::{Part, ToolCall};

use super::tools::SHELLS;
use crate::conversation::{
    Format, INTERRUPTED, Place, Record, calls, carried, find_near_end, is_listed, note,
};
use crate::fields::Fields;

pub const FORMAT: Format = Format { read, adds_to, title, ..Format::NONE };

const BOOKKEEPING: &str =
    "session session_info model_change thinking_level_change usage context_edit custom label";
const TITLE_REACH: u64 = 1 << 20;

fn read(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    let message = line.object("message");
    let kind = message.text("role").or(line.text("type"))?;
    Some(match kind.as_str() {
        "user" => vec![Part::Prompt { text: words(&message) }],
        "assistant" => reply(&message, place),
        "bashExecution" => {
            let call = calls::owners_command(&message.text("command")?, message.get("output"));
            vec![Part::Call(ToolCall { has_failed: message.get("exitCode") != Some(0), ..call })]
        }
        "custom_message" if line.text("customType").as_deref() == Some("watchbill") => {
            carried(words(line)).into_iter().collect()
        }
        "custom_message" if line.get("display") == Some(true) => vec![note(words(line))],
        "compaction" => vec![Part::Compaction { summary: line.text("summary") }],
        "branch_summary" => vec![note("Went back to an earlier point of the conversation.")],
        "system" | "toolResult" | "custom_message" => Vec::new(),
        other => is_listed(BOOKKEEPING, other).then(Vec::new)?,
    })
}

fn words(message: &Fields) -> String {
    let text = |block: &Value| match block["type"].as_str()? {
        "image" => Some("[image]".to_owned()),
        _ => block["text"].as_str().map(String::from),
    };
    let blocks = || message.get::<Vec<Value>>("content").unwrap_or_default();
    message.get("content").unwrap_or_else(|| blocks().iter().filter_map(text).collect::<Vec<_>>().join("\n"))
}

fn reply(message: &Fields, place: &Place) -> Vec<Part> {
    let blocks = message.get::<Vec<Value>>("content").unwrap_or_default();
    let calls = blocks.iter().filter(|it| it["type"] == "toolCall").map(|it| Part::Call(call(it, place)));
    let ending = match message.text("stopReason").as_deref() {
        Some("aborted") => Some(note(INTERRUPTED)),
        Some("error") => message.text("errorMessage").map(note),
        _ => None,
    };
    std::iter::once(Part::Reply { text: words(message) }).chain(calls).chain(ending).collect()
}

fn call(block: &Value, place: &Place) -> ToolCall {
    let (name, input) = (block["name"].as_str().unwrap_or("A tool"), &block["arguments"]);
    let call = match input["command"].as_str().filter(|_| SHELLS.contains(&name)) {
        Some(command) => calls::command(command),
        None => calls::other(name, input, place.record),
    };
    let id = block["id"].as_str().unwrap_or_default();
    let is_result = |line: &String| line.contains(id) && adds_to(&Fields::read(line).0) == [id];
    let Some(line) = place.after().find(is_result) else { return call };
    let result = Fields::read(&line).0.object("message");
    let has_failed = result.get("isError") == Some(true);
    let diff = diff(name, input, &result, place.record).filter(|_| !has_failed);
    ToolCall {
        input: call.input.filter(|_| diff.is_none()),
        output: Some(words(&result)),
        has_failed,
        diff,
        ..call
    }
}

/// Pi does not keep what a write replaced.
fn diff(name: &str, input: &Value, result: &Fields, record: &Record) -> Option<String> {
    let path = record.short(input["path"].as_str()?);
    if name == "write" {
        return Some(calls::made(&path, input["content"].as_str()?));
    }
    let patch = result.object("details").text("patch")?;
    Some(calls::diff(Some(&path), Some(&path), &patch[patch.find("\n@@ ")? + 1..]))
}

fn adds_to(line: &Fields) -> Vec<String> {
    line.object("message").text("toolCallId").into_iter().collect()
}

fn title(record: &Record) -> Option<String> {
    find_near_end(&record.path, TITLE_REACH, |line| {
        line.starts_with(r#"{"type":"session_info""#).then(|| Fields::read(&line).0.text("name"))
    })?
}
