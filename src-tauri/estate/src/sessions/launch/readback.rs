//! A launch counts as started only once a hook has come from its session.

use watchbill_core::Result;
use watchbill_core::model::{launch::Launch, session::Session};

use super::open;
use crate::db::store::Db;

pub(crate) fn pending_for(db: &Db, session: &Session) -> Result<Option<Launch>> {
    let is_its = |it: &Launch| {
        it.state.is_pending() && it.harness == session.harness && it.thread_id == session.thread_id
    };
    Ok(open(db)?.into_iter().find(is_its))
}
