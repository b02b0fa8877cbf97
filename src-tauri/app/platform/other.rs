//! Away from Linux, Tauri raises the window itself, and the count is only in the tray's menu. There are no
//! notifications, the window does not close to the tray, and a second start does not find the first.

use tauri::{WebviewWindow, image::Image};

use super::{NotificationEvent, Result};

const ONLY_LINUX: &str = "this works only on Linux";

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

pub async fn has_tray_host() -> bool {
    false
}

pub async fn answer_starts(_: &str, _: impl Fn(Option<String>)) -> Result<()> {
    Err(ONLY_LINUX.into())
}

pub async fn tell_first_start(_: &str, _: bool) -> bool {
    false
}

pub async fn plays_sounds() -> Result<bool> {
    Err(ONLY_LINUX.into())
}

pub enum Notifications {}

impl Notifications {
    pub async fn connect() -> Result<Self> {
        Err(ONLY_LINUX.into())
    }

    pub async fn show(&self, _: &str, _: &str, _: Option<&str>) -> Result<u32> {
        match *self {}
    }

    pub async fn close(&self, _: u32) -> Result<()> {
        match *self {}
    }

    pub async fn next_event(&mut self) -> Option<NotificationEvent> {
        match *self {}
    }
}

pub fn avoid_blank_window() {}

pub fn keychain_entry(service: &str, user: &str) -> keyring_core::Result<keyring_core::Entry> {
    keyring::Entry::new(service, user).map(|it| it.inner)
}
