//! Settings → Hosts, and what ssh asks.

use std::path::PathBuf;

use serde_json::json;
use tauri::AppHandle;
use watchbill_core::Result;
use watchbill_core::base::id::HandoffId;
use watchbill_core::model::handoff::Handoff;
use watchbill_core::model::host::{Host, HostView};
use watchbill_estate::sys::files;
use watchbill_hosts::{fleet, reach::ssh_config};

use crate::state::{with_client, with_fleet};

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn hosts(app: AppHandle) -> Result<Vec<HostView>> {
    with_fleet(app, |client, hosts| fleet::saved(client).map(|_| hosts.views())).await
}

/// The names in the owner's ssh config.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn ssh_names(app: AppHandle) -> Result<Vec<String>> {
    with_client(app, |client| Ok(ssh_config::names(client.layout()))).await
}

/// It starts to connect. With an empty name, the host is given one.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn add_host(app: AppHandle, host: Host) -> Result<Host> {
    with_fleet(app, |client, hosts| hosts.add(client, host)).await
}

/// Nothing on the host changes.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn remove_host(app: AppHandle, name: String) -> Result<()> {
    with_fleet(app, move |client, hosts| hosts.remove(client, &name)).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn retry_host(app: AppHandle, name: String) -> Result<()> {
    with_fleet(app, move |_, hosts| hosts.link(&name).map(|link| link.retry())).await
}

/// The owner's consent, for a host that needs the program.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn install_on_host(app: AppHandle, name: String) -> Result<()> {
    with_fleet(app, move |_, hosts| hosts.link(&name).map(|link| link.install())).await
}

/// The answer goes to ssh and nowhere else. With none, the login is cancelled.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn answer_login(
    app: AppHandle,
    name: String,
    prompt: String,
    answer: Option<String>,
) -> Result<()> {
    with_fleet(app, move |_, hosts| hosts.link(&name)?.answer(&prompt, answer.as_deref())).await
}

#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn dismiss_cut_off(app: AppHandle, name: String, id: String) -> Result<()> {
    with_fleet(app, move |_, hosts| hosts.link(&name).map(|link| link.dismiss(&id))).await
}

/// The file is on this machine, wherever the handoff is.
#[tauri::command]
#[cfg_attr(test, specta::specta)]
pub async fn export_handoff(app: AppHandle, id: HandoffId, to: PathBuf) -> Result<()> {
    with_fleet(app, move |client, hosts| {
        let handoff: Handoff = hosts.ask(client, "handoff", json!({ "id": id }))?;
        files::replace(&to, &handoff.snapshot.markdown)
    })
    .await
}
