//! What git shows of a reported commit. It reads objects only, so nothing that the worker configured can hide a change.

use std::path::Path;

use watchbill_core::{
    Result,
    audit::{
        Work,
        tamper::{self, FileChange},
    },
    task::{Attempt, Task},
};

use crate::git::{self, Blobs};

const RAW: [&str; 6] = ["-r", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=none"];

pub fn read(root: &Path, task: &Task, attempt: &Attempt, commit: &str) -> Result<Work> {
    let target = task.target.as_ref().map(|branch| format!("refs/heads/{branch}"));
    let fork = target.and_then(|target| git::text(root, &["merge-base", commit, &target]));
    let from = fork
        .clone()
        .filter(|fork| came_from_target(root, task, attempt, fork))
        .unwrap_or_else(|| attempt.base.clone());
    let older = fork
        .filter(|fork| *fork != from)
        .and_then(|fork| git::text(root, &["rev-list", "--count", &format!("{fork}..{from}")]));

    let mut blobs = Blobs::open(root)?;
    let changes =
        changes_in(&git::act(root, &[&["diff-tree"], &RAW[..], &[&from, commit]].concat())?, &mut blobs)?;
    let mut secrets: Vec<_> = changes.iter().flat_map(tamper::added_secrets).collect();
    // History is integrated too, so a secret counts even if a later commit took it out.
    let commits = git::act(root, &["rev-list", "--no-merges", &format!("{from}..{commit}")])?;
    if secrets.is_empty() && commits.lines().count() > 1 {
        let log = git::act(
            root,
            &[
                &["log", "--no-merges", "--no-show-signature", "--format="],
                &RAW[..],
                &[&format!("{from}..{commit}")],
            ]
            .concat(),
        )?;
        secrets.extend(changes_in(&log, &mut blobs)?.iter().flat_map(tamper::added_secrets));
        secrets
            .iter_mut()
            .for_each(|it| (it.line, it.what) = (None, format!("{}, in a commit on the way", it.what)));
    }
    Ok(Work {
        descends: git::is_ancestor(root, &attempt.base, commit),
        paths: changes.iter().flat_map(|it| [it.old_path.clone(), it.path.clone()]).flatten().collect(),
        tests: tamper::inspect(&changes, &task.spec.verifier, &mut |path| {
            blobs.text(&format!("{from}:{path}")).ok().flatten()
        }),
        older_commits: older.and_then(|count| count.parse().ok()).unwrap_or(0),
        secrets,
        from,
    })
}

/// Whether the commits between the base and `fork` are the target's own progress, which the worker only took in.
fn came_from_target(root: &Path, task: &Task, attempt: &Attempt, fork: &str) -> bool {
    if fork == attempt.base || attempt.branch == task.target || !git::is_ancestor(root, &attempt.base, fork) {
        return false;
    }
    // A worker could move the target to a commit of its own, to take that out of the audit.
    let taken_in = git::text(root, &["rev-list", &format!("{}..{fork}", attempt.base)]).unwrap_or_default();
    let reflog = git::text(
        &attempt.checkout,
        &["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"],
    );
    let taken_in: std::collections::HashSet<&str> = taken_in.lines().collect();
    let is_own = |line: &str| {
        line.split_once(' ').is_some_and(|(id, how)| how.starts_with("commit") && taken_in.contains(id))
    };
    !reflog.unwrap_or_default().lines().any(is_own)
}

/// Each record of raw output is `:mode mode old new status`, a path and, after a rename, a second path.
fn changes_in(raw: &str, blobs: &mut Blobs) -> Result<Vec<FileChange>> {
    let (mut fields, mut changes) = (raw.split('\0'), Vec::new());
    while let Some(record) = fields.next() {
        let [_, _, old, new, status] = record.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        let first = fields.next().map(String::from);
        let second =
            if status.starts_with(['R', 'C']) { fields.next().map(String::from) } else { first.clone() };
        changes.push(FileChange {
            old_path: first.filter(|_| !status.starts_with(['A', 'C'])),
            path: second.filter(|_| status != "D"),
            before: blobs.text(old)?.unwrap_or_default(),
            after: blobs.text(new)?.unwrap_or_default(),
        });
    }
    Ok(changes)
}
