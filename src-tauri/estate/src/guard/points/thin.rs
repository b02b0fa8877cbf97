//! Keeps a project's points within their age and their budget.

use std::{collections::HashSet, time::Duration};

use watchbill_core::base::time::Timestamp;
use watchbill_core::model::point::PointId;
use watchbill_core::rules::thinning::{self, Kept};
use watchbill_core::{Code, Result};

use super::{content::hashes, store::Store};
use crate::db::store::{Keep, word};
use crate::sys::files;

/// After a thinning that could not get under the budget, as when it is all newest points.
const REST: Duration = Duration::from_secs(60);
const PATIENCE: Duration = Duration::from_secs(600);

impl Store {
    pub(super) fn is_due_for_thinning(&self) -> bool {
        let last = || self.folder().join("thinned").metadata().and_then(|it| it.modified()).ok();
        self.size() > self.policy.budget() && last().is_none_or(|at| at.elapsed().is_ok_and(|it| it > REST))
    }

    pub(super) fn note_thinning(&self) -> Result<()> {
        files::replace(&self.folder().join("thinned"), "")
    }

    /// `now` is the time to delete by.
    pub fn thin(&self, now: Timestamp) -> Result<()> {
        self.drop_points(&thinning::aged_out(&self.droppable()?, now, self.policy.keep()))?;
        let is_over = self.size() > self.policy.budget();
        // Well under it, so that the next few points do not call for another thinning.
        while is_over && self.size() > self.policy.budget() / 10 * 8 {
            let order = thinning::by_worth(&self.droppable()?, now);
            if order.is_empty() {
                break;
            }
            self.drop_points(&order[..order.len().div_ceil(10)])?;
        }
        Ok(())
    }

    /// Oldest first: all but each checkout's newest, and of one that has been deleted, the last before that.
    fn droppable(&self) -> Result<Vec<Kept>> {
        let sql = "SELECT id, series, at, kept_until FROM points WHERE id NOT IN (
            SELECT max(points.id) FROM points JOIN series ON series.id = series WHERE checkout NOT NULL GROUP BY series, is_gone) ORDER BY id";
        self.db.all(sql, (), |row| {
            Ok(Kept { id: row.get(0)?, series: row.get(1)?, at: word(row, 2)?, until: word(row, 3)? })
        })
    }

    /// Also clears away the chunks of a point that was never finished.
    fn drop_points(&self, points: &[PointId]) -> Result<()> {
        let lock = self.lock_file("thinning")?;
        if !files::lock_within(&lock, PATIENCE) {
            return Err(Code::Locked.because(
                "Restore points could not be thinned: one is still being made.",
                "It is tried again later.",
            ));
        }
        self.db.write(Keep::Fact, |tx| {
            points.iter().try_for_each(|id| tx.run("DELETE FROM points WHERE id = ?", [id]).map(drop))?;
            for sql in [
                "DELETE FROM versions WHERE until NOT NULL AND NOT EXISTS (
                    SELECT 1 FROM points WHERE points.series = versions.series AND id >= since AND id < until)",
                "DELETE FROM versions WHERE series IN (SELECT id FROM series WHERE id NOT IN (SELECT series FROM points))",
                "DELETE FROM folders WHERE series NOT IN (SELECT series FROM points)",
                "UPDATE series SET paths = NULL WHERE id NOT IN (SELECT series FROM points)",
                "DELETE FROM own_commits WHERE point < (SELECT min(id) FROM points)",
            ] {
                tx.run(sql, ())?;
            }
            let named = tx.whole(|| tx.all("SELECT DISTINCT content FROM versions WHERE kind IN (1, 3, 4)", (), |row| row.get::<_, Vec<u8>>(0)))?;
            let named: HashSet<&[u8]> = named.iter().flat_map(|content| hashes(content)).collect();
            let stored = tx.all("SELECT hash FROM chunks", (), |row| row.get::<_, Vec<u8>>(0))?;
            let mut unnamed = stored.iter().filter(|hash| !named.contains(&hash[..]));
            unnamed.try_for_each(|hash| tx.run("DELETE FROM chunks WHERE hash = ?", [hash]).map(drop))
        })?;
        drop(lock);
        self.db.give_back_free_pages()
    }
}
