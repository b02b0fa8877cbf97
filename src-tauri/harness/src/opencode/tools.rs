//! OpenCode's tools, sorted into the kinds that Watchbill acts on.

use std::path::PathBuf;

use serde_json::Value;
use watchbill_core::model::checkpoint::{Todo, TodoChange};
use watchbill_core::model::{hook::Tool, lane::Spawn};
use watchbill_gate::patch;

use super::database::Rows;
use crate::{asking, fields::Fields, goal_size, input::todo_state, past::Head};

pub const SHELL: &str = "bash";

pub fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let path = input.text("filePath").or_else(|| input.text("path")).map(PathBuf::from);
    let known = match name.as_str() {
        SHELL => Some(Tool::Shell { command: input.get("command").ok_or("its command is not text")? }),
        "write" | "edit" => Some(Tool::Edit {
            paths: path.iter().cloned().collect(),
            goal_bytes: path.as_ref().and_then(|it| goal_size::after_edit(fields, it)),
        }),
        "apply_patch" => input.text("patchText").map(|text| Tool::Edit {
            paths: patch::paths(&text).map(PathBuf::from).collect(),
            goal_bytes: goal_size::after_patch(fields, &text),
        }),
        "question" => Some(Tool::Question(asking::questions(&input))),
        "task" => Some(resumed(fields, &input).map_or_else(|| spawn(fields, &input), Tool::SendOn)),
        "todowrite" => todos(&input).map(Tool::Todo),
        _ => served(&name, fields),
    };
    Ok(known.unwrap_or(Tool::Other { name, path }))
}

/// Only the plugin knows where the server's name ends in `<server>_<tool>`.
fn served(name: &str, fields: &Fields) -> Option<Tool> {
    let server = fields.text("mcp_server")?;
    let tool = name.get(server.len() + 1..)?.to_owned();
    Some(match server.as_str() {
        "watchbill" => Tool::Own(tool),
        _ => Tool::Mcp { server, tool, input: fields.raw("tool_input") },
    })
}

/// Given an id that it does not know, OpenCode starts a new lane.
fn resumed(fields: &Fields, input: &Fields) -> Option<String> {
    let id = input.label("task_id").filter(|it| !it.contains('/'))?;
    let head = Rows::open(&fields.get::<PathBuf>("transcript_path")?.with_file_name(&id))?.head()?;
    matches!(head, Head::Lane { parent, .. } if fields.text("session_id").as_ref() == Some(&parent))
        .then_some(id)
}

fn spawn(fields: &Fields, input: &Fields) -> Tool {
    let spawn = Spawn {
        call: fields.text("tool_use_id"),
        kind: input.text("subagent_type").unwrap_or_default(),
        model: fields.label("agent_model"),
        description: input.text("description").unwrap_or_default(),
        brief: input.text("prompt").unwrap_or_default(),
    };
    Tool::Spawn(spawn, None)
}

fn todos(input: &Fields) -> Option<TodoChange> {
    let listed = |item: &Value| {
        let text = item["content"].as_str().filter(|_| item["status"] != "cancelled")?.to_owned();
        Some(Todo { id: None, text, state: todo_state(item["status"].as_str()) })
    };
    Some(TodoChange::Replace(input.get::<Vec<Value>>("todos")?.iter().filter_map(listed).collect()))
}
