//! A session is `sessions/<folder>/<time>_<id>.jsonl`, or lies right in the folder that `sessionDir` names.

use std::path::{Path, PathBuf};

use super::{settings, switches::located};
use crate::past::{Head, files_in, first_lines, name};
use crate::{fields::Fields, install::UserFolders};

pub fn transcripts(user: &UserFolders) -> Vec<PathBuf> {
    let mut found = files_in(&settings::folder(user).join("sessions"), 1);
    // A relative one starts from each session's own folder, and so can't be found.
    if let Some(moved) = settings::value(&settings::file(user), "sessionDir").as_str()
        && moved.starts_with(['/', '~'])
    {
        found.extend(files_in(&located(user, &user.home, moved), 0));
    }
    found.retain(|it| name(it).ends_with(".jsonl"));
    found
}

pub fn head(path: &Path) -> Option<Head> {
    let first = first_lines(path).next()?;
    let (line, None) = Fields::read(&first) else { return None };
    let (thread, folder, started_at) = (line.label("id")?, line.get("cwd")?, line.get("timestamp")?);
    Some(Head::Session { thread, folder, started_at, commits: Vec::new() })
}
