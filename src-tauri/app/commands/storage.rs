//! Backups, how long activity is kept, and removing a project's data.

use tauri::AppHandle;
use watchbill_core::{Result, id::ProjectId, storage::Backup};
use watchbill_estate::{
    registry::Actor,
    storage::{Holdings, Storage},
};

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn storage(app: AppHandle) -> Result<Storage> {
    on_estate(app, |estate, _| estate.storage()).await
}

#[tauri::command]
#[specta::specta]
pub async fn back_up(app: AppHandle) -> Result<Backup> {
    on_estate(app, |estate, _| estate.back_up(&Actor::Owner, None)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_activity_days(app: AppHandle, days: u32) -> Result<()> {
    on_estate(app, move |estate, _| estate.set_activity_days(&Actor::Owner, days)).await
}

#[tauri::command]
#[specta::specta]
pub async fn holdings(app: AppHandle, project: ProjectId) -> Result<Holdings> {
    on_estate(app, move |estate, _| estate.holdings(&project)).await
}

#[tauri::command]
#[specta::specta]
pub async fn forget_project(app: AppHandle, project: ProjectId) -> Result<Holdings> {
    on_estate(app, move |estate, _| estate.forget(&Actor::Owner, &project)).await
}
