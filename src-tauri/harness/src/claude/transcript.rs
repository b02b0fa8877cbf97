//! Claude Code's transcript: one JSON object a line.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use serde_json::Value;
use watchbill_core::time::Timestamp;

use crate::fields::Fields;

const TAIL_BYTES: u64 = 128 * 1024;
const INTERRUPTED: &str = "[Request interrupted by user";

/// Esc fires no hook. Its only trace is a message that Claude Code adds in the user's name.
pub fn interrupted(transcript: &Path, since: Timestamp) -> bool {
    let Some(tail) = tail(transcript) else { return false };
    let mut lines = tail.lines().rev().map(|line| Fields::read(line).0);
    let is_message = |line: &Fields| {
        matches!(line.text("type").as_deref(), Some("user" | "assistant"))
            && line.get("isSidechain") != Some(true)
    };
    lines.find(is_message).is_some_and(|last| {
        let content: Value = last.object("message").get("content").unwrap_or_default();
        let text =
            content.as_array().and_then(|blocks| blocks.last()).map_or(&content, |block| &block["text"]);
        last.text("type").as_deref() == Some("user")
            && text.as_str().is_some_and(|text| text.starts_with(INTERRUPTED))
            && last.get::<Timestamp>("timestamp").is_none_or(|at| at >= since)
    })
}

fn tail(path: &Path) -> Option<String> {
    let length = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let mut file = File::open(path).ok()?;
    file.seek(SeekFrom::Start(length.saturating_sub(TAIL_BYTES))).ok()?;
    let mut bytes = Vec::new();
    file.take(TAIL_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}
