//! A tool call in Codex's rollout: the item that asks for it, events for what it did, and the item with its output.
//!
//! In code mode a call is a script, which can use several tools. Their events have ids of their own.

use serde_json::Value;
use watchbill_core::model::conversation::ToolCall;
use watchbill_gate::patch;

use super::tools::ENCRYPTED;
use crate::conversation::{Place, Record, calls};
use crate::fields::Fields;

/// How the id starts of what a script did.
const SCRIPTED: &str = "exec-";
const SCRIPT: &str = r#""type":"custom_tool_call""#;

pub fn call(kind: &str, payload: &Fields, place: &Place) -> ToolCall {
    let name = payload.text("name").unwrap_or_else(|| kind.trim_end_matches("_call").to_owned());
    let script = payload.text("input").filter(|_| name == "exec");
    let mut call = script.as_deref().map_or_else(|| asked(&name, payload, place.record), scripted);
    // One that the model's provider ran has no output here.
    let Some(id) = payload.text("call_id") else { return ToolCall { output: Some(String::new()), ..call } };
    let (mut steps, mut takes_steps) = (Vec::new(), script.is_some());
    for line in place.after() {
        takes_steps &= !line.contains(SCRIPT);
        if !(line.contains(&id) || takes_steps && line.contains(SCRIPTED)) {
            continue;
        }
        let payload = Fields::read(&line).0.object("payload");
        if payload.text("type").is_some_and(|it| it.ends_with("_output"))
            && payload.text("call_id").as_ref() == Some(&id)
        {
            finish(&mut call, &payload.get("output").unwrap_or_default());
            break;
        }
        let event: Value = payload.get("item").unwrap_or_else(|| event(&line));
        let own = event["id"].as_str().or(event["call_id"].as_str()).unwrap_or_default();
        if own == id || takes_steps && own.starts_with(SCRIPTED) {
            steps.extend(step(&event, place.record));
        }
    }
    with_steps(call, &steps, script.as_deref())
}

/// Older versions have a kind of event for each tool.
fn event(line: &str) -> Value {
    Fields::read(line).0.get("payload").unwrap_or_default()
}

fn asked(name: &str, payload: &Fields, record: &Record) -> ToolCall {
    let written = payload.text("arguments").or(payload.text("input"));
    let parsed = written.map(|it| serde_json::from_str(&it).unwrap_or(Value::String(it)));
    let mut input: Value = parsed.or(payload.get("action")).unwrap_or_default();
    if let Some(command) = command(&input["cmd"]).or(command(&input["command"])) {
        return calls::command(&command);
    }
    if let Some(members) = input.as_object_mut() {
        members.retain(|_, it| !it.as_str().is_some_and(|it| it.starts_with(ENCRYPTED)));
    }
    match (name, input.as_str().or(input["input"].as_str())) {
        ("apply_patch", Some(text)) => {
            let summary = edit(patch::paths(text), record);
            ToolCall { summary, input: Some(text.to_owned()), ..ToolCall::default() }
        }
        ("request_user_input" | "request_user_input_async", _) => calls::question(&input),
        ("spawn_agent", _) => {
            let about = input["task_name"].as_str().or(input["message"].as_str());
            calls::lane(about.unwrap_or_default(), &input)
        }
        _ => calls::other(name, &input, record),
    }
}

/// A command is text, or a program and its arguments, which is mostly a shell and its script.
fn command(given: &Value) -> Option<String> {
    let Some(words) = given.as_array() else { return given.as_str().map(String::from) };
    let words: Vec<&str> = words.iter().filter_map(Value::as_str).collect();
    match words[..] {
        [_, "-c" | "-lc", script] => Some(script.to_owned()),
        _ => shlex::try_join(words).ok(),
    }
}

fn edit<'a>(paths: impl Iterator<Item = &'a str>, record: &Record) -> String {
    format!("Edit {}", paths.map(|it| record.short(it)).collect::<Vec<_>>().join(", "))
}

/// What a script seems to do, for as long as no event says what it did.
fn scripted(script: &str) -> ToolCall {
    let literal = |text: &str| serde_json::Deserializer::from_str(text).into_iter::<String>().next()?.ok();
    let argument = |rest: &str, name: &str| literal(rest.split_once(name)?.1.split_once(':')?.1);
    let used = |rest: &str| {
        let (name, rest) = rest.split_once('(')?;
        Some(match (name, argument(rest, "cmd"), argument(rest, "question\"").or(argument(rest, "title"))) {
            ("exec_command", Some(command), _) => calls::command(&command).summary,
            ("request_user_input" | "request_user_input_async", _, Some(asked)) => {
                format!("{}{asked}", calls::ASKS)
            }
            _ => name.strip_prefix("mcp__").map_or(name.to_owned(), |it| it.replacen("__", "/", 1)),
        })
    };
    let tools: Vec<String> = script.split("tools.").skip(1).filter_map(used).collect();
    let source = script.strip_prefix("// @exec").and_then(|it| it.split_once('\n')).map_or(script, |it| it.1);
    ToolCall {
        summary: if tools.is_empty() { "Run a script".to_owned() } else { tools.join("; ") },
        // Its escapes would hide where a secret starts.
        input: Some(source.replace("\\n", "\n").replace("\\\"", "\"")),
        ..ToolCall::default()
    }
}

fn step(event: &Value, record: &Record) -> Option<ToolCall> {
    let step = match event["type"].as_str()? {
        "CommandExecution" | "exec_command_end" => ToolCall {
            output: event["aggregated_output"].as_str().map(String::from),
            ..calls::command(&command(&event["command"])?)
        },
        "FileChange" | "patch_apply_end" => {
            let changes = event["changes"].as_object()?;
            let diff = changes.iter().map(|(path, it)| change(&record.short(path), it, record)).collect();
            let summary = edit(changes.keys().map(String::as_str), record);
            ToolCall {
                summary,
                diff: Some(diff),
                output: event["stdout"].as_str().map(String::from),
                ..ToolCall::default()
            }
        }
        "McpToolCall" => {
            let name = format!("{}/{}", event["server"].as_str()?, event["tool"].as_str()?);
            calls::other(&name, &event["arguments"], record)
        }
        "SubAgentActivity" if event["kind"] == "started" => {
            ToolCall { lane: event["agent_thread_id"].as_str().map(String::from), ..ToolCall::default() }
        }
        _ => return None,
    };
    let has_failed =
        event["status"] == "failed" || event["status"] == "declined" || event["success"] == false;
    Some(ToolCall { has_failed, ..step })
}

fn change(path: &str, change: &Value, record: &Record) -> String {
    let content = change["content"].as_str().unwrap_or_default();
    match change["type"].as_str() {
        Some("add") => calls::made(path, content),
        Some("delete") => calls::deleted(path, content),
        _ => {
            let new = change["move_path"].as_str().map_or(path.to_owned(), |it| record.short(it));
            calls::diff(Some(path), Some(&new), change["unified_diff"].as_str().unwrap_or_default())
        }
    }
}

fn with_steps(mut call: ToolCall, steps: &[ToolCall], script: Option<&str>) -> ToolCall {
    let joined = |of: fn(&ToolCall) -> Option<&str>, between: &str| {
        Some(steps.iter().filter_map(of).collect::<Vec<_>>().join(between)).filter(|it| !it.is_empty())
    };
    call.has_failed |= steps.iter().any(|it| it.has_failed);
    call.diff = joined(|it| it.diff.as_deref(), "");
    call.lane = call.lane.or_else(|| steps.iter().find_map(|it| it.lane.clone()));
    match script {
        // The steps say all that the script did, and more plainly.
        Some(script) if !steps.is_empty() && steps.len() >= script.matches("tools.").count() => {
            call.summary = joined(|it| Some(&it.summary), "; ").unwrap_or(call.summary);
            call.input = joined(|it| it.input.as_deref(), "\n");
            if steps.iter().all(|it| it.output.is_some())
                && call.output.as_ref().is_some_and(|it| !it.contains("Script error:"))
            {
                call.output = joined(|it| it.output.as_deref(), "").or(Some(String::new()));
            }
        }
        None if call.diff.is_some() => call.input = None,
        _ => {}
    }
    call
}

fn finish(call: &mut ToolCall, output: &Value) {
    let parts = output.as_array().map(|it| it.iter().filter_map(|it| it["text"].as_str()).collect());
    let whole: String =
        parts.or(output.as_str().or(output["content"].as_str()).map(String::from)).unwrap_or_default();
    // It is JSON, or plain text under a few lines about how the command ended.
    let members = Fields::read(&whole).0;
    let (header, text) =
        whole.split_once("\nOutput:\n").filter(|it| it.0.contains("Wall time")).unwrap_or(("", &whole));
    let code = |line: &str| {
        line.strip_prefix("Exit code: ").or(line.strip_prefix("Process exited with code "))?.parse().ok()
    };
    let code: Option<i64> = members.object("metadata").get("exit_code").or(header.lines().find_map(code));
    call.has_failed = header.starts_with("Script failed") || code.is_some_and(|it| it != 0);
    call.lane = members.label("agent_id");
    call.output = Some(members.get("output").unwrap_or_else(|| text.to_owned()));
}

pub fn adds_to(line: &Fields) -> Vec<String> {
    let (payload, item) = (line.object("payload"), line.object("payload").object("item"));
    let is_call = payload.text("type").is_some_and(|it| it.ends_with("_call"));
    let is_message = item.text("type").is_some_and(|it| it.ends_with("Message") || it == "Reasoning");
    let id = payload.label("call_id").or(item.label("id")).filter(|_| !is_call && !is_message);
    id.map(|id| if id.starts_with(SCRIPTED) { SCRIPT.to_owned() } else { id }).into_iter().collect()
}
