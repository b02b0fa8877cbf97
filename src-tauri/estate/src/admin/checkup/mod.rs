//! Three questions: is the installation sound, are the packet's claims true, and does work survive a kill?

mod doctor;
mod eval;
mod rows;

pub(crate) use self::{doctor::doctor, eval::eval};
