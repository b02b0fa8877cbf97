//! The owner's full-text search.
//!
//! The index keeps words and no text. A row's id there is its shelf, then its id in its own table, so one walk down
//! the ids gives each kind's newest matches, and can stop at a page's worth however many there are.

mod source;

use watchbill_core::{
    Result,
    search::{self, HitKind, Query, Search, SearchPage},
};

use crate::{
    Estate,
    registry::Actor,
    store::{Db, Keep, Tx},
};

/// From the lowest ids up. Live sessions have a shelf of their own, above the closed ones.
const SHELVES: [HitKind; 6] =
    [HitKind::Entry, HitKind::Brief, HitKind::Handoff, HitKind::Record, HitKind::Session, HitKind::Session];
const LIVE: i64 = 5;
const SHELF_SIZE: i64 = 1 << 40;

impl Estate {
    pub fn search(&self, asker: &Actor, search: &Search) -> Result<SearchPage> {
        asker.must_be_owner("search all projects' records")?;
        let mut page = SearchPage::default();
        let Some(query) = Query::read(&search.text)? else { return Ok(page) };
        let mut expression = query.expression();
        if let Some(project) = &search.project {
            expression += &format!(" \"{}\"", project_word(&self.db, project.as_str())?);
        }
        for id in newest_matches(&self.db, &expression, search)? {
            let kind = SHELVES[(id / SHELF_SIZE) as usize];
            if page.hits.iter().filter(|hit| hit.kind == kind).count() < search.most_of_a_kind() {
                let found = self.db.if_readable(source::load(&self.db, kind, id % SHELF_SIZE))?.flatten();
                page.hits.extend(found.map(|it| it.into_hit(&query)));
            } else if !page.more.contains(&kind) {
                page.more.push(kind);
            }
        }
        Ok(page)
    }

    /// Indexes everything afresh.
    pub fn rebuild_search(&self) -> Result<()> {
        self.db.write(Keep::Fact, rebuild)
    }
}

/// From each shelf, one more than a page shows, if there are so many.
fn newest_matches(db: &Db, expression: &str, search: &Search) -> Result<Vec<i64>> {
    let sql = "SELECT rowid FROM search WHERE search MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?";
    let (lowest, highest) = match search.kind {
        None => (0, LIVE),
        Some(HitKind::Session) => (shelf(HitKind::Session), LIVE),
        Some(kind) => (shelf(kind), shelf(kind)),
    };
    let (most, mut above) = (search.most_of_a_kind() + 1, highest + 1);
    let mut ids = Vec::new();
    while above > lowest {
        let range = (expression, lowest * SHELF_SIZE, above * SHELF_SIZE, most as i64);
        let batch: Vec<i64> = db.all(sql, range, |row| row.get(0))?;
        above = match batch[..] {
            [first, .., last] if batch.len() == most => {
                // A shelf that the batch only began is read again from its top.
                last / SHELF_SIZE + i64::from(first / SHELF_SIZE != last / SHELF_SIZE)
            }
            _ => lowest,
        };
        ids.extend(batch.into_iter().filter(|id| id / SHELF_SIZE >= above));
    }
    Ok(ids)
}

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
    source::load(tx, kind, row).map_or(Ok(()), |_| put(tx, kind, row))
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
    let Some(found) = tx.if_readable(source::load(tx, kind, row))?.flatten() else { return Ok(()) };
    let id = if found.is_live_session { LIVE } else { shelf(kind) } * SHELF_SIZE + row;
    let words = format!("{} {}", search::indexed(&found.text), project_word(tx, found.project.as_str())?);
    tx.run("INSERT OR REPLACE INTO search (rowid, words) VALUES (?, ?)", (id, words)).map(drop)
}

/// A word that no text can hold, by which the index itself filters.
fn project_word(db: &Db, project: &str) -> Result<String> {
    Ok(format!("§{}", db.number("SELECT rowid FROM projects WHERE id = ?", [project])?))
}

fn shelf(kind: HitKind) -> i64 {
    SHELVES.iter().take_while(|it| **it != kind).count() as i64
}
