//! Which of the sessions whose folders are gone were in a project's worktrees. Git forgets one that it has removed.

use std::time::{Duration, Instant};
use std::{collections::BTreeSet, io, path::PathBuf};

use watchbill_core::{Error, Result};
use watchbill_harness::past::PastSession;

use crate::db::store::Db;
use crate::sys::git::{self, LIST_WORKTREES};
use crate::sys::locate::{self, Top};

const GIT_TIME: Duration = Duration::from_secs(60);

/// The project's sessions, and the rest. `named` are folders that the owner says were the project's.
pub(super) fn sort(
    db: &Db,
    project: &Top,
    named: &[PathBuf],
    sessions: Vec<PastSession>,
) -> Result<(Vec<PastSession>, Vec<PastSession>)> {
    if sessions.is_empty() {
        return Ok(Default::default());
    }
    let mut checkouts = [named.to_vec(), seen_checkouts(db, project)?].concat();
    let mut commits = BTreeSet::new();
    if project.common.is_some() {
        let listing = git::run(&project.checkout, LIST_WORKTREES).unwrap_or_default();
        checkouts.extend(git::worktrees_in(&listing).into_iter().map(|listed| listed.path));
        commits = commits_in(project, &sessions)?;
    }
    let began_here = |session: &PastSession| session.commits.iter().any(|id| commits.contains(id));
    let shown: BTreeSet<_> =
        sessions.iter().filter(|it| began_here(it)).map(|it| it.folder.clone()).collect();
    Ok(sessions.into_iter().partition(|session| {
        let folder = locate::resolve(&session.folder);
        began_here(session)
            || checkouts.iter().any(|checkout| folder.starts_with(checkout) && !checkout.exists())
            // A path can be used again for another repository, so a session's own commits come first.
            || session.commits.is_empty() && shown.contains(&session.folder)
    }))
}

/// Those that a hook has come from.
fn seen_checkouts(db: &Db, project: &Top) -> Result<Vec<PathBuf>> {
    let sql = "SELECT DISTINCT doc ->> 'checkout' FROM sessions
               WHERE project IN (SELECT id FROM projects WHERE key = ?) AND doc ->> 'is_history' IS NOT 1
               AND doc ->> 'checkout' NOT NULL";
    db.all(sql, [project.key().to_string_lossy()], |row| row.get::<_, String>(0).map(PathBuf::from))
}

/// Those of the sessions' commits that the repository has.
fn commits_in(project: &Top, sessions: &[PastSession]) -> Result<BTreeSet<String>> {
    let ids: BTreeSet<_> = sessions.iter().flat_map(|session| &session.commits).collect();
    // A partial clone would ask its remote for each whole id that it lacks, and never does for a short one.
    let asked: String = ids.iter().map(|id| format!("{id:.20}\n")).collect();
    let args = ["cat-file", "--batch-check=%(objecttype)"];
    let kinds = git::pipe(&project.checkout, &args, asked.as_bytes(), Instant::now() + GIT_TIME)?;
    let kinds = io::read_to_string(kinds).map_err(Error::internal)?;
    Ok(ids
        .into_iter()
        .zip(kinds.lines())
        .filter(|(_, kind)| *kind == "commit")
        .map(|(id, _)| id.clone())
        .collect())
}
