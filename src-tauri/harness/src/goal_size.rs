//! How large an edit would leave a file named `GOAL.md`. No other edit's text is decoded.

use std::path::{Path, PathBuf};

use serde_json::Value;
use watchbill_core::base::{limits, text};
use watchbill_core::model::project::GOAL_FILE;
use watchbill_gate::patch;

use crate::fields::Fields;

/// For the edit tools that give the whole file or replace parts of it, each in its own spelling.
pub fn after_edit(fields: &Fields, path: &Path) -> Option<usize> {
    let (before, input) = (goal_at(fields, path)?, fields.get::<Value>("tool_input")?);
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(&input), Vec::as_slice);
    edits.iter().try_fold(before.len(), |bytes, edit| {
        let member = |names: &str| names.split(' ').find_map(|name| edit.get(name));
        let size = |names| Some(text::as_typed(member(names)?.as_str()?).len());
        let Some(old) = member("old_string old_str oldText oldString").and_then(Value::as_str) else {
            return size("content file_text");
        };
        let is_everywhere = member("replace_all replaceAll allow_multiple").is_some_and(|it| *it == true);
        let times = if is_everywhere && !old.is_empty() { before.matches(old).count() } else { 1 };
        Some(
            (bytes + times * size("new_string new_str newText newString")?).saturating_sub(times * old.len()),
        )
    })
}

/// For `apply_patch`.
pub fn after_patch(fields: &Fields, patch: &str) -> Option<usize> {
    let (mut bytes, mut is_goals) = (None, false);
    for line in patch.lines() {
        if let Some(path) = patch::paths(line).next() {
            let before = goal_at(fields, Path::new(path));
            is_goals = before.is_some();
            bytes = before.map(|it| if line.contains("*** Update File") { it.len() } else { 0 }).or(bytes);
        } else if let Some(bytes) = bytes.as_mut().filter(|_| is_goals) {
            // A line's sign is as long as its line break.
            match line.chars().next() {
                Some('+') => *bytes += line.len(),
                Some('-') => *bytes = bytes.saturating_sub(line.len()),
                _ => {}
            }
        }
    }
    bytes
}

/// `None` for any other file, and empty if there is none to read.
fn goal_at(fields: &Fields, path: &Path) -> Option<String> {
    let file = path.ends_with(GOAL_FILE).then(|| fields.get::<PathBuf>("cwd"))??.join(path);
    let is_readable = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= limits::EDITED_FILE as u64);
    let read = is_readable.then(|| std::fs::read_to_string(file).ok()).flatten();
    Some(text::as_typed(&read.unwrap_or_default()))
}
