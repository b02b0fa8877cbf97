//! Worktrees, tasks with their audits, and handoffs.

pub mod handoff;
pub mod task;
pub mod worktree;
