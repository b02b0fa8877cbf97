//! One app for each estate. The window's lock makes it so; a name on the bus lets a second start find the first.
//!
//! Tauri's plugin holds one name for as long as the program runs, and the window changes estate for the demo.

use std::{env, future};

use tauri::{AppHandle, async_runtime::JoinHandle};
use watchbill_estate::Site;
use zbus::connection::Builder;

use super::{bus, window};

const PATH: &str = "/app/watchbill/Window";

/// Answers for an estate until it is dropped.
pub struct Instance(JoinHandle<()>);

impl Instance {
    pub fn claim(app: AppHandle, site: &Site) -> Self {
        let name = name(site);
        Self(tauri::async_runtime::spawn(async move {
            match async { Builder::session()?.serve_at(PATH, First(app))?.name(name)?.build().await }.await {
                Ok(_connection) => future::pending().await,
                Err(error) => tracing::warn!("A second start will not find this window: {error}"),
            }
        }))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        self.0.abort();
    }
}

struct First(AppHandle);

#[zbus::interface(name = "app.watchbill.Window")]
impl First {
    fn started_again(&self, in_tray: bool, token: String) {
        if !in_tray {
            window::show(&self.0, None, Some(token).filter(|token| !token.is_empty()));
        }
    }
}

/// Whether another app has this estate, and has answered this start.
pub async fn give_way(in_tray: bool) -> bool {
    let Some(site) = Site::from_environment().ok().filter(watchbill_estate::window::is_open) else {
        return false;
    };
    let token = env::var("XDG_ACTIVATION_TOKEN").or_else(|_| env::var("DESKTOP_STARTUP_ID"));
    let (name, start) = (name(&site), (in_tray, token.unwrap_or_default()));
    let Ok(bus) = bus::session().await else { return false };
    bus.call_method(Some(name), PATH, Some("app.watchbill.Window"), "StartedAgain", &start).await.is_ok()
}

fn name(site: &Site) -> String {
    format!("app.watchbill.Estate_{}", site.fingerprint())
}
