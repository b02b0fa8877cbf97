//! What reads across the earlier layers.

pub mod away;
pub mod checkout;
pub(crate) mod copies;
pub(crate) mod packet;
pub mod search;
pub mod spending;
pub mod status;
