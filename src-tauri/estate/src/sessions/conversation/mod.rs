//! Reads a session's conversation from its harness's own record. Watchbill keeps no copy.

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::conversation::{ConversationHits, ConversationPage, PageAt};
use watchbill_core::{Error, Result};

use crate::Estate;

pub(crate) fn page(_: &Estate, _: &SessionId, _lane: Option<&str>, _: &PageAt) -> Result<ConversationPage> {
    Err(Error::internal("not built"))
}

pub(crate) fn search(_: &Estate, _phrase: &str, _: Option<&ProjectId>) -> Result<ConversationHits> {
    Err(Error::internal("not built"))
}
