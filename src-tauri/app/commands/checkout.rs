//! Checkouts: their leases, their changes, and worktrees.

use std::path::PathBuf;

use tauri::AppHandle;
use watchbill_core::{
    Result,
    id::{ProjectId, SessionId},
    lease::Lease,
};
use watchbill_estate::worktree::{Changes, Removal, Worktree};

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn leases(app: AppHandle) -> Result<Vec<Lease>> {
    on_estate(app, move |estate, _| estate.leases(None)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_shares_files(app: AppHandle, project: ProjectId, on: bool) -> Result<()> {
    on_estate(app, move |estate, _| estate.set_shares_files(&project, on)).await
}

#[tauri::command]
#[specta::specta]
pub async fn session_changes(app: AppHandle, id: SessionId) -> Result<Changes> {
    on_estate(app, move |estate, _| estate.changes(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn worktrees(app: AppHandle, project: ProjectId) -> Result<Vec<Worktree>> {
    on_estate(app, move |estate, _| estate.worktrees(&estate.project(&project)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_worktree(app: AppHandle, project: ProjectId, name: String) -> Result<PathBuf> {
    on_estate(app, move |estate, _| {
        let project = estate.project(&project)?;
        estate.add_worktree(&project, &name, &project.root)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_worktree(app: AppHandle, project: ProjectId, path: PathBuf) -> Result<Removal> {
    on_estate(app, move |estate, post| {
        estate.remove_worktree(&post.window, &estate.project(&project)?, &path)
    })
    .await
}
