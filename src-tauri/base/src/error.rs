//! The one error type. Every door shows the same three fields.

use serde::{Deserialize, Serialize};

use crate::Type;
use crate::time::Timestamp;

words! {
    /// What kind of thing went wrong, for a script or the window to act on.
    Code {
        Invalid = "invalid",
        TooLarge = "too_large",
        NotFound = "not_found",
        NotAProject = "not_a_project",
        /// A title or a clipped id was given where only an exact id will do.
        Inexact = "inexact_id",
        OwnerOnly = "owner_only",
        /// The thing has changed since the caller last saw it.
        Stale = "stale",
        Refused = "refused",
        Unsupported = "unsupported",
        Settings = "bad_settings",
        Policy = "bad_policy",
        /// The owner's model gave no answer.
        Model = "model_failed",
        /// A host can't be reached, and nothing was done there.
        Unreachable = "host_unreachable",
        /// The link to a host dropped after a request was sent.
        Unanswered = "host_unanswered",
        Locked = "estate_locked",
        Full = "estate_full",
        Corrupt = "estate_corrupt",
        /// One row can't be decoded. The rest of the estate is sound.
        Unreadable = "row_unreadable",
        Newer = "estate_newer",
        ReadOnly = "estate_read_only",
        Io = "io",
        Internal = "internal",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type, thiserror::Error)]
#[error("{message} {hint}")]
#[serde(rename = "Refusal")]
pub struct Error {
    pub code: Code,
    /// What happened.
    #[serde(deserialize_with = "crate::origin::message")]
    #[specta(type = String)]
    pub message: String,
    /// How to mend it.
    pub hint: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Code {
    pub fn because(self, message: impl Into<String>, hint: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), hint: hint.into() }
    }
}

impl Error {
    /// A failure of Watchbill's own, which the user can only report.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        Code::Internal.because(format!("Watchbill failed: {cause}."), "This is a bug. Please report it.")
    }

    pub fn io(doing: &str, path: &std::path::Path, cause: impl std::fmt::Display) -> Self {
        Code::Io.because(
            format!("Could not {doing} {}: {cause}.", path.display()),
            "Check that the path exists, that you may use it, and that its disk has room.",
        )
    }
}

/// An error that a hook met and could show to nobody at the time.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Fault {
    pub at: Timestamp,
    #[serde(deserialize_with = "crate::origin::message")]
    #[specta(type = String)]
    pub message: String,
    pub hint: String,
}
