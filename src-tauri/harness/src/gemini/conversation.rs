//! Gemini CLI's conversation. A message is written again, whole, each time it changes. It is shown where it was first
//! written, as it was last written.

use std::path::PathBuf;

use serde_json::Value;
use watchbill_core::model::conversation::{Part, ToolCall};

use super::tools::SHELL;
use super::transcript::{AFTER_SUMMARY, CANCELLED};
use crate::conversation::{
    self, Format, Place, Record, calls, carried, find_near_end, is_element, is_interruption, note,
    with_answer, within,
};
use crate::fields::Fields;

pub const FORMAT: Format = Format { read, adds_to, title, lane_folders };

const BOOKKEEPING: [&str; 4] = ["$set", "$patch", "$rewindTo", "sessionId"];
/// Elements that it writes in the user's name.
const INJECTED: &str = "session_context hook_context loaded_context";
/// No more messages than this come between two writings of one.
const BETWEEN_WRITINGS: usize = 4;
const TITLE_REACH: u64 = 256 << 10;

fn read(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    let Some(kind) = line.text("type") else {
        return BOOKKEEPING.iter().any(|it| !line.raw(it).is_empty()).then(Vec::new);
    };
    Some(match kind.as_str() {
        "user" => {
            user(line, place).into_iter().chain(from_hook(line).filter(|_| !is_repeated(place))).collect()
        }
        "gemini" if is_synthetic(line) => Vec::new(),
        "gemini" => {
            let id = line.text("id")?;
            if writings(&id, place.before()).next().is_some() {
                return Some(Vec::new());
            }
            let last = writings(&id, place.after()).last();
            last.map_or_else(|| reply(line, place.record), |it| reply(&Fields::read(&it).0, place.record))
        }
        "info" | "warning" | "error" => {
            let text = texts(line, "content").concat();
            let is_cancel = CANCELLED.contains(&text.as_str()) || is_interruption(&text);
            let is_shown = !text.is_empty() && !text.starts_with("Context compressed");
            is_shown
                .then(|| note(if is_cancel { conversation::INTERRUPTED } else { &text }))
                .into_iter()
                .collect()
        }
        _ => return None,
    })
}

/// Those of `lines` that are a message's, up to where too many others have come.
fn writings(id: &str, lines: impl Iterator<Item = String>) -> impl Iterator<Item = String> {
    let mut others = 0;
    let marked = lines.filter(|it| !it.starts_with("{\"$")).map_while(move |line| {
        let is_own = line.contains(id) && Fields::read(&line).0.text("id").as_deref() == Some(id);
        others = if is_own { 0 } else { others + 1 };
        (others <= BETWEEN_WRITINGS).then(|| is_own.then_some(line))
    });
    marked.flatten()
}

/// Written from the history, as a compression does with the turns that it keeps, and not as a model answered.
fn is_synthetic(line: &Fields) -> bool {
    line.raw("content").starts_with('[')
        && ["model", "thoughts", "tokens"].iter().all(|it| line.raw(it).is_empty())
}

/// A compression writes the turns that it keeps again, under new ids, with nothing between them.
fn is_repeated(place: &Place) -> bool {
    let mut earlier = place.before().map_while(|it| {
        let line = Fields::read(&it).0;
        match line.text("type")?.as_str() {
            "user" => Some(false),
            "gemini" if is_synthetic(&line) => Some(texts(&line, "content") == [AFTER_SUMMARY]),
            _ => None,
        }
    });
    earlier.any(|follows_summary| follows_summary)
}

fn texts(line: &Fields, member: &str) -> Vec<String> {
    let text = |part: &Value| match part.as_str().or(part["text"].as_str()) {
        Some(text) => (part["thought"] != true).then(|| text.to_owned()),
        None => part["inlineData"].is_object().then(|| "[attachment]".to_owned()),
    };
    match line.get(member) {
        Some(Value::Array(parts)) => parts.iter().filter_map(text).collect(),
        other => other.as_ref().and_then(text).into_iter().collect(),
    }
}

fn user(line: &Fields, place: &Place) -> Option<Part> {
    let is_result = line
        .get::<Vec<Value>>("content")
        .is_some_and(|all| all.iter().any(|it| it["functionResponse"].is_object()));
    // Where the two differ, `content` has what hooks added and the files that the prompt names.
    let mut typed = Some(texts(line, "displayContent"))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| texts(line, "content"));
    typed.iter_mut().for_each(|it| *it = super::events::typed(it).to_owned());
    typed.retain(|it| !it.is_empty() && !is_element(it, INJECTED));
    let text = typed.join("\n");
    if is_result || text.is_empty() {
        return None;
    }
    if place.after().next().is_some_and(|it| texts(&Fields::read(&it).0, "content") == [AFTER_SUMMARY]) {
        return Some(Part::Compaction {
            summary: Some(within(&text, "state_snapshot").unwrap_or(&text).trim().to_owned()),
        });
    }
    if is_repeated(place) {
        return None;
    }
    let ran = text.strip_prefix("I ran the following shell command:\n```sh\n");
    Some(match ran.and_then(|it| it.split_once("\n```\n\nThis produced the following result:\n```\n")) {
        Some((command, printed)) => {
            Part::Call(calls::owners_command(command, Some(printed.trim_end_matches("\n```").to_owned())))
        }
        None => Part::Prompt { text },
    })
}

/// A hook's words follow a prompt, or the output of a tool.
fn from_hook(line: &Fields) -> Option<Part> {
    line.get::<Vec<Value>>("content")?.iter().find_map(|part| {
        let text = part["text"].as_str().or(part["functionResponse"]["response"]["output"].as_str())?;
        carried(text.rsplit_once("<hook_context>")?.1.strip_suffix("</hook_context>")?.to_owned())
    })
}

fn reply(line: &Fields, record: &Record) -> Vec<Part> {
    let calls = line.get::<Vec<Value>>("toolCalls").unwrap_or_default();
    let words = Part::Reply { text: texts(line, "content").concat() };
    let asks = |logged: &Value| matches!(logged["name"].as_str(), Some("ask_user" | "exit_plan_mode"));
    std::iter::once(words)
        .chain(calls.iter().flat_map(|it| with_answer(call(it, record), asks(it))))
        .collect()
}

fn call(logged: &Value, record: &Record) -> ToolCall {
    let (name, input) = (logged["name"].as_str().unwrap_or("A tool"), &logged["args"]);
    let call = match (name, input["command"].as_str()) {
        (SHELL, Some(command)) => calls::command(command),
        ("ask_user", _) => calls::question(input),
        ("exit_plan_mode", _) => calls::plan(input),
        ("invoke_agent", _) => calls::lane(input["agent_name"].as_str().unwrap_or_default(), input),
        _ => calls::other(name, input, record),
    };
    let response = &logged["result"][0]["functionResponse"]["response"];
    let has_ended = ["success", "error", "cancelled"].iter().any(|it| logged["status"] == *it);
    let whole = response["output"].as_str().or(response["error"].as_str()).or(has_ended.then_some(""));
    let output = whole.map(|it| printed(it, name == SHELL));
    let has_exited = name == SHELL
        && output
            .as_ref()
            .and_then(|it| it.lines().last())
            .is_some_and(|it| it.starts_with("Exit Code: ") && it != "Exit Code: 0");
    let diff = diff(&logged["resultDisplay"], record);
    ToolCall {
        input: call.input.filter(|_| diff.is_none()),
        has_failed: has_exited || has_ended && logged["status"] != "success",
        lane: logged["agentId"].as_str().map(String::from),
        output,
        diff,
        ..call
    }
}

/// Without what is set around it for the model.
fn printed(whole: &str, is_command: bool) -> String {
    let whole = whole.rsplit_once("\n\n<hook_context>").map_or(whole, |it| it.0);
    let text = within(whole, "untrusted_context")
        .filter(|_| is_element(whole, "untrusted_context"))
        .map_or(whole, str::trim);
    if !is_command {
        return text.to_owned();
    }
    let text = text.rsplit_once("\nProcess Group PGID: ").map_or(text, |it| it.0);
    text.strip_prefix("Output: (empty)")
        .map(str::trim_start)
        .or(text.strip_prefix("Output: "))
        .unwrap_or(text)
        .to_owned()
}

fn diff(display: &Value, record: &Record) -> Option<String> {
    let path = record.short(display["filePath"].as_str().or(display["fileName"].as_str())?);
    let whole = display["fileDiff"].as_str()?;
    let old = (display["isNewFile"] != true).then_some(path.as_str());
    Some(calls::diff(old, Some(&path), &whole[whole.find("\n@@ ")? + 1..]))
}

fn adds_to(line: &Fields) -> Vec<String> {
    line.label("id").filter(|_| !line.raw("toolCalls").is_empty()).into_iter().collect()
}

fn title(record: &Record) -> Option<String> {
    find_near_end(&record.path, TITLE_REACH, |line| {
        let line = Fields::read(Some(&line).filter(|it| it.contains("\"summary\""))?).0;
        line.object("$set").text("summary").or(line.text("summary"))
    })
}

fn lane_folders(record: &Record) -> Vec<PathBuf> {
    record.path.parent().map(PathBuf::from).into_iter().collect()
}
