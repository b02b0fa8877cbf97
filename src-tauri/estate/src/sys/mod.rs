//! Files, paths, processes, git, tmux and the platform. Nothing here knows of the database.

pub(crate) mod content;
pub(crate) mod disk;
pub mod faults;
pub mod files;
pub(crate) mod git;
pub mod layout;
pub mod locate;
pub mod platform;
pub(crate) mod printed;
pub mod process;
pub mod receipts;
pub(crate) mod remote;
pub(crate) mod run;
mod sqlite;
pub(crate) mod tmux;
pub mod window;
