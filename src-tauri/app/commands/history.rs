//! Finding projects in transcripts, and importing their past sessions.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    history::{FoundProject, Import},
    id::ProjectId,
};
use watchbill_estate::{Estate, registry::Actor};

use crate::desk::{on_desk, on_estate};

#[tauri::command]
#[specta::specta]
pub async fn found_projects(app: AppHandle) -> Result<Vec<FoundProject>> {
    on_estate(app, |estate, _| estate.found_projects()).await
}

/// Answers when the import ends. `imports` has its progress.
#[tauri::command]
#[specta::specta]
pub async fn import_history(app: AppHandle, project: ProjectId) -> Result<Import> {
    // It can take minutes, and must not keep the window's hold on an estate that the owner has left for the demo.
    on_desk(app, move |_, desk| {
        Estate::open(desk.site()?)?.import_history(&Actor::Owner, &project, &[], |_| {})
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn imports(app: AppHandle) -> Result<Vec<Import>> {
    on_estate(app, |estate, _| estate.imports()).await
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_import(app: AppHandle, project: ProjectId) -> Result<()> {
    on_estate(app, move |estate, _| estate.cancel_import(&project)).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_import(app: AppHandle, project: ProjectId) -> Result<()> {
    on_estate(app, move |estate, _| estate.dismiss_import(&project)).await
}
