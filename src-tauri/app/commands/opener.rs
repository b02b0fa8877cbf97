//! Ways out of the window: to a checkout in the owner's own programs, and to a session's tmux pane.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    id::SessionId,
    opener::{CheckoutOf, Opener, OpenerCommands},
    pane::Jump,
};
use watchbill_estate::opener::OpenerSettings;

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn open_checkout(app: AppHandle, checkout: CheckoutOf, opener: Opener) -> Result<()> {
    on_estate(app, move |estate, post| estate.open_checkout(&post.window, &checkout, opener)).await
}

#[tauri::command]
#[specta::specta]
pub async fn opener_settings(app: AppHandle) -> Result<OpenerSettings> {
    on_estate(app, move |estate, _| estate.opener_settings()).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_opener_commands(app: AppHandle, chosen: OpenerCommands) -> Result<()> {
    on_estate(app, move |estate, post| estate.set_opener_commands(&post.window, &chosen)).await
}

#[tauri::command]
#[specta::specta]
pub async fn jump_to_pane(app: AppHandle, id: SessionId) -> Result<Jump> {
    on_estate(app, move |estate, post| estate.jump_to_pane(&post.window, &id)).await
}
