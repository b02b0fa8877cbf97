//! Watchbill's entries in Claude Code's user settings.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::model::hook::Moment;

use crate::hook_table::{HookTable, LONG_SECONDS, waiting_event};
use crate::install::{Change, Installation, Program, Receipt, UserFolders};
use crate::{json_settings::Settings, server_entry, switched_off};

const MANAGED: &str = "/etc/claude-code/managed-settings.json";

const HOOKS: HookTable = HookTable {
    harness: "claude",
    name: None,
    waits_in: Some("PreToolUse"),
    events: EVENTS,
    superseded: &[("PermissionRequest", 30)],
    unit: Duration::from_secs(1),
    default_limit: Duration::from_secs(600),
};

const EVENTS: &[(&str, u64)] = &[
    ("SessionStart", 30),
    ("UserPromptSubmit", 30),
    ("PreToolUse", LONG_SECONDS),
    ("PostToolUse", 30),
    ("PostToolUseFailure", 30),
    ("PermissionRequest", LONG_SECONDS),
    ("Notification", 30),
    ("PreCompact", 30),
    ("Stop", LONG_SECONDS),
    ("StopFailure", 30),
    ("SubagentStart", 30),
    ("SubagentStop", 30),
    ("SessionEnd", 30),
];

pub fn folder(folders: &UserFolders) -> PathBuf {
    folders.moved_by(super::HOME).map_or_else(|| folders.home.join(".claude"), PathBuf::from)
}

pub fn hook_file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("settings.json")
}

fn mcp_file(folders: &UserFolders) -> PathBuf {
    folders.moved_by(super::HOME).unwrap_or(&folders.home).join(".claude.json")
}

pub fn installed(folders: &UserFolders) -> Result<Installation> {
    let settings = Settings::load(hook_file(folders))?;
    let servers = Settings::load(mcp_file(folders))?;
    let hook_command = HOOKS.command(&settings, "PreToolUse");
    Ok(Installation {
        outdated_events: HOOKS.outdated(&settings, hook_command.as_deref()),
        hook_command,
        missing_events: HOOKS.missing(&settings),
        disabled_by: Some("disableAllHooks").filter(|switch| settings.get(&[switch]) == Some(json!(true))),
        mcp_program: server_entry::program(&servers),
    })
}

/// An organisation's settings come first, and then a project's. The first that sets a switch decides it.
pub fn heeds_hooks_in(_: &UserFolders, folder: &Path) -> Result<()> {
    let files =
        [MANAGED.into(), folder.join(".claude/settings.local.json"), folder.join(".claude/settings.json")];
    let settings: Vec<_> =
        files.iter().filter_map(|file| Some((file, Settings::load(file.clone()).ok()?))).collect();
    let is_on = |switch: &'static str| {
        let heard =
            settings.iter().filter(|(file, _)| switch == "disableAllHooks" || *file == Path::new(MANAGED));
        let (file, value) = heard.filter_map(|(file, it)| Some((file, it.get(&[switch])?))).next()?;
        (value == true).then(|| switched_off(super::ID, switch, file.display()))
    };
    ["disableAllHooks", "allowManagedHooksOnly"].into_iter().find_map(is_on).map_or(Ok(()), Err)
}

/// Each value of `crossSessionInbound` that bears on a session in this checkout.
pub fn inbound(folders: &UserFolders, checkout: &Path) -> Vec<String> {
    let value =
        |file: PathBuf| Some(Settings::load(file).ok()?.get(&["crossSessionInbound"])?.as_str()?.to_owned());
    let local = [".claude/settings.json", ".claude/settings.local.json"].map(|name| checkout.join(name));
    // A project's own settings can only tighten it.
    let tightened = local.into_iter().filter_map(value).filter(|it| it != "accept");
    [MANAGED.into(), hook_file(folders)].into_iter().filter_map(value).chain(tightened).collect()
}

pub fn hook_limit(folders: &UserFolders, moment: &Moment) -> Duration {
    HOOKS.limit(Settings::load(hook_file(folders)).ok().as_ref(), waiting_event(moment))
}

pub fn install(folders: &UserFolders, program: &Program, receipt: &mut Receipt) -> Result<Vec<Change>> {
    let mut settings = Settings::load(hook_file(folders))?;
    HOOKS.install(&mut settings, program, receipt)?;
    let mut servers = Settings::load(mcp_file(folders))?;
    let server =
        json!({ "type": "stdio", "command": program.path.to_string_lossy(), "args": ["mcp"], "env": {} });
    server_entry::install(&mut servers, server, program, receipt)?;
    Ok([settings, servers].into_iter().filter_map(|file| file.change(receipt)).collect())
}

pub fn uninstall(folders: &UserFolders, receipt: &Receipt) -> Result<Vec<Change>> {
    let mut settings = Settings::load(hook_file(folders))?;
    HOOKS.uninstall(&mut settings, receipt);
    let mut servers = Settings::load(mcp_file(folders))?;
    server_entry::uninstall(&mut servers, receipt);
    Ok([settings, servers].into_iter().filter_map(|file| file.change(receipt)).collect())
}
