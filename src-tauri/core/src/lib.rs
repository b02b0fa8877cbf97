//! Watchbill's types and rules. Nothing here reads a file, a clock or a process: callers bring the facts.
//!
//! The layers are [`base`], [`model`], [`rules`] and [`prompts`]. Each imports only those before it.

#[macro_use]
pub extern crate watchbill_base as base;

pub mod model;
pub mod prompts;
pub mod rules;

pub use base::{Code, Error, Result};
