//! Watchbill's entries in Codex's user settings. Trusting the hooks is the owner's act, and is never written here.

use std::path::{Path, PathBuf};
use std::time::Duration;

use watchbill_core::Result;
use watchbill_core::model::hook::Moment;

use super::config::Config;
use crate::hook_table::{HookTable, LONG_SECONDS, waiting_event};
use crate::install::{Change, Installation, Program, Receipt, UserFolders};
use crate::{json_settings::Settings, switched_off};

/// The most that Codex allows as a turn or a session is being torn down.
const LAST_SECONDS: u64 = 3;

/// Codex trusts a hook by its command and timeout, so a change here makes every owner trust it again.
const HOOKS: HookTable = HookTable {
    harness: "codex",
    name: None,
    waits_in: Some("PreToolUse"),
    events: &[
        ("SessionStart", 30),
        ("UserPromptSubmit", 30),
        ("PreToolUse", LONG_SECONDS),
        ("PostToolUse", 30),
        ("PermissionRequest", LONG_SECONDS),
        ("PreCompact", 30),
        ("Stop", LONG_SECONDS),
        ("Interrupt", LAST_SECONDS),
        ("SubagentStart", 30),
        ("SubagentStop", 30),
        ("SessionEnd", LAST_SECONDS),
    ],
    superseded: &[],
    unit: Duration::from_secs(1),
    default_limit: Duration::from_secs(600),
};

pub fn folder(folders: &UserFolders) -> PathBuf {
    folders.moved_by(super::HOME).map_or_else(|| folders.home.join(".codex"), PathBuf::from)
}

pub fn hook_file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("hooks.json")
}

pub fn config_file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("config.toml")
}

pub fn installed(folders: &UserFolders) -> Result<Installation> {
    let (hooks, config) = (Settings::load(hook_file(folders))?, Config::load(config_file(folders))?);
    let hook_command = HOOKS.command(&hooks, "PreToolUse");
    let is_one_off =
        HOOKS.places(&hooks).into_iter().any(|place| config.disables(&hook_file(folders), place));
    let switch = config.hook_switch().filter(|(_, is_on)| !is_on).map(|(switch, _)| switch);
    Ok(Installation {
        outdated_events: HOOKS.outdated(&hooks, hook_command.as_deref()),
        hook_command,
        missing_events: HOOKS.missing(&hooks),
        disabled_by: switch.or(is_one_off.then_some("enabled = false under [hooks.state]")),
        mcp_program: config.server_program(),
    })
}

/// A project's `.codex/config.toml` counts in every folder from the checkout's top down, and the nearest decides.
pub fn heeds_hooks_in(_: &UserFolders, folder: &Path) -> Result<()> {
    let depth = folder.ancestors().position(|it| it.join(".git").exists()).unwrap_or(0);
    let mut files = folder.ancestors().take(depth + 1).map(|it| it.join(".codex/config.toml"));
    match files.find_map(|file| Some((Config::load(file.clone()).ok()?.hook_switch()?, file))) {
        Some(((switch, false), file)) => Err(switched_off(super::ID, switch, file.display())),
        _ => Ok(()),
    }
}

pub fn hook_limit(folders: &UserFolders, moment: &Moment) -> Duration {
    HOOKS.limit(Settings::load(hook_file(folders)).ok().as_ref(), waiting_event(moment))
}

pub fn install(folders: &UserFolders, program: &Program, receipt: &mut Receipt) -> Result<Vec<Change>> {
    let mut hooks = Settings::load(hook_file(folders))?;
    HOOKS.install(&mut hooks, program, receipt)?;
    let server = Config::load(config_file(folders))?.with_server(program, receipt)?;
    Ok(hooks.change(receipt).into_iter().chain(server).collect())
}

pub fn uninstall(folders: &UserFolders, receipt: &Receipt) -> Result<Vec<Change>> {
    let mut hooks = Settings::load(hook_file(folders))?;
    HOOKS.uninstall(&mut hooks, receipt);
    let server = Config::load(config_file(folders))?.without_server(receipt)?;
    Ok(hooks.change(receipt).into_iter().chain(server).collect())
}
