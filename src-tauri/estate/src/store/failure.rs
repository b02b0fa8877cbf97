//! SQLite's errors, in words that name the cause and the fix.

use std::path::Path;

use rusqlite::ErrorCode;
use watchbill_core::{Code, Error};

pub fn explain(database: &Path, cause: rusqlite::Error) -> Error {
    let (code, state, hint) = match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked | ErrorCode::FileLockingProtocolFailed) => {
            (Code::Locked, "is locked by another program", "Close or resume that program, then try again.")
        }
        Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure) => (
            Code::Full,
            "could not be written: its disk is full or failing",
            "Free some space, then try again. What was stored before is safe.",
        ),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => (
            Code::Corrupt,
            "is damaged",
            "It was left as it is. Restore a copy, or move it aside and run `watchbill init` to start anew.",
        ),
        Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => (
            Code::ReadOnly,
            "can't be opened for writing",
            "Check its permissions and its folder's, and that no sandbox hides it from this command.",
        ),
        _ => return Error::internal(cause),
    };
    code.because(format!("The database {} {state} ({cause}).", database.display()), hint)
}
