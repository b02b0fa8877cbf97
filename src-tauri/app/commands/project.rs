//! The window as a whole: projects, first run, faults and the demo.

use std::path::PathBuf;

use serde::Serialize;
use specta::Type;
use tauri::AppHandle;
use watchbill_core::{Result, error::Fault, event::Topic, id::ProjectId, project::Project, session::Harness};
use watchbill_estate::{connect::ConnectPlan, faults as fault_log, registry::Actor};

use crate::{
    desk::{on_desk, on_estate},
    pump::tell_window,
};

#[derive(Serialize, Type)]
pub struct Overview {
    projects: Vec<Project>,
    demo: bool,
    owner_away: bool,
    /// The home folder, for writing paths short.
    home: PathBuf,
}

#[tauri::command]
#[specta::specta]
pub async fn overview(app: AppHandle) -> Result<Overview> {
    on_estate(app, |estate, post| {
        Ok(Overview {
            projects: estate.projects()?,
            demo: post.demo.is_some(),
            owner_away: estate.owner_is_away()?,
            home: post.site.user.home.clone(),
        })
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn plan_connect(app: AppHandle, folder: PathBuf) -> Result<ConnectPlan> {
    on_estate(app, move |estate, _| estate.plan_connect(&folder)).await
}

#[tauri::command]
#[specta::specta]
pub async fn connect(app: AppHandle, folder: PathBuf, harnesses: Vec<Harness>) -> Result<Project> {
    on_estate(app, move |estate, post| {
        post.must_not_be_demo()?;
        let connected = estate.connect(&folder, &harnesses)?;
        connected.problem.map_or(Ok(connected.project), Err)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn disconnect_project(app: AppHandle, project: ProjectId) -> Result<()> {
    on_estate(app, move |estate, post| {
        post.must_not_be_demo()?;
        estate.disconnect(&Actor::Owner, &project).map(drop)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn reconnect_project(app: AppHandle, project: ProjectId) -> Result<Project> {
    on_estate(app, move |estate, _| estate.reconnect(&project)).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_project_watch_only(app: AppHandle, project: ProjectId, on: bool) -> Result<()> {
    on_estate(app, move |estate, _| estate.set_project_watch_only(&project, on)).await
}

#[tauri::command]
#[specta::specta]
pub async fn faults(app: AppHandle) -> Result<Vec<Fault>> {
    on_desk(app, |_, desk| Ok(fault_log::recent(&desk.site()?))).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_faults(app: AppHandle) -> Result<()> {
    on_desk(app, |app, desk| {
        fault_log::dismiss(&desk.site()?).map(|()| tell_window(app, vec![Topic::Faults]))
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn start_demo(app: AppHandle) -> Result<()> {
    on_desk(app, |app, desk| desk.start_demo(app).map(|()| tell_window(app, Topic::ALL.to_vec()))).await
}

#[tauri::command]
#[specta::specta]
pub async fn leave_demo(app: AppHandle) -> Result<()> {
    on_desk(app, |app, desk| {
        desk.leave();
        tell_window(app, Topic::ALL.to_vec());
        Ok(())
    })
    .await
}
