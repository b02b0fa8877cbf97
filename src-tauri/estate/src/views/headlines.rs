//! What the owner sees of each session first. It is made from the conversation, so nothing for a session may use it.

use serde::{Deserialize, Serialize};
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::{conversation::Headline, event::Topic, session::Session};
use watchbill_core::{Result, prompts};
use watchbill_harness::conversation::glance;
use watchbill_harness::stored::{KeepOpen, Stamp, stamp};

use crate::db::store::{Db, Keep, json};
use crate::sessions::{conversation, registry};
use crate::{Estate, work::task};

/// What a transcript said when it was last looked at. It outlasts the file, which a harness may clear away.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Kept {
    length: u64,
    written_at: Option<Timestamp>,
    /// The harness's own.
    title: Option<String>,
    first_prompt: Option<String>,
    last_said: Option<String>,
}

/// Of the sessions that `registry::recent_sessions` lists.
pub(crate) fn headlines(estate: &Estate) -> Result<Vec<Headline>> {
    of(estate, &registry::recent_sessions(estate)?)
}

/// For a notification or a card.
pub fn headline(estate: &Estate, id: &SessionId) -> Result<Headline> {
    Ok(of(estate, &[registry::load(&estate.db, id)?])?.remove(0))
}

/// One for each session, in order.
pub(crate) fn of(estate: &Estate, sessions: &[Session]) -> Result<Vec<Headline>> {
    let (mut headlines, mut changed) = (Vec::new(), Vec::new());
    let _databases = KeepOpen::begin();
    for session in sessions {
        // A row that can't be decoded is made again.
        let row =
            estate.db.one("SELECT doc FROM headlines WHERE session = ?", [session.id.as_str()], |row| {
                Ok(row.get_ref(0)?.as_str().ok().and_then(|doc| serde_json::from_str(doc).ok()))
            })?;
        let mut kept: Kept = row.flatten().unwrap_or_default();
        if refresh(&mut kept, session) {
            changed.push((session.id.as_str(), json(&kept)?));
        }
        let given =
            if session.renamed { Some(session.title.clone()) } else { task_title(&estate.db, session) };
        // A successor's first prompt is Watchbill's own, and the same for all. It may have been cut short.
        let asked = kept.first_prompt.filter(|it| !it.starts_with(&prompts::handoff::FIRST_PROMPT[..40]));
        headlines.push(Headline {
            session: session.id.clone(),
            title: given.or(kept.title).or(asked).unwrap_or_else(|| session.title.clone()),
            last_said: kept.last_said,
            is_unread: session.tracking.is_unread,
        });
    }
    keep(estate, &changed);
    Ok(headlines)
}

/// False, having read none of it, if the transcript has not changed.
fn refresh(kept: &mut Kept, session: &Session) -> bool {
    let Some(record) = conversation::record(session) else { return false };
    let Some(Stamp { length, written_at, .. }) = stamp(&record.path) else { return false };
    if (length, written_at) == (kept.length, kept.written_at) {
        return false;
    }
    let seen = glance(&record, kept.first_prompt.is_none());
    *kept = Kept {
        length,
        written_at,
        title: seen.title.or(kept.title.take()),
        first_prompt: seen.first_prompt.or(kept.first_prompt.take()),
        last_said: seen.last_said.or(kept.last_said.take()),
    };
    true
}

/// What can't be kept now is read again next time.
fn keep(estate: &Estate, changed: &[(&str, String)]) {
    if changed.is_empty() {
        return;
    }
    let sql = "INSERT OR REPLACE INTO headlines SELECT id, ?2 FROM sessions WHERE id = ?1";
    let save = estate.db.write_if_able(Keep::Activity, |tx| {
        changed.iter().try_for_each(|(session, doc)| tx.run(sql, (session, doc)).map(drop))
    });
    save.unwrap_or_else(|error| tracing::warn!("The sessions' headlines were not kept: {error}"));
}

fn task_title(db: &Db, session: &Session) -> Option<String> {
    task::load(db, &session.project, session.task.as_ref()?.as_str()).ok().map(|task| task.spec.title)
}

pub(crate) fn mark_read(estate: &Estate, id: &SessionId) -> Result<()> {
    if !registry::load(&estate.db, id)?.tracking.is_unread {
        return Ok(());
    }
    estate.db.write(Keep::Activity, |tx| {
        let mut session = registry::load(tx, id)?;
        session.tracking.is_unread = false;
        registry::save(tx, &session)?;
        tx.event(Topic::Headlines, &session.project, None, "")
    })
}
