//! Tells the window and the desktop what has changed, in this machine's estate and on each host.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use tauri::{AppHandle, Emitter};
use watchbill_core::Result;
use watchbill_core::base::{Type, id::SessionId};
use watchbill_core::model::{conversation::Headline, event::Topic};
use watchbill_estate::admin::preferences::{self, Preference};
use watchbill_estate::db::events::{self, Batch};
use watchbill_estate::guard::approval::{self, Inbox};
use watchbill_estate::views::{headlines, inbox::Attention};
use watchbill_estate::{Estate, sys::window::Window};
use watchbill_hosts::fleet::Fleet;
use watchbill_hosts::link::{Link, News};
use watchbill_hosts::watch::Watch;

use crate::desktop::count::{Count, Counts};
use crate::{desktop::notification::Announcer, desktop::options::DesktopOptions};

#[derive(Debug, Clone, Serialize, Type)]
#[cfg_attr(test, derive(tauri_specta::Event))]
pub struct EstateChanged {
    pub topics: Vec<Topic>,
    pub host: Option<String>,
}

pub fn tell_window(app: &AppHandle, topics: Vec<Topic>) {
    tell(app, EstateChanged { topics, host: None });
}

fn tell(app: &AppHandle, changed: EstateChanged) {
    if let Err(error) = app.emit("estate-changed", changed) {
        tracing::warn!("The window could not be told of a change: {error}");
    }
}

/// Stops when dropped.
pub struct EventPump {
    pub fleet: Arc<Fleet>,
    _watch: Watch,
}

impl EventPump {
    pub fn start(app: &AppHandle, window: &Window, estate: Estate) -> Result<Self> {
        let (counts, layout) = (Arc::new(Counts::of(app.clone())), estate.layout().clone());
        let far = FarNews { app: app.clone(), counts: counts.clone(), announcers: Mutex::default() };
        let sound = move || Estate::open(layout.clone()).is_ok_and(|estate| has_sound(&estate));
        let program = estate.layout().program().map(|it| it.path).unwrap_or_default();
        let tell = Arc::new(move |link: &Arc<Link>, news| far.hear(link, news, &sound));
        let fleet = Arc::new(Fleet::open(estate.layout(), window, program, tell));

        let (cursor, open) = (events::cursor_at_end(&estate)?, approval::open_approvals(&estate)?);
        let announcer = Announcer::knowing(app.clone(), &open);
        let mut own =
            OwnNews { app: app.clone(), fleet: fleet.clone(), announcer, count: Count::among(counts) };
        let _watch = Watch::start(estate, cursor, move |estate, batch| own.hear(estate, batch))?;
        Ok(Self { fleet, _watch })
    }
}

fn has_sound(estate: &Estate) -> bool {
    let kept = preferences::get(estate, Preference::Desktop).ok().flatten();
    kept.and_then(|it| serde_json::from_value(it).ok()).is_some_and(|it: DesktopOptions| it.sound)
}

struct OwnNews {
    app: AppHandle,
    fleet: Arc<Fleet>,
    announcer: Announcer,
    count: Count,
}

impl OwnNews {
    fn hear(&mut self, estate: &Estate, Batch { topics, alerts, .. }: Batch) {
        if !topics.is_empty() {
            let topics: Vec<Topic> = topics.iter().copied().collect();
            self.fleet.changed_here(&topics);
            tell_window(&self.app, topics);
        }
        let title = |id: &SessionId| headlines::headline(estate, id).ok().map(|it| it.title);
        for alert in &alerts {
            self.announcer.alert(alert, &title, has_sound(estate));
        }
        if topics.contains(&Topic::Approvals) {
            match approval::open_approvals(estate) {
                Ok(open) => self.announcer.announce(&open, &title, &|| has_sound(estate)),
                Err(error) => tracing::warn!("The requests could not be read: {error}"),
            }
        }
        if topics.contains(&Topic::Advice) {
            crate::advice::serve(&self.app);
        }
        self.count.note(&topics);
        self.count.show_if_due(estate);
    }
}

struct FarNews {
    app: AppHandle,
    counts: Arc<Counts>,
    /// By the host's name.
    announcers: Mutex<HashMap<String, Announcer>>,
}

impl FarNews {
    fn hear(&self, link: &Link, News { topics, alerts }: News, sound: &dyn Fn() -> bool) {
        let (name, has_requests) = (&link.host.name, topics.contains(&Topic::Approvals));
        tell(&self.app, EstateChanged { topics, host: Some(name.clone()) });
        self.counts.set(Some(name), link.last_read("attention").map_or(0, |it: Attention| it.count));
        if !has_requests && alerts.is_empty() {
            return;
        }
        let open = link.last_read("inbox").map_or_else(Vec::new, |it: Inbox| it.open);
        let title = |id: &SessionId| {
            let headline =
                link.last_read::<Vec<Headline>>("headlines")?.into_iter().find(|it| it.session == *id)?;
            Some(format!("{} on {name}", headline.title))
        };
        let mut announcers = self.announcers.lock().unwrap_or_else(PoisonError::into_inner);
        let announcer =
            announcers.entry(name.clone()).or_insert_with(|| Announcer::knowing(self.app.clone(), &open));
        alerts.iter().for_each(|alert| announcer.alert(alert, &title, sound()));
        announcer.announce(&open, &title, sound);
    }
}
