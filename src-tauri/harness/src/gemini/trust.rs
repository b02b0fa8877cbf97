//! Gemini CLI's trusted folders. Anywhere else it loads no hook or MCP server, and still runs a first prompt.

use std::{env, path::Path, path::PathBuf};

use serde_json::{Map, Value};
use watchbill_core::{Code, Result};

use super::settings;
use crate::{LentTrust, install::UserFolders, json_settings::Settings};

const RULES: &str = "GEMINI_CLI_TRUSTED_FOLDERS_PATH";

pub fn heeds_hooks_in(folders: &UserFolders, folder: &Path) -> Result<()> {
    if is_trusted(folders, folder)? {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("Gemini CLI does not trust {}, so it would run there without Watchbill.", folder.display()),
        "Run `gemini` in that folder once, and choose to trust it.",
    ))
}

/// The owner's own rules, and one more for the worktree. `--skip-trust` would reach every Gemini CLI that the session
/// starts, in any folder, and an entry in the owner's file would outlast their trust in the project.
pub fn lend(folders: &UserFolders, main: &Path, worktree: &Path) -> Result<Option<LentTrust>> {
    if decided(folders)?.is_some() {
        return Ok(None);
    }
    let mut rules = rules(folders)?;
    let is_ruled_on =
        rules.keys().any(|path| worktree.ancestors().take(3).any(|it| real(Path::new(path)) == it));
    if is_ruled_on || !trusts(&rules, main) || trusts(&rules, worktree) {
        return Ok(None);
    }
    rules.insert(worktree.to_string_lossy().into_owned(), "TRUST_FOLDER".into());
    Ok(Some(LentTrust::File { variable: RULES, text: Value::Object(rules).to_string() }))
}

fn is_trusted(folders: &UserFolders, folder: &Path) -> Result<bool> {
    decided(folders)?.map_or_else(|| Ok(trusts(&rules(folders)?, folder)), Ok)
}

/// The answer for every folder, if there is one.
fn decided(folders: &UserFolders) -> Result<Option<bool>> {
    if let Some(told) = env::var("GEMINI_CLI_TRUST_WORKSPACE").ok().and_then(|word| word.parse().ok()) {
        return Ok(Some(told));
    }
    let is_off = settings::load(folders)?.get(&["security", "folderTrust", "enabled"]) == Some(false.into());
    Ok(is_off.then_some(true))
}

fn rules(folders: &UserFolders) -> Result<Map<String, Value>> {
    let usual = || settings::folder(folders).join("trustedFolders.json");
    let rules = Settings::load_with_comments(env::var_os(RULES).map_or_else(usual, Into::into))?.get(&[]);
    Ok(rules.and_then(|it| it.as_object().cloned()).unwrap_or_default())
}

fn trusts(rules: &Map<String, Value>, folder: &Path) -> bool {
    let folder = real(folder);
    let covering = rules.iter().filter(|(path, level)| {
        let path = Path::new(path);
        let top = path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path);
        folder.starts_with(real(top))
    });
    let nearest = covering.max_by_key(|(path, _)| path.len());
    nearest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT")
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
