//! The search index, which is written where a thing is saved.

mod source;

use watchbill_core::model::search::HitKind;
use watchbill_core::{Result, rules};

use crate::db::store::{Db, Tx};

pub(crate) use self::source::{load, published};

/// From the lowest ids up. Live sessions have a shelf of their own, above the closed ones.
pub(crate) const SHELVES: [HitKind; 7] = [
    HitKind::Entry,
    HitKind::Brief,
    HitKind::Handoff,
    HitKind::Record,
    HitKind::Session,
    HitKind::Session,
    HitKind::Goal,
];

pub(crate) const LIVE: i64 = 5;
pub(crate) const SHELF_SIZE: i64 = 1 << 40;

/// Brings the index up to date with the one row of this kind that `condition` picks.
pub(crate) fn index(tx: &Tx, kind: HitKind, condition: &str, params: impl rusqlite::Params) -> Result<()> {
    let row = tx.number(&format!("SELECT rowid FROM {} WHERE {condition}", source::table(kind)), params)?;
    if kind == HitKind::Session {
        remove(tx, kind, row)?;
    }
    put(tx, kind, row)
}

pub(crate) fn rebuild(tx: &Tx) -> Result<()> {
    tx.run("INSERT INTO search (search) VALUES ('delete-all')", ())?;
    // FTS5 writes out what it has gathered whenever the ids step back.
    for kind in HitKind::ALL.iter().rev().copied() {
        let order = if kind == HitKind::Session { "live, rowid" } else { "rowid" };
        let sql = format!("SELECT rowid FROM {} ORDER BY {order}", source::table(kind));
        tx.all(&sql, (), |row| row.get(0))?.into_iter().try_for_each(|row| put(tx, kind, row))?;
    }
    Ok(())
}

/// As `index`, for a row that may be damaged. It then leaves the index, with the words that it had.
pub(crate) fn index_again(
    tx: &Tx,
    kind: HitKind,
    condition: &str,
    params: impl rusqlite::Params,
) -> Result<()> {
    let row = tx.number(&format!("SELECT rowid FROM {} WHERE {condition}", source::table(kind)), params)?;
    remove(tx, kind, row)?;
    load(tx, kind, row).map_or(Ok(()), |_| put(tx, kind, row))
}

fn remove(tx: &Tx, kind: HitKind, row: i64) -> Result<()> {
    let mut shelves = (0..).zip(SHELVES).filter(|(_, it)| *it == kind);
    shelves.try_for_each(|(shelf, _)| {
        tx.run("DELETE FROM search WHERE rowid = ?", [shelf * SHELF_SIZE + row]).map(drop)
    })
}

/// Deleting a row only hides its words. Merging the index drops them.
pub(crate) fn drop_old_words(tx: &Tx) -> Result<()> {
    tx.run("INSERT INTO search (search) VALUES ('optimize')", ()).map(drop)
}

/// Call it while the project's row is still there.
pub(crate) fn forget(tx: &Tx, project: &str) -> Result<()> {
    let word = format!("\"{}\"", project_word(tx, project)?);
    for id in tx.all("SELECT rowid FROM search WHERE search MATCH ?", [word], |row| row.get::<_, i64>(0))? {
        tx.run("DELETE FROM search WHERE rowid = ?", [id])?;
    }
    drop_old_words(tx)
}

fn put(tx: &Tx, kind: HitKind, row: i64) -> Result<()> {
    let Some(found) = tx.if_readable(load(tx, kind, row))?.flatten() else { return Ok(()) };
    let id = if found.is_live_session { LIVE } else { shelf(kind) } * SHELF_SIZE + row;
    let words =
        format!("{} {}", rules::search::indexed(&found.text), project_word(tx, found.project.as_str())?);
    tx.run("INSERT OR REPLACE INTO search (rowid, words) VALUES (?, ?)", (id, words)).map(drop)
}

/// A word that no text can hold, by which the index itself filters.
pub(crate) fn project_word(db: &Db, project: &str) -> Result<String> {
    Ok(format!("§{}", db.number("SELECT rowid FROM projects WHERE id = ?", [project])?))
}

pub(crate) fn shelf(kind: HitKind) -> i64 {
    SHELVES.iter().take_while(|it| **it != kind).count() as i64
}
