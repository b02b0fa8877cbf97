//! Claude Code's transcript: one JSON object a line.

use std::path::Path;

use serde_json::{Value, value::RawValue};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::quota::TurnFailure;
use watchbill_core::model::spend::{Counts, Logged, ModelReply, Request, Service, Speed, Tokens, Usage};

use crate::{fields::Fields, tail::tail};

pub const INTERRUPTED: &str = "[Request interrupted by user";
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
    let usage = usage(&message.object("usage"));
    // Claude Code writes its own error messages as replies that used nothing.
    let is_reply = line.text("type").as_deref() == Some("assistant") && usage.total() > 0;
    is_reply.then_some(Logged::Reply(ModelReply {
        id: message.text("id").or_else(|| line.text("uuid"))?,
        model: message.text("model").unwrap_or_else(|| "unknown".to_owned()),
        at: line.get("timestamp"),
        usage,
        context_window: None,
        fills_context: line.get("isSidechain") != Some(true),
    }))
}

/// A reply that consulted an advisor lists its passes. Its own counts sum the replying model's, and omit the advisor's.
fn usage(logged: &Fields) -> Usage {
    let speed = if logged.text("speed").as_deref() == Some("fast") { Speed::Fast } else { Speed::Standard };
    let service = Service { speed, is_us_only: logged.text("inference_geo").as_deref() == Some("us") };
    let whole = counts(logged);
    let (mut own, mut advice) = (Vec::new(), Vec::new());
    for pass in logged.get::<Vec<Box<RawValue>>>("iterations").unwrap_or_default() {
        let (pass, _) = Fields::read(pass.get());
        match pass.text("type").as_deref() {
            Some("message") => own.push(counts(&pass)),
            Some("advisor_message") => advice.push(Request {
                counts: counts(&pass),
                service: Service { speed: Speed::Standard, ..service },
                advisor: Some(pass.label("model").unwrap_or_else(|| "unknown".to_owned())),
            }),
            _ => {}
        }
    }
    let mut own = split(whole, own).into_iter().map(|counts| Request { counts, service, advisor: None });
    Usage { first: own.next().unwrap_or_default(), later: own.chain(advice).collect() }
}

/// The passes, if they add up to the whole, with what only the whole tells shared out among them.
fn split(whole: Counts, mut passes: Vec<Counts>) -> Vec<Counts> {
    let sum = passes.iter().fold(Counts::default(), |sum, pass| sum.with(*pass, i64::saturating_add));
    if passes.is_empty() || sum.tokens != whole.tokens {
        return vec![whole];
    }
    let mut rest = whole.with(sum, |whole, sum| (whole - sum).max(0));
    for pass in &mut passes {
        let hour_writes = rest.hour_writes.min(pass.tokens.cache_write - pass.hour_writes);
        rest.hour_writes -= hour_writes;
        pass.hour_writes += hour_writes;
        pass.searches += std::mem::take(&mut rest.searches);
    }
    passes
}

fn counts(usage: &Fields) -> Counts {
    let count = |fields: &Fields, name| fields.get::<u32>(name).map_or(0, i64::from);
    let tokens = Tokens {
        input: count(usage, "input_tokens"),
        cache_write: count(usage, "cache_creation_input_tokens"),
        cache_read: count(usage, "cache_read_input_tokens"),
        output: count(usage, "output_tokens"),
    };
    Counts {
        tokens,
        hour_writes: count(&usage.object("cache_creation"), "ephemeral_1h_input_tokens")
            .min(tokens.cache_write),
        searches: count(&usage.object("server_tool_use"), "web_search_requests"),
    }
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
