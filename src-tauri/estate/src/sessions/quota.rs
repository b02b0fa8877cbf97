//! What follows from a turn that a usage limit or an error has ended.

use watchbill_core::Result;
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::{quota::TurnFailure, session::Session};
use watchbill_core::rules::away::{AwayLine, AwayOutcome};

use crate::{db::outcomes, db::store::Tx};

/// The caller saves the session.
pub(crate) fn note_failure(
    tx: &Tx,
    session: &mut Session,
    failure: &TurnFailure,
    at: Timestamp,
) -> Result<()> {
    // A transcript can be read after the next turn has begun, and a fork's holds its parent's turns.
    if at < session.turn_started_at.unwrap_or(session.started_at) {
        return Ok(());
    }
    let (outcome, text) = match failure {
        TurnFailure::Error(message) => (AwayOutcome::Failed, format!("Its turn failed: {message}")),
        TurnFailure::Limit { resets_at } => {
            let Some(stop) = session.quota.stop_at(at, *resets_at) else { return Ok(()) };
            if stop.is_fresh(tx.now) {
                tx.alert(session, &format!("{} {}", session.title, stop.in_words(tx.now, &crate::zone())))?;
            }
            (AwayOutcome::Stalled, stop.line(&crate::zone()))
        }
    };
    tx.activity(session, &text)?;
    outcomes::note_line(tx, outcome, &AwayLine::new(&*session, &text, at))
}
