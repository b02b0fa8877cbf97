//! Writing and reading the ledger.

use rusqlite::Row;
use watchbill_core::Result;
use watchbill_core::base::id::{ProjectId, SessionId};
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::ledger::{Draft, Entry, EntryKind, WATCHBILL};
use watchbill_core::model::{event::Topic, search::HitKind, session::Session};
use watchbill_gate::secret;

use crate::db::store::{Db, Tx, word};
use crate::{Estate, db::index};

/// What [`entry`] reads.
pub(crate) const COLUMNS: &str = "seq, at, kind, text, author, session, commit_id, evidence";
const PAGE: usize = 100;
const SEEN_COMMITS: &str =
    "FROM ledger WHERE project = ? AND kind = 'ship' AND author = ? AND session NOT NULL";

/// All of a project's entries, oldest first.
pub fn entries(estate: &Estate, project: &ProjectId) -> Result<Vec<Entry>> {
    between(&estate.db, project, 1, i64::MAX)
}

/// The entries just before `before`, newest first.
pub(crate) fn ledger_page(
    estate: &Estate,
    project: &ProjectId,
    kind: Option<EntryKind>,
    before: Option<i64>,
) -> Result<Vec<Entry>> {
    newest(&estate.db, project, kind, before.unwrap_or(i64::MAX), PAGE)
}

/// Who wrote an entry, and at which commit.
pub(crate) struct Byline<'a> {
    pub author: &'a str,
    pub session: Option<&'a SessionId>,
    pub commit: Option<String>,
}

pub(crate) fn append(tx: &Tx, project: &ProjectId, byline: Byline, draft: Draft) -> Result<Entry> {
    let entry = Entry {
        seq: length(tx, project)? + 1,
        at: tx.now,
        kind: draft.kind,
        text: draft.text,
        author: byline.author.to_owned(),
        session: byline.session.cloned(),
        commit: byline.commit,
        evidence: draft.evidence,
    };
    tx.run(
        "INSERT INTO ledger (project, seq, at, kind, text, author, session, commit_id, evidence)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            project.as_str(),
            entry.seq,
            entry.at.to_string(),
            entry.kind.as_str(),
            &entry.text,
            &entry.author,
            byline.session.map(SessionId::as_str),
            &entry.commit,
            &entry.evidence,
        ),
    )?;
    index::index(tx, HitKind::Entry, "project = ? AND seq = ?", (project.as_str(), entry.seq))?;
    let line = format!("Ledger, {}: {}", entry.kind, secret::excerpt(&entry.text, 200));
    tx.event(Topic::Ledger, project, byline.session, &line)?;
    Ok(entry)
}

/// A note in Watchbill's own name.
pub(crate) fn note(tx: &Tx, project: &ProjectId, text: &str) -> Result<()> {
    observe(tx, project, None, EntryKind::Note, text)
}

/// What Watchbill saw of a project, at a commit if one bears on it.
pub(crate) fn observe(
    tx: &Tx,
    project: &ProjectId,
    commit: Option<String>,
    kind: EntryKind,
    text: &str,
) -> Result<()> {
    let byline = Byline { author: WATCHBILL, session: None, commit };
    append(tx, project, byline, Draft::observed(kind, text)).map(drop)
}

/// What Watchbill saw of a session, at that session's HEAD.
pub(crate) fn observe_session(tx: &Tx, session: &Session, kind: EntryKind, text: &str) -> Result<()> {
    let byline = Byline { author: WATCHBILL, session: Some(&session.id), commit: session.head.clone() };
    append(tx, &session.project, byline, Draft::observed(kind, text)).map(drop)
}

pub(crate) fn observe_commit(tx: &Tx, session: &Session, commit: &str, text: &str) -> Result<()> {
    let byline = Byline { author: WATCHBILL, session: Some(&session.id), commit: Some(commit.to_owned()) };
    append(tx, &session.project, byline, Draft::observed(EntryKind::Ship, text)).map(drop)
}

pub(crate) fn has_commit(db: &Db, project: &ProjectId, commit: &str) -> Result<bool> {
    let sql = format!("SELECT count(*) {SEEN_COMMITS} AND commit_id = ?");
    Ok(db.number(&sql, [project.as_str(), WATCHBILL, commit])? > 0)
}

/// The commits that a session was seen to make in that time.
pub(crate) fn commits_between(
    db: &Db,
    project: &ProjectId,
    session: &SessionId,
    since: Timestamp,
    until: Timestamp,
) -> Result<Vec<String>> {
    let sql = format!(
        "SELECT commit_id {SEEN_COMMITS} AND session = ? AND commit_id NOT NULL AND at BETWEEN ? AND ?"
    );
    db.all(
        &sql,
        [project.as_str(), WATCHBILL, session.as_str(), &since.to_string(), &until.to_string()],
        |row| row.get(0),
    )
}

/// One that it amended counts once for each form.
pub(crate) fn commits_by(db: &Db, session: &Session) -> Result<i64> {
    let sql = format!("SELECT count(*) {SEEN_COMMITS} AND session = ?");
    db.number(&sql, [session.project.as_str(), WATCHBILL, session.id.as_str()])
}

pub(crate) fn length(db: &Db, project: &ProjectId) -> Result<i64> {
    db.number("SELECT max(seq) FROM ledger WHERE project = ?", [project.as_str()])
}

/// Oldest first, with both ends.
pub(crate) fn between(db: &Db, project: &ProjectId, first: i64, last: i64) -> Result<Vec<Entry>> {
    let sql = format!("SELECT {COLUMNS} FROM ledger WHERE project = ? AND seq BETWEEN ? AND ? ORDER BY seq");
    db.all(&sql, (project.as_str(), first, last), entry)
}

pub(crate) fn newest(
    db: &Db,
    project: &ProjectId,
    kind: Option<EntryKind>,
    before: i64,
    most: usize,
) -> Result<Vec<Entry>> {
    // Two statements, so that each has an index that fits it.
    let of_kind = if kind.is_some() { "kind = ?2" } else { "?2 IS NULL" };
    let sql = format!(
        "SELECT {COLUMNS} FROM ledger WHERE project = ?1 AND {of_kind} AND seq < ?3 ORDER BY seq DESC LIMIT ?4"
    );
    db.all(&sql, (project.as_str(), kind.map(EntryKind::as_str), before, most as i64), entry)
}

pub(crate) fn latest(db: &Db, project: &ProjectId, kind: EntryKind) -> Result<Option<Entry>> {
    Ok(newest(db, project, Some(kind), i64::MAX, 1)?.pop())
}

pub(crate) fn entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry {
        seq: row.get(0)?,
        at: word(row, 1)?,
        kind: word(row, 2)?,
        text: row.get(3)?,
        author: row.get(4)?,
        session: word(row, 5)?,
        commit: row.get(6)?,
        evidence: row.get(7)?,
    })
}
