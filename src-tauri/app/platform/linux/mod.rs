//! Linux: GTK, and the services on the session bus.

mod bus;
mod instance;
mod notifications;
mod toolkit;

pub use bus::has_tray_host;
pub use instance::{answer_starts, tell_first_start};
pub use notifications::{Notifications, plays_sounds};
pub use toolkit::{avoid_blank_window, can_have_tray, raise, with_count};

pub fn keychain_entry(service: &str, user: &str) -> keyring_core::Result<keyring_core::Entry> {
    use keyring_core::api::CredentialStoreApi;
    dbus_secret_service_keyring_store::Store::new()?.build(service, user, None)
}
