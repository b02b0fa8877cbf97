//! The session bus, on which a Linux desktop offers its tray and its notifications.

use gtk::gio::{self, BusType, Cancellable, DBusCallFlags, DBusConnection, DBusConnectionFlags};
use gtk::glib::variant::{FromVariant, ToVariant, Variant};
use tokio::{sync::OnceCell, task::spawn_blocking};

use super::super::Result;

/// A program that takes longer to answer counts as absent.
const PATIENCE_MS: i32 = 5000;
const WATCHER: &str = "org.kde.StatusNotifierWatcher";

/// What a method is called on.
#[derive(Clone)]
pub struct Object {
    pub name: String,
    pub path: &'static str,
    pub interface: &'static str,
}

/// Not the one that GTK shares, which ends the program when the bus goes.
pub async fn connect() -> Result<DBusConnection> {
    let connecting = spawn_blocking(|| {
        let address = gio::dbus_address_get_for_bus_sync(BusType::Session, Cancellable::NONE)?;
        let flags = DBusConnectionFlags::AUTHENTICATION_CLIENT | DBusConnectionFlags::MESSAGE_BUS_CONNECTION;
        DBusConnection::for_address_sync(&address, flags, None, Cancellable::NONE)
    });
    Ok(connecting.await??)
}

pub async fn session() -> Result<&'static DBusConnection> {
    static SESSION: OnceCell<DBusConnection> = OnceCell::const_new();
    SESSION.get_or_try_init(connect).await
}

/// The arguments and the reply are tuples.
pub async fn call<Reply: FromVariant>(
    bus: &DBusConnection,
    Object { name, path, interface }: Object,
    method: &'static str,
    arguments: Variant,
) -> Result<Reply> {
    let (bus, flags) = (bus.clone(), DBusCallFlags::NONE);
    let calling = spawn_blocking(move || {
        let arguments = Some(&arguments);
        bus.call_sync(
            Some(&name),
            path,
            interface,
            method,
            arguments,
            None,
            flags,
            PATIENCE_MS,
            Cancellable::NONE,
        )
    });
    Ok(calling.await??.try_get()?)
}

/// Whether a panel that shows tray icons is running.
pub async fn has_tray_host() -> bool {
    let Ok(bus) = session().await else { return false };
    let interface = "org.freedesktop.DBus.Properties";
    let watcher = Object { name: WATCHER.to_owned(), path: "/StatusNotifierWatcher", interface };
    let property = (WATCHER, "IsStatusNotifierHostRegistered").to_variant();
    call(bus, watcher, "Get", property).await.is_ok_and(|(it,): (Variant,)| it.get() == Some(true))
}
