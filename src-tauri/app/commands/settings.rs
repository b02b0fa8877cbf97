//! The Settings screen.

use std::path::PathBuf;

use tauri::AppHandle;
use watchbill_core::{
    Error, Result,
    capability::Capabilities,
    checkup::Checkup,
    id::{Digest, ProjectId},
    policy::{self, Policy},
    session::Harness,
};
use watchbill_estate::{
    checkup,
    connect::{self, HarnessPlan},
    harnesses::{self as known, HarnessFacts},
    policy::{PolicyFile, Suggestion},
};

use crate::desk::{on_desk, on_estate};

#[tauri::command]
#[specta::specta]
pub async fn policy_file(app: AppHandle, project: ProjectId) -> Result<PolicyFile> {
    on_estate(app, move |estate, _| estate.policy_file(&estate.project(&project)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn check_policy(app: AppHandle, text: String) -> Result<()> {
    on_desk(app, move |_, _| Policy::parse(policy::FILE, &text).map(drop)).await
}

#[tauri::command]
#[specta::specta]
pub async fn save_policy(
    app: AppHandle,
    project: ProjectId,
    text: String,
    edited_from: Digest,
) -> Result<PolicyFile> {
    on_estate(app, move |estate, post| {
        estate.save_policy(&post.window, &estate.project(&project)?, &text, &edited_from)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn suggest_checks(app: AppHandle, project: ProjectId) -> Result<Vec<Suggestion>> {
    on_estate(app, move |estate, _| estate.suggest_checks(&estate.project(&project)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn harnesses(app: AppHandle) -> Result<Vec<HarnessFacts>> {
    on_estate(app, |estate, _| estate.harnesses()).await
}

#[tauri::command]
#[specta::specta]
pub async fn hooks_off(app: AppHandle) -> Result<Vec<Error>> {
    on_estate(app, |estate, _| estate.hooks_off()).await
}

#[tauri::command]
#[specta::specta]
pub async fn harness_capabilities(app: AppHandle, harness: Harness) -> Result<Capabilities> {
    on_desk(app, move |_, _| Ok(known::capabilities(harness))).await
}

#[tauri::command]
#[specta::specta]
pub async fn harness_version(app: AppHandle, harness: Harness) -> Result<Option<String>> {
    on_desk(app, move |_, desk| Ok(known::version(&desk.site()?, harness))).await
}

#[tauri::command]
#[specta::specta]
pub async fn plan_harness(app: AppHandle, harness: Harness) -> Result<HarnessPlan> {
    on_estate(app, move |estate, _| estate.plan_harness(harness)).await
}

#[tauri::command]
#[specta::specta]
pub async fn connect_harness(app: AppHandle, harness: Harness) -> Result<Vec<PathBuf>> {
    on_estate(app, move |estate, post| {
        post.must_not_be_demo()?;
        estate.connect_harness(harness)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn uninstall(app: AppHandle, harness: Harness) -> Result<Vec<PathBuf>> {
    on_desk(app, move |_, desk| connect::uninstall(&desk.site()?, &[harness])).await
}

#[tauri::command]
#[specta::specta]
pub async fn doctor(app: AppHandle, folder: Option<PathBuf>) -> Result<Checkup> {
    on_desk(app, move |_, desk| Ok(checkup::doctor(&desk.site()?, folder.as_deref()))).await
}

/// Installs the hooks again, and rebuilds the readable copies.
#[tauri::command]
#[specta::specta]
pub async fn repair(app: AppHandle) -> Result<()> {
    on_estate(app, |estate, _| estate.repair()).await
}

#[tauri::command]
#[specta::specta]
pub async fn evaluate(app: AppHandle, project: ProjectId) -> Result<Checkup> {
    on_estate(app, move |estate, _| estate.eval(&estate.owner_of(&project)?)).await
}

#[tauri::command]
#[specta::specta]
pub async fn drill(app: AppHandle) -> Result<Checkup> {
    on_desk(app, move |_, _| Ok(checkup::drill())).await
}
