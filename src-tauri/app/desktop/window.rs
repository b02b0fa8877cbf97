//! Showing, hiding and closing the window. It is only ever raised because the owner asked for it.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use specta::Type;
use tauri::{AppHandle, Manager, WebviewWindowBuilder, Window, WindowEvent, Wry, plugin::TauriPlugin};
use tauri_plugin_window_state::{AppHandleExt, StateFlags};
use tauri_specta::Event;
use watchbill_core::desktop::Destination;

use super::{native, tray};
use crate::desk::on_estate;

const LABEL: &str = "main";
const REMEMBERED: StateFlags = StateFlags::SIZE.union(StateFlags::POSITION).union(StateFlags::MAXIMIZED);

/// Where the window was last asked to go. It is kept until the page takes it, as the page may not have loaded yet.
#[derive(Default)]
pub struct Summons(Mutex<Option<Destination>>);

/// There is a destination to take.
#[derive(Debug, Clone, Serialize, Type, Event)]
pub struct Summoned;

pub fn remembering() -> TauriPlugin<Wry> {
    tauri_plugin_window_state::Builder::new().with_state_flags(REMEMBERED).build()
}

/// `token` is the desktop's proof that the owner asked, without which it may not let the window take the focus.
pub fn show(app: &AppHandle, destination: Option<Destination>, token: Option<String>) {
    *summons(app) = destination;
    on_main_thread(app, move |app| {
        let window = match app.get_webview_window(LABEL) {
            Some(window) => window,
            None => WebviewWindowBuilder::from_config(app, &app.config().app.windows[0])?.build()?,
        };
        native::raise(&window, token.as_deref())?;
        Summoned.emit(app)
    });
}

pub fn take_destination(app: &AppHandle) -> Option<Destination> {
    summons(app).take()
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
    let read = on_estate(app.clone(), |estate, post| Ok((estate.desktop_options()?, post.demo.is_some())));
    let stays = match read.await {
        Ok((options, is_demo)) => options.outlives_window(tray::is_shown(app).await, is_demo),
        Err(_) => false,
    };
    if !(stays && hide(&window).is_ok()) {
        app.exit(0);
    }
}

/// GTK keeps a hidden window's size and maximised state, but not its position.
fn hide(window: &Window) -> tauri::Result<()> {
    let position = window.outer_position()?;
    window.hide()?;
    window.set_position(position)
}

/// The plugin saves only at a clean exit, and logging out gives none.
fn remember(window: &Window) {
    if window.is_visible().unwrap_or(false)
        && let Err(error) = window.app_handle().save_window_state(REMEMBERED)
    {
        tracing::warn!("The window's place could not be saved: {error}");
    }
}

fn summons(app: &AppHandle) -> MutexGuard<'_, Option<Destination>> {
    app.state::<Summons>().inner().0.lock().unwrap_or_else(PoisonError::into_inner)
}

fn on_main_thread(app: &AppHandle, change: impl FnOnce(&AppHandle) -> tauri::Result<()> + Send + 'static) {
    let warn = |error| tracing::warn!("The window did not respond: {error}");
    let handle = app.clone();
    app.run_on_main_thread(move || change(&handle).unwrap_or_else(warn)).unwrap_or_else(warn);
}
