//! Tells the commits that were written between two points from those that were fetched, merged in or checked out.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use watchbill_core::Result;
use watchbill_core::base::{id::SessionId, time::Timestamp};
use watchbill_core::model::point::PointId;

use super::difference::Difference;
use super::git_state::GitState;
use super::store::{Series, Store};
use crate::db::store::word;
use crate::sys::git;

const PATIENCE: Duration = Duration::from_secs(10);
/// Each can cost a question to git.
const MOST_POINTS: i64 = 500;

/// Whether a reflog's line that begins so is for a commit that was written there.
pub(crate) fn is_written(how: &str) -> bool {
    ["commit", "revert", "cherry-pick"].iter().any(|it| how.starts_with(it))
}

pub(crate) struct Commit {
    pub id: String,
    pub subject: String,
    pub checkout: PathBuf,
    /// `None` where no call of a session's is known to have made it.
    pub session: Option<SessionId>,
    /// When a point first held it.
    pub at: Timestamp,
}

/// Asks git about one checkout. Its reflog is read once, and only if there is a new commit to look up.
pub(super) struct Reflog<'a> {
    store: &'a Store,
    /// `None` for a worktree that has been removed, whose reflog went with it.
    checkout: Option<PathBuf>,
    written: Option<HashSet<String>>,
}

impl<'a> Reflog<'a> {
    pub fn of(store: &'a Store, series: &Series) -> Self {
        Self {
            store,
            checkout: Some(series.root.clone()).filter(|it| it.join(".git").exists()),
            written: None,
        }
    }

    /// Nothing, if git has no answer: the repository may be gone, or its commits pruned.
    pub fn ask(&self, arguments: &[&str], input: &[u8]) -> Vec<u8> {
        let folder = self.checkout.as_ref().unwrap_or(&self.store.project.root);
        git::output(folder, arguments, input, Instant::now() + PATIENCE).unwrap_or_default()
    }

    fn lines(&self, arguments: &[&str], input: &str) -> Vec<(String, String)> {
        let printed = String::from_utf8_lossy(&self.ask(arguments, input.as_bytes())).into_owned();
        printed
            .lines()
            .filter_map(|it| it.split_once(' '))
            .map(|(id, rest)| (id.into(), rest.into()))
            .collect()
    }

    fn was_written(&mut self, commit: &str) -> Result<bool> {
        if self.checkout.is_none() {
            return Ok(self.store.db.number("SELECT 1 FROM own_commits WHERE id = ?", [commit])? == 1);
        }
        if self.written.is_none() {
            let all = self.lines(
                &["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"],
                "",
            );
            let written = all.into_iter().filter(|(_, how)| is_written(how));
            self.written = Some(written.map(|(id, _)| id).collect());
        }
        Ok(self.written.as_ref().is_some_and(|it| it.contains(commit)))
    }

    /// Each one's id and subject, newest first.
    fn written_between(&mut self, old: &GitState, new: &GitState) -> Result<Vec<(String, String)>> {
        let had = old.tips();
        let revisions: String = (&new.tips() - &had).iter().map(|it| format!("{it}\n")).collect();
        if revisions.is_empty() {
            return Ok(Vec::new());
        }
        let revisions = had.iter().fold(revisions, |all, it| all + "^" + it + "\n");
        let list = ["log", "--no-show-signature", "--format=%H %s", "--ignore-missing", "--stdin", "--"];
        let mut written = Vec::new();
        for commit in self.lines(&list, &revisions) {
            if self.was_written(&commit.0)? {
                written.push(commit);
            }
        }
        Ok(written)
    }

    /// The files that git wrote as HEAD moved, as in a pull or a switch. They are nobody's work.
    pub fn checked_out(&mut self, difference: &Difference) -> Result<BTreeSet<PathBuf>> {
        let Some([Some(old), Some(new)]) = difference.repositories.get(Path::new("")) else {
            return Ok(BTreeSet::new());
        };
        let moved = old.commit().zip(new.commit()).filter(|(from, to)| from != to);
        let Some((from, to)) = moved.filter(|_| !difference.files.is_empty()) else {
            return Ok(BTreeSet::new());
        };
        let written: String = self.written_between(old, new)?.into_iter().map(|(id, _)| id + "\n").collect();
        let names = |ends: &[&str], input: &str| -> BTreeSet<PathBuf> {
            let compare = ["diff-tree", "-r", "-z", "--name-only", "--no-commit-id"];
            git::records(&self.ask(&[&compare[..], ends].concat(), input.as_bytes()))
                .map(PathBuf::from)
                .collect()
        };
        Ok(&names(&[from, to], "") - &names(&["--stdin", "--root"], &written))
    }
}

impl Store {
    /// Those written in any of the project's checkouts in that time, newest first.
    pub fn commits_written(&self, since: Timestamp, until: Timestamp) -> Result<Vec<Commit>> {
        let sql = "SELECT point.id, before, at, iif(before = previous, session, NULL) FROM (
                SELECT *, lag(id) OVER (PARTITION BY series ORDER BY id) AS before FROM points) AS point
            JOIN series ON series.id = point.series
            WHERE checkout NOT NULL AND before NOT NULL AND (moves_git OR before != previous) AND at BETWEEN ? AND ?
            ORDER BY point.id DESC LIMIT ?";
        let mut points: Vec<(PointId, PointId, Timestamp, Option<SessionId>)> =
            self.db.all(sql, (since.to_string(), until.to_string(), MOST_POINTS), |row| {
                Ok((row.get(0)?, row.get(1)?, word(row, 2)?, word(row, 3)?))
            })?;
        points.reverse();
        let (mut commits, mut reflogs) = (Vec::<Commit>::new(), std::collections::HashMap::new());
        for (point, before, at, caller) in points {
            let Some(series) = self.series_of(point)? else { continue };
            let (old, new) = (self.git_states_at(&series, before)?, self.git_states_at(&series, point)?);
            let Some((old, new)) = old.get(Path::new("")).zip(new.get(Path::new(""))) else { continue };
            let reflog = reflogs.entry(series.id).or_insert_with(|| Reflog::of(self, &series));
            for (id, subject) in reflog.written_between(old, new)?.into_iter().rev() {
                let author =
                    self.db.one("SELECT session FROM own_commits WHERE id = ?", [&id], |row| word(row, 0))?;
                if commits.iter().all(|it| it.id != id) {
                    let session = author.or_else(|| caller.clone());
                    commits.push(Commit { id, subject, checkout: series.root.clone(), session, at });
                }
            }
        }
        commits.reverse();
        Ok(commits)
    }
}
