//! Connecting, trying a project's commands, checkups, backups, forgetting, and the owner's preferences.

pub(crate) mod checkup;
pub mod connect;
pub mod preferences;
pub mod storage;
pub(crate) mod tryout;
