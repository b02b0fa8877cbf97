//! The command-line program, with real git, SQLite and processes in a sealed home.

mod approvals;
mod bad_input;
mod install;
mod ledger;
mod sessions;
mod world;
