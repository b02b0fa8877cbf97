//! While you were away.

use tauri::AppHandle;
use watchbill_core::{Result, away::AwaySummary, time::Timestamp};

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn owner_looks(app: AppHandle, is_opening: bool) -> Result<Option<AwaySummary>> {
    on_estate(app, move |estate, post| estate.owner_looks(&post.window, is_opening)).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_away(app: AppHandle, shown_until: Timestamp) -> Result<Option<AwaySummary>> {
    on_estate(app, move |estate, post| estate.dismiss_away(&post.window, shown_until)).await
}
