//! A session is `projects/<folder>/<id>.jsonl`. Its lanes are `agent-<id>.jsonl`, under `<id>/subagents/` or, in
//! older versions, beside it. A workflow's are further down, in `workflows/<run>/`.

use std::path::{Path, PathBuf};

use super::settings;
use crate::past::{Head, entries, files_in, first_lines, name};
use crate::{fields::Fields, install::UserFolders};

pub const LANE: &str = "agent-";

pub fn transcripts(user: &UserFolders) -> Vec<PathBuf> {
    let within = |path: PathBuf| {
        if path.is_file() {
            return vec![path];
        }
        files_in(&path.join("subagents"), 2).into_iter().filter(|it| name(it).starts_with(LANE)).collect()
    };
    let projects = entries(&settings::folder(user).join("projects"));
    projects.flat_map(|it| entries(&it)).flat_map(within).filter(|it| name(it).ends_with(".jsonl")).collect()
}

pub fn head(path: &Path) -> Option<Head> {
    // A fork's first lines can carry its parent's id, so the file's name is the one to trust.
    let thread = name(path).strip_suffix(".jsonl")?.to_owned();
    if let Some(session) = path.ancestors().take(4).find(|it| name(it) == "subagents").and_then(Path::parent)
    {
        return Some(Head::Lane { thread, parent: name(session).to_owned() });
    }
    // A fork can have lines of its own, which name no folder, before those that it copied with their times.
    let mut started_at = None;
    first_lines(path).find_map(|line| {
        let (line, None) = Fields::read(&line) else { return None };
        started_at = started_at.or(line.get("timestamp"));
        let thread = thread.clone();
        Some(if thread.starts_with(LANE) {
            Head::Lane { thread, parent: line.label("sessionId")? }
        } else {
            let (folder, started_at): (PathBuf, _) = (line.get("cwd")?, started_at?);
            let commits = if folder.exists() { Vec::new() } else { recent_commits(path).unwrap_or_default() };
            Head::Session { thread, folder, started_at, commits }
        })
    })
}

/// Claude Code tells its model of the newest few, one a line, each with its subject.
fn recent_commits(path: &Path) -> Option<Vec<String>> {
    let status = first_lines(path)
        .filter(|line| line.contains("gitStatus"))
        .find_map(|line| Fields::read(&line).0.object("attachment").object("context").text("gitStatus"))?;
    let (_, log) = status.split_once("\nRecent commits:\n")?;
    Some(log.lines().filter_map(|line| line.split(' ').next()).map(String::from).collect())
}
