//! Desktop notifications. They take no focus, and decide nothing: a click leads to the window.

use std::collections::{HashMap, HashSet};
use std::mem;

use tauri::AppHandle;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use watchbill_core::base::{id::ApprovalId, id::SessionId, text};
use watchbill_core::model::{approval::Approval, event::Alert};

use super::{chime, destination::Destination, window};
use crate::platform::{self, NotificationEvent, Notifications};

const LONGEST_BODY: usize = 500;
const MOST_AT_ONCE: usize = 20;

/// A session's title. A notification is worth showing even without one.
type Titles<'a> = &'a dyn Fn(&SessionId) -> Option<String>;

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

    pub fn announce(&mut self, open: &[Approval], title: Titles, sound: &dyn Fn() -> bool) {
        let before = mem::replace(&mut self.known, ids(open));
        for id in before.difference(&self.known).cloned() {
            self.orders.send(Order::TakeBack(Destination::Card { id })).ok();
        }
        for request in open.iter().filter(|it| !before.contains(&it.id)).take(MOST_AT_ONCE) {
            let asker = request.session.as_ref().and_then(title).unwrap_or_else(|| request.asker.clone());
            let asked: Vec<&str> = request.questions.iter().map(|it| it.text.as_str()).collect();
            let body = if asked.is_empty() { request.summary.clone() } else { asked.join(" ") };
            let card = Destination::Card { id: request.id.clone() };
            self.show(&format!("{asker} needs you: {}", request.act), &body, card, sound());
        }
    }

    pub fn alert(&self, alert: &Alert, title: Titles, sound: bool) {
        self.show(
            alert.session.as_ref().and_then(title).as_deref().unwrap_or("Watchbill"),
            &alert.text,
            alert.into(),
            sound,
        );
    }

    fn show(&self, title: &str, body: &str, leads_to: Destination, sound: bool) {
        let body = text::clip(&text::one_line(body), LONGEST_BODY);
        self.orders
            .send(Order::Show(Note {
                title: text::clip(&text::one_line(title), LONGEST_BODY),
                body,
                leads_to,
                sound,
            }))
            .ok();
    }
}

fn ids(open: &[Approval]) -> HashSet<ApprovalId> {
    open.iter().map(|approval| approval.id.clone()).collect()
}

/// Fails if there is no service to show a notification.
pub async fn can_sound() -> platform::Result<bool> {
    Ok(platform::plays_sounds().await? || chime::can_play())
}

async fn serve(app: AppHandle, mut orders: UnboundedReceiver<Order>) -> platform::Result<()> {
    let mut shown = Shown { service: Notifications::connect().await?, notes: HashMap::new() };
    loop {
        let outcome = tokio::select! {
            order = orders.recv() => match order {
                Some(Order::Show(note)) => shown.add(note).await,
                Some(Order::TakeBack(settled)) => shown.take_back(&settled).await,
                None => return Ok(()),
            },
            Some(event) = shown.service.next_event() => {
                shown.hear(&app, event);
                Ok(())
            }
        };
        if let Err(error) = outcome {
            tracing::warn!("A notification failed: {error}");
        }
    }
}

/// The notifications that the desktop still holds.
struct Shown {
    service: Notifications,
    notes: HashMap<u32, Destination>,
}

impl Shown {
    async fn add(&mut self, Note { title, body, leads_to, sound }: Note) -> platform::Result<()> {
        let id = self.service.show(&title, &body, sound.then_some(chime::NAME)).await?;
        self.notes.insert(id, leads_to);
        if sound && !platform::plays_sounds().await? {
            chime::play();
        }
        Ok(())
    }

    async fn take_back(&mut self, settled: &Destination) -> platform::Result<()> {
        let found = self.notes.extract_if(|_, leads_to| leads_to == settled).next();
        let Some((id, _)) = found else { return Ok(()) };
        self.service.close(id).await
    }

    fn hear(&mut self, app: &AppHandle, event: NotificationEvent) {
        match event {
            NotificationEvent::Clicked { id, token } => {
                if let Some(leads_to) = self.notes.get(&id) {
                    window::show(app, Some(leads_to.clone()), token);
                }
            }
            NotificationEvent::Closed { id } => drop(self.notes.remove(&id)),
        }
    }
}
