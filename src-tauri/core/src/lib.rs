//! Watchbill's types and rules. Nothing here reads a file, a clock or a process: callers bring the facts.

#[macro_use]
mod words;

pub mod advice;
pub mod approval;
pub mod audit;
pub mod away;
pub mod capability;
pub mod checkpoint;
pub mod checkup;
pub mod citation;
pub mod clock;
pub mod completion;
pub mod desktop;
pub mod dialog;
pub mod error;
pub mod event;
pub mod frame;
pub mod gate;
pub mod grant;
pub mod handoff;
pub mod health;
pub mod history;
pub mod hook;
pub mod id;
pub mod lane;
pub mod launch;
pub mod laws;
pub mod lease;
pub mod ledger;
pub mod limits;
pub mod loss;
pub mod message;
pub mod notice;
pub mod opener;
pub mod packet;
pub mod pane;
pub mod patch;
pub mod peer;
pub mod policy;
pub mod project;
pub mod quota;
pub mod record;
pub mod search;
pub mod secret;
pub mod session;
pub mod shell;
pub mod spend;
pub mod storage;
pub mod task;
pub mod text;
pub mod time;
mod toml_file;
pub mod tool_input;
pub mod write_gate;

pub use error::{Code, Error, Result};
