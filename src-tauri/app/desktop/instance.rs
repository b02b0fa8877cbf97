//! One app for each estate. The window's lock makes it so; a name on the desktop lets a second start find the first.
//!
//! Tauri's plugin holds one name for as long as the program runs, and the window changes estate for the demo.

use tauri::{AppHandle, async_runtime::JoinHandle};
use watchbill_estate::Layout;

use super::window;
use crate::platform;

/// Answers for an estate until it is dropped.
pub struct Instance(JoinHandle<()>);

impl Instance {
    pub fn claim(app: AppHandle, layout: &Layout) -> Self {
        let estate = layout.fingerprint();
        Self(tauri::async_runtime::spawn(async move {
            let raise = move |token| window::show(&app, None, token);
            if let Err(error) = platform::answer_starts(&estate, raise).await {
                tracing::warn!("A second start will not find this window: {error}");
            }
        }))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.0.abort();
    }
}

/// Whether another app has this estate, and has answered this start.
pub async fn give_way(in_tray: bool) -> bool {
    let Some(layout) = Layout::from_environment().ok().filter(watchbill_estate::sys::window::is_open) else {
        return false;
    };
    platform::tell_first_start(&layout.fingerprint(), in_tray).await
}
