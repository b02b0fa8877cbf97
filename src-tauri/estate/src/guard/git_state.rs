//! Saves and restores what git holds: index entries, branches and stashes. Saving writes nothing in a repository.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};
use std::{os::unix::ffi::OsStrExt, time::Instant};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use watchbill_core::{Error, Result};

use crate::sys::git::{self, pipe, records};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) enum Holder {
    /// Its full name.
    Ref(String),
    /// The HEAD of a worktree that goes. It comes back with the worktree's files, so only the commits are needed.
    Detached,
    /// Its message.
    Stash(String),
    Remote {
        remote: String,
        branch: String,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tip {
    pub repository: PathBuf,
    pub holder: Holder,
    /// `None` where there is no such branch.
    pub commit: Option<String>,
    /// Commits that something else keeps, so that history is saved only down to them.
    pub bases: Vec<String>,
}

impl Tip {
    pub(super) fn revisions(&self) -> String {
        let bases = self.bases.iter().map(|base| format!("^{base}\n"));
        self.commit.iter().map(|commit| format!("{commit}\n")).chain(bases).collect()
    }

    pub(super) fn name(&self) -> String {
        match &self.holder {
            Holder::Ref(name) => format!("the commits of {}", name.trim_start_matches("refs/heads/")),
            Holder::Detached => "the commits of a worktree".to_owned(),
            Holder::Stash(_) => "a stash".to_owned(),
            Holder::Remote { remote, branch } => format!("the old tip of {remote}/{branch}"),
        }
    }

    /// The same branch as it is now. Stashes are only ever added, and a remote is never touched.
    pub(super) fn present(&self) -> Option<Self> {
        let Holder::Ref(name) = &self.holder else { return None };
        let commit = git::text(&self.repository, &["rev-parse", "--verify", "--quiet", name]);
        Some(Self { commit, bases: self.commit.iter().cloned().collect(), ..self.clone() })
    }
}

pub(crate) fn restore_tips(tips: &[Tip]) -> Result<()> {
    for Tip { repository, holder, commit, .. } in tips {
        let Holder::Ref(name) = holder else { continue };
        let update = ["update-ref", "--no-deref", "-m", "watchbill: undo"];
        match commit {
            Some(commit) => git::act(repository, &[&update[..], &[name, commit]].concat())?,
            None if git::text(repository, &["symbolic-ref", "HEAD"]).as_ref() == Some(name) => continue,
            None => git::act(repository, &[&update[..], &["-d", name]].concat())?,
        };
    }
    for repository in tips.iter().map(|tip| &tip.repository).collect::<BTreeSet<_>>() {
        let mut listed = None;
        for tip in tips.iter().rev().filter(|tip| tip.repository == *repository) {
            let (Holder::Stash(message), Some(commit)) = (&tip.holder, &tip.commit) else { continue };
            if listed.is_none() {
                listed = Some(stash_list(repository)?);
            }
            if !listed.iter().flatten().any(|(each, _)| each == commit) {
                git::commit(repository, &["stash", "store", "-m", message, commit])?;
            }
        }
    }
    Ok(())
}

/// Each stash's commit and message, newest first.
pub(crate) fn stash_list(repository: &Path) -> Result<Vec<(String, String)>> {
    let list = git::text(repository, &["stash", "list", "--no-show-signature", "--format=%H %gs"])
        .ok_or_else(|| Error::io("list the stashes of", repository, "git gave no answer"))?;
    let entries = list.lines().filter_map(|line| line.split_once(' '));
    Ok(entries.map(|(commit, message)| (commit.to_owned(), message.to_owned())).collect())
}

/// About how large a pack of these revisions is.
pub(crate) fn size(repository: &Path, revisions: &str, deadline: Instant) -> Result<u64> {
    let usage = ["rev-list", "--objects", "--disk-usage", "--stdin"];
    let printed = output(repository, &usage, revisions.as_bytes(), deadline)?;
    String::from_utf8_lossy(&printed).trim().parse().map_err(Error::internal)
}

fn output(repository: &Path, args: &[&str], input: &[u8], deadline: Instant) -> Result<Vec<u8>> {
    let mut printed = Vec::new();
    pipe(repository, args, input, deadline)?.read_to_end(&mut printed).map_err(Error::internal)?;
    Ok(printed)
}

/// Some paths' entries. The rest of the index is left alone, since other work can be staged by the time of an undo.
#[derive(Serialize, Deserialize)]
pub(crate) struct Index {
    pub checkout: PathBuf,
    /// From the checkout's top.
    names: Vec<OsString>,
    /// As `git ls-files --stage` prints them.
    entries: Vec<OsString>,
    /// The entries added with `--intent-to-add`, which an entry does not show.
    intended: Vec<OsString>,
}

impl Index {
    pub fn read(checkout: &Path, paths: &BTreeSet<PathBuf>, deadline: Instant) -> Result<Self> {
        let listing = output(checkout, &["ls-files", "-z", "--stage"], &[], deadline)?;
        let intents = intents(checkout, deadline)?;
        let (intended, entries) = records(&listing)
            .filter(|entry| paths.contains(&checkout.join(name_in(entry))))
            .map(OsString::from)
            .partition(|entry| intents.contains(name_in(entry)));
        let names =
            paths.iter().filter_map(|path| path.strip_prefix(checkout).ok()).map(Into::into).collect();
        Ok(Self { checkout: checkout.to_owned(), names, entries, intended })
    }

    pub fn paths(&self) -> BTreeSet<PathBuf> {
        self.names.iter().map(|name| self.checkout.join(name)).collect()
    }

    /// One to a line. A submodule's entry names a commit of another repository.
    pub fn blobs(&self) -> String {
        let entries =
            self.entries.iter().map(|entry| entry.to_string_lossy()).filter(|it| !it.starts_with("160000"));
        entries.filter_map(|entry| Some(format!("{}\n", entry.split(' ').nth(1)?))).collect()
    }

    pub fn restore(&self, deadline: Instant) -> Result<()> {
        let feed = |args: &[&str], list: Vec<&OsStr>| {
            let input: Vec<u8> = list.iter().flat_map(|item| [item.as_bytes(), b"\0"].concat()).collect();
            pipe(&self.checkout, args, &input[..], deadline).map(drop)
        };
        feed(
            &["update-index", "--force-remove", "-z", "--stdin"],
            self.names.iter().map(AsRef::as_ref).collect(),
        )?;
        feed(&["update-index", "-z", "--index-info"], self.entries.iter().map(AsRef::as_ref).collect())?;
        if !self.intended.is_empty() {
            let stand_ins =
                self.stand_ins().map_err(|cause| Error::io("restore the index of", &self.checkout, cause))?;
            let tree = format!("--work-tree={}", stand_ins.path().display());
            let add =
                [&tree, "--literal-pathspecs", "add", "-Nf", "--pathspec-from-file=-", "--pathspec-file-nul"];
            feed(&add, self.intended.iter().map(|entry| name_in(entry)).collect())?;
        }
        // Until this, git's plumbing takes each of those files for changed.
        feed(&["update-index", "-q", "--unmerged", "--refresh"], Vec::new())
    }

    /// Only `git add` records an intent, and it takes the mode from a file, which may have changed or gone.
    fn stand_ins(&self) -> io::Result<TempDir> {
        let folder = TempDir::new()?;
        for entry in &self.intended {
            let path = folder.path().join(name_in(entry));
            fs::create_dir_all(path.parent().unwrap_or(&path))?;
            match entry.as_bytes().get(..6) {
                Some(b"120000") => symlink(".", path)?,
                mode => {
                    let mode = if mode == Some(b"100755") { 0o700 } else { 0o600 };
                    File::options().write(true).create_new(true).mode(mode).open(path)?;
                }
            }
        }
        Ok(folder)
    }
}

fn name_in(entry: &OsStr) -> &OsStr {
    OsStr::from_bytes(entry.as_bytes().splitn(2, |&byte| byte == b'\t').nth(1).unwrap_or_default())
}

/// The paths added with `--intent-to-add`: those that differ from the last commit only when intents count.
fn intents(checkout: &Path, deadline: Instant) -> Result<BTreeSet<OsString>> {
    let base = git::text(checkout, &["rev-parse", "--verify", "--quiet", "HEAD"])
        .map_or_else(|| git::act(checkout, &["hash-object", "-t", "tree", "--stdin"]), Ok)?;
    let staged = |intents| -> Result<BTreeSet<OsString>> {
        let list = ["diff-index", "--cached", "-z", "--name-only", "--diff-filter=AMT", intents, &base, "--"];
        Ok(records(&output(checkout, &list, &[], deadline)?).map(Into::into).collect())
    };
    Ok(&staged("--ita-visible-in-index")? - &staged("--ita-invisible-in-index")?)
}

#[derive(Default)]
pub(crate) struct Plan {
    /// Absolute, with the links above them resolved. That one is missing is saved too.
    pub paths: BTreeSet<PathBuf>,
    /// By checkout, the paths whose index entries are saved.
    pub indexes: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    pub tips: Vec<Tip>,
}
