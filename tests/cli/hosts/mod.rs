//! Other machines, each behind a real sshd.

mod adding;
mod command_line;
mod cuts;
mod handoffs;
mod peers;
mod rig;
mod serving;
mod watching;
