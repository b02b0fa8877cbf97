//! A name on the bus for each estate, by which a second start finds the first.

use std::{env, future};

use zbus::connection::Builder;

use super::{super::Result, bus};

const PATH: &str = "/app/watchbill/Window";

struct First(Box<dyn Fn(Option<String>) + Send + Sync>);

#[zbus::interface(name = "app.watchbill.Window")]
impl First {
    fn started_again(&self, in_tray: bool, token: String) {
        if !in_tray {
            self.0(Some(token).filter(|token| !token.is_empty()));
        }
    }
}

/// Until it is dropped, calls `raise` with the token of each later start that wants a window.
pub async fn answer_starts(
    estate: &str,
    raise: impl Fn(Option<String>) + Send + Sync + 'static,
) -> Result<()> {
    let _connection =
        Builder::session()?.serve_at(PATH, First(Box::new(raise)))?.name(name(estate))?.build().await?;
    future::pending().await
}

/// Whether an earlier start answered.
pub async fn tell_first_start(estate: &str, in_tray: bool) -> bool {
    let token = env::var("XDG_ACTIVATION_TOKEN").or_else(|_| env::var("DESKTOP_STARTUP_ID"));
    let start = (in_tray, token.unwrap_or_default());
    let Ok(bus) = bus::session().await else { return false };
    bus.call_method(Some(name(estate)), PATH, Some("app.watchbill.Window"), "StartedAgain", &start)
        .await
        .is_ok()
}

fn name(estate: &str) -> String {
    format!("app.watchbill.Estate_{estate}")
}
