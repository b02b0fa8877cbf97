//! Fixes what is in a worker's checkout, without touching its index or its branch.

use std::time::{Duration, Instant};
use std::{fs, path::Path};

use watchbill_core::Result;
use watchbill_core::base::id::Digest;
use watchbill_core::model::completion::Content;
use watchbill_core::model::project::{FOLDER, Project};
use watchbill_core::model::task::{Attempt, Hashed, Task};

use super::kept_packs;
use crate::sys::content;
use crate::sys::git::{self, ScratchIndex};
use crate::work::worktree;

/// The first pin in a repository packs all the history that no remote has.
pub(super) const TIME_LIMIT: Duration = Duration::from_secs(600);

pub struct Pin {
    pub commit: String,
    pub tree: String,
    pub content: Option<Digest>,
}

pub(super) fn hashed(checkout: &Path, path: &str) -> Hashed {
    let file = checkout.join(path);
    let opened = file.is_file().then(|| fs::File::open(file).ok()).flatten();
    Hashed { path: path.to_owned(), hash: opened.and_then(|file| Digest::of_reader(file).ok()) }
}

/// Less what is nobody's work: Watchbill's own folder, where a policy can lie uncommitted, and what tools have left.
pub(crate) fn content_of(project: &Project, checkout: &Path) -> Option<Content> {
    let mut content = content::of(project, checkout)?;
    let rewritten = worktree::rewritten(checkout).files;
    content.dirty.retain(|path, _| {
        let is_tools = rewritten.contains_key(path) || git::is_bytecode(path);
        !(is_tools
            || Path::new(path).starts_with(FOLDER)
            || content::is_empty_repository(&checkout.join(path)))
    });
    Some(content)
}

pub(crate) fn tree_of(checkout: &Path) -> Result<String> {
    let index = ScratchIndex::of(checkout)?;
    // Git refuses to add if a pathspec spells out an ignored folder, even to exclude it. The bracket avoids that.
    let (first, rest) = FOLDER.split_at(1);
    index.add_all(&[], &[&format!(":(exclude,glob)[{first}]{rest}/**")])?;
    let rewritten = worktree::rewritten(checkout);
    if !rewritten.files.is_empty() {
        let reset = ["--literal-pathspecs", "reset", "--quiet", &rewritten.commit, "--"];
        index
            .act(&reset.into_iter().chain(rewritten.files.keys().map(String::as_str)).collect::<Vec<_>>())?;
    }
    index.act(&["write-tree"])
}

/// The commit that is half merged into the checkout, if one is.
pub(super) fn merging(checkout: &Path) -> Option<String> {
    git::ask(checkout, &["rev-parse", "--verify", "--quiet", "MERGE_HEAD"]).ok().flatten()
}

/// Whether Watchbill made the commit, and not the worker.
pub(super) fn is_pin(repository: &Path, task: &Task, commit: &str) -> bool {
    let body = git::act(repository, &["log", "-1", "--no-show-signature", "--format=%b", commit, "--"]);
    body.is_ok_and(|it| it.starts_with(&mark(task)))
}

fn mark(task: &Task) -> String {
    format!("Task {}, attempt ", task.id)
}

/// A sandboxed worker can't commit, so what is uncommitted becomes a commit, which is kept with no ref.
pub(crate) fn pin(project: &Project, task: &Task, attempt: &Attempt) -> Result<Pin> {
    let checkout = &attempt.checkout;
    // Read first: if anything changes from here on, the audit finds the checkout changed.
    let content = content_of(project, checkout).map(|content| content.digest());
    let (head, tree) = (git::act(checkout, &["rev-parse", "HEAD"])?, tree_of(checkout)?);
    let merged = merging(checkout);
    let commit =
        if merged.is_none() && git::act(checkout, &["rev-parse", &format!("{head}^{{tree}}")])? == tree {
            head
        } else {
            let why = format!("{}{}.", mark(task), attempt.number);
            let parents: Vec<&str> = [&head].into_iter().chain(&merged).flat_map(|it| ["-p", it]).collect();
            let rest = ["-m", &task.spec.title, "-m", &why, &tree];
            git::commit(checkout, &[&["commit-tree"], &parents[..], &rest].concat())?
        };
    kept_packs::keep(
        checkout,
        &format!("{}/{}", task.id, attempt.number),
        &commit,
        Instant::now() + TIME_LIMIT,
    )?;
    Ok(Pin { commit, tree, content })
}
