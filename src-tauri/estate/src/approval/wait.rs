//! How a hook waits for the button.

use std::{
    thread,
    time::{Duration, Instant},
};

use watchbill_core::Result;

use crate::{Estate, window};

const LOOK_EVERY: Duration = Duration::from_millis(10);

impl Estate {
    /// Returns at `deadline`, when the window closes, or when a change to the database makes `is_pending` false.
    pub(super) fn wait_while(&self, deadline: Instant, is_pending: impl Fn() -> Result<bool>) -> Result<()> {
        let mut seen = None;
        while Instant::now() < deadline && window::is_open(&self.site) {
            let version = Some(self.db.data_version()?);
            if version != seen && !is_pending()? {
                break;
            }
            seen = version;
            thread::sleep(LOOK_EVERY);
        }
        Ok(())
    }
}
