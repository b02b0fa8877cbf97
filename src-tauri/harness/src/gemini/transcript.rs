//! Gemini CLI's transcript: one JSON object a line. A message is written again, whole, each time it changes.

use serde_json::{Value, json};
use watchbill_core::base::{limits, time::Timestamp};
use watchbill_core::model::session::{Session, StatusEvent};
use watchbill_core::model::spend::{Logged, ModelReply, Request, Tokens};

use crate::{fields::Fields, install::UserFolders, tail::tail};

/// What it puts in the model's mouth after the summary of a compression.
pub const AFTER_SUMMARY: &str = "Got it. Thanks for the additional context!";
pub const CANCELLED: [&str; 2] = ["Request cancelled.", "User cancelled the request."];
/// What it takes for the window of every model but Gemma 4, even of one that it does not know.
const WINDOW: i64 = 1_048_576;
const GEMMA_WINDOW: i64 = 256_000;

pub fn logged(line: &str) -> Option<Logged> {
    // Most of a transcript is tool output, which is not worth parsing.
    if !line.contains("\"tokens\"") && !line.contains(AFTER_SUMMARY) {
        return None;
    }
    let (line, None) = Fields::read(line) else { return None };
    line.text("type").filter(|kind| kind == "gemini")?;
    let usage = line.object("tokens");
    let count = |name| usage.get::<u32>(name).map_or(0, i64::from);
    // `input` includes what was cached, and `output` leaves the model's thinking out.
    let tokens = Tokens {
        input: (count("input") - count("cached")).max(0) + count("tool"),
        cache_write: 0,
        cache_read: count("cached"),
        output: count("output") + count("thoughts"),
    };
    if tokens.total() == 0 {
        let follows_summary = line.get::<Value>("content")? == json!([{ "text": AFTER_SUMMARY }]);
        return follows_summary.then_some(Logged::CompactedUnannounced);
    }
    let model =
        line.text("model").filter(|it| it.len() <= limits::LABEL).unwrap_or_else(|| "unknown".to_owned());
    Some(Logged::Reply(ModelReply {
        id: line.text("id")?,
        at: line.get("timestamp"),
        context_window: Some(if model.starts_with("gemma-4-") { GEMMA_WINDOW } else { WINDOW }),
        model,
        usage: Request::from(tokens).into(),
        fills_context: true,
    }))
}

/// Esc, or a no at its own prompt, can end a turn with no hook. It leaves a note in the transcript.
pub fn unannounced(_: &UserFolders, session: &Session) -> Option<StatusEvent> {
    let turn_began = session.turn_started_at?;
    let tail = tail(session.tracking.transcript.as_ref()?)?;
    let mut notes = tail.lines().filter(|line| line.contains("cancelled")).map(|line| Fields::read(line).0);
    let was_cancelled = notes.any(|note| {
        note.text("type").as_deref() == Some("info")
            && note.text("content").is_some_and(|text| CANCELLED.contains(&text.as_str()))
            && note.get::<Timestamp>("timestamp").is_some_and(|at| at >= turn_began)
    });
    was_cancelled.then_some(StatusEvent::TurnOver)
}
