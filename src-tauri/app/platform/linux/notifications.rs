//! The desktop's notification service.
//!
//! notify-rust drops a click's token, and the service may send that only to the connection that showed the
//! notification, which the library keeps to itself. Tauri's plugin reports no click at all.

use std::collections::HashMap;

use gtk::gio::{DBusSignalFlags, DBusSignalRef, SignalSubscription};
use gtk::glib::variant::{FromVariant, ToVariant, Variant};
use tokio::sync::mpsc::{self, UnboundedReceiver};

use super::super::{NotificationEvent, Result};
use super::bus::{self, Object};

const SERVICE: &str = "org.freedesktop.Notifications";
const PATH: &str = "/org/freedesktop/Notifications";

pub struct Notifications {
    _subscription: SignalSubscription,
    /// Each one's name and arguments.
    signals: UnboundedReceiver<(String, Variant)>,
    /// Sent just before a click.
    token: Option<String>,
}

impl Notifications {
    pub async fn connect() -> Result<Self> {
        let (bus, (heard, signals)) = (bus::session().await?, mpsc::unbounded_channel());
        let hear =
            move |it: DBusSignalRef| drop(heard.send((it.signal_name.to_owned(), it.parameters.clone())));
        let (service, flags) = (Some(SERVICE), DBusSignalFlags::NONE);
        let _subscription = bus.subscribe_to_signal(service, service, None, Some(PATH), None, flags, hear);
        Ok(Self { _subscription, signals, token: None })
    }

    /// `sound` is a name in the desktop's sound theme.
    pub async fn show(&self, title: &str, body: &str, sound: Option<&str>) -> Result<u32> {
        // The service reads the body as markup, and the title as text.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        let tone =
            sound.map_or(("suppress-sound", true.to_variant()), |name| ("sound-name", name.to_variant()));
        let hints = HashMap::from([("desktop-entry", "Watchbill".to_variant()), tone]);
        let (replaces, actions, usual_timeout) = (0_u32, vec!["default", "Show"], -1_i32);
        let notification = ("Watchbill", replaces, "watchbill", title, body, actions, hints, usual_timeout);
        call("Notify", notification.to_variant()).await.map(|(id,)| id)
    }

    pub async fn close(&self, id: u32) -> Result<()> {
        call("CloseNotification", (id,).to_variant()).await
    }

    /// Nothing is lost if this is dropped while it waits.
    pub async fn next_event(&mut self) -> Option<NotificationEvent> {
        loop {
            let (name, arguments) = self.signals.recv().await?;
            if let Some(event) = self.read(&name, &arguments) {
                return Some(event);
            }
        }
    }

    fn read(&mut self, name: &str, arguments: &Variant) -> Option<NotificationEvent> {
        match name {
            "ActivationToken" => {
                self.token = Some(arguments.get::<(u32, String)>()?.1);
                None
            }
            "ActionInvoked" => {
                let (id, _) = arguments.get::<(u32, String)>()?;
                Some(NotificationEvent::Clicked { id, token: self.token.take() })
            }
            "NotificationClosed" => Some(NotificationEvent::Closed { id: arguments.get::<(u32, u32)>()?.0 }),
            _ => None,
        }
    }
}

/// Fails if there is no service.
pub async fn plays_sounds() -> Result<bool> {
    let (capabilities,): (Vec<String>,) = call("GetCapabilities", ().to_variant()).await?;
    Ok(capabilities.iter().any(|it| it == "sound"))
}

async fn call<Reply: FromVariant>(method: &'static str, arguments: Variant) -> Result<Reply> {
    let service = Object { name: SERVICE.to_owned(), path: PATH, interface: SERVICE };
    bus::call(bus::session().await?, service, method, arguments).await
}
