//! The Sessions screen.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    completion::CheckRun,
    event::Activity,
    id::{LaneId, ProjectId, SessionId},
    lane::Lane,
    session::{MAIN, Session},
};
use watchbill_estate::registry::Actor;

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn sessions(app: AppHandle) -> Result<Vec<Session>> {
    on_estate(app, |estate, _| estate.recent_sessions()).await
}

#[tauri::command]
#[specta::specta]
pub async fn session_activity(app: AppHandle, id: SessionId) -> Result<Vec<Activity>> {
    on_estate(app, move |estate, _| estate.activity(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn rename_session(app: AppHandle, id: SessionId, title: String) -> Result<Session> {
    on_estate(app, move |estate, _| estate.rename(&Actor::Owner, &id, &title)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_role(app: AppHandle, id: SessionId, role: String) -> Result<Session> {
    on_estate(app, move |estate, _| estate.set_role(&Actor::Owner, &id, &role)).await
}

#[tauri::command]
#[specta::specta]
pub async fn make_main(app: AppHandle, id: SessionId) -> Result<Session> {
    on_estate(app, move |estate, _| estate.set_role(&Actor::Owner, &id, MAIN)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_session_watch_only(app: AppHandle, id: SessionId, on: bool) -> Result<Session> {
    on_estate(app, move |estate, _| estate.set_session_watch_only(&id, on)).await
}

#[tauri::command]
#[specta::specta]
pub async fn lanes(app: AppHandle, project: Option<ProjectId>) -> Result<Vec<Lane>> {
    on_estate(app, move |estate, _| estate.lanes(project.as_ref())).await
}

#[tauri::command]
#[specta::specta]
pub async fn lane(app: AppHandle, id: LaneId) -> Result<Lane> {
    on_estate(app, move |estate, _| estate.lane(&id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn check_run(app: AppHandle, session: SessionId, name: String) -> Result<Option<CheckRun>> {
    on_estate(app, move |estate, _| estate.check_run(&session, &name)).await
}
