//! Three questions: is the installation sound, are the packet's claims true, and does work survive a kill?

mod doctor;
mod drill;
mod eval;
mod rows;

pub use self::{doctor::doctor, drill::drill};
