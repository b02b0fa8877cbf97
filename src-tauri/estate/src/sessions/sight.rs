//! Whose sessions a session may see and message: its own project's, and those of projects that allow it.

use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::text;
use watchbill_core::model::session::Session;
use watchbill_core::{Code, Result};

use crate::db::store::{Db, json, word};
use crate::sessions::registry::{self, Actor};
use crate::{Estate, projects::policy};

/// In SQL, where `?1` is [`projects_seen_by`].
pub(crate) const IN_SIGHT: &str = "+project IN (SELECT value FROM json_each(?1))";
const STRANGER: &str = "a session of another project";

/// The session with exactly this id, or this harness's own id for it. A label is refused with the candidates.
/// One that `asker` may not see is answered for as if there were none.
pub(crate) fn session_for(estate: &Estate, asker: &Actor, exact: &str) -> Result<Session> {
    let asked = [&projects_seen_by(&estate.db, asker)?, exact];
    let sql = format!("SELECT id FROM sessions WHERE (id = ?2 OR thread = ?2) AND {IN_SIGHT}");
    if let Some(id) = estate.db.one(&sql, asked, |row| word(row, 0))? {
        return registry::load(&estate.db, &id);
    }
    let sql = format!(
        "SELECT doc FROM sessions WHERE {IN_SIGHT}
         AND (instr(lower(id || ' ' || thread || ' ' || (doc ->> 'title')), lower(?2))
              OR id IN (SELECT session FROM published
                        WHERE instr(lower(concat(doc ->> 'alias', ' ', doc ->> 'initial_alias')), lower(?2))))
         ORDER BY live DESC, rowid DESC LIMIT 9"
    );
    let describe = |it: &Session| format!("{} ({}, {})", it.id, it.title, it.status);
    let candidates: Vec<String> = estate.db.docs(&sql, asked)?.iter().map(describe).collect();
    if candidates.is_empty() {
        let hint = match asker {
            Actor::Owner => "`watchbill sessions` lists their ids.",
            Actor::Session(_) => {
                "`peers` lists their ids. Another project's are there only if its policy sets peers.across_projects."
            }
        };
        return Err(Code::NotFound.because(format!("There is no session \"{exact}\"."), hint));
    }
    Err(Code::Inexact.because(
        format!("\"{exact}\" is a label or part of an id, and only a whole id names a session."),
        format!("Use one of: {}.", text::some_of(&candidates, 8)),
    ))
}

/// A session's title, if `asker` may see it. Any project's session can hold a lease on a checkout.
pub(crate) fn title_as_seen_by(estate: &Estate, asker: &Actor, id: &SessionId) -> Result<String> {
    let session = registry::load(&estate.db, id)?;
    match registry::load_if_named(&estate.db, asker.session())? {
        Some(reader) => title_for(&estate.db, &reader.project, &session),
        None => Ok(session.title),
    }
}

/// Whether the sessions of `reader` see those of `project`.
pub(crate) fn sees(db: &Db, reader: &ProjectId, project: &ProjectId) -> Result<bool> {
    Ok(reader == project || policy::trusted(db, project)?.peers.across_projects)
}

pub(crate) fn title_for(db: &Db, reader: &ProjectId, session: &Session) -> Result<String> {
    Ok(if sees(db, reader, &session.project)? { &session.title } else { STRANGER }.to_owned())
}

/// Their ids, as a JSON array.
pub(crate) fn projects_seen_by(db: &Db, asker: &Actor) -> Result<String> {
    let reader = registry::load_if_named(db, asker.session())?;
    let mut projects: Vec<ProjectId> = db.all("SELECT id FROM projects", (), |row| word(row, 0))?;
    if let Some(reader) = reader {
        // A policy that can't be read allows nothing.
        projects.retain(|it| sees(db, &reader.project, it).unwrap_or(false));
    }
    json(&projects)
}

/// Any project's, by its whole id.
pub fn session(estate: &Estate, exact: &str) -> Result<Session> {
    session_for(estate, &Actor::Owner, exact)
}
