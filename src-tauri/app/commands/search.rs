//! The owner's full-text search.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    search::{Search, SearchPage},
};
use watchbill_estate::registry::Actor;

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn search(app: AppHandle, search: Search) -> Result<SearchPage> {
    on_estate(app, move |estate, _| estate.search(&Actor::Owner, &search)).await
}
