//! The registry of sessions.
//!
//! The column `live` is 1 for a live session, 0 for a closed one, and -1 for history. So no list of the newest closed
//! sessions meets an imported one, whose row is new however old it is.

mod caller;
mod naming;
mod new;

use std::path::Path;

use watchbill_core::base::id::{HostId, ProjectId, SessionId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::session::Session;
use watchbill_core::model::{harness::Harness, notice::Notice, process::Process, search::HitKind};
use watchbill_core::{Code, Result};

use crate::Estate;
use crate::db::store::{Db, Tx, json, session_row};
use crate::db::{index, rule_files};

pub use self::{
    caller::{Actor, Caller, owner_of},
    naming::{set_role, set_session_watch_only},
};
pub(crate) use self::{
    caller::{admit, author, check_epoch, owner_only},
    naming::{give_role, history_title, label, rename, reset_title, setup},
    new::{blank, place},
};

const SELECT: &str = "SELECT doc, tracking FROM sessions";
const CLOSED_SHOWN: i64 = 200;
const SESSIONS_A_TURN: i64 = 20;

/// All of a project's sessions, closed ones too, oldest first and history before the rest.
pub fn sessions(estate: &Estate, project: &ProjectId) -> Result<Vec<Session>> {
    estate.db.all(
        &format!("{SELECT} WHERE live IN (-1, 0, 1) AND project = ? ORDER BY live >= 0, rowid"),
        [project.as_str()],
        session_row,
    )
}

/// Every live session, and the newest closed and imported ones, across projects, oldest first.
pub fn recent_sessions(estate: &Estate) -> Result<Vec<Session>> {
    let mut sessions = live(&estate.db)?;
    sessions.extend(estate.db.all(
        &format!("{SELECT} WHERE +live = 0 ORDER BY rowid DESC LIMIT ?"),
        [CLOSED_SHOWN],
        session_row,
    )?);
    // Projects take turns, so that a long history hides no other.
    let history = "SELECT rowid FROM sessions WHERE live = -1
                   ORDER BY row_number() OVER (PARTITION BY project ORDER BY rowid DESC) LIMIT ?";
    sessions.extend(estate.db.all(
        &format!("{SELECT} WHERE rowid IN ({history})"),
        [CLOSED_SHOWN],
        session_row,
    )?);
    sessions.sort_by(|one, other| one.id.cmp(&other.id));
    Ok(sessions)
}

fn missing(id: &str) -> watchbill_core::Error {
    Code::NotFound.because(format!("There is no session \"{id}\"."), "`watchbill sessions` lists their ids.")
}

fn host(db: &Db) -> Result<HostId> {
    db.get("host_id")?.ok_or_else(|| watchbill_core::Error::internal("the estate has no host id"))
}

pub(crate) fn load(db: &Db, id: &SessionId) -> Result<Session> {
    db.one(&format!("{SELECT} WHERE id = ?"), [id.as_str()], session_row)?.ok_or_else(|| missing(id.as_str()))
}

pub(crate) fn load_if_named(db: &Db, id: Option<&SessionId>) -> Result<Option<Session>> {
    id.map(|id| load(db, id)).transpose()
}

pub(crate) fn by_thread(db: &Db, harness: Harness, thread: &str) -> Result<Option<Session>> {
    db.one(&format!("{SELECT} WHERE thread = ? AND harness = ?"), [thread, harness.as_str()], session_row)
}

pub(crate) fn all(db: &Db) -> Result<Vec<Session>> {
    db.all(SELECT, (), session_row)
}

pub(crate) fn live(db: &Db) -> Result<Vec<Session>> {
    db.all(&format!("{SELECT} WHERE live = 1"), (), session_row)
}

/// The live sessions whose rows can't be decoded, where their processes can still be made out.
pub(crate) fn unreadable_live(db: &Db) -> Result<Vec<(SessionId, Process)>> {
    let rows = db.all("SELECT doc, tracking, id FROM sessions WHERE live = 1", (), |row| {
        let process = || {
            let doc = String::from_utf8_lossy(row.get_ref(0).ok()?.as_bytes().ok()?);
            serde_json::Deserializer::from_str(doc.split_once(r#""process":"#)?.1).into_iter().next()?.ok()
        };
        let id: SessionId = row.get::<_, String>(2)?.into();
        Ok(session_row(row).err().and_then(|_| process()).map(|it| (id, it)))
    })?;
    Ok(rows.into_iter().flatten().collect())
}

/// Those that were live when their project, which is still disconnected, was. They may run on.
pub(crate) fn disconnected(db: &Db) -> Result<Vec<Session>> {
    let projects = "SELECT id FROM projects WHERE doc ->> 'disconnected'";
    let sql =
        format!("{SELECT} WHERE live = 0 AND project IN ({projects}) AND doc ->> 'ending' = 'disconnected'");
    db.all(&sql, (), session_row)
}

/// One share of the live sessions. Successive turns go round them all.
pub(crate) fn live_in_turn(db: &Db, turn: u32) -> Result<Vec<Session>> {
    let turns = (db.number("SELECT count(*) FROM sessions WHERE live = 1", ())? - 1) / SESSIONS_A_TURN + 1;
    let share = "SELECT rowid FROM sessions WHERE live = 1 ORDER BY rowid LIMIT ?1 OFFSET ?1 * ?2";
    db.all(
        &format!("{SELECT} WHERE rowid IN ({share})"),
        [SESSIONS_A_TURN, i64::from(turn) % turns],
        session_row,
    )
}

/// Oldest first.
pub(crate) fn live_in(db: &Db, project: &ProjectId) -> Result<Vec<Session>> {
    db.all(
        &format!("{SELECT} WHERE live = 1 AND project = ? ORDER BY rowid"),
        [project.as_str()],
        session_row,
    )
}

pub(crate) fn seen_since(db: &Db, project: &ProjectId, start: Timestamp) -> Result<Vec<Session>> {
    let sql = format!(
        "{SELECT} WHERE live IN (-1, 0, 1) AND project = ? AND doc ->> 'last_seen_at' >= ? ORDER BY rowid"
    );
    db.all(&sql, (project.as_str(), start.to_string()), session_row)
}

/// Newest first.
pub(crate) fn recently_closed(db: &Db, project: &ProjectId) -> Result<Vec<Session>> {
    db.all(
        &format!("{SELECT} WHERE live = 0 AND project = ? ORDER BY rowid DESC LIMIT 20"),
        [project.as_str()],
        session_row,
    )
}

pub(crate) fn insert(tx: &Tx, session: &Session) -> Result<()> {
    tx.run(
        "INSERT INTO sessions (id, project, host, harness, thread, live, doc, tracking) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        (
            session.id.as_str(),
            session.project.as_str(),
            session.host_id.as_str(),
            session.harness.as_str(),
            &session.thread_id,
            live_column(session),
            json(session)?,
            json(&session.tracking)?,
        ),
    )?;
    index::index(tx, HitKind::Session, "id = ?", [session.id.as_str()])
}

pub(crate) fn save(tx: &Tx, session: &Session) -> Result<()> {
    let (id, doc, tracking) = (session.id.as_str(), json(session)?, json(&session.tracking)?);
    // Setting `live` rewrites its index even when the value stays. It and the title nearly always stay, and only
    // when one of them changes does the search index need to hear of it.
    let same =
        "UPDATE sessions SET doc = ?2, tracking = ?3 WHERE id = ?1 AND live = ?4 AND doc ->> 'title' = ?5";
    if tx.run(same, (id, &doc, &tracking, live_column(session), &session.title))? == 0 {
        let changed = "UPDATE sessions SET doc = ?2, tracking = ?3, live = ?4 WHERE id = ?1";
        tx.run(changed, (id, &doc, &tracking, live_column(session)))?;
        index::index(tx, HitKind::Session, "id = ?", [id])?;
    }
    if session.is_due_to_wake(tx.now) {
        tx.to_wake.borrow_mut().insert(session.id.clone());
    }
    rule_files::keep_session(tx, session)
}

fn live_column(session: &Session) -> i64 {
    if session.is_history { -1 } else { session.is_live().into() }
}

/// Saves a session, and adds a line to its activity.
pub(crate) fn record(tx: &Tx, session: &Session, activity: &str) -> Result<()> {
    save(tx, session)?;
    tx.activity(session, activity)
}

/// Puts something in a session's queue.
pub(crate) fn tell(tx: &Tx, id: Option<&SessionId>, notice: impl Into<Notice>) -> Result<()> {
    let Some(mut session) = load_if_named(tx, id)? else { return Ok(()) };
    session.tell(notice);
    save(tx, &session)
}

/// The sessions that have a call running which can change this checkout.
pub(crate) fn changing_in(db: &Db, checkout: &Path) -> Result<Vec<SessionId>> {
    let busy =
        db.all(&format!("{SELECT} WHERE live = 1 AND instr(tracking, '\"changing\":')"), (), session_row)?;
    Ok(busy.into_iter().filter(|it| it.tracking.is_changing(checkout)).map(|it| it.id).collect())
}
