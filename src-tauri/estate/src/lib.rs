//! The estate: everything stored that outlives sessions, and the operations on it.
//!
//! Each module here is a layer, and imports only those declared before it. An operation is a function in its feature's
//! module: it loads, asks `watchbill_core` to decide, writes, and appends an event, in one transaction.

pub mod sys;

pub mod db;

pub mod projects;

pub mod sessions;

pub mod guard;

pub mod peers;

pub mod work;

pub mod views;

pub mod flows;

pub mod admin;

pub mod api;

use watchbill_core::base::time::Timestamp;

pub use self::{db::open::Estate, sys::layout::Layout};

pub fn now() -> Timestamp {
    jiff::Timestamp::now().into()
}

/// The user's time zone, for times that people and models read.
pub fn zone() -> jiff::tz::TimeZone {
    jiff::tz::TimeZone::system()
}

/// A new id that sorts by when it was made.
pub fn new_id<T: From<String>>() -> T {
    uuid::Uuid::now_v7().to_string().into()
}
