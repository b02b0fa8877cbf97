//! A session is `tmp/<project>/chats/session-….jsonl`, and its subagents are in `chats/<its id>/`. No line names the
//! folder: `tmp/<project>/.project_root` does.

use std::path::{Path, PathBuf};

use super::settings;
use crate::past::{Head, entries, files_in, first_lines, name};
use crate::{fields::Fields, install::UserFolders};

/// Older versions' `.json` files are among them, so that they are counted as unread.
pub fn transcripts(user: &UserFolders) -> Vec<PathBuf> {
    let chats = entries(&settings::folder(user).join("tmp")).flat_map(|it| files_in(&it.join("chats"), 1));
    chats.filter(|it| it.extension().is_some_and(|end| end == "jsonl" || end == "json")).collect()
}

pub fn head(path: &Path) -> Option<Head> {
    let first = first_lines(path).next()?;
    let (line, None) = Fields::read(&first) else { return None };
    let (thread, holder) = (line.label("sessionId")?, path.parent()?);
    if name(holder) != "chats" {
        return Some(Head::Lane { thread, parent: name(holder).to_owned() });
    }
    let marker = Some(holder.with_file_name(".project_root")).filter(|it| it.is_file())?;
    let folder = first_lines(&marker).next()?.into();
    Some(Head::Session { thread, folder, started_at: line.get("startTime")?, commits: Vec::new() })
}
