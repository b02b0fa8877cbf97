//! A session's changes, for the owner to review.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::base::id::SessionId;

words! {
    Span {
        /// Its last turn that changed anything.
        Turn = "turn",
        Session = "session",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct LinesChanged {
    pub session: SessionId,
    pub files: u32,
    pub added: u32,
    pub removed: u32,
}
