//! Settings → Desktop, quitting, and where the window was asked to go.

use serde::Serialize;
use specta::Type;
use tauri::AppHandle;
use watchbill_core::{
    Result,
    desktop::{DesktopOptions, Destination},
};

use crate::{
    desk::on_estate,
    desktop::{notification, tray, window},
};

#[derive(Serialize, Type)]
pub struct DesktopSettings {
    options: DesktopOptions,
    starts_at_login: bool,
    has_tray: bool,
    has_notifications: bool,
    has_sound: bool,
}

#[tauri::command]
#[specta::specta]
pub async fn desktop_settings(app: AppHandle) -> Result<DesktopSettings> {
    let (options, starts_at_login) =
        on_estate(app.clone(), |estate, _| Ok((estate.desktop_options()?, estate.starts_at_login()))).await?;
    let has_sound = notification::can_sound().await;
    Ok(DesktopSettings {
        options,
        starts_at_login,
        has_tray: tray::is_shown(&app).await,
        has_notifications: has_sound.is_ok(),
        has_sound: has_sound.unwrap_or(false),
    })
}

#[tauri::command]
#[specta::specta]
pub async fn set_desktop_options(app: AppHandle, options: DesktopOptions) -> Result<()> {
    on_estate(app, move |estate, post| estate.set_desktop_options(&post.window, options)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_start_at_login(app: AppHandle, on: bool) -> Result<()> {
    on_estate(app, move |estate, post| estate.set_start_at_login(&post.window, on)).await
}

#[tauri::command]
#[specta::specta]
pub async fn take_destination(app: AppHandle) -> Result<Option<Destination>> {
    Ok(window::take_destination(&app))
}

#[tauri::command]
#[specta::specta]
pub async fn quit(app: AppHandle) -> Result<()> {
    window::quit(&app);
    Ok(())
}
