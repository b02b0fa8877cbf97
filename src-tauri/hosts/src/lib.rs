//! The estates that a window watches: this machine's, and those of other hosts, each behind a `watchbill serve`.
//!
//! Each module here is a layer, and imports only those declared before it.

pub mod login;

pub mod watch;

pub mod protocol;

pub mod serve;

pub mod reach;

pub mod link;

pub mod errands;

pub mod fleet;

use std::sync::{Mutex, MutexGuard, PoisonError};

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
