//! Gemini CLI's tools, sorted into the kinds that Watchbill acts on.

use std::path::{Component, Path, PathBuf};

use serde_json::Value;
use watchbill_core::base::id::Digest;
use watchbill_core::model::checkpoint::{Todo, TodoChange};
use watchbill_core::model::{hook::Tool, steering::Asking};

use crate::{asking, fields::Fields, goal_size, input::todo_state};

pub const SHELL: &str = "run_shell_command";

pub fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let path = input.text("file_path").map(PathBuf::from);
    let known = match name.as_str() {
        SHELL => Some(Tool::Shell { command: input.get("command").ok_or("its command is not text")? }),
        "write_file" | "replace" => Some(Tool::Edit {
            paths: path.iter().cloned().collect(),
            goal_bytes: path.as_ref().and_then(|it| goal_size::after_edit(fields, it)),
        }),
        "ask_user" => Some(Tool::Question(asking::questions(&input))),
        "exit_plan_mode" => Some(Tool::Question(Asking::Plan(plan(fields, &input).unwrap_or_default()))),
        "invoke_agent" => Some(Tool::UnseenLane(input.text("agent_name").unwrap_or_default())),
        "write_todos" => todos(&input).map(Tool::Todo),
        _ => served(&name, fields),
    };
    Ok(known.unwrap_or(Tool::Other { name, path }))
}

/// Only the context tells where the server's name ends in `mcp_<server>_<tool>`.
fn served(name: &str, fields: &Fields) -> Option<Tool> {
    let context = fields.object("mcp_context");
    let (server, tool) = context.text("server_name").zip(context.text("tool_name")).or_else(|| {
        let (server, tool) = name.strip_prefix("mcp_")?.split_once('_')?;
        Some((server.to_owned(), tool.to_owned()))
    })?;
    Some(if server == "watchbill" {
        Tool::Own(tool)
    } else {
        Tool::Mcp { server, tool, input: fields.raw("tool_input") }
    })
}

/// Unless a setting moves them, a session's plans are in a folder beside that of the transcripts.
fn plan(fields: &Fields, input: &Fields) -> Option<String> {
    let (transcript, name): (PathBuf, PathBuf) =
        (fields.get("transcript_path")?, input.get("plan_filename")?);
    let folder = transcript.parent()?.parent()?.join(fields.label("session_id")?).join("plans");
    let file = folder.join(name);
    let is_within = file.starts_with(&folder) && file.components().all(|it| it != Component::ParentDir);
    is_within.then(|| std::fs::read_to_string(file).ok())?
}

fn todos(input: &Fields) -> Option<TodoChange> {
    let listed = |item: &Value| {
        let state = match item["status"].as_str() {
            Some("cancelled") => return None,
            status => todo_state(status),
        };
        Some(Todo { id: None, text: item["description"].as_str()?.to_owned(), state })
    };
    Some(TodoChange::Replace(input.get::<Vec<Value>>("todos")?.iter().filter_map(listed).collect()))
}

/// Calls run side by side and have no id, so the two hooks of one are paired by what it acts on.
pub fn call(fields: &Fields) -> Option<String> {
    let (name, input) = (fields.text("tool_name")?, fields.object("tool_input"));
    let object = input.text("command").or_else(|| input.text("file_path")).unwrap_or_default();
    Some(Digest::of_parts(&[&name, &object]).as_str()[..16].to_owned())
}

/// Where a call acts. Gemini CLI takes the `..` out of a command's `dir_path` before it follows any symlink.
pub fn folder(fields: &Fields, cwd: PathBuf) -> PathBuf {
    let is_shell = fields.text("tool_name").as_deref() == Some(SHELL);
    let Some(given) = fields.object("tool_input").text("dir_path").filter(|_| is_shell) else { return cwd };
    Path::new(&given).components().fold(cwd, |mut folder, part| {
        match part {
            Component::ParentDir => drop(folder.pop()),
            Component::CurDir => {}
            part => folder.push(part),
        }
        folder
    })
}

/// The call that a permission prompt is about, where its details tell.
pub fn asked(details: &Fields) -> Option<Tool> {
    match details.text("type")?.as_str() {
        "exec" => Some(Tool::Shell { command: details.text("command")? }),
        "edit" => Some(Tool::Edit { paths: vec![details.get("filePath")?], goal_bytes: None }),
        "mcp" => Some(Tool::Mcp {
            server: details.text("serverName")?,
            tool: details.text("toolName")?,
            input: String::new(),
        }),
        _ => None,
    }
}
