//! Gemini CLI's trusted folders. Anywhere else it loads no hook or MCP server, and still runs a first prompt.

use std::{env, path::Path};

use watchbill_core::{Code, Result};

use super::settings;
use crate::{install::UserFolders, json_settings::Settings};

pub fn heeds_hooks_in(folders: &UserFolders, folder: &Path) -> Result<()> {
    if is_trusted(folders, folder)? {
        return Ok(());
    }
    Err(Code::Refused.because(
        format!("Gemini CLI does not trust {}, so it would run there without Watchbill.", folder.display()),
        "Run `gemini` in that folder once, and choose to trust it.",
    ))
}

fn is_trusted(folders: &UserFolders, folder: &Path) -> Result<bool> {
    if let Some(told) = env::var("GEMINI_CLI_TRUST_WORKSPACE").ok().and_then(|word| word.parse().ok()) {
        return Ok(told);
    }
    if settings::load(folders)?.get(&["security", "folderTrust", "enabled"]) == Some(false.into()) {
        return Ok(true);
    }
    let usual = || settings::folder(folders).join("trustedFolders.json");
    let file = env::var_os("GEMINI_CLI_TRUSTED_FOLDERS_PATH").map_or_else(usual, Into::into);
    let rules = Settings::load_with_comments(file)?.get(&[]).unwrap_or_default();
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = real(folder);
    let covering = rules.as_object().into_iter().flatten().filter(|(path, level)| {
        let path = Path::new(path);
        let top = path.parent().filter(|_| *level == "TRUST_PARENT").unwrap_or(path);
        folder.starts_with(real(top))
    });
    let nearest = covering.max_by_key(|(path, _)| path.len());
    Ok(nearest.is_some_and(|(_, level)| level == "TRUST_FOLDER" || level == "TRUST_PARENT"))
}
