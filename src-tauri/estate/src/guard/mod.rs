//! What holds a session back: the command gate, leases, approvals, Undo and completion checks.

pub mod approval;
pub(crate) mod ask;
pub mod completion;
pub mod gate;
pub mod lease;
pub mod points;
pub mod trust;
pub mod undo;
