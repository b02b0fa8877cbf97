//! The tray icon, which shows how much waits in the Inbox.

use std::time::Duration;

use tauri::menu::{MenuBuilder, MenuItem};
use tauri::{AppHandle, Manager, Wry, image::Image, tray::TrayIconBuilder};
use tokio::sync::{SetOnce, watch};
use tokio::{task::block_in_place, time};

use super::{destination::Destination, window};
use crate::platform;

const ID: &str = "watchbill";
const ICON: Image<'static> = tauri::include_image!("../../icons/128x128.png");
/// The icon is made on the window's thread, which has its first screen to draw.
const HEAD_START: Duration = Duration::from_secs(1);
/// At login the panel may start after Watchbill does.
const PANEL_LOOKS: u32 = 20;
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Tray {
    /// Unknown until an estate is open, and until then there is no icon.
    count: watch::Sender<Option<usize>>,
    has_icon: SetOnce<bool>,
}

/// Says whether it has changed.
pub fn set_count(app: &AppHandle, count: usize) -> bool {
    app.state::<Tray>().count.send_if_modified(|shown| shown.replace(count) != Some(count))
}

pub fn count(app: &AppHandle) -> usize {
    app.state::<Tray>().count.borrow().unwrap_or_default()
}

/// Whether the owner can see the icon now. An estate must be open.
pub async fn is_shown(app: &AppHandle) -> bool {
    platform::has_tray_host().await && *app.state::<Tray>().has_icon.wait().await
}

pub async fn is_shown_soon(app: &AppHandle) -> bool {
    for _ in 0..PANEL_LOOKS {
        if is_shown(app).await {
            return true;
        }
        time::sleep(BETWEEN_LOOKS).await;
    }
    false
}

/// Makes the icon, and keeps its count true.
pub async fn keep(app: AppHandle) {
    let tray = app.state::<Tray>();
    let mut counts = tray.count.subscribe();
    time::sleep(HEAD_START).await;
    counts.wait_for(Option::is_some).await.ok();
    let made = block_in_place(|| platform::can_have_tray().then(|| Icon::new(&app)).transpose());
    let icon = made.inspect_err(|error| tracing::warn!("There is no tray icon: {error}")).ok().flatten();
    tray.has_icon.set(icon.is_some()).ok();
    let Some(icon) = icon else { return };
    loop {
        let count = counts.borrow_and_update().unwrap_or_default();
        if let Err(error) = block_in_place(|| icon.show(count)) {
            tracing::warn!("The tray icon's count is out of date: {error}");
        }
        if counts.changed().await.is_err() {
            return;
        }
    }
}

/// Only Tauri holds the icon itself, so that it is gone, with its files, before the program exits.
struct Icon {
    inbox: MenuItem<Wry>,
}

impl Icon {
    fn new(app: &AppHandle) -> tauri::Result<Self> {
        let inbox = MenuItem::with_id(app, "inbox", "Inbox", true, None::<&str>)?;
        let menu = MenuBuilder::new(app).text("open", "Open Watchbill").item(&inbox);
        TrayIconBuilder::with_id(ID)
            .icon(ICON)
            .menu(&menu.separator().text("quit", "Quit").build()?)
            .on_menu_event(|app, chosen| match chosen.id.as_ref() {
                "open" => window::show(app, None, None),
                "inbox" => window::show(app, Some(Destination::Inbox), None),
                "quit" => window::quit(app),
                _ => {}
            })
            .build(app)?;
        Ok(Self { inbox })
    }

    fn show(&self, count: usize) -> tauri::Result<()> {
        let Some(icon) = self.inbox.app_handle().tray_by_id(ID) else { return Ok(()) };
        if count == 0 {
            self.inbox.set_text("Inbox: nothing to decide")?;
            return icon.set_icon(Some(ICON));
        }
        self.inbox.set_text(format!("Inbox: {count} waiting for you"))?;
        icon.set_icon(Some(platform::with_count(ICON, count)))
    }
}
