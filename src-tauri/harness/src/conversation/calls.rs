//! How a tool call reads, whichever harness made it.

use serde_json::Value;
use watchbill_core::base::text;
use watchbill_core::{model::conversation::ToolCall, rules::tool_input};
use watchbill_gate::secret;

use super::{Record, shown::OUTPUT_BYTES};

/// How the summary of a question to the owner starts.
pub const ASKS: &str = "Asks: ";
/// The members of a tool's input that say best what it acts on.
const SUBJECTS: [&str; 11] = [
    "pattern",
    "query",
    "url",
    "file_path",
    "notebook_path",
    "path",
    "dir_path",
    "skill",
    "description",
    "subject",
    "target",
];

pub fn command(command: &str) -> ToolCall {
    ToolCall { summary: secret::mask_command(&text::ends(command, 4 * OUTPUT_BYTES)), ..ToolCall::default() }
}

/// A command that the owner ran in the harness.
pub fn owners_command(typed: &str, output: Option<String>) -> ToolCall {
    ToolCall { summary: format!("! {}", command(typed).summary), output, ..ToolCall::default() }
}

pub fn summed_up(summary: String, input: &Value) -> ToolCall {
    let input = tool_input::readable(&shortened(input).to_string(), &[]);
    ToolCall {
        summary,
        input: Some(input).filter(|it| !it.is_empty() && it != "null"),
        ..ToolCall::default()
    }
}

pub fn other(name: &str, input: &Value, record: &Record) -> ToolCall {
    let name = name.strip_prefix("mcp__").map_or(name.to_owned(), |it| it.replacen("__", "/", 1));
    let subject = SUBJECTS.iter().find_map(|it| input[it].as_str());
    summed_up(subject.map_or(name.clone(), |it| format!("{name} {}", record.short(it))), input)
}

pub fn question(input: &Value) -> ToolCall {
    let listed = input["questions"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let asked: Vec<&str> =
        listed.iter().filter_map(|it| it["question"].as_str().or(it["title"].as_str())).collect();
    summed_up(format!("{ASKS}{}", asked.join(" ")), input)
}

pub fn plan(input: &Value) -> ToolCall {
    summed_up(format!("{ASKS}May it carry out its plan?"), input)
}

pub fn lane(about: &str, input: &Value) -> ToolCall {
    summed_up(format!("Subagent: {about}"), input)
}

fn shortened(value: &Value) -> Value {
    match value {
        Value::String(whole) => text::clip(whole, 4 * OUTPUT_BYTES).into(),
        Value::Array(items) => items.iter().map(shortened).collect(),
        Value::Object(members) => members.iter().map(|(name, it)| (name.clone(), shortened(it))).collect(),
        other => other.clone(),
    }
}

/// One file's change in git's format. A path is `None` where the file is made or deleted.
pub fn diff(old: Option<&str>, new: Option<&str>, hunks: &str) -> String {
    let side = |prefix, path: Option<&str>| {
        path.map_or("/dev/null".to_owned(), |it| format!("{prefix}/{}", text::one_line(it)))
    };
    let mode = match (old, new) {
        (None, _) => "new file mode 100644\n",
        (_, None) => "deleted file mode 100644\n",
        _ => "",
    };
    let names = format!("{} {}", side('a', old.or(new)), side('b', new.or(old)));
    let ending = if hunks.is_empty() || hunks.ends_with('\n') { "" } else { "\n" };
    format!("diff --git {names}\n{mode}--- {}\n+++ {}\n{hunks}{ending}", side('a', old), side('b', new))
}

pub fn made(path: &str, content: &str) -> String {
    diff(None, Some(path), &whole('+', content))
}

pub fn deleted(path: &str, content: &str) -> String {
    diff(Some(path), None, &whole('-', content))
}

fn whole(sign: char, content: &str) -> String {
    let header = match (content.lines().count(), sign) {
        (0, _) => String::new(),
        (count, '+') => format!("@@ -0,0 +1,{count} @@\n"),
        (count, _) => format!("@@ -1,{count} +0,0 @@\n"),
    };
    content.lines().fold(header, |hunk, line| hunk + &format!("{sign}{line}\n"))
}
