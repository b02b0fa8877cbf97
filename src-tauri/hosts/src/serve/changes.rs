//! Sends the window what has changed, with the new responses that it would otherwise have to ask for.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use watchbill_core::{Result, model::event::Topic};
use watchbill_estate::db::events::{self, Batch};
use watchbill_estate::{Estate, sys::faults};

use super::{Server, bounded};
use crate::protocol::{Changed, FromHost, TABLE};
use crate::watch::Watch;

/// A turn's last words can reach its transcript after its last hook, and no event says so.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// Nor does any tell of an edit to a harness's settings.
const SETTINGS: Duration = Duration::from_secs(10);

struct Teller {
    server: Arc<Server>,
    /// Each operation's last response.
    sent: BTreeMap<&'static str, String>,
    /// When to look at a topic though no event names it.
    due: BTreeMap<Topic, Instant>,
}

pub(super) fn follow(server: Arc<Server>, cursor: Option<i64>) -> Result<Watch> {
    let estate = Estate::open(server.layout.clone())?;
    let cursor = events::cursor_at_end(&estate)?.back_to(cursor);
    let due = Topic::ALL.iter().map(|topic| (*topic, Instant::now())).collect();
    let mut teller = Teller { server, sent: BTreeMap::new(), due };
    Watch::start(estate, cursor, move |_, batch| teller.tell(batch))
}

impl Teller {
    fn tell(&mut self, Batch { mut topics, alerts, cursor }: Batch) {
        let now = Instant::now();
        let due: BTreeSet<Topic> = self.due.extract_if(.., |_, at| *at <= now).map(|it| it.0).collect();
        self.due.entry(Topic::Projects).or_insert(now + SETTINGS);
        if topics.contains(&Topic::Sessions) {
            self.due.insert(Topic::Headlines, now + LAST_WORDS);
        }
        let (client, looked) = (self.server.client(), &topics | &due);
        let mut responses = BTreeMap::new();
        for operation in TABLE {
            if !operation.spans().is_some_and(|its| its.iter().any(|it| looked.contains(it))) {
                continue;
            }
            let response = (operation.call)(&client, json!({})).and_then(bounded);
            match response {
                Ok(same) if self.sent.get(operation.name).is_some_and(|it| it == same.get()) => {}
                Ok(response) => {
                    self.sent.insert(operation.name, response.get().to_owned());
                    responses.insert(operation.name.to_owned(), response);
                }
                Err(error) => faults::record_once(&self.server.layout.estate, &error),
            }
        }
        if !responses.is_empty() {
            topics.extend(due);
        }
        if !topics.is_empty() {
            let topics = topics.into_iter().collect();
            self.server.say(FromHost::Changed(Changed { cursor, topics, alerts, responses }));
        }
        if looked.contains(&Topic::Tasks)
            && let Err(error) = client.start_queue_keeper()
        {
            faults::record_once(&self.server.layout.estate, &error);
        }
    }
}
