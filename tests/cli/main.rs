//! The command-line program, with real git, SQLite and processes in a sealed home.

mod approvals;
mod audits;
mod bad_input;
mod checkup;
mod completion;
mod crew;
mod demo;
mod handoffs;
mod health;
mod install;
mod lanes;
mod launches;
mod leases;
mod ledger;
mod mcp;
mod peers;
mod policy;
mod records;
mod rotation;
mod search;
mod sessions;
mod spend;
mod tasks;
mod worktrees;
mod world;
