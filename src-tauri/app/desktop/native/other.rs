//! Away from Linux, Tauri does these itself, and the count is only in the tray's menu.

use tauri::{WebviewWindow, image::Image};

pub fn raise(window: &WebviewWindow, _: Option<&str>) -> tauri::Result<()> {
    window.show()?;
    window.unminimize()?;
    window.set_focus()
}

pub fn can_have_tray() -> bool {
    true
}

pub fn with_count(icon: Image<'static>, _: usize) -> Image<'static> {
    icon
}
