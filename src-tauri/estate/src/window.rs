//! Whether the window is open. It holds a file lock, which the system takes back however the program ends.

use std::{
    fs::{File, TryLockError},
    thread,
    time::Duration,
};

use watchbill_core::{Code, Result};

use crate::{Site, files};

const LOCK: &str = "window.lock";

/// Proof of being the open window. Only its holder can decide a request.
pub struct Window {
    _lock: File,
}

impl Window {
    pub fn open(site: &Site) -> Result<Self> {
        let lock = files::open_private(&site.estate.join(LOCK))?;
        // A hook that looks for the window holds the lock for an instant.
        for _ in 0..100 {
            if lock.try_lock().is_ok() {
                return Ok(Self { _lock: lock });
            }
            thread::sleep(Duration::from_millis(10));
        }
        Err(Code::Refused.because("Watchbill is already open.", "Use that window, or close it first."))
    }
}

pub(crate) fn is_open(site: &Site) -> bool {
    File::open(site.estate.join(LOCK))
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
