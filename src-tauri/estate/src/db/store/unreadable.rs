//! A row that can't be decoded. A list goes on without it, and a guard that needs it fails. Nothing changes it.

use std::borrow::Cow;

use rusqlite::{Error::*, Row};
use watchbill_core::base::text;
use watchbill_core::{Code, Error, Result};

use super::Db;
use crate::sys::faults;

const FIX: &str = "It was left as it is, and `watchbill export` shows it. Restore a backup from before it was \
                   damaged, or remove its project's data with `watchbill forget`.";

impl Db {
    /// For a guard, to which a row that is left out would be a lease, a worker or a limit that is not there.
    pub fn whole<T>(&self, read: impl FnOnce() -> Result<T>) -> Result<T> {
        let before = self.needs_every_row.replace(true);
        let outcome = read();
        self.needs_every_row.set(before);
        outcome
    }

    /// For one of many things, so that the others go on. `None` if it met a row that can't be decoded.
    pub fn if_readable<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if error.code == Code::Unreadable && !self.needs_every_row.get() => {
                faults::record_once(self.path.parent().unwrap_or(&self.path), &error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Why each row of a table that `read` can't decode is so. It gets `columns`, and `key` names the row.
    pub fn unreadable_in<T>(
        &self,
        (table, key, columns): (&str, &str, &str),
        read: impl Fn(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<Error>> {
        let rows = self.all(&format!("SELECT {columns}, CAST({key} AS TEXT) FROM {table}"), (), |row| {
            let name = || row.get::<_, String>(row.as_ref().column_count() - 1).ok();
            Ok(read(row).err().map(|cause| error(table, name().as_deref(), &cause)))
        })?;
        Ok(rows.into_iter().flatten().collect())
    }

    /// SQLite fails a whole statement when `->>` meets one column that is not JSON. This makes that one NULL.
    pub(super) fn past_broken_json<'a>(&self, sql: &'a str) -> Cow<'a, str> {
        if self.needs_every_row.get() || !sql.contains("doc ->> ") {
            return sql.into();
        }
        let guarded = sql.split_inclusive(" ->> ").map(|part| {
            let Some(left) = part.strip_suffix(" ->> ").filter(|it| it.ends_with("doc")) else {
                return part.to_owned();
            };
            let before = left.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || "._".contains(it));
            let column = &left[before.len()..];
            format!("{before}iif(json_valid({column}), {column}, NULL) ->> ")
        });
        guarded.collect::<String>().into()
    }
}

/// Reads rows, and tells what is wrong with one alone from what is wrong with the statement or the database.
pub(super) fn among(
    sql: &str,
    mut rows: rusqlite::Rows,
    most: usize,
    read: &mut dyn FnMut(&Row) -> rusqlite::Result<()>,
) -> rusqlite::Result<Vec<Error>> {
    let mut unreadable = Vec::new();
    for _ in 0..most {
        let Some(row) = rows.next()? else { break };
        match read(row) {
            Err(
                cause @ (FromSqlConversionFailure(..)
                | InvalidColumnType(..)
                | IntegralValueOutOfRange(..)
                | Utf8Error(..)),
            ) => {
                let table = sql.split_whitespace().skip_while(|word| *word != "FROM").nth(1).unwrap_or("?");
                let doc = row.get_ref(0).ok().and_then(|it| it.as_str().ok());
                let id = doc.and_then(|it| it.strip_prefix(r#"{"id":""#)?.split('"').next());
                unreadable.push(error(table, id, &cause));
            }
            read => read?,
        }
    }
    Ok(unreadable)
}

fn error(table: &str, key: Option<&str>, cause: &rusqlite::Error) -> Error {
    let cause = match cause {
        FromSqlConversionFailure(_, _, inner) => inner.to_string(),
        other => other.to_string(),
    };
    let row =
        key.map_or("A row".to_owned(), |key| format!("The row {}", text::clip(&text::one_line(key), 200)));
    let cause = watchbill_gate::secret::excerpt(&cause, 200);
    Code::Unreadable.because(format!("{row} of the table {table} can't be read: {cause}."), FIX)
}

/// For a statement that looked into a column which is not JSON.
pub(super) fn not_json() -> Error {
    Code::Unreadable.because("A row can't be read: it is not JSON. `watchbill doctor` names it.", FIX)
}
