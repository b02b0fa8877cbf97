//! Settings → Desktop, the owner's other programs, quitting, and where the window was asked to go.

use serde::Serialize;
use tauri::AppHandle;
use watchbill_core::Result;
use watchbill_core::base::Type;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::{checkout::CheckoutOf, event::Topic};
use watchbill_estate::admin::preferences::Preference;
use watchbill_opener as opener;
use watchbill_opener::{Jump, Opener, OpenerCommands, OpenerSettings};

use crate::desktop::{autostart, notification, tray, window};
use crate::state::{must_be_here, with_client, with_fleet};
use crate::{desktop::destination::Destination, desktop::options::DesktopOptions, pump::tell_window};

#[derive(Serialize, Type)]
pub struct DesktopSettings {
    options: DesktopOptions,
    starts_at_login: bool,
    has_tray: bool,
    has_notifications: bool,
    has_sound: bool,
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn desktop_settings(app: AppHandle) -> Result<DesktopSettings> {
    let (options, starts_at_login) = with_client(app.clone(), |client| {
        Ok((client.preferred(Preference::Desktop)?, autostart::starts_at_login(client.layout())))
    })
    .await?;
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
#[cfg_attr(test, specta::specta)]
pub async fn set_desktop_options(app: AppHandle, options: DesktopOptions) -> Result<()> {
    with_client(app, move |client| client.prefer(Preference::Desktop, &options)).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn set_start_at_login(app: AppHandle, on: bool) -> Result<()> {
    with_client(app.clone(), move |client| autostart::set_start_at_login(client.layout(), on)).await?;
    tell_window(&app, vec![Topic::Desktop]);
    Ok(())
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn open_checkout(app: AppHandle, checkout: CheckoutOf, opener: Opener) -> Result<()> {
    must_be_here(checkout.id(), "opening a folder")?;
    with_client(app, move |client| opener::open_checkout(client, &checkout, opener)).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn show_pull_request(app: AppHandle, project: ProjectId, id: String) -> Result<()> {
    with_fleet(app, move |client, hosts| {
        let view = hosts.ask(client, "pull_request", serde_json::json!({ "project": project, "id": id }))?;
        opener::show_pull_request(client, view)
    })
    .await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn opener_settings(app: AppHandle) -> Result<OpenerSettings> {
    with_client(app, opener::opener_settings).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn set_opener_commands(app: AppHandle, chosen: OpenerCommands) -> Result<()> {
    with_client(app, move |client| opener::set_opener_commands(client, &chosen)).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn jump_to_pane(app: AppHandle, id: SessionId) -> Result<Jump> {
    must_be_here(id.as_str(), "jumping to a pane")?;
    with_client(app, move |client| opener::jump_to_pane(client, &id)).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn take_destination(app: AppHandle) -> Result<Option<Destination>> {
    Ok(window::take_destination(&app))
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn quit(app: AppHandle) -> Result<()> {
    window::quit(&app);
    Ok(())
}
