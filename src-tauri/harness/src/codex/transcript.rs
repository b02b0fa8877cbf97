//! Codex's rollout: one JSON object a line.
//!
//! Each reply has a `token_usage_record`, and is then added to the running total of a `token_count`. Older versions
//! write only the total. A fork starts from its parent's total, and can repeat its parent's lines.

use std::path::Path;

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::session::{Session, StatusEvent};
use watchbill_core::model::spend::{Logged, ModelReply, Request, Service, Speed, Tokens, TranscriptState};

use super::quota;
use crate::{fields::Fields, install::UserFolders, tail::tail};

const TELLING: [&str; 8] = [
    "thread_settings_applied",
    "token_usage_record",
    "token_count",
    "turn_context",
    "task_started",
    "task_complete",
    "session_meta",
    "compacted",
];

pub fn logged(line: &str, trail: &mut TranscriptState) -> Option<Logged> {
    // Most of a transcript is tool output, which is not worth parsing.
    if !TELLING.iter().any(|kind| line.contains(kind)) {
        return None;
    }
    let (line, None) = Fields::read(line) else { return None };
    let payload = line.object("payload");
    let (id, tokens) = match kind(&line)?.as_str() {
        "compacted" => return Some(Logged::Compacted),
        "token_usage_record" => record(&payload, trail)?,
        "token_count" => {
            trail.limits = quota::limits(&payload.object("rate_limits")).or(trail.limits.take());
            count(&line, &payload.object("info"), trail)?
        }
        "task_complete" if !trail.is_inherited => {
            return Some(Logged::Failed(quota::failure(&payload.object("error"))?, line.get("timestamp")?));
        }
        kind => {
            follow(kind, &payload, trail);
            return None;
        }
    };
    (tokens.total() > 0).then(|| {
        Logged::Reply(ModelReply {
            id: format!("codex:{id}"),
            model: trail.model.clone().unwrap_or_else(|| "unknown".to_owned()),
            at: line.get("timestamp"),
            usage: Request { service: Service { speed: trail.speed, is_us_only: false }, ..tokens.into() }
                .into(),
            context_window: trail.context_window,
            fills_context: true,
        })
    })
}

fn kind(line: &Fields) -> Option<String> {
    line.text("type").filter(|kind| kind != "event_msg").or_else(|| line.object("payload").text("type"))
}

fn follow(kind: &str, payload: &Fields, trail: &mut TranscriptState) {
    match kind {
        // The first is the thread's own. Any more are its ancestors'.
        "session_meta" => {
            let source = payload.object("source").object("subagent").object("thread_spawn");
            trail.thread = trail.thread.take().or(payload.text("id"));
            trail.origin =
                payload.text("forked_from_id").or(source.text("parent_thread_id")).or(payload.text("id"));
        }
        "thread_settings_applied" => {
            trail.speed = match payload.object("thread_settings").text("service_tier").as_deref() {
                Some("priority" | "fast") => Speed::Fast,
                Some("ultrafast") => Speed::Ultrafast,
                Some("flex") => Speed::Flex,
                _ => Speed::Standard,
            };
        }
        "turn_context" | "task_started" => {
            trail.model = payload.text("model").or(trail.model.take());
            trail.context_window = payload.get("model_context_window").or(trail.context_window);
            let turn = payload.text("turn_id");
            trail.is_inherited =
                turn.zip(trail.thread.as_ref()).is_some_and(|(turn, own)| is_older(&turn, own));
        }
        _ => {}
    }
}

/// Codex's ids are version 7 UUIDs, which start with the time.
fn is_older(one: &str, other: &str) -> bool {
    let time = |id: &str| id.get(..13).filter(|_| id.get(13..15) == Some("-7")).map(String::from);
    time(one).zip(time(other)).is_some_and(|(one, other)| one < other)
}

fn record(payload: &Fields, trail: &mut TranscriptState) -> Option<(String, Tokens)> {
    let id = format!("{}:{}", payload.text("thread_id")?, payload.text("response_id")?);
    let tokens = tokens(&payload.object("usage"))?;
    trail.model = payload.text("model").or(trail.model.take());
    (trail.has_replies, trail.context) = (true, Some(tokens.context()));
    (!trail.is_inherited).then_some((id, tokens))
}

/// What the total has grown by. A line that a fork repeats gets the id that it had in the parent.
fn count(line: &Fields, info: &Fields, trail: &mut TranscriptState) -> Option<(String, Tokens)> {
    trail.context_window = info.get("model_context_window").or(trail.context_window);
    let total = tokens(&info.object("total_token_usage"))?;
    let last = tokens(&info.object("last_token_usage"));
    let is_unforked = trail.thread.is_some() && trail.thread == trail.origin;
    let before = trail.total.replace(total).or(is_unforked.then(Tokens::default));
    if trail.has_replies || trail.is_inherited || before == Some(total) {
        return None;
    }
    trail.context = last.map(Tokens::context);
    let before = before.filter(|before| before.with(total, i64::max) == total);
    let more = before.map(|before| total.with(before, i64::saturating_sub)).or(last).unwrap_or(total);
    let family = trail.origin.clone().or(line.text("timestamp")).unwrap_or_default();
    Some((format!("{family}:{}:{}", total.context(), total.output), more))
}

/// Cached tokens are part of the input, and reasoning is part of the output.
fn tokens(usage: &Fields) -> Option<Tokens> {
    let count = |name| usage.get::<i64>(name).filter(|count| (0..1 << 48).contains(count));
    let input = count("input_tokens")?;
    let cache_read = count("cached_input_tokens").unwrap_or(0).min(input);
    let cache_write = count("cache_write_input_tokens").unwrap_or(0).min(input - cache_read);
    let output = count("output_tokens").unwrap_or(0);
    Some(Tokens { input: input - cache_read - cache_write, cache_write, cache_read, output })
}

/// A turn that fails, as when the model can't be reached, fires no hook.
pub fn unannounced(_: &UserFolders, session: &Session) -> Option<StatusEvent> {
    let (began, tail) = (session.turn_started_at?, tail(session.tracking.transcript.as_ref()?)?);
    let mut lines = tail.lines().rev().map(|line| Fields::read(line).0);
    let last = lines.find(|line| {
        matches!(kind(line).as_deref(), Some("task_started" | "task_complete" | "turn_aborted"))
    })?;
    let is_over = kind(&last)? != "task_started" && last.get::<Timestamp>("timestamp")? >= began;
    is_over.then_some(StatusEvent::TurnOver)
}

pub fn last_words(transcript: &Path) -> Option<String> {
    let tail = tail(transcript)?;
    tail.lines().rev().find_map(|line| Fields::read(line).0.object("payload").text("last_agent_message"))
}
