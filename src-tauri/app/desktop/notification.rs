//! Desktop notifications. They take no focus, and decide nothing: a click leads to the window.
//!
//! Tauri's plugin can't report a click or take a notification back, so this speaks to the desktop's service itself.

use std::{
    collections::{HashMap, HashSet},
    mem,
};

use futures_util::StreamExt;
use tauri::AppHandle;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use watchbill_core::{approval::Approval, desktop::Destination, event::Alert, id::ApprovalId, text};
use watchbill_estate::chime;
use zbus::{Message, Proxy, zvariant::Value};

use super::{bus, window};

const SERVICE: &str = "org.freedesktop.Notifications";
const LONGEST_BODY: usize = 500;

/// Announces each request once, however often it is repeated, and takes that back once it is settled.
pub struct Announcer {
    known: HashSet<ApprovalId>,
    orders: UnboundedSender<Order>,
}

enum Order {
    Show(Note),
    TakeBack(Destination),
}

struct Note {
    title: String,
    body: String,
    leads_to: Destination,
    sound: bool,
}

impl Announcer {
    pub fn knowing(app: AppHandle, open: &[Approval]) -> Self {
        let (orders, given) = mpsc::unbounded_channel();
        tauri::async_runtime::spawn(async move {
            if let Err(error) = serve(app, given).await {
                tracing::warn!("There will be no notifications: {error}");
            }
        });
        Self { known: ids(open), orders }
    }

    pub fn announce(&mut self, open: &[Approval], sound: bool) {
        let before = mem::replace(&mut self.known, ids(open));
        for id in before.difference(&self.known).cloned() {
            self.orders.send(Order::TakeBack(Destination::Card { id })).ok();
        }
        for Approval { id, asker, act, summary, .. } in open.iter().filter(|it| !before.contains(&it.id)) {
            self.show(
                &format!("{asker} needs you: {act}"),
                summary,
                Destination::Card { id: id.clone() },
                sound,
            );
        }
    }

    pub fn alert(&self, alert: &Alert, sound: bool) {
        self.show("Watchbill", &alert.text, alert.into(), sound);
    }

    fn show(&self, title: &str, body: &str, leads_to: Destination, sound: bool) {
        let body = text::clip(&text::one_line(body), LONGEST_BODY);
        // The service reads the body as markup, and the title as text.
        let body = body.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        self.orders.send(Order::Show(Note { title: text::one_line(title), body, leads_to, sound })).ok();
    }
}

fn ids(open: &[Approval]) -> HashSet<ApprovalId> {
    open.iter().map(|approval| approval.id.clone()).collect()
}

/// Fails if there is no service to show a notification.
pub async fn can_sound() -> zbus::Result<bool> {
    Ok(plays_sounds(&service().await?).await? || chime::can_play())
}

async fn service() -> zbus::Result<Proxy<'static>> {
    Proxy::new(bus::session().await?, SERVICE, "/org/freedesktop/Notifications", SERVICE).await
}

async fn plays_sounds(service: &Proxy<'_>) -> zbus::Result<bool> {
    Ok(service.call::<_, _, Vec<String>>("GetCapabilities", &()).await?.iter().any(|it| it == "sound"))
}

async fn serve(app: AppHandle, mut orders: UnboundedReceiver<Order>) -> zbus::Result<()> {
    let mut shown = Shown { service: service().await?, notes: HashMap::new(), token: None };
    let mut signals = shown.service.receive_all_signals().await?;
    loop {
        let outcome = tokio::select! {
            order = orders.recv() => match order {
                Some(Order::Show(note)) => shown.add(note).await,
                Some(Order::TakeBack(settled)) => shown.take_back(&settled).await,
                None => return Ok(()),
            },
            Some(signal) = signals.next() => shown.hear(&app, &signal),
        };
        if let Err(error) = outcome {
            tracing::warn!("A notification failed: {error}");
        }
    }
}

/// The notifications that the desktop still holds.
struct Shown {
    service: Proxy<'static>,
    notes: HashMap<u32, Destination>,
    /// Sent just before a click.
    token: Option<String>,
}

impl Shown {
    async fn add(&mut self, Note { title, body, leads_to, sound }: Note) -> zbus::Result<()> {
        let tone =
            if sound { ("sound-name", Value::from(chime::NAME)) } else { ("suppress-sound", true.into()) };
        let hints = HashMap::from([("desktop-entry", "Watchbill".into()), tone]);
        let (replaces, actions, usual_timeout) = (0_u32, vec!["default", "Show"], -1_i32);
        let notification = ("Watchbill", replaces, "watchbill", title, body, actions, hints, usual_timeout);
        self.notes.insert(self.service.call("Notify", &notification).await?, leads_to);
        if sound && !plays_sounds(&self.service).await? {
            chime::play();
        }
        Ok(())
    }

    async fn take_back(&mut self, settled: &Destination) -> zbus::Result<()> {
        let found = self.notes.extract_if(|_, leads_to| leads_to == settled).next();
        let Some((id, _)) = found else { return Ok(()) };
        self.service.call("CloseNotification", &id).await
    }

    fn hear(&mut self, app: &AppHandle, signal: &Message) -> zbus::Result<()> {
        let body = signal.body();
        match signal.header().member().map(|name| name.as_str()) {
            Some("ActivationToken") => self.token = Some(body.deserialize::<(u32, String)>()?.1),
            Some("ActionInvoked") => {
                let ((id, _), token) = (body.deserialize::<(u32, &str)>()?, self.token.take());
                if let Some(leads_to) = self.notes.get(&id) {
                    window::show(app, Some(leads_to.clone()), token);
                }
            }
            Some("NotificationClosed") => drop(self.notes.remove(&body.deserialize::<(u32, u32)>()?.0)),
            _ => {}
        }
        Ok(())
    }
}
