//! Watchbill's entries in Claude Code's user settings.

use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};
use watchbill_core::Result;

use crate::install::{Change, Program, Receipt, Settings, UserFolders};

const BEFORE_TOOL_SECONDS: u64 = 3600;
/// What Claude Code allows a command hook that names no timeout.
const DEFAULT_SECONDS: u64 = 600;

/// Each event, with the seconds that its hook may take.
const EVENTS: &[(&str, u64)] = &[
    ("SessionStart", 30),
    ("UserPromptSubmit", 30),
    ("PreToolUse", BEFORE_TOOL_SECONDS),
    ("PostToolUse", 30),
    ("PostToolUseFailure", 30),
    ("PermissionRequest", 30),
    ("Notification", 30),
    ("Stop", 30),
    ("StopFailure", 30),
    ("SubagentStop", 30),
    ("SessionEnd", 30),
];

pub fn folder(folders: &UserFolders) -> PathBuf {
    folders.claude.clone().unwrap_or_else(|| folders.home.join(".claude"))
}

pub fn hook_file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("settings.json")
}

/// The user may have changed the timeout since it was installed, so it is read each time.
pub fn hook_limit(folders: &UserFolders) -> Duration {
    let hooks = Settings::load(hook_file(folders)).map(|settings| ours(&settings, "PreToolUse"));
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
    Ok(settings.change(receipt).into_iter().collect())
}

pub fn uninstall(folders: &UserFolders, receipt: &Receipt) -> Result<Vec<Change>> {
    let mut settings = Settings::load(hook_file(folders))?;
    for (event, _) in EVENTS {
        remove(&mut settings, event, receipt);
    }
    settings.prune(&["hooks"], receipt);
    Ok(settings.change(receipt).into_iter().collect())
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
