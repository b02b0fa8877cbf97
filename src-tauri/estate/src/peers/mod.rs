//! How sessions find, consult and message each other.

pub mod advice;
pub mod message;
pub mod peer;
