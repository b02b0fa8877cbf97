//! Running statements, and turning their columns into core's types.
//!
//! A thing with a changing state is stored as the JSON of its Rust type, beside the few columns that it is
//! looked up by. That declares each type once, and keeps small the schema that every hook has to parse.

use rusqlite::{Params, Row, types::Type};
use serde::{Serialize, de::DeserializeOwned};
use watchbill_core::model::session::Session;
use watchbill_core::{Error, Result};

use super::{Db, Tx, unreadable};

impl Db {
    /// A row that can't be decoded is an error, and never passes for none.
    pub fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let (mut read, mut found) = (Some(read), None);
        let mut keep = |row: &Row| read.take().map_or(Ok(()), |read| read(row).map(|it| found = Some(it)));
        self.each(sql, 1, params, &mut keep)?.into_iter().try_for_each(Err)?;
        Ok(found)
    }

    /// A row that can't be decoded is reported and left out, unless this runs within [`Db::whole`].
    pub fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        mut read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        let mut keep = |row: &Row| read(row).map(|it| all.push(it));
        for unreadable in self.each(&self.past_broken_json(sql), usize::MAX, params, &mut keep)? {
            self.if_readable::<()>(Err(unreadable))?;
        }
        Ok(all)
    }

    /// Gives the errors of the rows that could not be decoded. `read` is not generic, so that this is compiled once for
    /// each kind of parameters, and not for each query.
    fn each(
        &self,
        sql: &str,
        most: usize,
        params: impl Params,
        read: &mut dyn FnMut(&Row) -> rusqlite::Result<()>,
    ) -> Result<Vec<Error>> {
        let mut statement = self.explained(self.connection.prepare_cached(sql))?;
        self.explained(statement.query(params).and_then(|rows| unreadable::among(sql, rows, most, read)))
    }

    /// The first row of a query for one JSON column.
    pub fn doc<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        self.one(sql, params, |row| parsed(row, 0))
    }

    pub fn docs<T: DeserializeOwned>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| parsed(row, 0))
    }

    /// A single value that is kept by name.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.doc("SELECT doc FROM named WHERE name = ?", [name])
    }

    /// The result of a query for one number, where no row and NULL are zero.
    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self
            .one(&self.past_broken_json(sql), params, |row| row.get::<_, Option<i64>>(0))?
            .flatten()
            .unwrap_or(0))
    }
}

impl Tx<'_> {
    pub fn set(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.run("INSERT OR REPLACE INTO named VALUES (?, ?)", (name, json(value)?)).map(drop)
    }

    pub fn unset(&self, name: &str) -> Result<()> {
        self.run("DELETE FROM named WHERE name = ?", [name]).map(drop)
    }

    /// Returns how many rows changed.
    pub fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        let statement = self.connection.prepare_cached(&self.past_broken_json(sql));
        self.explained(statement.and_then(|mut it| it.execute(params)))
    }
}

pub(crate) fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// A column of JSON.
pub(crate) fn parsed<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    converted(column, serde_json::from_str(row.get_ref(column)?.as_str()?))
}

/// A column of plain text, or NULL, that stands for an id, a time or an enum's word.
pub(crate) fn word<T: DeserializeOwned>(row: &Row, column: usize) -> rusqlite::Result<T> {
    converted(column, serde_json::from_value(row.get::<_, Option<String>>(column)?.into()))
}

fn converted<T>(column: usize, outcome: serde_json::Result<T>) -> rusqlite::Result<T> {
    outcome.map_err(|cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Text, cause.into()))
}

/// The columns `doc` and `tracking` of `sessions`.
pub(crate) fn session_row(row: &Row) -> rusqlite::Result<Session> {
    Ok(Session { tracking: parsed(row, 1)?, ..parsed(row, 0)? })
}
