//! A handoff to another host.

use tauri::AppHandle;
use watchbill_core::Result;
use watchbill_core::base::id::{HandoffId, ProjectId};
use watchbill_core::model::{handoff::MoveTarget, harness::Harness};
use watchbill_hosts::errands::handoffs;

use crate::state::with_fleet;

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn move_destinations(app: AppHandle, project: ProjectId) -> Result<Vec<MoveTarget>> {
    with_fleet(app, move |_, hosts| handoffs::destinations(&hosts.sides(), &project)).await
}

/// Approves the rotation to a new session in `to`. `shown` is the text that is on the owner's screen.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn approve_move(
    app: AppHandle,
    id: HandoffId,
    shown: String,
    to: ProjectId,
    harness: Harness,
    model: Option<String>,
) -> Result<()> {
    with_fleet(app, move |_, hosts| handoffs::approve(&hosts.sides(), &id, &shown, &to, harness, model)).await
}

/// Cancels any handoff, and takes back the approval that another host holds for it.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn cancel_move(app: AppHandle, id: HandoffId) -> Result<()> {
    with_fleet(app, move |_, hosts| handoffs::cancel(&hosts.sides(), &id)).await
}
