//! The words that a model is sent.

pub mod advice;
pub mod approval;
pub mod completion;
pub mod handoff;
pub mod handoff_draft;
pub mod lane;
pub mod ledger;
mod message;
pub mod notices;
pub mod opening;
pub mod overlap;
pub mod packet;
pub mod pull_request;
pub mod replies;
pub mod rewind;
pub mod steering;
pub mod task;
pub mod tools;
pub mod worktree;
pub mod write_gate;

#[cfg(test)]
mod tests;
