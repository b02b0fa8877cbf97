//! Showing, hiding and closing the window. It is only ever raised because the owner asked for it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use tauri::plugin::TauriPlugin;
use tauri::{AppHandle, Emitter, Manager, PhysicalPosition, WebviewWindowBuilder, Window, WindowEvent, Wry};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use watchbill_core::base::Type;
use watchbill_estate::admin::preferences::Preference;

use super::{destination::Destination, options::DesktopOptions, tray};
use crate::{platform, state::with_client};

const LABEL: &str = "main";
const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);

#[derive(Default)]
pub struct Summons(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    /// Kept until the page takes it, as the page may not have loaded yet.
    destination: Option<Destination>,
    /// Where the hidden window was, which its window manager has forgotten.
    place: Option<Place>,
}

enum Place {
    At(PhysicalPosition<i32>),
    Maximised,
}

/// There is a destination to take.
#[derive(Debug, Clone, Serialize, Type)]
#[cfg_attr(test, derive(tauri_specta::Event))]
pub struct Summoned;

pub fn remembering() -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new().with_state_flags(REMEMBERED).build()
}

/// `token` is the desktop's proof that the owner asked, without which it may not let the window take the focus.
pub fn show(app: &AppHandle, destination: Option<Destination>, token: Option<String>) {
    pending(app).destination = destination;
    on_main_thread(app, move |app| {
        let window = match app.get_webview_window(LABEL) {
            Some(window) => window,
            None => WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?.build()?,
        };
        window.set_title(&title(app))?;
        platform::raise(&window, token.as_deref())?;
        let place = pending(app).place.take();
        match place {
            Some(Place::At(position)) => window.set_position(position)?,
            Some(Place::Maximised) => window.maximize()?,
            None => {}
        }
        app.emit("summoned", Summoned)
    });
}

pub fn show_count(app: &AppHandle) {
    on_main_thread(app, |app| {
        app.get_webview_window(LABEL).map_or(Ok(()), |window| window.set_title(&title(app)))
    });
}

fn title(app: &AppHandle) -> String {
    match tray::count(app) {
        0 => "Watchbill".to_owned(),
        count => format!("Watchbill ({count})"),
    }
}

pub fn take_destination(app: &AppHandle) -> Option<Destination> {
    pending(app).destination.take()
}

pub fn quit(app: &AppHandle) {
    on_main_thread(app, |app| {
        // What is left at exit is measured, and a hidden window no longer knows that it was maximised.
        if let Some(hidden) = app.get_webview_window(LABEL).filter(|it| !it.is_visible().unwrap_or(true)) {
            return hidden.destroy();
        }
        app.exit(0);
        Ok(())
    });
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    match event {
        WindowEvent::CloseRequested { api, .. } => {
            api.prevent_close();
            remember(window);
            tauri::async_runtime::spawn(close(window.clone()));
        }
        WindowEvent::Focused(false) => remember(window),
        _ => {}
    }
}

async fn close(window: Window) {
    let app = window.app_handle();
    let read = with_client(app.clone(), |client| {
        Ok((client.preferred::<DesktopOptions>(Preference::Desktop)?, client.layout().is_stage))
    });
    let stays = match read.await {
        Ok((options, is_demo)) => options.outlives_window(tray::is_shown(app).await, is_demo),
        Err(_) => false,
    };
    if !(stays && hide(&window).is_ok()) {
        app.exit(0);
    }
}

fn hide(window: &Window) -> tauri::Result<()> {
    let place = if window.is_maximized()? { Place::Maximised } else { Place::At(window.outer_position()?) };
    pending(window.app_handle()).place = Some(place);
    window.hide()
}

/// The plugin saves only at a clean exit, and logging out gives none.
fn remember(window: &Window) {
    if window.is_visible().unwrap_or(false)
        && let Err(error) = window.app_handle().save_window_state(REMEMBERED)
    {
        tracing::warn!("The window's place could not be saved: {error}");
    }
}

fn pending(app: &AppHandle) -> MutexGuard<'_, Pending> {
    app.state::<Summons>().inner().0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn on_main_thread(app: &AppHandle, change: impl FnOnce(&AppHandle) -> tauri::Result<()> + Send + 'static) {
    let warn = |error| tracing::warn!("The window did not respond: {error}");
    let handle = app.clone();
    app.run_on_main_thread(move || change(&handle).unwrap_or_else(warn)).unwrap_or_else(warn);
}
