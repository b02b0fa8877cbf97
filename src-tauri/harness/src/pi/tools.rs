//! Pi's tools, sorted into the kinds that Watchbill acts on. The extension has made a file's path absolute.

use std::path::PathBuf;

use watchbill_core::model::hook::Tool;

use crate::{fields::Fields, goal_size};

pub const SHELLS: [&str; 2] = ["bash", "powershell"];

pub fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let path: Option<PathBuf> = input.get("path");
    Ok(match name.strip_prefix("mcp__").and_then(|it| it.split_once("__")) {
        Some(("watchbill", tool)) => Tool::Own(tool.to_owned()),
        Some((server, tool)) => {
            Tool::Mcp { server: server.to_owned(), tool: tool.to_owned(), input: fields.raw("tool_input") }
        }
        None if SHELLS.contains(&name.as_str()) => {
            Tool::Shell { command: input.get("command").ok_or("its command is not text")? }
        }
        None if name == "write" || name == "edit" => Tool::Edit {
            goal_bytes: path.as_ref().and_then(|it| goal_size::after_edit(fields, it)),
            paths: path.into_iter().collect(),
        },
        None => Tool::Other { name, path },
    })
}
