//! OpenCode's conversation. Each line is one part of a message, and a call's part holds its output too.

use std::path::PathBuf;

use serde_json::Value;
use watchbill_core::model::conversation::{Part, ToolCall};

use super::{database::Rows, tools::SHELL};
use crate::conversation::{Format, INTERRUPTED, Place, Record, calls, carried, is_listed, note, with_answer};
use crate::fields::Fields;

pub const FORMAT: Format = Format { read, title, lane_folders, ..Format::NONE };

const BOOKKEEPING: &str = "step-start step-finish reasoning patch snapshot agent retry compaction";
/// What it says in the owner's name, ahead of a command that they ran with `!`.
const OWNERS_COMMAND: &str = r#""text":"The following tool was executed by the user""#;
const UNTITLED: &str = "New session - ";

fn read(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    let part = line.object("part");
    let mut parts = match line.text("type")?.as_str() {
        "text" => words(line, &part).into_iter().collect(),
        "tool" => call(&part, place),
        "subtask" => vec![Part::Prompt { text: part.text("prompt")? }],
        "file" => vec![note(format!("Attached: {}", part.label("filename").as_deref().unwrap_or("a file")))],
        other => is_listed(BOOKKEEPING, other).then(Vec::new)?,
    };
    let error = line.object("error");
    parts.extend(error.text("name").map(|name| match name.as_str() {
        "MessageAbortedError" => note(INTERRUPTED),
        _ => note(error.object("data").text("message").unwrap_or(name)),
    }));
    Some(parts)
}

fn words(line: &Fields, part: &Fields) -> Option<Part> {
    let text = part.text("text")?;
    match line.text("role")?.as_str() {
        "user" if part.object("metadata").text("watchbill").as_deref() == Some("context") => carried(text),
        _ if part.get("synthetic") == Some(true) => None,
        "user" => Some(Part::Prompt { text }),
        _ if line.get("is_summary") == Some(1) => Some(Part::Compaction { summary: Some(text) }),
        _ => Some(Part::Reply { text }),
    }
}

fn call(part: &Fields, place: &Place) -> Vec<Part> {
    let (name, state) = (part.text("tool").unwrap_or_else(|| "A tool".to_owned()), part.object("state"));
    let (input, details): (Value, _) = (state.get("input").unwrap_or_default(), state.object("metadata"));
    let text = |member: &str| input[member].as_str();
    let call = match (name.as_str(), text("command"), text("filePath")) {
        (SHELL, Some(typed), _) if place.before().next().is_some_and(|it| it.contains(OWNERS_COMMAND)) => {
            calls::owners_command(typed, None)
        }
        (SHELL, Some(command), _) => calls::command(command),
        ("question", ..) => calls::question(&input),
        ("task", ..) => calls::lane(text("description").unwrap_or_default(), &input),
        (_, _, Some(path)) => calls::summed_up(format!("{name} {}", place.record.short(path)), &input),
        _ => calls::other(&name, &input, place.record),
    };
    // The plugin adds a hook's words to the output, and notes which they are.
    let added = details.text("watchbill").unwrap_or_default();
    let output = state.get::<String>("output").or(state.text("error"));
    let has_failed = state.text("status").as_deref() == Some("error")
        || details.get::<i64>("exit").is_some_and(|it| it != 0);
    let written = || Some(calls::made(&place.record.short(text("filePath")?), text("content")?));
    let diff = if name == "write" { written() } else { diff(&details, place.record) }.filter(|_| !has_failed);
    let call = ToolCall {
        input: call.input.filter(|_| diff.is_none()),
        output: output.map(|it| it.replacen(&added, "", 1).trim_end().to_owned()),
        lane: details.label("sessionId").filter(|_| name == "task"),
        has_failed,
        diff,
        ..call
    };
    with_answer(call, name == "question").into_iter().chain(carried(added)).collect()
}

fn diff(details: &Fields, record: &Record) -> Option<String> {
    let one = |patch: &str| {
        let path = record.short(patch.lines().next()?);
        let hunks = patch[patch.find("\n@@ ")? + 1..].trim_end_matches('\n');
        Some(calls::diff(Some(&path), Some(&path), hunks))
    };
    let all: String =
        details.text("diff")?.strip_prefix("Index: ")?.split("\nIndex: ").filter_map(one).collect();
    Some(all).filter(|it| !it.is_empty())
}

fn title(record: &Record) -> Option<String> {
    Rows::open(&record.path)?.column("title").filter(|it| !it.starts_with(UNTITLED))
}

fn lane_folders(record: &Record) -> Vec<PathBuf> {
    record.path.parent().map(PathBuf::from).into_iter().collect()
}
