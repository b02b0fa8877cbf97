//! SQLite's errors, in words that name the cause and the fix.

use std::path::Path;

use rusqlite::ErrorCode;
use watchbill_core::{Code, Error};

use super::unreadable;

pub(crate) const RESTORE: &str = "Run `watchbill restore FILE` with one that `watchbill backups` lists, or \
                           `watchbill restore --empty` to start anew. The damaged database is kept either way.";

pub(crate) fn explain(database: &Path, cause: rusqlite::Error) -> Error {
    let (code, state, hint) = match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed) => {
            (Code::Locked, "is locked by another program", "Close or resume that program, then try again.")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => (
            Code::Full,
            "could not be written: its disk is full or failing",
            "Free some space, then try again. What was stored before is safe.",
        ),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => (Code::Corrupt, "is damaged", RESTORE),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => (
            Code::ReadOnly,
            "can't be opened for writing",
            "Check its permissions and its folder's, and that no sandbox hides it from this command.",
        ),
        _ if cause.to_string().starts_with("malformed JSON") => return unreadable::not_json(),
        _ => return Error::internal(cause),
    };
    code.because(format!("The database {} {state} ({cause}).", database.display()), hint)
}

/// Damage that SQLite did not itself report as an error.
pub(crate) fn damage(database: &Path, what: String) -> Error {
    let corrupt = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_CORRUPT);
    explain(database, rusqlite::Error::SqliteFailure(corrupt, Some(what)))
}
