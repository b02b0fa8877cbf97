//! Pi's transcript: one JSON object a line. Every branch of the conversation is in it, and all were paid for.

use watchbill_core::model::spend::{Counts, Logged, ModelReply, Request, Tokens, TranscriptState};

use crate::fields::Fields;

pub fn logged(line: &str, trail: &mut TranscriptState) -> Option<Logged> {
    // Most of a transcript is tool output, which is not worth parsing.
    if !["\"usage\"", "\"model_change\"", "\"compaction\""].iter().any(|it| line.contains(it)) {
        return None;
    }
    let (line, None) = Fields::read(line) else { return None };
    let (kind, message) = (line.text("type")?, line.object("message"));
    let is_reply = message.text("role").as_deref() == Some("assistant");
    let (usage, model) = match kind.as_str() {
        "model_change" => {
            trail.model = model(&line);
            return None;
        }
        // What a tool has spent names no model.
        "message" => (message.object("usage"), model(&message)),
        "usage" => (line.object("usage"), model(&line)),
        // The session's model writes its summaries.
        "compaction" | "branch_summary" => (line.object("usage"), trail.model.clone()),
        _ => return None,
    };
    let count = |name| usage.get::<u32>(name).map_or(0, i64::from);
    let tokens = Tokens {
        input: count("input"),
        cache_write: count("cacheWrite"),
        cache_read: count("cacheRead"),
        output: count("output"),
    };
    if tokens.total() == 0 {
        return (kind == "compaction").then_some(Logged::Compacted);
    }
    if is_reply {
        trail.model.clone_from(&model);
    }
    let counts = Counts { tokens, hour_writes: count("cacheWrite1h").min(tokens.cache_write), searches: 0 };
    let is_cut_short = matches!(message.text("stopReason").as_deref(), Some("error" | "aborted"));
    Some(Logged::Reply(ModelReply {
        // An id has only 32 bits. A fork copies the time along with it.
        id: format!("pi {} {}", line.label("id")?, line.label("timestamp")?),
        model: model.unwrap_or_else(|| "unknown".to_owned()),
        at: line.get("timestamp"),
        usage: Request { counts, ..Request::default() }.into(),
        context_window: None,
        fills_context: is_reply && !is_cut_short,
    }))
}

/// The one that answered, where a router has chosen it.
fn model(fields: &Fields) -> Option<String> {
    let name = ["responseModel", "model", "modelId"].iter().find_map(|it| fields.label(it))?;
    Some(format!("{}/{name}", fields.label("provider")?))
}
