//! A session is `session-state/<id>/events.jsonl`, with its lanes' events among its own.

use std::path::{Path, PathBuf};

use super::settings;
use crate::past::{Head, entries, first_lines, name};
use crate::{fields::Fields, install::UserFolders};

pub const SESSIONS: &str = "session-state";
pub const FILE: &str = "events.jsonl";

/// It makes a session as it opens, and one that was never prompted is no conversation.
pub fn transcripts(user: &UserFolders) -> Vec<PathBuf> {
    let files = entries(&settings::folder(user).join(SESSIONS)).map(|it| it.join(FILE));
    files.filter(|it| it.is_file() && !is_unused(it)).collect()
}

pub fn head(path: &Path) -> Option<Head> {
    let first = first_lines(path).next()?;
    let (line, None) = Fields::read(&first) else { return None };
    let (data, thread) = (line.object("data"), name(path.parent()?).to_owned());
    let context = data.object("context");
    Some(Head::Session {
        thread,
        folder: context.get("cwd")?,
        started_at: data.get("startTime")?,
        commits: context.label("headCommit").into_iter().collect(),
    })
}

/// `/clear` ends a session as leaving does. By then the process that ran this hook holds a new one.
pub fn has_successor(transcript: &Path) -> bool {
    let lock = format!("inuse.{}.lock", std::os::unix::process::parent_id());
    let others = transcript.ancestors().nth(2).into_iter().flat_map(entries).map(|it| it.join(FILE));
    others.filter(|it| it != transcript && it.with_file_name(&lock).exists()).any(|it| is_unused(&it))
}

pub fn is_unused(transcript: &Path) -> bool {
    first_lines(transcript)
        .all(|line| line.starts_with(r#"{"type":"session."#) || line.contains(r#""hookType":"sessionEnd""#))
}
