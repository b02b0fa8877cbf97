//! The session bus, on which a Linux desktop offers its tray and its notifications.

use std::time::Duration;

use tokio::sync::OnceCell;
use zbus::{Connection, connection::Builder};

/// A program that takes longer to answer counts as absent.
const PATIENCE: Duration = Duration::from_secs(5);

pub async fn session() -> zbus::Result<&'static Connection> {
    static SESSION: OnceCell<Connection> = OnceCell::const_new();
    SESSION.get_or_try_init(async || Builder::session()?.method_timeout(PATIENCE).build().await).await
}
