//! Ways in which a guard could open by accident.

mod closed_red;
mod hooks_off;
mod namespaces;
mod own_tools;
mod without_database;
