//! The desktop's notification service.
//!
//! notify-rust drops a click's token, and the service may send that only to the connection that showed the
//! notification, which the library keeps to itself. Tauri's plugin reports no click at all.

use std::collections::HashMap;

use futures_util::StreamExt;
use zbus::{Message, Proxy, proxy::SignalStream, zvariant::Value};

use super::super::{NotificationEvent, Result};
use super::bus;

const SERVICE: &str = "org.freedesktop.Notifications";

pub struct Notifications {
    service: Proxy<'static>,
    signals: SignalStream<'static>,
    /// Sent just before a click.
    token: Option<String>,
}

impl Notifications {
    pub async fn connect() -> Result<Self> {
        let service = service().await?;
        Ok(Self { signals: service.receive_all_signals().await?, service, token: None })
    }

    /// `sound` is a name in the desktop's sound theme.
    pub async fn show(&self, title: &str, body: &str, sound: Option<&str>) -> Result<u32> {
        // The service reads the body as markup, and the title as text.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let tone = sound.map_or(("suppress-sound", true.into()), |name| ("sound-name", Value::from(name)));
        let hints = HashMap::from([("desktop-entry", "Watchbill".into()), tone]);
        let (replaces, actions, usual_timeout) = (0_u32, vec!["default", "Show"], -1_i32);
        let notification = ("Watchbill", replaces, "watchbill", title, body, actions, hints, usual_timeout);
        Ok(self.service.call("Notify", &notification).await?)
    }

    pub async fn close(&self, id: u32) -> Result<()> {
        Ok(self.service.call("CloseNotification", &id).await?)
    }

    /// Nothing is lost if this is dropped while it waits.
    pub async fn next_event(&mut self) -> Option<NotificationEvent> {
        loop {
            let signal = self.signals.next().await?;
            if let Some(event) = self.read(&signal) {
                return Some(event);
            }
        }
    }

    fn read(&mut self, signal: &Message) -> Option<NotificationEvent> {
        let body = signal.body();
        match signal.header().member()?.as_str() {
            "ActivationToken" => {
                self.token = Some(body.deserialize::<(u32, String)>().ok()?.1);
                None
            }
            "ActionInvoked" => {
                let (id, _) = body.deserialize::<(u32, &str)>().ok()?;
                Some(NotificationEvent::Clicked { id, token: self.token.take() })
            }
            "NotificationClosed" => {
                Some(NotificationEvent::Closed { id: body.deserialize::<(u32, u32)>().ok()?.0 })
            }
            _ => None,
        }
    }
}

/// Fails if there is no service.
pub async fn plays_sounds() -> Result<bool> {
    let capabilities: Vec<String> = service().await?.call("GetCapabilities", &()).await?;
    Ok(capabilities.iter().any(|it| it == "sound"))
}

async fn service() -> zbus::Result<Proxy<'static>> {
    Proxy::new(bus::session().await?, SERVICE, "/org/freedesktop/Notifications", SERVICE).await
}
