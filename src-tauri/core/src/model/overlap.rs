//! Two live sessions that may be, or were seen to be, at work on the same thing.

use serde::{Deserialize, Serialize};

use crate::base::{Type, id::SessionId};

words! {
    OverlapKind {
        /// From what both published.
        Possible = "possible",
        /// From files that both were seen to change.
        Seen = "seen",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Overlap {
    pub kind: OverlapKind,
    pub sessions: (SessionId, SessionId),
    /// The files, or the areas, tags and references.
    pub shared: Vec<String>,
}
