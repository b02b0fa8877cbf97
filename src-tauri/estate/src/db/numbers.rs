//! The numbers of tasks and records, as in `T-3` and `D-12`. People, commits and branches cite them, so none is
//! given twice, even if the database goes back in time.

use std::collections::BTreeMap;

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;

use crate::db::store::{Db, Tx};

const NUMBER: &str = "CAST(substr(id, instr(id, '-') + 1) AS INTEGER)";

/// The highest number that each project has given under each prefix, by its name among the single values.
pub type Highest = BTreeMap<String, i64>;

/// `table` is `tasks` or `records`.
pub(crate) fn next(db: &Db, table: &str, project: &ProjectId, prefix: &str) -> Result<i64> {
    let sql = format!("SELECT max({NUMBER}) FROM {table} WHERE project = ? AND id GLOB ? || '-*'");
    let given_before: Option<i64> = db.get(&format!("numbers/{project}/{prefix}"))?;
    Ok(db.number(&sql, [project.as_str(), prefix])?.max(given_before.unwrap_or(0)) + 1)
}

pub(crate) fn highest(db: &Db) -> Result<Highest> {
    let name = "'numbers/' || project || '/' || substr(id, 1, instr(id, '-') - 1)";
    let sql = format!(
        "SELECT name, max(number) FROM (
             SELECT {name} AS name, {NUMBER} AS number FROM tasks UNION ALL SELECT {name}, {NUMBER} FROM records
             UNION ALL SELECT name, CAST(doc AS INTEGER) FROM named WHERE name GLOB 'numbers/*'
         ) GROUP BY name"
    );
    Ok(db.all(&sql, (), |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect())
}

/// For a backup that is being restored.
pub(crate) fn carry_on(tx: &Tx, later: &Highest) -> Result<()> {
    let own = highest(tx)?;
    let mut ahead = later.iter().filter(|(name, number)| own.get(*name) < Some(number));
    ahead.try_for_each(|(name, number)| tx.set(name, number))
}
