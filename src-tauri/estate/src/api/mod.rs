//! The table of operations, through which every door but the hook reaches the estate.

mod client;
mod operation;
mod table;

pub use self::{
    client::Client,
    operation::{Authority, Mark, Operation, Signature},
    table::{OPERATIONS, Overview, SHAPES},
};
