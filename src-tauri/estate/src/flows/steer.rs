//! The owner steers a session.

use watchbill_core::base::id::{ApprovalId, Digest, MessageId, SessionId};
use watchbill_core::model::approval::Approval;
use watchbill_core::model::steering::{OwnerReply, Steering};
use watchbill_core::{Error, Result};

use crate::Estate;

pub(crate) fn steering(_: &Estate, _: &SessionId) -> Result<Steering> {
    Err(Error::internal("not built"))
}
pub(crate) fn reply(_: &Estate, _: &SessionId, _: &str) -> Result<OwnerReply> {
    Err(Error::internal("not built"))
}
pub(crate) fn withdraw(_: &Estate, _: &MessageId) -> Result<()> {
    Err(Error::internal("not built"))
}
pub(crate) fn interrupt(_: &Estate, _: &SessionId) -> Result<()> {
    Err(Error::internal("not built"))
}
pub(crate) fn close(_: &Estate, _: &SessionId) -> Result<()> {
    Err(Error::internal("not built"))
}
pub(crate) fn dismiss(_: &Estate, _: &SessionId) -> Result<()> {
    Err(Error::internal("not built"))
}
pub(crate) fn answer(_: &Estate, _: &ApprovalId, _: &Digest, _: Vec<String>) -> Result<Approval> {
    Err(Error::internal("not built"))
}
