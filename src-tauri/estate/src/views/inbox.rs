//! All that waits for the owner, in every project.

use watchbill_core::Result;

use crate::Estate;
pub use crate::guard::approval::Inbox;

pub fn inbox(estate: &Estate) -> Result<Inbox> {
    crate::guard::approval::inbox(estate)
}

pub(crate) fn dismiss(_: &Estate, _key: &str) -> Result<()> {
    Ok(())
}
