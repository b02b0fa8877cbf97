//! The Inbox.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    approval::{Approval, Decision},
    grant::{Permit, StandingGrant},
    id::{ApprovalId, Digest, GrantId},
    lease::WayOut,
};
use watchbill_estate::approval::Inbox;

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn inbox(app: AppHandle) -> Result<Inbox> {
    on_estate(app, |estate, _| estate.inbox()).await
}

#[tauri::command]
#[specta::specta]
pub async fn decide(app: AppHandle, id: ApprovalId, digest: Digest, decision: Decision) -> Result<Approval> {
    on_estate(app, move |estate, post| estate.decide(&post.window, &id, &digest, &decision)).await
}

#[tauri::command]
#[specta::specta]
pub async fn owner_is_back(app: AppHandle) -> Result<()> {
    on_estate(app, |estate, post| estate.owner_is_back(&post.window)).await
}

#[tauri::command]
#[specta::specta]
pub async fn resolve_collision(app: AppHandle, id: ApprovalId, way: WayOut) -> Result<Approval> {
    on_estate(app, move |estate, post| estate.resolve_collision(&post.window, &id, way)).await
}

#[tauri::command]
#[specta::specta]
pub async fn undo(app: AppHandle, id: ApprovalId, snapshot: String) -> Result<Approval> {
    on_estate(app, move |estate, post| estate.undo(&post.window, &id, &snapshot)).await
}

#[tauri::command]
#[specta::specta]
pub async fn approve_always(
    app: AppHandle,
    id: ApprovalId,
    digest: Digest,
    permits: Vec<Permit>,
) -> Result<Approval> {
    on_estate(app, move |estate, post| estate.approve_always(&post.window, &id, &digest, &permits)).await
}

#[tauri::command]
#[specta::specta]
pub async fn standing_grants(app: AppHandle) -> Result<Vec<StandingGrant>> {
    on_estate(app, |estate, _| estate.standing_grants()).await
}

#[tauri::command]
#[specta::specta]
pub async fn revoke_standing_grant(app: AppHandle, id: GrantId) -> Result<()> {
    on_estate(app, move |estate, post| estate.revoke_standing_grant(&post.window, &id)).await
}
