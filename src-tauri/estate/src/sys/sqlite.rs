//! Opens a harness's own database for its adapter, which can then only read it.

use std::{path::Path, rc::Rc, time::Duration};

use rusqlite::{Connection, OpenFlags, ToSql};
use watchbill_harness::stored::Query;

/// A hook reads under the estate's write lock, so it can't wait for long.
const PATIENCE: Duration = Duration::from_millis(100);

pub(super) fn open(file: &Path) -> Option<Query> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(file, flags).ok()?;
    db.busy_timeout(PATIENCE).ok()?;
    Some(Rc::new(move |sql: &str, text: &str, numbers: [u64; 2]| {
        let (mut query, [one, other]) = (db.prepare_cached(sql).ok()?, numbers.map(|it| it as i64));
        let given: &[&dyn ToSql] = &[&text, &one, &other];
        let given = given.get(..query.parameter_count())?;
        let rows = query.query_map(given, |row| Ok((row.get::<_, i64>(0)?.max(0) as u64, row.get(1)?)));
        rows.ok()?.collect::<Result<_, _>>().ok()
    }))
}
