//! The event log. Every change appends to it in the change's own transaction, and readers follow it by cursor.

use std::collections::BTreeSet;

use watchbill_core::Result;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::model::event::{Activity, Alert, EventText, Topic};
use watchbill_core::model::session::Session;

use crate::Estate;
use crate::db::store::{Tx, word};

const ACTIVITY_SHOWN: i64 = 200;

impl Tx<'_> {
    /// With a session and a wording, it is a row of that session's activity. Otherwise it only wakes the window.
    pub(crate) fn event(
        &self,
        topic: Topic,
        project: &ProjectId,
        session: Option<&SessionId>,
        text: &str,
    ) -> Result<()> {
        let session = session.filter(|_| EventText::of(text).is_some());
        self.run(
            "INSERT INTO events (at, topic, project, session, text) VALUES (?, ?, ?, ?, ?)",
            (self.now.to_string(), topic.as_str(), project.as_str(), session.map(SessionId::as_str), text),
        )
        .map(drop)
    }

    /// An event that belongs to no one project.
    pub(crate) fn estate_event(&self, topic: Topic, text: &str) -> Result<()> {
        let row = (self.now.to_string(), topic.as_str(), text);
        self.run("INSERT INTO events (at, topic, text) VALUES (?, ?, ?)", row).map(drop)
    }

    /// Something that the owner should hear of at once. The window shows it as a notification.
    pub(crate) fn alert(&self, session: &Session, text: &str) -> Result<()> {
        self.event(Topic::Alerts, &session.project, Some(&session.id), text)
    }

    pub(crate) fn activity(&self, session: &Session, text: &str) -> Result<()> {
        self.event(Topic::Sessions, &session.project, Some(&session.id), text)
    }
}

#[derive(Debug)]
pub struct Batch {
    pub topics: BTreeSet<Topic>,
    pub alerts: Vec<Alert>,
    /// The place in the log after it.
    pub cursor: i64,
}

/// A reader's place in the log.
#[derive(Debug, Default)]
pub struct Cursor {
    seq: i64,
    data_version: Option<i64>,
}

impl Cursor {
    /// To a batch's `cursor`. One past this is from a database that has since been replaced.
    pub fn back_to(self, earlier: Option<i64>) -> Self {
        Self { seq: earlier.map_or(self.seq, |it| it.min(self.seq)), data_version: None }
    }

    pub fn nothing(&self) -> Batch {
        Batch { topics: BTreeSet::new(), alerts: Vec::new(), cursor: self.seq }
    }
}

pub fn cursor_at_end(estate: &Estate) -> Result<Cursor> {
    Ok(Cursor { seq: estate.db.number("SELECT max(seq) FROM events", ())?, data_version: None })
}

/// What other connections have changed since the cursor, which moves past it.
pub fn follow(estate: &Estate, cursor: &mut Cursor) -> Result<Batch> {
    let (data_version, mut batch) = (Some(estate.db.data_version()?), cursor.nothing());
    if data_version == cursor.data_version {
        return Ok(batch);
    }
    let sql = "SELECT seq, topic, iif(topic = 'alerts', text, NULL), session FROM events WHERE seq > ? ORDER BY seq";
    let read = |row: &rusqlite::Row| {
        let session = row.get::<_, Option<String>>(3)?.map(SessionId::from);
        let alert = row.get::<_, Option<String>>(2)?.map(|text| Alert { text, session });
        Ok((row.get(0)?, word(row, 1)?, alert))
    };
    for (seq, topic, alert) in estate.db.all(sql, [cursor.seq], read)? {
        (cursor.seq, batch.cursor) = (seq, seq);
        batch.topics.insert(topic);
        batch.alerts.extend(alert);
    }
    cursor.data_version = data_version;
    Ok(batch)
}

/// Newest first.
pub fn activity(estate: &Estate, session: &SessionId) -> Result<Vec<Activity>> {
    let sql = "SELECT seq, at, text FROM events WHERE session = ? ORDER BY seq DESC LIMIT ?";
    let rows = estate.db.all(sql, (session.as_str(), ACTIVITY_SHOWN), |row| {
        let (seq, at) = (row.get(0)?, word(row, 1)?);
        Ok(EventText::of(&row.get::<_, String>(2)?).map(|text| Activity { seq, at, text }))
    })?;
    Ok(rows.into_iter().flatten().collect())
}
