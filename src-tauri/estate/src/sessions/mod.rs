//! Sessions: who they are, what they spend, and how they are started.

pub(crate) mod conversation;
pub(crate) mod handoff_rows;
pub mod harnesses;
pub(crate) mod health;
pub mod history;
pub mod journal;
pub mod lane;
pub mod launch;
pub mod pane;
pub(crate) mod quota;
pub mod registry;
pub(crate) mod replies;
pub mod sight;
pub(crate) mod spend;
pub(crate) mod wake;
