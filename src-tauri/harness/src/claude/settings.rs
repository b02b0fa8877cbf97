//! Watchbill's entries in Claude Code's user settings.

use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};
use watchbill_core::{Result, hook::Moment};

use crate::install::{Change, Installation, Program, Receipt, Settings, UserFolders};

/// For the hooks that wait: on the owner, and on checks.
const LONG_SECONDS: u64 = 3600;
const SERVER: [&str; 2] = ["mcpServers", "watchbill"];
/// What Claude Code allows a command hook that names no timeout.
const DEFAULT_SECONDS: u64 = 600;

/// Each event, with the seconds that its hook may take.
const EVENTS: &[(&str, u64)] = &[
    ("SessionStart", 30),
    ("UserPromptSubmit", 30),
    ("PreToolUse", LONG_SECONDS),
    ("PostToolUse", 30),
    ("PostToolUseFailure", 30),
    ("PermissionRequest", 30),
    ("Notification", 30),
    ("PreCompact", 30),
    ("Stop", LONG_SECONDS),
    ("StopFailure", 30),
    ("SubagentStart", 30),
    ("SubagentStop", 30),
    ("SessionEnd", 30),
];

pub fn folder(folders: &UserFolders) -> PathBuf {
    folders.claude.clone().unwrap_or_else(|| folders.home.join(".claude"))
}

pub fn hook_file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("settings.json")
}

fn mcp_file(folders: &UserFolders) -> PathBuf {
    folders.claude.as_ref().unwrap_or(&folders.home).join(".claude.json")
}

pub fn installed(folders: &UserFolders) -> Result<Installation> {
    let settings = Settings::load(hook_file(folders))?;
    let server = Settings::load(mcp_file(folders))?.get(&SERVER).unwrap_or_default();
    let events = EVENTS.iter().map(|(event, _)| *event);
    Ok(Installation {
        hook_command: ours(&settings, "PreToolUse")
            .first()
            .and_then(|hook| hook.entry["command"].as_str().map(String::from)),
        missing_events: events.filter(|event| ours(&settings, event).is_empty()).collect(),
        disabled_by: Some("disableAllHooks").filter(|switch| settings.get(&[switch]) == Some(json!(true))),
        mcp_program: server["command"].as_str().map(PathBuf::from),
    })
}

/// The user may have changed the timeout since it was installed, so it is read each time.
pub fn hook_limit(folders: &UserFolders, moment: &Moment) -> Duration {
    let event = if matches!(moment, Moment::Stop { .. }) { "Stop" } else { "PreToolUse" };
    let hooks = Settings::load(hook_file(folders)).map(|settings| ours(&settings, event));
    let limit =
        |hook: &Installed| hook.entry["timeout"].as_f64().map_or(DEFAULT_SECONDS, |seconds| seconds as u64);
    Duration::from_secs(hooks.iter().flatten().map(limit).min().unwrap_or(DEFAULT_SECONDS))
}

pub fn install(folders: &UserFolders, program: &Program, receipt: &mut Receipt) -> Result<Vec<Change>> {
    let mut settings = Settings::load(hook_file(folders))?;
    let command = program.hook_command("claude");
    for (event, timeout) in EVENTS {
        if matches!(&ours(&settings, event)[..], [only] if only.entry["command"] == command) {
            continue;
        }
        remove(&mut settings, event, receipt);
        let group = json!({ "hooks": [{ "type": "command", "command": command, "timeout": timeout }] });
        settings.add(&["hooks", event], None, group, receipt)?;
    }
    let mut servers = Settings::load(mcp_file(folders))?;
    let mut server =
        json!({ "type": "stdio", "command": program.path.to_string_lossy(), "args": ["mcp"], "env": {} });
    if let Some(estate) = &program.estate {
        server["env"]["WATCHBILL_HOME"] = json!(estate.to_string_lossy());
    }
    if servers.get(&SERVER).as_ref() != Some(&server) {
        remove_server(&mut servers, receipt);
        servers.add(&SERVER[..1], Some(SERVER[1]), server, receipt)?;
    }
    Ok([settings, servers].into_iter().filter_map(|file| file.change(receipt)).collect())
}

pub fn uninstall(folders: &UserFolders, receipt: &Receipt) -> Result<Vec<Change>> {
    let mut settings = Settings::load(hook_file(folders))?;
    for (event, _) in EVENTS {
        remove(&mut settings, event, receipt);
    }
    settings.prune(&["hooks"], receipt);
    let mut servers = Settings::load(mcp_file(folders))?;
    remove_server(&mut servers, receipt);
    Ok([settings, servers].into_iter().filter_map(|file| file.change(receipt)).collect())
}

fn remove_server(servers: &mut Settings, receipt: &Receipt) {
    servers.remove(&SERVER);
    servers.prune(&SERVER[..1], receipt);
}

/// One of Watchbill's hooks, and where it is in its event's list.
struct Installed {
    group: usize,
    index: usize,
    is_alone: bool,
    entry: Value,
}

fn ours(settings: &Settings, event: &str) -> Vec<Installed> {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut found = Vec::new();
    for (group, value) in list(&settings.get(&["hooks", event]).unwrap_or_default()).iter().enumerate() {
        let hooks = list(&value["hooks"]);
        let is_alone = hooks.len() == 1;
        for (index, entry) in hooks.into_iter().enumerate() {
            if entry["command"].as_str().is_some_and(|command| Program::is_hook_command(command, "claude")) {
                found.push(Installed { group, index, is_alone, entry });
            }
        }
    }
    found
}

fn remove(settings: &mut Settings, event: &str, receipt: &Receipt) {
    // Last first, so that the positions of the rest stay true.
    for hook in ours(settings, event).iter().rev() {
        let path = ["hooks", event, &hook.group.to_string(), "hooks", &hook.index.to_string()];
        settings.remove(if hook.is_alone { &path[..3] } else { &path });
        settings.prune(&path[..2], receipt);
    }
}
