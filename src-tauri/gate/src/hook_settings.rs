//! The files from which an agent CLI takes settings that can turn its hooks off, or point them at another estate.
//!
//! A CLI reads them from the folder that it starts in, or from one above, so they count wherever they lie.

use std::path::{Path, PathBuf};

use crate::shell::normalise;
use watchbill_base::frame::Framed;

/// Each CLI's folder, and the files in it.
pub const FILES: &[(&str, &[&str])] = &[
    (".claude", &["settings.json", "settings.local.json"]),
    (".codex", &["config.toml", "hooks.json"]),
    (".gemini", &["settings.json", ".env"]),
];
/// Codex lays `NAME.config.toml` over its settings when it is started with the profile NAME.
const CODEX_PROFILE: &str = ".config.toml";

/// By the CLIs that heed them, the variables that skip their hooks or have them read other settings.
pub(super) const VARIABLES: &[(&str, &str)] = &[
    ("claude codex gemini", "HOME WATCHBILL_HOME XDG_DATA_HOME"),
    ("claude", "CLAUDE_CONFIG_DIR CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE"),
    ("codex", "CODEX_HOME"),
    (
        "gemini",
        "GEMINI_SANDBOX GEMINI_CLI_HOME GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_SYSTEM_DEFAULTS_PATH",
    ),
];

/// Each file's path from the folder in which a CLI starts.
pub fn relative_paths() -> impl Iterator<Item = String> {
    FILES.iter().flat_map(|(folder, files)| files.iter().map(move |file| format!("{folder}/{file}")))
}

/// Case is ignored, as some file systems ignore it.
fn last_name(path: Option<&Path>) -> String {
    path.and_then(Path::file_name).unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

pub fn is_file(path: &Path) -> bool {
    let (folder, name) = (last_name(path.parent()), last_name(Some(path)));
    FILES.iter().any(|(own, files)| *own == folder && files.contains(&name.as_str()))
        || folder == ".codex" && name.ends_with(CODEX_PROFILE)
}

pub fn is_folder(path: &Path) -> bool {
    let name = last_name(Some(path));
    FILES.iter().any(|(folder, _)| *folder == name)
}

/// Refuses a write to one of them. `files` are both as typed and resolved, since either can hide the other's name.
/// `linked` are the files that links with such names lead to.
pub fn guard<'a>(mut files: impl Iterator<Item = &'a PathBuf>, linked: &[PathBuf]) -> Option<Framed> {
    let file = files.find(|file| is_file(&normalise(file)) || linked.contains(file))?;
    Some(Framed::say(&format!(
        "refused. {} can turn Watchbill's hooks off. If it must change, ask the owner.",
        file.display()
    )))
}

/// Whether settings with this text, given to Claude Code as it starts, can turn its hooks off or redirect them.
pub fn turns_hooks_off(settings: &str) -> bool {
    let variables = VARIABLES.iter().flat_map(|(_, names)| names.split(' '));
    let mut keys = variables.chain(["disableAllHooks", "allowManagedHooksOnly"]);
    keys.any(|key| settings.split(|it: char| !it.is_alphanumeric() && it != '_').any(|word| word == key))
}
