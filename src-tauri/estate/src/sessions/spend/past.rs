//! Counts a past session's replies. Nothing else that its transcript tells is acted on.

use std::path::Path;

use watchbill_core::Result;
use watchbill_core::model::spend::{Logged, Meter, ModelReply};
use watchbill_core::model::{event::Topic, session::Session};
use watchbill_harness::{adapter, past::PastSession};

use super::{charge, transcript};
use crate::db::store::Tx;

/// The replies in the next pass over one of a session's transcripts.
pub(crate) fn read_replies(past: &PastSession, path: &Path, meter: &mut Meter) -> Vec<ModelReply> {
    // No hook waits on this reading, so no backlog is too long.
    let reading = transcript::read_within(u64::MAX, Some(path), meter);
    let mut replies: Vec<ModelReply> = Vec::new();
    for line in reading.lines.trim_start_matches('\u{feff}').lines() {
        if let Some(Logged::Reply(reply) | Logged::LaneReply(_, reply)) =
            (adapter(past.harness).logged)(line, &mut meter.trail)
        {
            // One with no time would otherwise be put down to today.
            let at = reply.at.or(replies.last().and_then(|last| last.at)).or(Some(past.started_at));
            replies.push(ModelReply { at, ..reply });
        }
    }
    replies
}

/// Returns the tokens that had not been counted. A past session's lanes have no rows, so it is charged for theirs.
pub(crate) fn charge_all(
    tx: &Tx,
    session: &mut Session,
    replies: &[ModelReply],
    is_own: bool,
) -> Result<i64> {
    let more = replies.iter().map(|reply| charge(tx, session, None, reply)).sum::<Result<i64>>()?;
    let tracking = &mut session.tracking;
    *(if is_own { &mut tracking.meter.counted } else { &mut tracking.lane_tokens }) += more;
    if let Some(last) = replies.iter().rfind(|reply| is_own && reply.fills_context) {
        // A file's own time is moved by copying it.
        session.last_seen_at = last.at.unwrap_or(session.last_seen_at).max(session.started_at);
        (session.closed_at, session.model) = (Some(session.last_seen_at), Some(last.model.clone()));
    }
    if more > 0 {
        tx.event(Topic::Spend, &session.project, None, "")?;
    }
    Ok(more)
}
