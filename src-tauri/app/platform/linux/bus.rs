//! The session bus, on which a Linux desktop offers its tray and its notifications.

use std::time::Duration;

use tokio::sync::OnceCell;
use zbus::{Connection, connection::Builder, zvariant::OwnedValue};

/// A program that takes longer to answer counts as absent.
const PATIENCE: Duration = Duration::from_secs(5);
const WATCHER: &str = "org.kde.StatusNotifierWatcher";

pub async fn session() -> zbus::Result<&'static Connection> {
    static SESSION: OnceCell<Connection> = OnceCell::const_new();
    SESSION.get_or_try_init(async || Builder::session()?.method_timeout(PATIENCE).build().await).await
}

/// Whether a panel that shows tray icons is running.
pub async fn has_tray_host() -> bool {
    ask_watcher().await.unwrap_or(false)
}

async fn ask_watcher() -> zbus::Result<bool> {
    let (properties, property) =
        ("org.freedesktop.DBus.Properties", (WATCHER, "IsStatusNotifierHostRegistered"));
    let bus = session().await?;
    let reply =
        bus.call_method(Some(WATCHER), "/StatusNotifierWatcher", Some(properties), "Get", &property).await?;
    Ok(reply.body().deserialize::<OwnedValue>()?.try_into()?)
}
