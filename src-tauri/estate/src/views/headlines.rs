//! What the owner sees of each session first.

use watchbill_core::Result;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::conversation::Headline;

use crate::Estate;

/// Of the sessions that `registry::recent_sessions` lists.
pub(crate) fn headlines(_: &Estate) -> Result<Vec<Headline>> {
    Ok(Vec::new())
}

/// For a notification, a card or a row of spend.
pub fn headline(estate: &Estate, id: &SessionId) -> Result<Headline> {
    Ok(Headline {
        session: id.clone(),
        title: crate::sessions::registry::load(&estate.db, id)?.title,
        last_said: None,
        is_unread: false,
    })
}

pub(crate) fn mark_read(_: &Estate, _: &SessionId) -> Result<()> {
    Ok(())
}

pub(crate) fn reset_title(_: &Estate, _: &SessionId) -> Result<()> {
    Ok(())
}
