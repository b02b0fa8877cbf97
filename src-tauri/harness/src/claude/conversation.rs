//! Claude Code's conversation. Each block of a reply has a line of its own, and a call's result is in a later line
//! in the user's name. So is much else that the user never typed.

use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::model::conversation::{Part, ToolCall};

use super::{past::LANE, transcript};
use crate::conversation::{self, Format, Place, Record, calls, find_near_end};
use crate::conversation::{
    carried, holds_a_reply, is_element, is_interruption, is_listed, note, with_answer, within,
};
use crate::{fields::Fields, past::entries, past::name};

pub const FORMAT: Format = Format { read, adds_to, title, lane_folders: |it| vec![lane_folder(&it.path)] };

const BOOKKEEPING: &str = "agent-color agent-name agent-setting ai-title api-request api-request-blob api-request-route \
    api-request-shape artifact-comment-monitor atis-latch attribution-snapshot bridge-session call-started content-replacement \
    cost-state custom-title declined-call file-history-delta file-history-snapshot fork-context-ref last-prompt memory-mode mode \
    permission-mode pr-link progress queue-operation repl-mode summary tag tools-used worktree-state";
/// Elements that Claude Code writes in the user's name.
const INJECTED: &str = "system-reminder local-command-caveat local-command-stdout local-command-stderr bash-stdout \
    bash-stderr user-prompt-submit-hook ide_opened_file ide_selection";
/// It writes its titles again every few lines.
const TITLE_REACH: u64 = 256 << 10;

fn read(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    // Older versions wrote a lane's lines among the session's.
    if line.get("isSidechain") == Some(true) && !name(&place.record.path).starts_with(LANE) {
        return Some(Vec::new());
    }
    Some(match line.text("type")?.as_str() {
        "user" => user(line, place)?,
        "assistant" => assistant(line, place)?,
        "system" => system(line, place).into_iter().collect(),
        "attachment" => {
            let attachment = line.object("attachment");
            match attachment.text("type").unwrap_or_default().as_str() {
                "queued_command" => {
                    typed(words(&attachment.get("prompt")?), &attachment, place).into_iter().collect()
                }
                "hook_additional_context" => attachment
                    .get::<Vec<String>>("content")
                    .unwrap_or_default()
                    .into_iter()
                    .filter_map(carried)
                    .collect(),
                "hook_stopped_continuation"
                    if attachment.text("message").is_some_and(|it| is_interruption(&it)) =>
                {
                    vec![note(conversation::INTERRUPTED)]
                }
                _ => Vec::new(),
            }
        }
        kind => is_listed(BOOKKEEPING, kind).then(Vec::new)?,
    })
}

fn content(line: &Fields) -> Option<Value> {
    line.object("message").get("content")
}

fn blocks(content: &Value) -> &[Value] {
    content.as_array().map_or(&[], Vec::as_slice)
}

fn words(content: &Value) -> String {
    let of_block = |block: &Value| match block["type"].as_str()? {
        "text" => block["text"].as_str().filter(|it| !is_injected(it)).map(String::from),
        kind @ ("image" | "document") => Some(format!("[{kind}]")),
        "tool_reference" => block["tool_name"].as_str().map(String::from),
        _ => None,
    };
    let joined = || blocks(content).iter().filter_map(of_block).collect::<Vec<_>>().join("\n");
    content.as_str().map_or_else(joined, String::from)
}

fn is_injected(text: &str) -> bool {
    is_element(&without_reminders(text), INJECTED) && !holds_a_reply(text)
}

/// Those that stand on lines of their own, as Claude Code adds them to a prompt or a result.
fn without_reminders(text: &str) -> String {
    const OPEN: &str = "<system-reminder>";
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, (_, after))) =
        rest.split_once(OPEN).and_then(|(before, it)| Some((before, it.split_once("</system-reminder>")?)))
    {
        let stands_alone = before.is_empty() || before.ends_with('\n');
        kept += if stands_alone { before } else { &rest[..rest.len() - after.len()] };
        rest = if stands_alone { after.trim_start_matches('\n') } else { after };
    }
    kept + rest
}

fn user(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    let text = words(&content(line)?);
    if line.get("isCompactSummary") == Some(true) {
        let has_boundary = place.before().take(8).any(|it| it.contains(BOUNDARY));
        return Some(
            (!has_boundary).then(|| Part::Compaction { summary: Some(summary(&text)) }).into_iter().collect(),
        );
    }
    Some(typed(text, line, place).into_iter().collect())
}

/// Something in the user's name. `about` says where it came from.
fn typed(text: String, about: &Fields, place: &Place) -> Option<Part> {
    if let Some(text) = from_socket(&text).filter(|it| it.starts_with("Watchbill") || holds_a_reply(it)) {
        return Some(Part::Prompt { text: text.to_owned() });
    }
    if text.starts_with("Watchbill") || holds_a_reply(&text) {
        return Some(Part::Prompt { text });
    }
    if let Some(message) = from_socket(&text) {
        return Some(note(format!("A message from another session: {message}")));
    }
    if about.get("isMeta") == Some(true) {
        return None;
    }
    let text = without_reminders(&text);
    if text.starts_with(transcript::INTERRUPTED) {
        return Some(note(conversation::INTERRUPTED));
    }
    if is_element(&text, "task-notification") {
        return Some(note(within(&text, "summary").unwrap_or("A background task has ended.")));
    }
    if is_element(&text, "command-name command-message") {
        let command = [within(&text, "command-name")?, within(&text, "command-args").unwrap_or_default()];
        return Some(Part::Prompt { text: command.join(" ").trim_end().to_owned() });
    }
    if is_element(&text, "bash-input") {
        let printed = place.after().take(8).find_map(|it| {
            let text =
                Some(words(&content(&Fields::read(&it).0)?)).filter(|it| it.starts_with("<bash-std"))?;
            Some(["bash-stdout", "bash-stderr"].map(|tag| within(&text, tag).unwrap_or_default()).concat())
        });
        return Some(Part::Call(calls::owners_command(within(&text, "bash-input")?, printed)));
    }
    (!is_element(&text, INJECTED)).then_some(Part::Prompt { text })
}

/// What came through its messaging socket, without the words that Claude Code sets around it.
fn from_socket(text: &str) -> Option<&str> {
    let (_, message) = text.strip_prefix("Another Claude session sent a message")?.split_once(":\n")?;
    Some(message.rsplit_once("\n\nThis came from another Claude session").map_or(message, |it| it.0))
}

const BOUNDARY: &str = "\"compact_boundary\"";

fn system(line: &Fields, place: &Place) -> Option<Part> {
    match line.text("subtype")?.as_str() {
        "compact_boundary" => {
            let written = place.after().take(8).find_map(|it| {
                let line = Fields::read(&it).0;
                content(&line).filter(|_| line.get("isCompactSummary") == Some(true))
            });
            Some(Part::Compaction { summary: written.map(|it| summary(&words(&it))) })
        }
        "local_command" => {
            typed(line.text("content")?, line, place).filter(|it| matches!(it, Part::Prompt { .. }))
        }
        _ => None,
    }
}

/// Without the instructions to the model before and after it.
fn summary(text: &str) -> String {
    let text = without_reminders(text);
    let rest = text.strip_prefix("This session is being continued").and_then(|it| it.split_once('\n'));
    let rest = rest.map_or(text.as_str(), |it| it.1);
    rest.rsplit_once("\n\nIf you need specific details from before").map_or(rest, |it| it.0).trim().to_owned()
}

fn assistant(line: &Fields, place: &Place) -> Option<Vec<Part>> {
    // A line can hold nothing but a reply's usage.
    let content = content(line).unwrap_or_default();
    if line.get("isApiErrorMessage") == Some(true) {
        return Some(vec![note(words(&content))]);
    }
    if line.object("message").text("model").as_deref() == Some("<synthetic>") {
        return Some(Vec::new());
    }
    let part = |block: &Value| match block["type"].as_str().unwrap_or_default() {
        "text" => Some(Part::Reply { text: block["text"].as_str()?.to_owned() }),
        "tool_use" => Some(Part::Call(call(block, place))),
        "server_tool_use" => {
            let call = calls::other(block["name"].as_str()?, &block["input"], place.record);
            Some(Part::Call(ToolCall { output: Some(String::new()), ..call }))
        }
        kind if kind.ends_with("thinking") || kind.ends_with("_tool_result") => None,
        _ => Some(note("Part of this reply is of a kind that Watchbill can't show.")),
    };
    let parts = |block: &Value| match part(block) {
        Some(Part::Call(call)) => {
            with_answer(call, matches!(block["name"].as_str(), Some("AskUserQuestion" | "ExitPlanMode")))
        }
        other => other.into_iter().collect(),
    };
    let whole = content.as_str().map(|text| Part::Reply { text: text.to_owned() });
    Some(blocks(&content).iter().flat_map(parts).chain(whole).collect())
}

fn call(block: &Value, place: &Place) -> ToolCall {
    let (name, input) = (block["name"].as_str().unwrap_or("A tool"), &block["input"]);
    let id = block["id"].as_str().unwrap_or_default();
    let is_spawn = matches!(name, "Agent" | "Task");
    let mut call = match (name, input["command"].as_str()) {
        ("Bash" | "Monitor" | "PowerShell", Some(command)) => calls::command(command),
        ("AskUserQuestion", _) => calls::question(input),
        ("ExitPlanMode", _) => calls::plan(input),
        _ if is_spawn => calls::lane(input["description"].as_str().unwrap_or_default(), input),
        _ => calls::other(name, input, place.record),
    };
    let result = place.after().filter(|it| it.contains(id)).find_map(|it| {
        let line = Some(Fields::read(&it).0).filter(|it| it.text("type").as_deref() == Some("user"))?;
        let result = blocks(&content(&line)?).iter().find(|it| it["tool_use_id"] == id)?.clone();
        let details = line.object("toolUseResult");
        Some((
            result,
            details.label("agentId"),
            details.get("isAsync") == Some(true),
            diff(&details, place.record),
        ))
    });
    if let Some((result, lane, is_in_background, diff)) = result {
        let output = without_reminders(&words(&result["content"]));
        let output = within(&output, "tool_use_error")
            .filter(|_| output.starts_with("<tool_use_error>"))
            .unwrap_or(&output);
        call.output =
            Some(if is_in_background && is_spawn { "Started in the background." } else { output }.to_owned());
        call.has_failed = result["is_error"] == true;
        call.lane = lane.filter(|_| is_spawn).map(|it| format!("{LANE}{it}"));
        call.input = call.input.filter(|_| diff.is_none());
        call.diff = diff;
    }
    if is_spawn && call.lane.is_none() {
        call.lane = lane_of(id, &place.record.path);
    }
    call
}

fn diff(details: &Fields, record: &Record) -> Option<String> {
    let path = record.short(&details.text("filePath")?);
    if details.text("type").as_deref() == Some("create") {
        return Some(calls::made(&path, &details.get::<String>("content")?));
    }
    let hunk = |it: &Value| {
        let header =
            format!("@@ -{},{} +{},{} @@\n", it["oldStart"], it["oldLines"], it["newStart"], it["newLines"]);
        blocks(&it["lines"]).iter().filter_map(Value::as_str).fold(header, |hunk, line| hunk + line + "\n")
    };
    let hunks: String = details.get::<Vec<Value>>("structuredPatch")?.iter().map(hunk).collect();
    (!hunks.is_empty()).then(|| calls::diff(Some(&path), Some(&path), &hunks))
}

/// A lane's own lanes are beside it.
fn lane_folder(transcript: &Path) -> PathBuf {
    let holder = transcript.ancestors().take(4).find(|it| name(it) == "subagents");
    holder.map_or_else(|| transcript.with_extension("").join("subagents"), Path::to_owned)
}

/// Until a lane ends, no line of the session's names it.
fn lane_of(call: &str, transcript: &Path) -> Option<String> {
    entries(&lane_folder(transcript)).find_map(|path| {
        let lane = name(&path).strip_suffix(".jsonl")?;
        (transcript::spawning_call(&path)? == call).then(|| lane.to_owned())
    })
}

fn adds_to(line: &Fields) -> Vec<String> {
    let Some(content) = content(line).filter(|_| line.text("type").as_deref() == Some("user")) else {
        return Vec::new();
    };
    match content.as_str() {
        _ if line.get("isCompactSummary") == Some(true) => vec![BOUNDARY.to_owned()],
        Some(text) if text.starts_with("<bash-std") => vec!["<bash-input>".to_owned()],
        _ => blocks(&content)
            .iter()
            .filter_map(|it| Some(format!("\"{}\"", it["tool_use_id"].as_str()?)))
            .collect(),
    }
}

/// One that the user gave it there comes before one that a model wrote.
fn title(record: &Record) -> Option<String> {
    let mut written = None;
    let given = find_near_end(&record.path, TITLE_REACH, |line| {
        let line = Fields::read(Some(&line).filter(|it| it.contains("Title\""))?).0;
        written = written.take().or(line.text("aiTitle"));
        line.text("customTitle")
    });
    given.or(written)
}
