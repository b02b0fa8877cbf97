//! The demo and the drill, whose agents are scripted.

use tauri::AppHandle;
use watchbill_core::Result;
use watchbill_core::model::{checkup::Checkup, event::Topic};

use crate::{pump::tell_window, state::with_state};

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn start_demo(app: AppHandle) -> Result<()> {
    with_state(app, |app, state| state.start_demo(app).map(|()| tell_window(app, Topic::ALL.to_vec()))).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn leave_demo(app: AppHandle) -> Result<()> {
    with_state(app, |app, state| {
        state.leave();
        tell_window(app, Topic::ALL.to_vec());
        Ok(())
    })
    .await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn drill(app: AppHandle) -> Result<Checkup> {
    with_state(app, |_, _| Ok(watchbill_stage::drill())).await
}
