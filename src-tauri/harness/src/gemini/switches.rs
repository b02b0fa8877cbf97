//! What keeps Gemini CLI from running its hooks in a folder, or from hearing them.

use std::{env, path::Path};

use serde_json::Value;
use watchbill_core::Result;

use super::settings;
use crate::{install::UserFolders, json_settings::Settings, switched_off};

const SYSTEM: &str = "/etc/gemini-cli/settings.json";
const SANDBOX: &str = "GEMINI_SANDBOX";

/// Its container sandbox has no Watchbill in it, and leaves the project writable.
pub fn leave_hooks_on(folders: &UserFolders, folder: &Path) -> Result<()> {
    let files = [SYSTEM.into(), folder.join(".gemini/settings.json"), settings::file(folders)];
    let read =
        || files.iter().filter_map(|file| Some((file, Settings::load_with_comments(file.clone()).ok()?)));
    // The owner's own switch is part of what is installed.
    let own = settings::file(folders);
    if let Some((file, switch)) = read()
        .filter(|(file, _)| **file != own)
        .find_map(|(file, it)| Some((file.display(), settings::hook_switch(&it)?)))
    {
        return Err(switched_off(super::ID, switch, file));
    }
    let by_setting = || {
        read().find_map(|(file, it)| {
            Some(("tools.sandbox", file.display().to_string(), it.get(&["tools", "sandbox"])?))
        })
    };
    let by_variable = variable(folders, folder).filter(|(_, value)| !value.trim().is_empty());
    match by_variable
        .map(|(place, value)| (SANDBOX, place, value.trim().to_lowercase().into()))
        .or_else(by_setting)
    {
        Some((switch, place, value)) if is_on(&value) => Err(switched_off(super::ID, switch, place)),
        _ => Ok(()),
    }
}

/// Where it is set, and to what. Only the nearest `.env` is read.
fn variable(folders: &UserFolders, folder: &Path) -> Option<(String, String)> {
    if let Ok(value) = env::var(SANDBOX) {
        return Some(("the environment".to_owned(), value));
    }
    let places = folder.ancestors().chain([folders.moved_by(super::HOME).unwrap_or(&folders.home)]);
    let file =
        places.flat_map(|it| [it.join(".gemini/.env"), it.join(".env")]).find(|file| file.is_file())?;
    let text = watchbill_core::base::text::as_typed(&std::fs::read_to_string(&file).ok()?);
    let pairs = dotenvy::from_read_iter(text.as_bytes()).flatten();
    pairs.filter(|(name, _)| name == SANDBOX).last().map(|(_, value)| (file.display().to_string(), value))
}

fn is_on(value: &Value) -> bool {
    match value {
        Value::Object(sandbox) => sandbox.get("enabled") == Some(&true.into()),
        Value::String(word) => !["", "0", "false"].contains(&word.as_str()),
        other => *other == true,
    }
}

/// It runs a hook with `bash -c`, on a socket. That reads `BASH_ENV`, and `~/.bashrc` too where no shell is above it.
/// Elsewhere a refusal exits 0, since Gemini CLI reports any other status as a hook that failed.
pub fn bash_reads_a_file() -> bool {
    env::var_os("BASH_ENV").is_some() || env::var_os("SHLVL").is_some_and(|level| level == "0")
}
