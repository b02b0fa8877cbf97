//! The Handoffs screen.

use std::path::PathBuf;

use tauri::AppHandle;
use watchbill_core::{
    Result,
    handoff::{Handoff, Heir, SectionName},
    id::{Digest, HandoffId, SessionId},
};
use watchbill_estate::{handoff::HandoffSummary, registry::Actor};

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn handoffs(app: AppHandle) -> Result<Vec<HandoffSummary>> {
    on_estate(app, move |estate, _| estate.handoffs(None)).await
}

#[tauri::command]
#[specta::specta]
pub async fn handoff(app: AppHandle, id: HandoffId) -> Result<Handoff> {
    on_estate(app, move |estate, _| estate.handoff(&Actor::Owner, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn draft_handoff(app: AppHandle, source: SessionId) -> Result<Handoff> {
    on_estate(app, move |estate, _| estate.draft_handoff(&Actor::Owner, &source)).await
}

#[tauri::command]
#[specta::specta]
pub async fn write_handoff(
    app: AppHandle,
    id: HandoffId,
    section: SectionName,
    text: String,
) -> Result<Handoff> {
    on_estate(app, move |estate, _| estate.write_handoff(&id, section, &text)).await
}

#[tauri::command]
#[specta::specta]
pub async fn tick_handoff(app: AppHandle, id: HandoffId, key: String, included: bool) -> Result<Handoff> {
    on_estate(app, move |estate, _| estate.tick_handoff(&id, &key, included)).await
}

#[tauri::command]
#[specta::specta]
pub async fn seal_handoff(app: AppHandle, id: HandoffId, previewed: Digest) -> Result<Handoff> {
    on_estate(app, move |estate, _| estate.seal_handoff(&Actor::Owner, &id, Some(&previewed))).await
}

#[tauri::command]
#[specta::specta]
pub async fn approve_rotation(
    app: AppHandle,
    id: HandoffId,
    previewed: Digest,
    heir: Heir,
) -> Result<Handoff> {
    on_estate(app, move |estate, post| estate.approve_rotation(&post.window, &id, &previewed, &heir)).await
}

#[tauri::command]
#[specta::specta]
pub async fn choose_successor(app: AppHandle, id: HandoffId, heir: Heir) -> Result<Handoff> {
    on_estate(app, move |estate, post| estate.choose_successor(&post.window, &id, &heir)).await
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_handoff(app: AppHandle, id: HandoffId) -> Result<Handoff> {
    on_estate(app, move |estate, _| estate.cancel_handoff(&Actor::Owner, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn export_handoff(app: AppHandle, id: HandoffId, to: PathBuf) -> Result<()> {
    on_estate(app, move |estate, _| estate.export_handoff(&id, &to)).await
}
