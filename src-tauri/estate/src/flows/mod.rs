//! What writes across the earlier layers.

pub mod collision;
pub(crate) mod commits;
pub mod decide;
pub(crate) mod disconnect;
pub mod hook;
pub mod identify;
pub(crate) mod integration;
pub mod keeper;
mod keys;
pub mod launching;
pub(crate) mod leftovers;
pub(crate) mod life;
pub(crate) mod moved;
pub mod pull_request;
pub mod queue;
pub mod recover;
pub mod settle;
pub(crate) mod steer;
pub mod sweep;
pub(crate) mod target;
pub(crate) mod upkeep;
