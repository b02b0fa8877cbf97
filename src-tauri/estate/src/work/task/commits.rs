//! The commits that a task's workers made during its attempts, and where those have got to.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use watchbill_core::Result;
use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::commit::Commit;
use watchbill_core::model::task::{Attempt, Task};
use watchbill_gate::secret;

use crate::db::store::Db;
use crate::{guard::points, projects::ledger, sys::git};

const MOST_COMMITS: usize = 200;
const SUBJECT_BYTES: usize = 120;

/// Those that the task's target branch holds, newest first.
pub(crate) fn commits_on_target(db: &Db, root: &Path, task: &Task) -> Result<Vec<Commit>> {
    let Some(target) = &task.target else { return Ok(Vec::new()) };
    let mut made = made(db, root, task)?;
    let lacked = lacked_by(root, &made, &[format!("refs/heads/{target}")])?;
    made.retain(|it| !lacked.contains(&it.id));
    Ok(made)
}

/// A line for each that has reached the target already, or that lies on a branch or in a checkout and is no part
/// of `audited`. One that was amended or rebased away lies nowhere.
pub(super) fn outside_audit(db: &Db, root: &Path, task: &Task, audited: &str) -> Result<Vec<String>> {
    let made = made(db, root, task)?;
    if made.is_empty() {
        return Ok(Vec::new());
    }
    let unaudited = lacked_by(root, &made, &[audited.to_owned()])?;
    let is_own = |branch: &str| task.attempts.iter().any(|it| it.branch.as_deref() == Some(branch));
    let landed = commits_on_target(db, root, task)?;
    let checkouts = git::worktrees_in(&git::act_raw(root, git::LIST_WORKTREES, None)?);
    let mut lines = Vec::new();
    for commit in &made {
        let is_unaudited = unaudited.contains(&commit.id);
        let place = match task.target.as_deref().filter(|_| landed.contains(commit)) {
            // A worker that was given the target's own checkout has nowhere else to commit.
            Some(target) => (is_unaudited || !is_own(target)).then(|| format!("on {target} already")),
            None if is_unaudited => {
                let list =
                    ["for-each-ref", "--format=%(refname:lstrip=2)", "--contains", &commit.id, "refs/heads"];
                let branches = git::act(root, &list)?;
                let branch = branches.lines().find(|it| !is_own(it)).map(|it| format!("on the branch {it}"));
                let mut detached = checkouts.iter().filter(|it| {
                    it.head.branch.is_none()
                        && task.attempts.iter().all(|attempt| attempt.checkout != it.path)
                        && it
                            .head
                            .commit
                            .as_ref()
                            .is_some_and(|head| git::is_ancestor(root, &commit.id, head))
                });
                branch.or_else(|| detached.next().map(|it| format!("in {}", it.path.display())))
            }
            None => None,
        };
        let outside = if is_unaudited { ", outside this audit" } else { "" };
        lines.extend(place.map(|place| {
            format!(
                "The worker's commit {} is {place}{outside}: {}",
                text::short_commit(&commit.id),
                commit.subject
            )
        }));
    }
    Ok(lines)
}

/// What hooks saw the workers commit in any checkout, and whatever was committed in the checkout that they held.
fn made(db: &Db, root: &Path, task: &Task) -> Result<Vec<Commit>> {
    let mut ids = BTreeSet::new();
    for attempt in &task.attempts {
        // A worker can go on after its report, until its turn ends.
        let until =
            attempt.usage.release.and(attempt.usage.until.or(attempt.ended_at)).unwrap_or_else(crate::now);
        for worker in attempt.worker.iter().chain(&attempt.former_workers) {
            ids.extend(ledger::commits_between(db, &task.project, worker, attempt.began_at, until)?);
        }
        ids.extend(written_in_checkout(attempt, attempt.ended_at.unwrap_or(until)));
    }
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let mut list = vec!["log", "--no-walk", "--ignore-missing", "--no-show-signature", "--format=%H %s"];
    list.extend(ids.iter().map(String::as_str).take(MOST_COMMITS).chain(["--"]));
    let commit = |line: &str| {
        let (id, subject) = line.split_once(' ').unwrap_or((line, ""));
        let subject = text::clip(&secret::mask(subject), SUBJECT_BYTES);
        ids.contains(id).then(|| Commit { id: id.to_owned(), subject, is_amended: false })
    };
    Ok(git::act(root, &list)?.lines().filter_map(commit).collect())
}

fn written_in_checkout(attempt: &Attempt, until: Timestamp) -> Vec<String> {
    let log =
        ["log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", "HEAD", "--"];
    let reflog = attempt.checkout.join(".git").exists().then(|| git::text(&attempt.checkout, &log)).flatten();
    let [since, until] = [attempt.began_at, until].map(|it| it.unix_millis() / 1000);
    let mut written = Vec::new();
    for line in reflog.unwrap_or_default().lines() {
        let [id, at, how] = line.splitn(3, ' ').collect::<Vec<_>>()[..] else { continue };
        let at: i64 = at.trim_matches(|it: char| !it.is_ascii_digit()).parse().unwrap_or(0);
        // The reflog counts in seconds. Within the first, the attempt begins where HEAD came to its base.
        if at < since || at == since && id == attempt.base {
            break;
        }
        written.extend((points::is_written(how) && at <= until).then(|| id.to_owned()));
    }
    written
}

/// Those of `commits` that none of `tips` holds, with their like ancestors. A tip that is gone holds nothing.
fn lacked_by(root: &Path, commits: &[Commit], tips: &[String]) -> Result<HashSet<String>> {
    if commits.is_empty() {
        return Ok(HashSet::new());
    }
    let mut list = vec!["rev-list", "--ignore-missing"];
    list.extend(commits.iter().map(|it| it.id.as_str()).chain(["--not"]));
    list.extend(tips.iter().map(String::as_str).chain(["--"]));
    Ok(git::act(root, &list)?.lines().map(String::from).collect())
}
