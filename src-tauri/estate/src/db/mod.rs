//! Opening the database, its transactions and migrations, and the rows that every later layer writes.

pub(crate) mod clock;
pub mod events;
pub(crate) mod goals;
pub(crate) mod index;
pub(crate) mod leases;
pub(crate) mod numbers;
pub mod open;
pub(crate) mod outcomes;
pub(crate) mod rule_files;
pub(crate) mod store;
