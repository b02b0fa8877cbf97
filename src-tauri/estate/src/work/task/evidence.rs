//! What git shows of a reported commit. It reads objects only, so nothing that the worker configured can hide a change.

use std::path::Path;

use watchbill_core::model::task::{Attempt, Task};
use watchbill_core::rules::audit::Work;
use watchbill_core::{Error, Result, rules};
use watchbill_tamper as tamper;
use watchbill_tamper::FileChange;

use crate::sys::git::{self, Blobs};

const RAW: [&str; 6] = ["-r", "--raw", "-z", "--no-abbrev", "--find-renames", "--ignore-submodules=none"];
const LINK: &str = "120000";

type Links = Vec<(String, String)>;

pub(super) fn read(root: &Path, task: &Task, attempt: &Attempt, commit: &str) -> Result<Work> {
    let target = task.target.as_ref().map(|branch| format!("refs/heads/{branch}"));
    let mut fork = None;
    if let Some(target) = &target
        && git::ask(root, &["rev-parse", "--verify", "--quiet", target])?.is_some()
    {
        fork = git::ask(root, &["merge-base", commit, target])?;
    }
    let taken_in = match &fork {
        Some(fork) if came_from_target(root, task, attempt, fork)? => joined(root, &attempt.base, fork)?,
        _ => None,
    };
    let from = taken_in.unwrap_or_else(|| attempt.base.clone());
    let older = fork
        .filter(|fork| *fork != from)
        .map(|fork| git::act(root, &["rev-list", "--count", "--no-merges", &format!("{fork}..{from}")]))
        .transpose()?;

    let mut blobs = Blobs::open(root)?;
    let (changes, links) =
        changes_in(&git::act(root, &[&["diff-tree"], &RAW[..], &[&from, commit]].concat())?, &mut blobs)?;
    let mut secrets: Vec<_> = changes.iter().flat_map(rules::audit::added_secrets).collect();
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
        secrets.extend(changes_in(&log, &mut blobs)?.0.iter().flat_map(rules::audit::added_secrets));
        secrets
            .iter_mut()
            .for_each(|it| (it.line, it.what) = (None, format!("{}, in a commit on the way", it.what)));
    }
    let mut before = Before { root, commit: &from, blobs, unread: None };
    let tests = tamper::inspect(&changes, &task.spec.verifier, &mut before);
    before.unread.map_or(Ok(()), Err)?;
    Ok(Work {
        descends: is_ancestor(root, &attempt.base, commit)?,
        paths: changes.iter().flat_map(|it| [it.old_path.clone(), it.path.clone()]).flatten().collect(),
        tests,
        older_commits: older.and_then(|count| count.parse().ok()).unwrap_or(0),
        links,
        secrets,
        // A checkout that is gone is another check's finding.
        stranded: match attempt.checkout.join(".git").exists() {
            true => crate::work::worktree::stranded(root, &attempt.checkout, &from)?,
            false => Vec::new(),
        },
        from,
    })
}

struct Before<'a> {
    root: &'a Path,
    commit: &'a str,
    blobs: Blobs,
    /// Why something that was asked for could not be given.
    unread: Option<Error>,
}

impl tamper::Before for Before<'_> {
    fn paths(&mut self) -> Vec<String> {
        let listed = git::act(self.root, &["ls-tree", "-r", "-z", "--name-only", self.commit]);
        let listed = listed.map_err(|error| self.unread = Some(error)).unwrap_or_default();
        listed.split_terminator('\0').map(String::from).collect()
    }

    fn text(&mut self, path: &str) -> Option<String> {
        self.blobs
            .text(&format!("{}:{path}", self.commit))
            .map_err(|error| self.unread = Some(error))
            .ok()
            .flatten()
    }
}

/// Whether the commits between the base and `fork` are the target's own progress, which the worker only took in.
fn came_from_target(root: &Path, task: &Task, attempt: &Attempt, fork: &str) -> Result<bool> {
    if fork == attempt.base || attempt.branch == task.target || is_ancestor(root, fork, &attempt.base)? {
        return Ok(false);
    }
    // A worker could move the target to a commit of its own, to take that out of the audit.
    let taken_in = git::act(root, &["rev-list", &format!("{}..{fork}", attempt.base)])?;
    let reflog = git::act(
        &attempt.checkout,
        &["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--"],
    )?;
    let taken_in: std::collections::HashSet<&str> = taken_in.lines().collect();
    let is_own = |line: &str| {
        line.split_once(' ').is_some_and(|(id, how)| how.starts_with("commit") && taken_in.contains(id))
    };
    Ok(!reflog.lines().any(is_own))
}

/// A commit that holds both the base and the target's progress. `None` if git can't join the two, and then that
/// progress is audited as the worker's.
fn joined(root: &Path, base: &str, fork: &str) -> Result<Option<String>> {
    if is_ancestor(root, base, fork)? {
        return Ok(Some(fork.to_owned()));
    }
    let Ok(tree) = git::act(root, &["merge-tree", "--write-tree", base, fork]) else { return Ok(None) };
    git::commit(root, &["commit-tree", "-p", base, "-p", fork, "-m", "The base of an audit", &tree]).map(Some)
}

fn is_ancestor(root: &Path, older: &str, newer: &str) -> Result<bool> {
    Ok(git::ask(root, &["merge-base", "--is-ancestor", older, newer])?.is_some())
}

/// Each record of raw output is `:mode mode old new status`, a path and, after a rename, a second path.
fn changes_in(raw: &str, blobs: &mut Blobs) -> Result<(Vec<FileChange>, Links)> {
    let (mut fields, mut changes, mut links) = (raw.split('\0'), Vec::new(), Vec::new());
    while let Some(record) = fields.next() {
        let [_, mode, old, new, status] = record.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        let first = fields.next().map(String::from);
        let second =
            if status.starts_with(['R', 'C']) { fields.next().map(String::from) } else { first.clone() };
        let change = FileChange {
            old_path: first.filter(|_| !status.starts_with(['A', 'C'])),
            path: second.filter(|_| status != "D"),
            before: blobs.text(old)?.unwrap_or_default(),
            after: blobs.text(new)?.unwrap_or_default(),
        };
        links.extend(
            change.path.iter().filter(|_| mode == LINK).map(|path| (path.clone(), change.after.clone())),
        );
        changes.push(change);
    }
    Ok((changes, links))
}
