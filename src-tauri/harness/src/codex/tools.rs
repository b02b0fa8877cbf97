//! Codex's tools, sorted into the kinds that Watchbill acts on.

use std::path::PathBuf;

use serde_json::Value;
use watchbill_core::model::checkpoint::{Todo, TodoChange};
use watchbill_core::model::hook::{LaneSighting, Tool};
use watchbill_core::model::lane::Spawn;
use watchbill_gate::patch;

use crate::{asking, fields::Fields, goal_size, input::todo_state};

pub const DEFAULT_LANE: &str = "default";
/// How a Fernet token starts, which is what the newer models send in place of a lane's brief.
pub const ENCRYPTED: &str = "gAAAA";

pub fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let known = match (name.as_str(), input.get::<String>("command")) {
        ("Bash", Some(command)) => Some(Tool::Shell { command }),
        ("Bash", None) => return Err("its command is not text"),
        ("apply_patch", Some(text)) => Some(Tool::Edit {
            paths: patch::paths(&text).map(PathBuf::from).collect(),
            goal_bytes: goal_size::after_patch(fields, &text),
        }),
        ("request_user_input", _) => Some(Tool::Question(asking::questions(&input))),
        ("request_user_input_async", _) => Some(Tool::OpenQuestion(asking::questions(&input))),
        // The tool's namespace can be run into its name.
        ("spawn_agent" | "collaborationspawn_agent", _) => Some(spawn(fields, &input)),
        ("followup_task" | "collaborationfollowup_task", _) => {
            input.text("target").map(|it| Tool::SendOn(own_name(&it)))
        }
        ("update_plan", _) => plan(&input).map(Tool::Todo),
        _ => name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")).map(|named| match named {
            ("watchbill", tool) => Tool::Own(tool.to_owned()),
            (server, tool) => Tool::Mcp {
                server: server.to_owned(),
                tool: tool.to_owned(),
                input: fields.raw("tool_input"),
            },
        }),
    };
    Ok(known.unwrap_or_else(|| Tool::Other { name, path: input.text("path").map(PathBuf::from) }))
}

/// A lane's whole name is a path, such as `/root/review`.
pub fn own_name(path: &str) -> String {
    path.rsplit('/').next().unwrap_or(path).to_owned()
}

fn spawn(fields: &Fields, input: &Fields) -> Tool {
    let brief = input.text("message").filter(|text| !text.starts_with(ENCRYPTED)).unwrap_or_default();
    let spawn = Spawn {
        call: fields.text("tool_use_id"),
        kind: input.text("agent_type").unwrap_or_else(|| DEFAULT_LANE.to_owned()),
        model: input.text("model"),
        description: input.text("task_name").unwrap_or_else(|| brief.lines().next().unwrap_or("").to_owned()),
        brief,
    };
    // The response is JSON inside a string.
    let response = fields.text("tool_response").unwrap_or_default();
    let started = Fields::read(&response).0.text("agent_id").map(|thread_id| LaneSighting {
        thread_id,
        kind: spawn.kind.clone(),
        call: spawn.call.clone(),
        ..LaneSighting::default()
    });
    Tool::Spawn(spawn, started)
}

fn plan(input: &Fields) -> Option<TodoChange> {
    let todo = |item: &Value| {
        let state = todo_state(item["status"].as_str());
        Some(Todo { id: None, text: item["step"].as_str()?.to_owned(), state })
    };
    Some(TodoChange::Replace(input.get::<Vec<Value>>("plan")?.iter().filter_map(todo).collect()))
}
