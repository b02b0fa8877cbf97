//! A thread is `sessions/YYYY/MM/DD/rollout-….jsonl` until it is archived. Its first line says whose it is.

use std::path::{Path, PathBuf};

use super::settings;
use crate::past::{Head, files_in, first_lines, name};
use crate::{fields::Fields, install::UserFolders};

/// Compressed rollouts are among them, so that they are counted as unread.
pub fn transcripts(user: &UserFolders) -> Vec<PathBuf> {
    let folders = ["sessions", "archived_sessions"].map(|it| settings::folder(user).join(it));
    folders.iter().flat_map(|it| files_in(it, 3)).filter(|it| name(it).starts_with("rollout-")).collect()
}

pub fn head(path: &Path) -> Option<Head> {
    let first = first_lines(path).next()?;
    let (line, None) = Fields::read(&first) else { return None };
    line.text("type").filter(|kind| kind == "session_meta")?;
    let meta = line.object("payload");
    let thread = meta.label("id")?;
    let spawn = meta.object("source").object("subagent").object("thread_spawn");
    Some(match spawn.label("parent_thread_id").or(meta.label("parent_thread_id")) {
        Some(parent) => Head::Lane { thread, parent },
        None => Head::Session {
            thread,
            folder: meta.get("cwd")?,
            commits: meta.object("git").label("commit_hash").into_iter().collect(),
            started_at: meta.get("timestamp").or(line.get("timestamp"))?,
        },
    })
}
