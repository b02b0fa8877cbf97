//! The Tasks screen.

use tauri::AppHandle;
use watchbill_core::{
    Result,
    id::ProjectId,
    task::{
        Correction, Task, TaskDraft,
        delegation::{Condition, Worker},
    },
};
use watchbill_estate::{
    task::{Preview, Raise, Situation, TaskDetail, TaskSummary},
    worktree::Changes,
};

use crate::desk::on_estate;

#[tauri::command]
#[specta::specta]
pub async fn tasks(app: AppHandle) -> Result<Vec<TaskSummary>> {
    on_estate(app, move |estate, _| estate.tasks(None)).await
}

#[tauri::command]
#[specta::specta]
pub async fn task(app: AppHandle, project: ProjectId, id: String) -> Result<TaskDetail> {
    on_estate(app, move |estate, _| estate.task(&project, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn task_changes(app: AppHandle, project: ProjectId, id: String, attempt: u32) -> Result<Changes> {
    on_estate(app, move |estate, _| estate.task_changes(&project, &id, attempt)).await
}

#[tauri::command]
#[specta::specta]
pub async fn verifier_output(app: AppHandle, project: ProjectId, id: String) -> Result<String> {
    on_estate(app, move |estate, _| estate.verifier_output(&project, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn preview_task(
    app: AppHandle,
    project: ProjectId,
    draft: TaskDraft,
    worker: Worker,
    receiver: Option<String>,
) -> Result<Preview> {
    on_estate(app, move |estate, _| {
        estate.preview_task(&estate.owner_of(&project)?, &draft, &worker, receiver.as_deref())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn add_task(app: AppHandle, project: ProjectId, draft: TaskDraft) -> Result<Task> {
    on_estate(app, move |estate, _| estate.add_task(&estate.owner_of(&project)?, &draft)).await
}

#[tauri::command]
#[specta::specta]
pub async fn task_conditions(
    app: AppHandle,
    project: ProjectId,
    id: String,
    worker: Worker,
    receiver: Option<String>,
) -> Result<Vec<Condition>> {
    on_estate(app, move |estate, _| {
        estate.task_conditions(&estate.project(&project)?, &id, &worker, receiver.as_deref())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn send_task(
    app: AppHandle,
    project: ProjectId,
    id: String,
    worker: Worker,
    receiver: Option<String>,
) -> Result<Task> {
    on_estate(app, move |estate, post| {
        estate.send_task(&post.window, &project, &id, &worker, receiver.as_deref())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn recall_task(app: AppHandle, project: ProjectId, id: String) -> Result<Task> {
    on_estate(app, move |estate, _| estate.recall_task(&estate.owner_of(&project)?, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn audit_task(app: AppHandle, project: ProjectId, id: String) -> Result<Task> {
    on_estate(app, move |estate, _| estate.ask_for_audit(&project, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn cancel_task_run(app: AppHandle, project: ProjectId, id: String) -> Result<()> {
    on_estate(app, move |estate, post| estate.cancel_task_run(&post.window, &project, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn review_task(
    app: AppHandle,
    project: ProjectId,
    id: String,
    passed: bool,
    note: Option<String>,
    commit: String,
) -> Result<Task> {
    on_estate(app, move |estate, _| {
        estate.review_task(&estate.owner_of(&project)?, &id, passed, note.as_deref(), Some(&commit))
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn accept_task(
    app: AppHandle,
    project: ProjectId,
    id: String,
    waiver: Option<String>,
) -> Result<Task> {
    on_estate(app, move |estate, post| estate.accept_task(&post.window, &project, &id, waiver.as_deref()))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn correct_task(
    app: AppHandle,
    project: ProjectId,
    id: String,
    correction: Correction,
) -> Result<Task> {
    on_estate(app, move |estate, _| estate.correct_task(&estate.owner_of(&project)?, &id, &correction)).await
}

#[tauri::command]
#[specta::specta]
pub async fn retry_task(
    app: AppHandle,
    project: ProjectId,
    id: String,
    note: Option<String>,
) -> Result<Task> {
    on_estate(app, move |estate, post| {
        estate.retry_task(Some(&post.window), &estate.owner_of(&project)?, &id, note.as_deref())
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn send_task_again(
    app: AppHandle,
    project: ProjectId,
    id: String,
    note: Option<String>,
) -> Result<Task> {
    on_estate(app, move |estate, post| estate.send_task_again(&post.window, &project, &id, note.as_deref()))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn raise_task(app: AppHandle, project: ProjectId, id: String, raise: Raise) -> Result<Task> {
    on_estate(app, move |estate, _| estate.raise_task(&estate.owner_of(&project)?, &id, &raise)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_task(app: AppHandle, project: ProjectId, id: String) -> Result<Task> {
    on_estate(app, move |estate, _| estate.stop_task(&estate.owner_of(&project)?, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn integrate_task(app: AppHandle, project: ProjectId, id: String) -> Result<Task> {
    on_estate(app, move |estate, post| estate.integrate_task(&post.window, &project, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn recover(app: AppHandle, project: ProjectId) -> Result<Situation> {
    on_estate(app, move |estate, _| estate.recover(&estate.owner_of(&project)?)).await
}
