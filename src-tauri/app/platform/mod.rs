//! All that the app does differently on one system than on another. D-Bus and GTK appear nowhere else.
//!
//! A `token` is the desktop's proof that the owner asked for the window, without which it may refuse it the focus.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(not(target_os = "linux"))]
pub use other::*;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// What became of a notification, by the number that showing it gave.
pub enum NotificationEvent {
    Clicked { id: u32, token: Option<String> },
    Closed { id: u32 },
}
