//! Whether the window is open. It holds a file lock, which the system takes back however the program ends.

use std::fs::{File, TryLockError};
use std::io::{BufReader, Write};
use std::time::Duration;

use watchbill_core::{Code, Result};

use crate::Layout;
use crate::sys::{files, process};

const LOCK: &str = "window.lock";

/// Proof of being the open window. Only its holder can decide a request.
pub struct Window {
    _lock: Option<File>,
}

impl Window {
    pub fn open(layout: &Layout) -> Result<Self> {
        let lock = files::open_private(&layout.estate.join(LOCK))?;
        // A hook that looks for the window holds the lock for an instant.
        if !files::lock_within(&lock, Duration::from_secs(1)) {
            return Err(
                Code::Refused.because("Watchbill is already open.", "Use that window, or close it first.")
            );
        }
        // On a full disk the window still opens, and only can't be seen to be suspended.
        lock.set_len(0).ok();
        (&lock).write_all(serde_json::json!(process::this()).to_string().as_bytes()).ok();
        Ok(Self { _lock: Some(lock) })
    }

    /// The proof without the lock, for a call that can take minutes and must not keep the window open so long.
    pub fn proof(&self) -> Self {
        Self { _lock: None }
    }
}

/// One that is suspended, as by Ctrl+Z in its terminal, counts as closed: nobody can press its buttons.
pub fn is_open(layout: &Layout) -> bool {
    File::open(layout.estate.join(LOCK)).is_ok_and(|lock| {
        matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock))
            && !serde_json::from_reader(BufReader::new(lock)).is_ok_and(process::is_suspended)
    })
}
