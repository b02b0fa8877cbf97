//! The numbers of tasks and records, as in `T-3` and `D-12`. People, commits and branches cite them, so none is
//! given twice, even if the database goes back in time.

use std::collections::BTreeMap;

use watchbill_core::{Result, id::ProjectId, project::Project};

use crate::{
    git,
    store::{Db, Tx},
};

/// The highest number that each project has given under each prefix, by its name among the single values.
pub type Highest = BTreeMap<String, i64>;

const NUMBER: &str = "CAST(substr(id, instr(id, '-') + 1) AS INTEGER)";

/// `table` is `tasks` or `records`.
pub fn next(db: &Db, table: &str, project: &ProjectId, prefix: &str) -> Result<i64> {
    let sql = format!("SELECT max({NUMBER}) FROM {table} WHERE project = ? AND id GLOB ? || '-*'");
    let given_before: Option<i64> = db.get(&format!("numbers/{project}/{prefix}"))?;
    Ok(db.number(&sql, [project.as_str(), prefix])?.max(given_before.unwrap_or(0)) + 1)
}

pub fn highest(db: &Db) -> Result<Highest> {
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
pub fn carry_on(tx: &Tx, later: &Highest) -> Result<()> {
    let own = highest(tx)?;
    let mut ahead = later.iter().filter(|(name, number)| own.get(*name) < Some(number));
    ahead.try_for_each(|(name, number)| tx.set(name, number))
}

/// The highest task that has left a pinned report, a branch or a worktree in the repository, which outlasts an estate.
pub fn last_task_in(project: &Project) -> i64 {
    let refs = git::text(&project.root, &["for-each-ref", "--format=%(refname)"]).unwrap_or_default();
    let folders = project.file("wt").read_dir().into_iter().flatten().flatten();
    let folders = folders.filter_map(|it| it.file_name().to_str()?.strip_prefix("t-").and_then(leading));
    let named = |name: &str| {
        let pinned = || name.split_once("/watchbill/")?.1.split('/').find_map(|it| it.strip_prefix("T-"));
        name.strip_prefix("refs/heads/t-").or_else(pinned).and_then(leading)
    };
    let pins = crate::task::pinned(&project.root).unwrap_or_default();
    let pins = pins.iter().filter_map(|(name, _)| leading(name.strip_prefix("T-")?.split('/').next()?));
    refs.lines().filter_map(named).chain(pins).chain(folders).max().unwrap_or(0)
}

/// A task's branch is `t-3`, or `t-3-2` if that was taken. `t-3-login` is somebody's own.
fn leading(rest: &str) -> Option<i64> {
    let (number, repeat) = rest.split_once('-').unwrap_or((rest, "0"));
    repeat.parse::<u16>().and(number.parse::<u16>()).ok().map(i64::from)
}
