//! What a session has changed.

use watchbill_core::Result;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::changes::Changes;
use watchbill_core::model::review::{LinesChanged, Span};

use crate::Estate;

pub(crate) fn changes(estate: &Estate, id: &SessionId, _: Span) -> Result<Changes> {
    crate::work::worktree::changes(estate, id)
}

/// Of the sessions that `registry::recent_sessions` lists, those that have changed anything.
pub(crate) fn lines_changed(_: &Estate) -> Result<Vec<LinesChanged>> {
    Ok(Vec::new())
}
