//! A session's changes, for the owner to review.

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::{base::id::SessionId, model::changes::Changes};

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

#[derive(Debug, Default, Serialize, Deserialize, Type)]
pub struct SessionChanges {
    pub changes: Changes,
    /// Restore points told its changes from everyone else's. Otherwise they are all that changed in its checkout.
    pub is_own: bool,
    /// A sentence for each way in which they may not be exactly what was asked for.
    pub caveats: Vec<String>,
    /// Files in which its lines have been changed since. They are shown as it left them.
    pub overtaken: Vec<String>,
}
