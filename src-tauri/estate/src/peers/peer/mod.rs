//! Publishing, and finding and consulting peers.

pub(crate) mod far;
mod overlap;

use std::collections::BTreeMap;

use serde_json::Value;
use watchbill_core::model::peer::{Consultation, Published};
use watchbill_core::model::session::{NUMBERED, Session};
use watchbill_core::model::{event::Topic, search::HitKind};
use watchbill_core::rules::peer_listing::{Candidate, PeerFilter, PeerPage};
use watchbill_core::rules::{overlap::shared, peer_listing as listing};
use watchbill_core::{Code, Result, base::id::ProjectId};

use crate::db::store::{Db, Keep, json, parsed};
use crate::sessions::registry::{self, Actor, Caller};
use crate::sessions::sight::{self, IN_SIGHT};
use crate::{Estate, db::index, projects::project};

pub use self::overlap::overlaps;
pub(crate) use self::overlap::{note_touched, session_closed};

/// How long a closed session stays a peer, and how many do.
const RECENT_SECONDS: i64 = 7 * 24 * 3600;
const CLOSED_EXAMINED: i64 = 500;
const FILES_SHOWN: usize = 8;

/// A `state` of `None` keeps the old one, and JSON's `null` withdraws it.
pub(crate) fn publish(
    estate: &Estate,
    caller: &Caller,
    subject: Option<&str>,
    state: Option<Value>,
) -> Result<(Session, Published)> {
    let id = caller.own_session().ok_or_else(|| {
        Code::Refused.because(
            "Only a session publishes, about itself: not the owner, and not a lane.",
            "A lane can tell its session what to publish.",
        )
    })?;
    estate.db.write(Keep::Fact, |tx| {
        registry::admit(tx, caller)?;
        let (mut session, before) = (registry::load(tx, id)?, index::published(tx, id)?);
        let now = before.with(subject, state, tx.now)?;
        let is_nameless = !session.renamed && session.role.starts_with(NUMBERED) && session.task.is_none();
        if let Some(alias) = now.initial_alias.as_ref().filter(|_| is_nameless) {
            session.title = format!("{} | {alias}", project::load(tx, &session.project)?.name);
        }
        tx.run("INSERT OR REPLACE INTO published VALUES (?, ?)", (id.as_str(), json(&now)?))?;
        index::index(tx, HitKind::Session, "id = ?", [id.as_str()])?;
        overlap::note_published(tx, &mut session, &now)?;
        tx.event(Topic::Peers, &session.project, None, "")?;
        let activity = format!("Published: {}", now.alias.as_deref().unwrap_or("its state"));
        registry::record(tx, &session, &activity).map(|()| (session, now))
    })
}

/// Every other session that the asker may see: the live ones, and if asked those that closed lately. Those on other
/// hosts are of the project that it stands in. The window stands in none, and asks each host for its own.
pub(crate) fn peers(
    estate: &Estate,
    asker: &Actor,
    standing: Option<&ProjectId>,
    filter: &PeerFilter,
) -> Result<PeerPage> {
    let projects: BTreeMap<_, _> =
        project::projects(estate)?.into_iter().map(|it| (it.id.clone(), it)).collect();
    let seen = sight::projects_seen_by(&estate.db, asker)?;
    let live = with_published(&estate.db, &format!("live = 1 AND {IN_SIGHT}"), [&seen])?;
    let with_closed = filter.closed.unwrap_or(*asker == Actor::Owner);
    let closed = if with_closed { lately_closed(&estate.db, &seen)? } else { Vec::new() };
    let all_closed = format!("SELECT count(*) FROM sessions WHERE live = 0 AND {IN_SIGHT}");
    let older = estate.db.number(&all_closed, [&seen])? - closed.len() as i64;
    let mut far = far::abroad(estate, asker, standing)?;
    let (mut own, mut candidates) = (None, far.take_current());
    for (session, published) in live.into_iter().chain(closed) {
        if asker.session() == Some(&session.id) {
            own = Some((session, published));
        } else if let Some(project) = projects.get(&session.project) {
            candidates.push(Candidate::of(session, published, project));
        }
    }
    let touched = own.as_ref().map(|(own, _)| overlap::files_shared_with(&estate.db, own)).transpose()?;
    let page = listing::page(filter, candidates, older.try_into().unwrap_or(0), |candidate| {
        let mut row = candidate.peer.clone();
        if let Some((own, ours)) = own.as_ref().filter(|_| candidate.is_live()) {
            let works = ours.work().zip(candidate.published.work());
            row.may_overlap =
                works.map(|it| shared(it.0, it.1, own.project == candidate.project)).unwrap_or_default();
            let files = touched.iter().filter_map(|by_peer| by_peer.get(&row.id)).flatten();
            row.also_touched = files.take(FILES_SHOWN).cloned().collect();
        }
        row
    })?;
    Ok(PeerPage { hosts_not_asked: far.not_asked, hosts_not_answering: far.not_answering, ..page })
}

/// The metadata lane, for the owner.
pub fn consult(estate: &Estate, id: &str) -> Result<Consultation> {
    consult_for(estate, &Actor::Owner, None, id)
}

/// The peer is not disturbed.
pub(crate) fn consult_for(
    estate: &Estate,
    asker: &Actor,
    standing: Option<&ProjectId>,
    id: &str,
) -> Result<Consultation> {
    if let Some(peer) = far::find(estate, asker, standing, id)? {
        return Ok(peer.consultation());
    }
    let session = sight::session_for(estate, asker, id)?;
    Ok(Consultation::of(&session, index::published(&estate.db, &session.id)?))
}

fn live(db: &Db) -> Result<Vec<(Session, Published)>> {
    with_published(db, "live = 1", ())
}

fn lately_closed(db: &Db, seen: &str) -> Result<Vec<(Session, Published)>> {
    let since = crate::now().unix_millis() / 1000 - RECENT_SECONDS;
    let newest = format!(
        "SELECT rowid FROM sessions WHERE +live = 0 AND {IN_SIGHT} ORDER BY rowid DESC LIMIT {CLOSED_EXAMINED}"
    );
    with_published(
        db,
        &format!("sessions.rowid IN ({newest}) AND unixepoch(sessions.doc ->> 'closed_at') > {since}"),
        [seen],
    )
}

/// These sessions lack their tracking, so they are only for reading.
fn with_published(
    db: &Db,
    condition: &str,
    params: impl rusqlite::Params,
) -> Result<Vec<(Session, Published)>> {
    let sql = format!(
        "SELECT sessions.doc, coalesce(published.doc, '{{}}') FROM sessions
         LEFT JOIN published ON session = id WHERE {condition}"
    );
    db.all(&sql, params, |row| Ok((parsed(row, 0)?, parsed(row, 1)?)))
}
