//! New sessions, and their terminals.

use tauri::{AppHandle, Manager, State, ipc::Channel};
use watchbill_core::{
    Result,
    id::{LaunchId, ProjectId, SessionId},
    launch::{Launch, NewSession},
};

use crate::{
    desk::on_estate,
    terminal::{TerminalSize, Terminals},
};

#[tauri::command]
#[specta::specta]
pub async fn launches(app: AppHandle) -> Result<Vec<Launch>> {
    on_estate(app, move |estate, _| estate.launches()).await
}

#[tauri::command]
#[specta::specta]
pub async fn launch(app: AppHandle, project: ProjectId, session: NewSession) -> Result<Launch> {
    on_estate(app, move |estate, post| estate.launch(&post.window, &estate.project(&project)?, &session))
        .await
}

#[tauri::command]
#[specta::specta]
pub async fn resume(app: AppHandle, id: SessionId) -> Result<Launch> {
    on_estate(app, move |estate, post| estate.resume(&post.window, &id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn dismiss_launch(app: AppHandle, id: LaunchId) -> Result<()> {
    on_estate(app, move |estate, post| estate.dismiss_launch(&post.window, &id)).await
}

/// `output` gets the terminal's bytes, and then an empty list when it has closed.
#[tauri::command]
#[specta::specta]
pub async fn terminal_open(
    app: AppHandle,
    launch: LaunchId,
    size: TerminalSize,
    output: Channel<Vec<u8>>,
) -> Result<u32> {
    on_estate(app.clone(), move |estate, _| {
        app.state::<Terminals>().open(estate.attach_arguments(&launch)?, size, output)
    })
    .await
}

/// Not async, so that keys arrive in the order in which they were typed.
#[tauri::command]
#[specta::specta]
pub fn terminal_input(terminals: State<Terminals>, terminal: u32, keys: String) -> Result<()> {
    terminals.type_in(terminal, keys)
}

#[tauri::command]
#[specta::specta]
pub fn terminal_resize(terminals: State<Terminals>, terminal: u32, size: TerminalSize) -> Result<()> {
    terminals.resize(terminal, size)
}

/// Only detaches. The session goes on.
#[tauri::command]
#[specta::specta]
pub fn terminal_close(terminals: State<Terminals>, terminal: u32) {
    terminals.close(terminal);
}
