//! The command-line program, with real git, SQLite and processes in a sealed home.

mod approvals;
mod bad_input;
mod checkup;
mod completion;
mod health;
mod install;
mod lanes;
mod ledger;
mod mcp;
mod policy;
mod records;
mod sessions;
mod spend;
mod world;
