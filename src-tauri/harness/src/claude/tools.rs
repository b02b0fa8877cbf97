//! Claude Code's tools, sorted into the kinds that Watchbill acts on.

use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::model::checkpoint::{Todo, TodoChange, TodoState};
use watchbill_core::model::hook::{LaneSighting, Tool};
use watchbill_core::model::{lane::Spawn, steering::Asking};

use super::workflow;
use crate::{asking, fields::Fields, goal_size, input::todo_state, install::quote, past::name};

pub const DEFAULT_LANE: &str = "general-purpose";

pub fn tool(fields: &Fields) -> Result<Tool, &'static str> {
    let name = fields.text("tool_name").ok_or("it names no tool")?;
    let input = fields.object("tool_input");
    let path = input.text("file_path").or_else(|| input.text("notebook_path")).map(PathBuf::from);
    let known = match (name.as_str(), input.get::<String>("command")) {
        // Monitor runs a shell command too, and watches its output. PowerShell spells git and most programs as sh does.
        ("Bash" | "Monitor" | "PowerShell", Some(command)) => Some(Tool::Shell { command }),
        ("Bash" | "PowerShell", None) => return Err("its command is not text"),
        ("Write" | "Edit" | "MultiEdit" | "NotebookEdit", _) => Some(Tool::Edit {
            paths: path.iter().cloned().collect(),
            goal_bytes: path.as_ref().and_then(|it| goal_size::after_edit(fields, it)),
        }),
        ("AskUserQuestion", _) => Some(Tool::Question(asking::questions(&input))),
        ("ExitPlanMode", _) => Some(Tool::Question(Asking::Plan(input.text("plan").unwrap_or_default()))),
        ("Agent" | "Task", _) => Some(spawn(fields, &input)),
        ("Workflow", _) => Some(Tool::Workflow(workflow::spawns(&input))),
        // Without `discard_changes`, Claude Code itself refuses to remove work.
        ("ExitWorktree", _)
            if input.get("discard_changes") == Some(true)
                && input.text("action").as_deref() == Some("remove") =>
        {
            Some(Tool::LikeShell {
                name: name.clone(),
                command: removal(&fields.get::<PathBuf>("cwd").unwrap_or_default()),
            })
        }
        ("TodoWrite" | "TaskCreate" | "TaskUpdate", _) => todo_change(&name, fields, &input).map(Tool::Todo),
        _ => own(&name, fields).or_else(|| served(&name, fields)),
    };
    Ok(known.unwrap_or(Tool::Other { name, path }))
}

/// What leaving the worktree around `cwd` does. Claude Code names a worktree's branch for its folder.
fn removal(cwd: &Path) -> String {
    let known = || {
        let worktree = cwd.ancestors().find(|folder| folder.join(".git").exists())?;
        let link = std::fs::read_to_string(worktree.join(".git")).ok()?;
        let own = worktree.join(link.strip_prefix("gitdir: ")?.trim_end());
        let common = own.ancestors().nth(2)?;
        let main = quote(common.parent().filter(|_| common.ends_with(".git")).unwrap_or(common));
        let branch = quote(format!("worktree-{}", name(worktree)).as_ref());
        Some(format!(
            "git -C {main} worktree remove --force {} && git -C {main} branch -D {branch}",
            quote(worktree)
        ))
    };
    known().unwrap_or_else(|| r#"git worktree remove --force "$worktree""#.to_owned())
}

/// A project can declare a server of the same name, so only the one in the user's settings is Watchbill's.
fn own(name: &str, fields: &Fields) -> Option<Tool> {
    let tool = name.strip_prefix("mcp__watchbill__")?;
    fields
        .object("mcp_server")
        .text("source")
        .is_none_or(|source| source == "user")
        .then(|| Tool::Own(tool.to_owned()))
}

fn served(name: &str, fields: &Fields) -> Option<Tool> {
    let (server, tool) = name.strip_prefix("mcp__")?.split_once("__")?;
    Some(Tool::Mcp { server: server.to_owned(), tool: tool.to_owned(), input: fields.raw("tool_input") })
}

fn spawn(fields: &Fields, input: &Fields) -> Tool {
    let spawn = Spawn {
        call: fields.text("tool_use_id"),
        kind: input.text("subagent_type").unwrap_or_else(|| DEFAULT_LANE.to_owned()),
        model: input.text("model").filter(|model| model != "inherit"),
        description: input.text("description").unwrap_or_default(),
        brief: input.text("prompt").unwrap_or_default(),
    };
    let started = fields.object("tool_response").text("agentId").map(|thread_id| LaneSighting {
        transcript: lane_transcript(fields, &thread_id),
        kind: spawn.kind.clone(),
        call: spawn.call.clone(),
        name: None,
        result: None,
        thread_id,
    });
    Tool::Spawn(spawn, started)
}

pub fn lane_transcript(fields: &Fields, lane: &str) -> Option<PathBuf> {
    let session: PathBuf = fields.get("transcript_path")?;
    let usual = || session.with_extension("").join(format!("subagents/agent-{lane}.jsonl"));
    Some(workflow::lane(&session, lane).map_or_else(usual, |(_, transcript)| transcript))
}

fn todo_change(name: &str, fields: &Fields, input: &Fields) -> Option<TodoChange> {
    let listed = |item: &Value| {
        Some(Todo {
            id: None,
            text: item["content"].as_str()?.to_owned(),
            state: todo_state(item["status"].as_str()),
        })
    };
    Some(match (name, input.text("status").as_deref()) {
        ("TodoWrite", _) => {
            TodoChange::Replace(input.get::<Vec<Value>>("todos")?.iter().filter_map(listed).collect())
        }
        ("TaskCreate", _) => TodoChange::Add(Todo {
            id: fields.object("tool_response").object("task").text("id"),
            text: input.text("subject")?,
            state: TodoState::Pending,
        }),
        (_, Some("deleted")) => TodoChange::Remove(input.text("taskId")?),
        (_, status) => TodoChange::Update {
            id: input.text("taskId")?,
            text: input.text("subject"),
            state: status.is_some().then(|| todo_state(status)),
        },
    })
}
