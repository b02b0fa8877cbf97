//! Copilot CLI's transcript: one event a line. A lane's lines have an `agentId`.

use std::{path::Path, thread, time::Duration};

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::quota::TurnFailure;
use watchbill_core::model::session::{Session, StatusEvent};
use watchbill_core::model::spend::{Logged, ModelReply, Request, Tokens};

use crate::{fields::Fields, install::UserFolders, tail::tail};

const TOLD: [&str; 5] = [
    "session.usage_record",
    "session.compaction_complete",
    "session.error",
    "subagent.failed",
    "subagent.completed",
];

pub fn logged(line: &str) -> Option<Logged> {
    // Most of a transcript is tool output, which is not worth parsing.
    TOLD.iter().find(|kind| line.contains(**kind))?;
    let (line, None) = Fields::read(line) else { return None };
    let data = line.object("data");
    match (line.text("type")?.as_str(), line.label("agentId")) {
        ("session.usage_record", None) => reply(&line, &data.object("usage")).map(Logged::Reply),
        ("session.usage_record", Some(lane)) => {
            let reply = reply(&line, &data.object("usage"))?;
            Some(Logged::LaneReply(lane, ModelReply { fills_context: false, ..reply }))
        }
        ("session.compaction_complete", None) if data.get("success") == Some(true) => {
            Some(Logged::CompactedUnannounced)
        }
        ("session.error", None) => Some(Logged::Failed(failure(&data), line.get("timestamp")?)),
        ("subagent.failed", Some(lane)) => Some(Logged::LaneCutShort(lane)),
        ("subagent.completed", Some(lane)) if data.get("cancelled") == Some(true) => {
            Some(Logged::LaneCutShort(lane))
        }
        _ => None,
    }
}

/// Cached tokens are part of the input, and reasoning is part of the output.
fn reply(line: &Fields, usage: &Fields) -> Option<ModelReply> {
    let count = |name| usage.get::<u32>(name).map_or(0, i64::from);
    let input = count("inputTokens");
    let cache_read = count("cacheReadTokens").min(input);
    let cache_write = count("cacheWriteTokens").min(input - cache_read);
    let tokens = Tokens {
        input: input - cache_read - cache_write,
        cache_write,
        cache_read,
        output: count("outputTokens"),
    };
    Some(ModelReply {
        // A provider's own ids can repeat.
        id: line.label("id").filter(|_| tokens.total() > 0)?,
        model: usage.label("model").unwrap_or_else(|| "unknown".to_owned()),
        at: line.get("timestamp"),
        usage: Request::from(tokens).into(),
        context_window: usage.get::<u32>("maxPromptTokens").filter(|it| *it > 0).map(i64::from),
        fills_context: usage
            .text("interactionType")
            .is_none_or(|it| it == "conversation-agent" || it == "conversation-user"),
    })
}

fn failure(error: &Fields) -> TurnFailure {
    match (error.text("errorType").as_deref(), error.get::<u16>("statusCode")) {
        (Some("rate_limit" | "quota"), _) | (_, Some(429)) => TurnFailure::Limit { resets_at: None },
        _ => TurnFailure::error(&error.text("message").unwrap_or_default()),
    }
}

/// An interruption, a failed turn and a yes at its own prompt fire no hook.
pub fn unannounced(_: &UserFolders, session: &Session) -> Option<StatusEvent> {
    let (began, tail) = (session.turn_started_at?, tail(session.tracking.transcript.as_ref()?)?);
    let lines = tail.lines().rev().map(|line| Fields::read(line).0);
    let timed = lines.filter_map(|line| Some((line.get::<Timestamp>("timestamp")?, line)));
    for (from_end, (at, line)) in timed.take_while(|(at, _)| *at >= began).enumerate() {
        match (line.text("type").unwrap_or_default().as_str(), line.text("agentId")) {
            ("abort" | "session.error", None) => return Some(StatusEvent::TurnOver),
            // Two presses of Esc before any reply take the whole turn out, and leave only this.
            ("session.usage_checkpoint", None)
                if from_end == 0 && line.raw("data").contains("\"rewind\"") =>
            {
                return Some(StatusEvent::TurnOver);
            }
            ("permission.completed", _) if at > session.last_seen_at => {
                let was_allowed = line.object("data").object("result").text("kind");
                if was_allowed.is_some_and(|it| it.starts_with("approved")) {
                    return session.tracking.waits.first().map(|it| StatusEvent::DoneWaiting(it.key.clone()));
                }
            }
            ("permission.requested" | "assistant.message", None) => return None,
            _ => {}
        }
    }
    None
}

/// It writes in batches, and nothing reads a closed session's transcript. The line for this hook follows the last reply.
pub fn await_end(transcript: &Path) {
    let is_written = || {
        tail(transcript).is_none_or(|tail| {
            let last = tail.lines().rfind(|line| line.starts_with(r#"{"type":"hook.start""#));
            last.is_some_and(|line| line.contains(r#""hookType":"sessionEnd""#))
        })
    };
    for _ in (0..100).take_while(|_| !is_written()) {
        thread::sleep(Duration::from_millis(20));
    }
}
