//! Secrets on the lines that a change adds.

use super::{FileChange, Finding, paths};
use crate::secret;
use std::collections::HashSet;

/// The findings say where a secret is, and never what it is.
pub fn added_secrets(change: &FileChange) -> Vec<Finding> {
    let had: HashSet<&str> = change.before.lines().map(str::trim).collect();
    let name = paths::file_name(change.name());
    let is_sample = ["example", "sample", "template", "dist"].iter().any(|word| name.contains(word));
    let is_env = (name.starts_with(".env") || name.ends_with(".env")) && !is_sample;
    let lines: Vec<&str> = change.after.trim_start_matches('\u{feff}').lines().map(str::trim).collect();
    let what = |at: usize| {
        let line = lines[at];
        // A key's body follows its header, after two more lines if it is encrypted.
        let opens_key = line.contains("PRIVATE KEY") && line.contains("BEGIN");
        let body = lines[at + 1..].iter().take(4).find(|next| {
            opens_key
                && secret::is_key_line(next.trim_matches(['"', '\'', ',', '+', ' ']).trim_end_matches("\\n"))
        });
        if body.is_some_and(|body| !had.contains(body)) {
            Some("a private key was added")
        } else if had.contains(line) {
            None
        } else if secret::holds_one(line) {
            Some("what looks like a secret was added")
        } else {
            (is_env && secret::sets_one(line)).then_some("a secret's value was added to an environment file")
        }
    };
    (0..lines.len()).filter_map(|at| Some(change.finding(Some(at as u32 + 1), what(at)?))).collect()
}
