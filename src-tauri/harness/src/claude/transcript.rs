//! Claude Code's transcript: one JSON object a line.

use std::path::Path;

use serde_json::Value;
use watchbill_core::{
    quota::TurnFailure,
    spend::{Logged, ModelReply, Tokens},
    time::Timestamp,
};

use crate::{fields::Fields, tail::tail};

const INTERRUPTED: &str = "[Request interrupted by user";
/// The error of a turn that a limit has stopped, in its hook and in the transcript.
pub const RATE_LIMIT: &str = "rate_limit";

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

/// A reply's usage is repeated for each block of its content, and the early lines can hold partial counts.
pub fn logged(line: &str) -> Option<Logged> {
    // Most of a transcript is tool output, which is not worth parsing.
    if !line.contains("\"usage\"") && !line.contains("compact_boundary") {
        return None;
    }
    let (line, None) = Fields::read(line) else { return None };
    if line.text("subtype").as_deref() == Some("compact_boundary") {
        return Some(Logged::Compacted);
    }
    if line.text("error").as_deref() == Some(RATE_LIMIT) && line.get("isSidechain") != Some(true) {
        let resets_at = line.object("quotaLimits").get("resetsAt").and_then(Timestamp::from_unix_seconds);
        return Some(Logged::Failed(TurnFailure::Limit { resets_at }, line.get("timestamp")?));
    }
    let message = line.object("message");
    let usage = message.object("usage");
    let count = |name| usage.get::<u32>(name).map_or(0, i64::from);
    let tokens = Tokens {
        input: count("input_tokens"),
        cache_write: count("cache_creation_input_tokens"),
        cache_read: count("cache_read_input_tokens"),
        output: count("output_tokens"),
    };
    // Claude Code writes its own error messages as replies that used nothing.
    let is_reply = line.text("type").as_deref() == Some("assistant") && tokens.total() > 0;
    is_reply.then_some(Logged::Reply(ModelReply {
        id: message.text("id").or_else(|| line.text("uuid"))?,
        model: message.text("model").unwrap_or_else(|| "unknown".to_owned()),
        at: line.get("timestamp"),
        tokens,
        context_window: None,
        fills_context: line.get("isSidechain") != Some(true),
    }))
}

pub fn last_words(transcript: &Path) -> Option<String> {
    tail(transcript)?.lines().rev().find_map(|line| {
        let line =
            Some(Fields::read(line).0).filter(|line| line.text("type").as_deref() == Some("assistant"))?;
        let blocks: Vec<Value> = line.object("message").get("content")?;
        blocks.iter().rev().find_map(|block| block["text"].as_str()).map(String::from)
    })
}

/// No lane event names the tool call that started the lane. A file beside its transcript does.
pub fn spawning_call(transcript: &Path) -> Option<String> {
    Fields::read(&tail(&transcript.with_extension("meta.json"))?).0.text("toolUseId")
}
