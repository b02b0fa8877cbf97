//! The app among the desktop's other programs: its window, its tray icon, its notifications, and a second start.

pub mod autostart;
mod chime;
pub mod count;
pub mod destination;
pub mod instance;
pub mod notification;
pub mod options;
pub mod tray;
pub mod window;

use tauri::AppHandle;

use crate::state::with_client;

/// Opens the estate while the page loads. If that fails, the page's first command says why.
pub async fn start(app: AppHandle, in_tray: bool) {
    tauri::async_runtime::spawn(tray::keep(app.clone()));
    let is_open = with_client(app.clone(), |client| client.overview()).await.is_ok();
    // Of two starts at the same moment, neither sees the other until one has the estate.
    if !is_open && instance::give_way(in_tray).await {
        app.exit(0);
    } else if in_tray && !(is_open && tray::is_shown_soon(&app).await) {
        window::show(&app, None, None);
    }
}
