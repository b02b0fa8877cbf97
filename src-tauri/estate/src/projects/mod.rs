//! Projects, and what each keeps: its policy, goal, ledger and records.

pub mod goal;
pub(crate) mod identity;
pub mod ledger;
pub(crate) mod policy;
pub mod project;
pub mod record;
