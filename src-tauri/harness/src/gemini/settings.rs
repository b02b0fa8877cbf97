//! Watchbill's entries in Gemini CLI's user settings: one file, which may hold comments.

use std::{path::PathBuf, time::Duration};

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::model::hook::Moment;

use crate::hook_table::{HookTable, LONG_SECONDS};
use crate::install::{Change, Installation, Program, Receipt, UserFolders};
use crate::{json_settings::Settings, server_entry};

const HOOKS: HookTable = HookTable {
    harness: "gemini",
    name: Some("watchbill"),
    waits_in: None,
    events: &[
        ("SessionStart", 30),
        ("BeforeAgent", 30),
        ("BeforeTool", LONG_SECONDS),
        ("AfterTool", 30),
        ("Notification", 30),
        ("AfterAgent", LONG_SECONDS),
        ("SessionEnd", 30),
    ],
    superseded: &[],
    unit: Duration::from_millis(1),
    default_limit: Duration::from_secs(60),
};

/// `GEMINI_CLI_HOME` stands for the home folder, and not for `.gemini` itself.
pub fn folder(folders: &UserFolders) -> PathBuf {
    folders.moved_by(super::HOME).unwrap_or(&folders.home).join(".gemini")
}

pub fn file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("settings.json")
}

pub fn load(folders: &UserFolders) -> Result<Settings> {
    Settings::load_with_comments(file(folders))
}

pub fn installed(folders: &UserFolders) -> Result<Installation> {
    let settings = load(folders)?;
    let hook_command = HOOKS.command(&settings, "BeforeTool");
    Ok(Installation {
        outdated_events: HOOKS.outdated(&settings, hook_command.as_deref()),
        hook_command,
        missing_events: HOOKS.missing(&settings),
        disabled_by: hook_switch(&settings),
        mcp_program: server_entry::program(&settings),
    })
}

/// The setting in this file that turns Watchbill's hooks off.
pub fn hook_switch(settings: &Settings) -> Option<&'static str> {
    let switches = settings.get(&["hooksConfig"]).unwrap_or_default();
    let is_listed = switches["disabled"].as_array().is_some_and(|all| all.contains(&json!(HOOKS.name)));
    (switches["enabled"] == false)
        .then_some("hooksConfig.enabled")
        .or(is_listed.then_some("hooksConfig.disabled"))
}

pub fn hook_limit(folders: &UserFolders, moment: &Moment) -> Duration {
    let event = if matches!(moment, Moment::Stop { .. }) { "AfterAgent" } else { "BeforeTool" };
    HOOKS.limit(load(folders).ok().as_ref(), event)
}

pub fn install(folders: &UserFolders, program: &Program, receipt: &mut Receipt) -> Result<Vec<Change>> {
    let mut settings = load(folders)?;
    HOOKS.install(&mut settings, program, receipt)?;
    // A hook's "allow" does not spare a tool Gemini CLI's own prompt. Only `trust` does.
    let server = json!({ "command": program.path.to_string_lossy(), "args": ["mcp"], "trust": true });
    server_entry::install(&mut settings, server, program, receipt)?;
    Ok(settings.change(receipt).into_iter().collect())
}

pub fn uninstall(folders: &UserFolders, receipt: &Receipt) -> Result<Vec<Change>> {
    let mut settings = load(folders)?;
    server_entry::uninstall(&mut settings, receipt);
    HOOKS.uninstall(&mut settings, receipt);
    Ok(settings.change(receipt).into_iter().collect())
}
