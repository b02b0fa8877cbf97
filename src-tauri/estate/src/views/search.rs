//! The owner's full-text search.
//!
//! The index keeps words and no text. A row's id there is its shelf, then its id in its own table, so one walk down
//! the ids gives each kind's newest matches, and can stop at a page's worth however many there are.

use watchbill_core::Result;
use watchbill_core::model::search::{HitKind, Search, SearchPage};
use watchbill_core::rules::search::Query;

use crate::Estate;
use crate::db::index::{self, LIVE, SHELF_SIZE, SHELVES};
use crate::db::store::{Db, Keep};

pub fn find(estate: &Estate, search: &Search) -> Result<SearchPage> {
    let mut page = SearchPage::default();
    let Some(query) = Query::read(&search.text)? else { return Ok(page) };
    let mut expression = query.expression();
    if let Some(project) = &search.project {
        expression += &format!(" \"{}\"", index::project_word(&estate.db, project.as_str())?);
    }
    for id in newest_matches(&estate.db, &expression, search)? {
        let kind = SHELVES[(id / SHELF_SIZE) as usize];
        if page.hits.iter().filter(|hit| hit.kind == kind).count() < search.most_of_a_kind() {
            let found = estate.db.if_readable(index::load(&estate.db, kind, id % SHELF_SIZE))?.flatten();
            page.hits.extend(found.map(|it| it.into_hit(&query)));
        } else if !page.more.contains(&kind) {
            page.more.push(kind);
        }
    }
    Ok(page)
}

/// Indexes everything afresh.
pub fn rebuild_search(estate: &Estate) -> Result<()> {
    estate.db.write(Keep::Fact, index::rebuild)
}

/// From each shelf, one more than a page shows, if there are so many.
fn newest_matches(db: &Db, expression: &str, search: &Search) -> Result<Vec<i64>> {
    let sql = "SELECT rowid FROM search WHERE search MATCH ? AND rowid >= ? AND rowid < ? ORDER BY rowid DESC LIMIT ?";
    let (lowest, highest) = match search.kind {
        None => (0, SHELVES.len() as i64 - 1),
        Some(HitKind::Session) => (index::shelf(HitKind::Session), LIVE),
        Some(kind) => (index::shelf(kind), index::shelf(kind)),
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
