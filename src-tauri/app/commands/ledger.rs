//! The Ledger screen.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    id::ProjectId,
    ledger::{Draft, Entry, EntryKind},
    packet::Size,
};

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn ledger_page(
    app: AppHandle,
    project: ProjectId,
    kind: Option<EntryKind>,
    before: Option<i64>,
) -> Result<Vec<Entry>> {
    on_estate(app, move |estate, _| estate.ledger_page(&project, kind, before)).await
}

#[tauri::command]
#[specta::specta]
pub async fn log(app: AppHandle, project: ProjectId, kind: EntryKind, text: String) -> Result<Entry> {
    on_estate(app, move |estate, _| estate.log(&estate.owner_of(&project)?, Draft::new(kind, &text, None)?))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn packet(app: AppHandle, project: ProjectId, full: bool) -> Result<String> {
    let size = if full { Size::Full } else { Size::Opening };
    on_estate(app, move |estate, _| Ok(estate.packet(&estate.owner_of(&project)?, size)?.as_str().to_owned()))
        .await
}
