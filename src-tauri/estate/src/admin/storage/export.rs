//! Every row, as JSON Lines.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use rusqlite::types::ValueRef;
use serde_json::{Map, Value, json};
use watchbill_core::base::text;
use watchbill_core::{Error, Result};

use crate::Estate;
use crate::db::open::{self, Scratch};

/// The search index is made from the other tables, and is left out.
const TABLES: &str = "SELECT name FROM pragma_table_list
                      WHERE schema = 'main' AND type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";

const JSON_COLUMNS: [&str; 3] = ["doc", "tracking", "permit"];

/// Writes to a new private file, or else to stdout. Returns the number of rows.
pub(crate) fn export(estate: &Estate, to: Option<&Path>) -> Result<u64> {
    let Some(path) = to else { return write_lines(estate, io::stdout().lock(), "the output".as_ref()) };
    open::must_be_new(path)?;
    let failed = |cause| Error::io("write", path, cause);
    let file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(failed)?;
    let rows = write_lines(estate, &file, path)?;
    file.as_file().sync_all().map_err(failed)?;
    file.persist_noclobber(path).map(|_| rows).map_err(|failure| failed(failure.error))
}

/// It reads a copy: a slow reader of the database itself would keep its log from being emptied.
fn write_lines(estate: &Estate, out: impl Write, name: &Path) -> Result<u64> {
    let database = estate.layout.database();
    let room = if estate.db.is_read_only() { std::env::temp_dir() } else { open::folder(&database)? };
    let copy = Scratch::of(&database, &room)?;
    let (mut out, mut rows) = (BufWriter::new(out), 0);
    let format = copy.db.number("PRAGMA user_version", ())?;
    let header = json!({ "watchbill": env!("CARGO_PKG_VERSION"), "format": format, "at": crate::now() });
    let mut written = writeln!(out, "{header}");
    for table in copy.db.all(TABLES, (), |row| row.get::<_, String>(0))? {
        copy.db.all(&format!("SELECT * FROM \"{table}\""), (), |row| {
            if written.is_ok() {
                written =
                    writeln!(out, "{}", text::escaped_json(&json!({ "table": table, "row": fields(row)? })));
                rows += 1;
            }
            Ok(())
        })?;
    }
    match written.and_then(|()| out.flush()) {
        // A reader such as `head` that has seen enough is no failure.
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => Err(Error::io("write", name, cause)),
        _ => Ok(rows),
    }
}

fn fields(row: &rusqlite::Row) -> rusqlite::Result<Map<String, Value>> {
    let field = |(at, name): (usize, &str)| {
        let value = match row.get_ref(at)? {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => number.into(),
            ValueRef::Real(number) => number.into(),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                let parsed = JSON_COLUMNS.contains(&name).then(|| serde_json::from_slice(bytes).ok());
                parsed.flatten().unwrap_or_else(|| String::from_utf8_lossy(bytes).into())
            }
        };
        Ok((name.to_owned(), value))
    };
    row.as_ref().column_names().into_iter().enumerate().map(field).collect()
}
