//! What reads across the earlier layers.

pub mod away;
mod away_work;
pub mod checkout;
pub(crate) mod copies;
mod doubts;
pub mod headlines;
pub mod inbox;
pub(crate) mod packet;
pub(crate) mod review;
pub mod search;
pub mod spending;
pub mod status;
