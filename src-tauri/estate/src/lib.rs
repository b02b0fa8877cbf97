//! The estate: everything stored that outlives sessions, and the operations on it.
//!
//! Each feature's module adds its operations to [`Estate`] and keeps its own SQL. An operation loads, asks
//! `watchbill_core` to decide, writes, and appends an event, in one transaction.

mod advice;
pub mod approval;
mod audit;
mod away;
pub mod checkup;
pub mod chime;
mod completion;
pub mod connect;
mod content;
mod copies;
mod desktop;
pub mod events;
pub mod faults;
mod files;
pub mod gate;
mod git;
pub mod goal;
pub mod handoff;
pub mod harnesses;
mod health;
mod history;
pub mod hook;
mod lane;
pub mod launch;
mod lease;
mod ledger;
mod locate;
mod message;
mod moved;
pub mod opener;
mod packet;
mod pane;
mod peer;
pub mod policy;
mod process;
mod project;
mod quota;
mod record;
pub mod registry;
mod rule_files;
mod run;
mod search;
mod site;
pub mod spend;
pub mod stage;
pub mod storage;
mod store;
pub mod task;
mod undo;
pub mod window;
pub mod worktree;

pub use site::Site;
use watchbill_core::time::Timestamp;

/// One connection to the estate. Each door opens its own; there is no daemon.
pub struct Estate {
    site: Site,
    db: store::Db,
}

impl Estate {
    pub fn site(&self) -> &Site {
        &self.site
    }
}

pub fn now() -> Timestamp {
    jiff::Timestamp::now().into()
}

/// The user's time zone, for times that people and models read.
pub fn zone() -> jiff::tz::TimeZone {
    jiff::tz::TimeZone::system()
}

/// A new id that sorts by when it was made.
fn new_id<T: From<String>>() -> T {
    uuid::Uuid::now_v7().to_string().into()
}
