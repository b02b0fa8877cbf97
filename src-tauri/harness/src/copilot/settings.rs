//! Watchbill's entries in Copilot CLI's settings: a file of its own among the user's hooks, and the MCP server.

use std::path::{Path, PathBuf};
use std::{env, time::Duration};

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::model::hook::Moment;

use crate::hook_table::{HookTable, LONG_SECONDS, waiting_event};
use crate::install::{Change, Installation, Program, Receipt, UserFolders};
use crate::{json_settings::Settings, server_entry, switched_off};

pub const SERVERS: &str = "mcp-config.json";
const FOLDER: &str = ".copilot";
const MANAGED: &str = "/etc/github-copilot/managed-settings.json";
const SWITCH: &str = "disableAllHooks";
const IN_PROJECT: [&str; 4] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
];

const HOOKS: HookTable = HookTable {
    harness: "copilot",
    name: None,
    waits_in: None,
    events: &[
        ("SessionStart", 30),
        ("UserPromptSubmit", 30),
        ("PreToolUse", LONG_SECONDS),
        ("PostToolUse", 30),
        ("PostToolUseFailure", 30),
        ("Notification", 30),
        ("Stop", LONG_SECONDS),
        ("SubagentStop", 30),
        ("SessionEnd", 30),
    ],
    superseded: &[],
    unit: Duration::from_secs(1),
    default_limit: Duration::from_secs(30),
};

pub fn folder(folders: &UserFolders) -> PathBuf {
    folders.moved_by(super::HOME).map_or_else(|| folders.home.join(FOLDER), PathBuf::from)
}

/// That of the Copilot CLI that has run this hook.
pub fn own_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).and_then(|it| std::path::absolute(it).ok());
    variable(super::HOME).or_else(|| Some(variable("HOME")?.join(FOLDER)))
}

pub fn hook_folder(folders: &UserFolders) -> PathBuf {
    folder(folders).join("hooks")
}

fn switch_file(folders: &UserFolders) -> PathBuf {
    folder(folders).join("settings.json")
}

fn hooks(folders: &UserFolders) -> Result<Settings> {
    Settings::load(hook_folder(folders).join("watchbill.json"))
}

fn servers(folders: &UserFolders) -> Result<Settings> {
    Settings::load_with_comments(folder(folders).join(SERVERS))
}

fn is_on(switch: &str, file: &Path) -> bool {
    Settings::load_with_comments(file.to_owned()).is_ok_and(|it| it.get(&[switch]) == Some(json!(true)))
}

pub fn installed(folders: &UserFolders) -> Result<Installation> {
    let hooks = hooks(folders)?;
    let hook_command = HOOKS.command(&hooks, "PreToolUse");
    let is_off = hooks.get(&[SWITCH]) == Some(json!(true)) || is_on(SWITCH, &switch_file(folders));
    Ok(Installation {
        outdated_events: HOOKS.outdated(&hooks, hook_command.as_deref()),
        hook_command,
        missing_events: HOOKS.missing(&hooks),
        disabled_by: is_off.then_some(SWITCH),
        mcp_program: server_entry::program(&servers(folders)?),
    })
}

/// It obeys the switch in a repository's Claude Code settings too.
pub fn heeds_hooks_in(_: &UserFolders, folder: &Path) -> Result<()> {
    let switches = IN_PROJECT.map(|file| (SWITCH, folder.join(file)));
    let mut all = switches.into_iter().chain([("allowManagedHooksOnly", MANAGED.into())]);
    all.find(|(switch, file)| is_on(switch, file))
        .map_or(Ok(()), |(switch, file)| Err(switched_off(super::ID, switch, file.display())))
}

/// A call runs once its hook has timed out, so the shorter counts where a timeout is given by both of its names.
pub fn hook_limit(folders: &UserFolders, moment: &Moment) -> Duration {
    let (event, Ok(hooks)) = (waiting_event(moment), hooks(folders)) else { return HOOKS.default_limit };
    let by_other_name = |(_, group, index): (&str, usize, usize)| {
        let path = ["hooks", event, &group.to_string(), "hooks", &index.to_string(), "timeoutSec"];
        Duration::try_from_secs_f64(hooks.get(&path)?.as_f64()?).ok()
    };
    let places = HOOKS.places(&hooks).into_iter().filter(|it| it.0 == event);
    places.filter_map(by_other_name).fold(HOOKS.limit(Some(&hooks), event), Duration::min)
}

pub fn install(folders: &UserFolders, program: &Program, receipt: &mut Receipt) -> Result<Vec<Change>> {
    let mut hooks = hooks(folders)?;
    if hooks.get(&["version"]).is_none() {
        hooks.add(&[], Some("version"), json!(1), receipt)?;
    }
    HOOKS.install(&mut hooks, program, receipt)?;
    // Its bash would read that file first, and it ignores a refusal that anything was printed ahead of.
    for (event, group, index) in HOOKS.places(&hooks) {
        let path = ["hooks", event, &group.to_string(), "hooks", &index.to_string(), "env", "BASH_ENV"];
        match hooks.get(&path) {
            Some(_) => hooks.set(&path, json!("")),
            None => hooks.add(&path[..6], Some(path[6]), json!(""), receipt)?,
        }
    }
    let mut servers = servers(folders)?;
    // A report waits for the project's checks, and a question for the owner.
    let server = json!({
        "type": "stdio",
        "command": program.path.to_string_lossy(),
        "args": ["mcp"],
        "tools": ["*"],
        "timeout": LONG_SECONDS * 1000,
    });
    server_entry::install(&mut servers, server, program, receipt)?;
    Ok([hooks, servers].into_iter().filter_map(|file| file.change(receipt)).collect())
}

pub fn uninstall(folders: &UserFolders, receipt: &Receipt) -> Result<Vec<Change>> {
    let (mut hooks, mut servers) = (hooks(folders)?, servers(folders)?);
    HOOKS.uninstall(&mut hooks, receipt);
    if hooks.get(&["hooks"]).is_none() {
        hooks.remove(&["version"]);
    }
    server_entry::uninstall(&mut servers, receipt);
    Ok([hooks, servers].into_iter().filter_map(|file| file.change(receipt)).collect())
}
