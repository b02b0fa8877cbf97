//! The words that a model is sent.

pub mod advice;
mod approval;
pub mod completion;
mod handoff;
pub mod handoff_draft;
pub mod lane;
pub mod laws;
mod message;
pub mod overlap;
pub mod packet;
pub mod rewind;
pub mod steering;
mod task;
pub mod write_gate;

#[cfg(test)]
mod tests;
