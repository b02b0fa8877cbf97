//! What the owner has chosen of how the app behaves on the desktop.

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, Type)]
pub struct DesktopOptions {
    pub close_to_tray: bool,
    pub sound: bool,
}

impl Default for DesktopOptions {
    fn default() -> Self {
        Self { close_to_tray: true, sound: false }
    }
}

impl DesktopOptions {
    /// Hooks wait for an app that is running, so one that nobody can see must quit. So must the demo, which would
    /// look like a watch over the owner's own sessions.
    pub fn outlives_window(self, has_tray: bool, is_demo: bool) -> bool {
        self.close_to_tray && has_tray && !is_demo
    }
}
