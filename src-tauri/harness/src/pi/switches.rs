//! What keeps Pi from loading Watchbill's extension.

use std::path::{Path, PathBuf};

use watchbill_core::Result;
use watchbill_gate::{matches_wildcards, normalise};

use super::settings;
use crate::{install::UserFolders, past::name, switched_off};

/// In the owner's own files.
pub fn own(user: &UserFolders) -> Option<&'static str> {
    let (base, folder, file) =
        (settings::folder(user), settings::extensions(user), settings::extension(user));
    let entries = entries(&settings::file(user));
    let marked = |sign| entries.iter().filter_map(move |it| it.strip_prefix(sign));
    let is_named = |sign| marked(sign).any(|it| located(user, &base, it) == file);
    let is_excluded =
        marked('!').any(|it| matches(it, name(&file)) || matches(located(user, &base, it), &file));
    if is_named('-') || is_excluded && !is_named('+') {
        return Some("An entry of \"extensions\"");
    }
    // Either makes the whole folder one extension, and nothing else in it is loaded.
    if ["index.ts", "index.js"].iter().any(|it| folder.join(it).exists()) {
        return Some("An index file in the folder of extensions");
    }
    if settings::value(&folder.join("package.json"), "pi")["extensions"][0].is_string() {
        return Some("\"pi.extensions\" in extensions/package.json");
    }
    let rules = [".gitignore", ".ignore", ".fdignore"]
        .map(|it| std::fs::read_to_string(folder.join(it)).unwrap_or_default())
        .join("\n");
    let last = rules.lines().rfind(|it| matches(it.trim().trim_start_matches(['!', '/']), name(&file)));
    last.filter(|it| !it.starts_with('!'))
        .map(|_| "An ignore rule for watchbill.ts in the folder of extensions")
}

/// A project that lists one of the owner's extensions as its own can then filter it out.
pub fn heeds_hooks_in(user: &UserFolders, folder: &Path) -> Result<()> {
    let (file, ours) = (folder.join(settings::PROJECT), settings::extension(user));
    let is_filter = |entry: &String| entry.starts_with(['!', '-']) || entry.contains(['*', '?']);
    let entries = entries(&file);
    let is_listed = entries.iter().any(|it| ours.starts_with(located(user, &folder.join(".pi"), it)));
    match is_listed && entries.iter().any(is_filter) {
        true => Err(switched_off(super::ID, "\"extensions\"", file.display())),
        false => Ok(()),
    }
}

fn entries(file: &Path) -> Vec<String> {
    serde_json::from_value(settings::value(file, "extensions")).unwrap_or_default()
}

pub fn located(user: &UserFolders, base: &Path, entry: &str) -> PathBuf {
    let path = Path::new(entry.strip_prefix("file://").unwrap_or(entry));
    normalise(&path.strip_prefix("~").map_or_else(|_| base.join(path), |rest| user.home.join(rest)))
}

fn matches(pattern: impl AsRef<Path>, path: impl AsRef<Path>) -> bool {
    let letters = |it: &Path| it.to_string_lossy().replace("**/", "*").chars().collect::<Vec<_>>();
    matches_wildcards(&letters(pattern.as_ref()), &letters(path.as_ref()))
}
