//! Some of a repository's index entries: reading them, and putting them back.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::{path::Path, time::Instant};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use watchbill_core::{Error, Result};

use crate::sys::git::{output, pipe, records};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Index {
    /// From the checkout's top. One with no entry is not in the index.
    pub names: BTreeSet<OsString>,
    /// As `git ls-files --stage` prints them.
    pub entries: Vec<OsString>,
    /// The entries added with `--intent-to-add`, which an entry does not show.
    pub intended: Vec<OsString>,
}

impl Index {
    /// The entries that differ from `commit`.
    pub fn staged(checkout: &Path, commit: Option<&str>, deadline: Instant) -> Result<Self> {
        let base = tree_of(checkout, commit, deadline)?;
        let differing = |options: &[&str]| -> Result<BTreeSet<OsString>> {
            let list = ["diff-index", "--cached", "-z", "--name-only", "--ignore-submodules=none"];
            let listing = output(checkout, &[&list[..], options, &[&base, "--"]].concat(), &[], deadline)?;
            Ok(records(&listing).map(Into::into).collect())
        };
        let names = differing(&["--ita-visible-in-index"])?;
        if names.is_empty() {
            return Ok(Self::default());
        }
        // An intent makes a path differ from the commit only where intents count.
        let present = |intents| differing(&["--diff-filter=AMT", intents]);
        let intents = &present("--ita-visible-in-index")? - &present("--ita-invisible-in-index")?;
        let listing = output(checkout, &["ls-files", "-z", "--stage"], &[], deadline)?;
        let (intended, entries) = records(&listing)
            .filter(|entry| names.contains(name_in(entry)))
            .map(OsString::from)
            .partition(|entry| intents.contains(name_in(entry)));
        Ok(Self { names, entries, intended })
    }

    /// What the index held under `names`, when this was staged on top of `commit`.
    pub fn over(
        &self,
        checkout: &Path,
        commit: Option<&str>,
        names: BTreeSet<OsString>,
        deadline: Instant,
    ) -> Result<Self> {
        let among = |list: &[OsString]| {
            list.iter().filter(|it| names.contains(name_in(it))).cloned().collect::<Vec<_>>()
        };
        let (mut entries, intended) = (among(&self.entries), among(&self.intended));
        if let Some(commit) = commit {
            // `update-index --index-info` reads this form too.
            let tree = output(checkout, &["ls-tree", "-r", "-z", "--full-tree", commit], &[], deadline)?;
            let is_unstaged =
                |entry: &&OsStr| names.contains(name_in(entry)) && !self.names.contains(name_in(entry));
            entries.extend(records(&tree).filter(is_unstaged).map(OsString::from));
        }
        Ok(Self { names, entries, intended })
    }

    /// The names that the two have staged differently.
    pub fn differences(&self, other: &Self) -> BTreeSet<OsString> {
        let lines = |it: &Self| {
            let entries = it.entries.iter().map(|entry| (entry.clone(), false));
            entries.chain(it.intended.iter().map(|entry| (entry.clone(), true))).collect::<BTreeSet<_>>()
        };
        let lines = &lines(self) ^ &lines(other);
        lines.iter().map(|(entry, _)| name_in(entry).to_owned()).chain(&self.names ^ &other.names).collect()
    }

    /// A submodule's entry names a commit of another repository, and is left out.
    pub fn blobs(&self) -> BTreeSet<String> {
        let entries =
            self.entries.iter().map(|entry| entry.to_string_lossy()).filter(|it| !it.starts_with("160000"));
        entries.filter_map(|entry| Some(entry.split(' ').nth(1)?.to_owned())).collect()
    }

    /// The rest of the index is left alone.
    pub fn restore(&self, checkout: &Path, deadline: Instant) -> Result<()> {
        let feed = |args: &[&str], list: Vec<&OsStr>| {
            let input: Vec<u8> = list.iter().flat_map(|item| [item.as_bytes(), b"\0"].concat()).collect();
            pipe(checkout, args, &input[..], deadline).map(drop)
        };
        feed(
            &["update-index", "--force-remove", "-z", "--stdin"],
            self.names.iter().map(AsRef::as_ref).collect(),
        )?;
        feed(&["update-index", "-z", "--index-info"], self.entries.iter().map(AsRef::as_ref).collect())?;
        if !self.intended.is_empty() {
            let stand_ins =
                self.stand_ins().map_err(|cause| Error::io("restore the index of", checkout, cause))?;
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

pub(super) fn name_in(entry: &OsStr) -> &OsStr {
    OsStr::from_bytes(entry.as_bytes().splitn(2, |&byte| byte == b'\t').nth(1).unwrap_or_default())
}

/// The commit, or before the first one the empty tree.
pub(super) fn tree_of(checkout: &Path, commit: Option<&str>, deadline: Instant) -> Result<String> {
    let empty = || output(checkout, &["hash-object", "-t", "tree", "--stdin"], &[], deadline);
    commit.map_or_else(|| Ok(String::from_utf8_lossy(&empty()?).trim().to_owned()), |it| Ok(it.to_owned()))
}
