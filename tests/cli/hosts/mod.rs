//! Other machines, each behind a real sshd.

mod adding;
mod command_line;
mod cuts;
mod peers;
mod handoffs;
mod rig;
mod serving;
mod watching;
