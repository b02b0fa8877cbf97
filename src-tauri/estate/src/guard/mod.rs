//! What holds a session back: the command gate, leases, approvals, Undo and completion checks.

pub mod approval;
pub(crate) mod ask;
pub mod completion;
pub mod gate;
pub(crate) mod git_state;
pub mod lease;
pub mod trust;
pub mod undo;
