//! The Ledger screen.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    id::{Digest, ProjectId, RecordId},
    ledger::{Draft, Entry, EntryKind},
    packet::Size,
    record::{NewRecord, Record, Ruling},
};
use watchbill_estate::{goal::Goal, spend::SpendReport};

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

#[tauri::command]
#[specta::specta]
pub async fn records(app: AppHandle, project: ProjectId) -> Result<Vec<Record>> {
    on_estate(app, move |estate, _| estate.records(&project)).await
}

#[tauri::command]
#[specta::specta]
pub async fn add_record(app: AppHandle, project: ProjectId, record: NewRecord) -> Result<Record> {
    on_estate(app, move |estate, _| estate.record(&estate.owner_of(&project)?, &record)).await
}

#[tauri::command]
#[specta::specta]
pub async fn rule_on_record(
    app: AppHandle,
    project: ProjectId,
    id: RecordId,
    ruling: Ruling,
    why: Option<String>,
) -> Result<Record> {
    on_estate(app, move |estate, _| {
        estate.rule_on_record(&estate.owner_of(&project)?, id.as_str(), ruling, why.as_deref())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn goal(app: AppHandle, project: ProjectId) -> Result<Goal> {
    on_estate(app, move |estate, _| estate.goal(&estate.project(&project)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_goal(
    app: AppHandle,
    project: ProjectId,
    text: String,
    edited_from: Digest,
) -> Result<Goal> {
    on_estate(app, move |estate, _| estate.save_goal(&estate.project(&project)?, &text, &edited_from)).await
}

#[tauri::command]
#[specta::specta]
pub async fn spend(app: AppHandle, project: ProjectId, days: u32) -> Result<SpendReport> {
    on_estate(app, move |estate, _| estate.spend(&project, days)).await
}
