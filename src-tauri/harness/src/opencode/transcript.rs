//! Where OpenCode keeps its sessions, and what their rows say of usage.

use std::path::{Path, PathBuf};

use watchbill_core::model::spend::{Logged, ModelReply, Request, Tokens};

use super::database;
use crate::conversation::find_near_end;
use crate::install::{DATA_HOME, UserFolders};
use crate::{fields::Fields, past::entries, past::name};

/// A database that can't be read stands for its sessions, so that it is counted as skipped.
pub fn all(user: &UserFolders) -> Vec<PathBuf> {
    let data = user.moved_by(DATA_HOME).map_or_else(|| user.home.join(".local/share"), Path::to_owned);
    let files = entries(&data.join("opencode")).filter(|it| name(it).ends_with(".db"));
    files.flat_map(|it| database::sessions(&it, false).unwrap_or_else(|| vec![it])).collect()
}

/// Each request to a model ends in a part that counts it. OpenCode's own totals are the sums of those.
pub fn logged(line: &str) -> Option<Logged> {
    let (line, None) = Fields::read(line) else { return None };
    if line.text("type")? == "compaction" {
        return Some(Logged::Compacted);
    }
    let used = line.object("part").object("tokens");
    let count = |fields: &Fields, name| fields.get::<u32>(name).map_or(0, i64::from);
    let tokens = Tokens {
        input: count(&used, "input"),
        cache_write: count(&used.object("cache"), "write"),
        cache_read: count(&used.object("cache"), "read"),
        output: count(&used, "output") + count(&used, "reasoning"),
    };
    (tokens.total() > 0 && line.get("is_copied") != Some(1)).then_some(Logged::Reply(ModelReply {
        id: line.label("id")?,
        model: line.label("model").unwrap_or_else(|| "unknown".to_owned()),
        at: line.get("timestamp"),
        usage: Request::from(tokens).into(),
        context_window: None,
        fills_context: line.get("is_summary") != Some(1),
    }))
}

pub fn last_words(transcript: &Path) -> Option<String> {
    find_near_end(transcript, u64::MAX, |line| {
        let (line, _) = Fields::read(&line);
        let is_said = line.text("role")? == "assistant" && line.text("type")? == "text";
        is_said.then(|| line.object("part").text("text"))?
    })
}
