//! A launched session's terminal.

use serde_json::json;
use tauri::{AppHandle, Manager, State, ipc::Channel};
use watchbill_core::Result;
use watchbill_core::base::{id::LaunchId, origin};

use crate::state::with_fleet;
use crate::terminal::{TerminalSize, Terminals};

/// `output` gets the terminal's bytes, and then an empty list when it has closed.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn terminal_open(
    app: AppHandle,
    launch: LaunchId,
    size: TerminalSize,
    output: Channel<Vec<u8>>,
) -> Result<u32> {
    with_fleet(app.clone(), move |client, hosts| {
        let arguments: Vec<String> = hosts.ask(client, "terminal_arguments", json!({ "launch": launch }))?;
        let tmux = [vec!["tmux".to_owned()], arguments].concat();
        let words = match origin::split(launch.as_str()).1 {
            Some(host) => hosts.link(host)?.on_terminal(&tmux)?,
            None => tmux,
        };
        app.state::<Terminals>().open(words, size, output)
    })
    .await
}

/// Not async, so that keys arrive in the order in which they were typed.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub fn terminal_input(terminals: State<Terminals>, terminal: u32, keys: String) -> Result<()> {
    terminals.type_in(terminal, keys)
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub fn terminal_resize(terminals: State<Terminals>, terminal: u32, size: TerminalSize) -> Result<()> {
    terminals.resize(terminal, size)
}

/// Only detaches. The session goes on.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub fn terminal_close(terminals: State<Terminals>, terminal: u32) {
    terminals.close(terminal);
}
