//! Copilot CLI's tools, sorted into the kinds that Watchbill acts on. Its hooks use Claude Code's names where there is one.

use std::{env, path::PathBuf};

use serde_json::Value;
use watchbill_core::base::id::Digest;
use watchbill_core::model::steering::{AgentOption, AgentQuestion, Asking};
use watchbill_core::model::{hook::Tool, lane::Spawn};
use watchbill_gate::patch;

use super::settings;
use crate::{fields::Fields, goal_size, json_settings::Settings};

pub const SHELL: &str = "Bash";
pub const DEFAULT_LANE: &str = "general-purpose";
const SPAWN: &str = "Agent";

pub fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let path = input.text("path").map(PathBuf::from);
    let known = match name.as_str() {
        SHELL => Some(Tool::Shell { command: input.get("command").ok_or("its command is not text")? }),
        // OpenAI's models edit with a patch, which is then the whole input.
        "Write" | "Edit" => Some(match fields.text("tool_input").or_else(|| input.text("input")) {
            Some(text) if path.is_none() => Tool::Edit {
                paths: patch::paths(&text).map(PathBuf::from).collect(),
                goal_bytes: goal_size::after_patch(fields, &text),
            },
            _ => Tool::Edit {
                paths: path.iter().cloned().collect(),
                goal_bytes: path.as_ref().and_then(|it| goal_size::after_edit(fields, it)),
            },
        }),
        "AskUserQuestion" => Some(Tool::Question(questions(&input))),
        "exit_plan_mode" => Some(Tool::Question(Asking::Plan(input.text("summary").unwrap_or_default()))),
        SPAWN => {
            let brief = input.text("prompt").unwrap_or_default();
            let spawn = Spawn {
                call: Some(request(&brief)),
                kind: input.text("agent_type").unwrap_or_else(|| DEFAULT_LANE.to_owned()),
                model: input.text("model"),
                description: input.text("description").unwrap_or_default(),
                brief,
            };
            Some(Tool::Spawn(spawn, None))
        }
        "write_agent" => input.text("agent_id").map(Tool::SendOn),
        _ => served(&name, fields),
    };
    Ok(known.unwrap_or(Tool::Other { name, path }))
}

/// Stands for the id of the call that asked for a lane.
pub fn request(brief: &str) -> String {
    Digest::of(brief).as_str()[..16].to_owned()
}

/// Calls have no id, so the two hooks of one are paired by its input. Two requests for the same lane are still two.
pub fn call(fields: &Fields) -> Option<String> {
    let name = fields.text("tool_name").filter(|name| name != SPAWN)?;
    let input = fields.object("tool_input");
    let object =
        input.text("command").or_else(|| input.text("path")).unwrap_or_else(|| fields.raw("tool_input"));
    Some(Digest::of_parts(&[&name, &object]).as_str()[..16].to_owned())
}

/// It asks with a form, and each field is a question.
fn questions(input: &Fields) -> Asking {
    let message = input.text("message").or_else(|| input.text("question")).unwrap_or_default();
    let form: Value = input.object("requestedSchema").get("properties").unwrap_or_default();
    let form = form.as_object().cloned().unwrap_or_default();
    let question = |(name, field): (&String, &Value)| AgentQuestion {
        text: match form.len() {
            1 => message.clone(),
            _ => format!("{message} ({})", field["title"].as_str().unwrap_or(name)),
        },
        options: options(field.get("items").unwrap_or(field)),
        is_multiple: field["type"] == "array",
    };
    let mut asked: Vec<_> = form.iter().map(question).collect();
    if asked.is_empty() {
        asked.push(AgentQuestion { text: message, options: Vec::new(), is_multiple: false });
    }
    Asking::Questions(asked)
}

fn options(field: &Value) -> Vec<AgentOption> {
    let listed = ["enumNames", "enum", "oneOf", "anyOf"].iter().find_map(|name| field[name].as_array());
    let labels = listed.into_iter().flatten().filter_map(|it| it.as_str().or(it["title"].as_str()));
    let labels: Vec<&str> = if field["type"] == "boolean" { vec!["Yes", "No"] } else { labels.collect() };
    labels.into_iter().map(|it| AgentOption { label: it.to_owned(), description: String::new() }).collect()
}

/// An MCP tool is `<server>-<tool>`, and either can have a hyphen of its own. Only then are the servers looked up.
fn served(name: &str, fields: &Fields) -> Option<Tool> {
    let (mut server, mut tool) = name.rsplit_once('-')?;
    if server == "watchbill" {
        return Some(Tool::Own(tool.to_owned()));
    }
    if server.contains('-') {
        let servers = servers();
        let mut splits = name.rmatch_indices('-').map(|(at, _)| (&name[..at], &name[at + 1..]));
        (server, tool) =
            splits.find(|(it, _)| servers.iter().any(|known| known == it)).unwrap_or((server, tool));
    }
    Some(Tool::Mcp { server: server.to_owned(), tool: tool.to_owned(), input: fields.raw("tool_input") })
}

fn servers() -> Vec<String> {
    let project = PathBuf::from(env::var_os("COPILOT_PROJECT_DIR").unwrap_or_default());
    let own = settings::own_folder().map(|it| it.join(settings::SERVERS));
    let names = |file: PathBuf| {
        let all = Settings::load_with_comments(file).ok()?.get(&[])?;
        Some(all.get("mcpServers").unwrap_or(&all).as_object()?.keys().cloned().collect::<Vec<_>>())
    };
    let files = own.into_iter().chain([project.join(".mcp.json"), project.join(".github/mcp.json")]);
    files.filter(|it| it.is_file()).filter_map(names).flatten().collect()
}
