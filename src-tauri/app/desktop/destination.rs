//! Where a notification or the tray's menu leads.

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{ApprovalId, SessionId};
use watchbill_core::model::event::Alert;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "to", rename_all = "snake_case")]
pub enum Destination {
    Inbox,
    Card { id: ApprovalId },
    Session { id: SessionId },
    Tasks,
}

impl From<&Alert> for Destination {
    fn from(alert: &Alert) -> Self {
        alert.session.clone().map_or(Self::Tasks, |id| Self::Session { id })
    }
}
