//! What git holds of a checkout: HEAD, branches, stashes and the index. Reading it writes nothing in the repository.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use watchbill_core::model::project::Head;
use watchbill_core::{Error, Result};

use super::{index::Index, scan};
use crate::sys::{git, locate};

/// What git can have under way: the file that shows it, and the command that can quit it.
pub(super) const UNDER_WAY: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
];

/// What the owner wrote in the git directory, and no remote has.
pub(super) const SETTINGS: [&str; 3] = ["config", "info/exclude", "info/attributes"];
const SETTINGS_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct GitState {
    /// `None` in a state that names only what one command touched, as format 5 saved.
    pub head: Option<Head>,
    /// By full name. The commit is empty for one that did not exist.
    pub refs: BTreeMap<String, String>,
    /// Each one's commit and message, newest first.
    pub stashes: Vec<(String, String)>,
    pub staged: Index,
    pub under_way: BTreeSet<String>,
    pub is_linked: bool,
    /// Those of [`SETTINGS`] that it has, for a repository that has to be made again. A linked worktree has none.
    #[serde(default)]
    pub settings: BTreeMap<String, Vec<u8>>,
}

impl GitState {
    pub fn read(checkout: &Path, deadline: Instant) -> Result<Self> {
        let list = ["for-each-ref", "--format=%(refname) %(objectname)", "refs/heads", "refs/stash"];
        let listing = String::from_utf8_lossy(&git::output(checkout, &list, &[], deadline)?).into_owned();
        let mut refs: BTreeMap<_, _> = listing
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, id)| (name.to_owned(), id.to_owned()))
            .collect();
        let head = git::head(checkout);
        let own = locate::git_directory(checkout).filter(|_| head != Head::default());
        let own = own.ok_or_else(|| Error::io("read HEAD in", checkout, "git gave no answer"))?;
        let is_linked = locate::is_linked_worktree(checkout);
        let setting = |name: &&str| {
            let file = own.join(name);
            file.metadata().ok().filter(|it| !is_linked && it.is_file() && it.len() <= SETTINGS_BYTES)?;
            Some(((*name).to_owned(), std::fs::read(file).ok()?))
        };
        Ok(Self {
            stashes: refs.remove("refs/stash").map_or(Ok(Vec::new()), |_| stash_list(checkout))?,
            staged: Index::staged(checkout, head.commit.as_deref(), deadline)?,
            under_way: UNDER_WAY
                .iter()
                .filter(|it| own.join(it.0).exists())
                .map(|it| it.1.to_owned())
                .collect(),
            is_linked,
            settings: SETTINGS.iter().filter_map(setting).collect(),
            head: Some(head),
            refs,
        })
    }

    pub fn commit(&self) -> Option<&str> {
        self.head.as_ref()?.commit.as_deref()
    }

    pub fn branch(&self) -> Option<String> {
        Some(format!("refs/heads/{}", self.head.as_ref()?.branch.as_ref()?))
    }

    /// Every commit that something here points at.
    pub fn tips(&self) -> BTreeSet<String> {
        let all = self
            .refs
            .values()
            .map(String::as_str)
            .chain(self.commit())
            .chain(self.stashes.iter().map(|it| it.0.as_str()));
        all.filter(|it| !it.is_empty()).map(String::from).collect()
    }
}

/// Changes whenever the state does. Git replaces a file to change it, which changes its folder too.
pub(super) fn stamp(checkout: &Path) -> Option<i64> {
    let (own, common) = (locate::git_directory(checkout)?, locate::common_directory(checkout)?);
    let mut paths: Vec<PathBuf> = ["HEAD", "index", "reftable"]
        .into_iter()
        .chain(UNDER_WAY.map(|it| it.0))
        .map(|it| own.join(it))
        .collect();
    paths.extend(SETTINGS.map(|it| own.join(it)));
    paths.extend(["packed-refs", "refs/stash", "logs/refs/stash", "reftable"].map(|it| common.join(it)));
    let mut folders = vec![common.join("refs/heads")];
    while let Some(folder) = folders.pop() {
        let inner = folder.read_dir().into_iter().flatten().flatten();
        folders.extend(inner.filter(|it| it.file_type().is_ok_and(|it| it.is_dir())).map(|it| it.path()));
        paths.push(folder);
    }
    let now = scan::now();
    let stamps =
        paths.iter().filter_map(|path| Some((path.file_name()?, scan::stamp(&path.metadata().ok()?, now))));
    Some(scan::combined(0, stamps))
}

/// Each stash's commit and message, newest first.
pub(crate) fn stash_list(repository: &Path) -> Result<Vec<(String, String)>> {
    let list = git::text(repository, &["stash", "list", "--no-show-signature", "--format=%H %gs"])
        .ok_or_else(|| Error::io("list the stashes of", repository, "git gave no answer"))?;
    let entries = list.lines().filter_map(|line| line.split_once(' '));
    Ok(entries.map(|(commit, message)| (commit.to_owned(), message.to_owned())).collect())
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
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

/// Commits that a held command is about to let go of.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tip {
    pub repository: PathBuf,
    pub holder: Holder,
    /// `None` where there is no such branch.
    pub commit: Option<String>,
    /// Commits that something else keeps, so that history is saved only down to them.
    pub bases: Vec<String>,
}

impl Tip {
    pub fn revisions(&self) -> String {
        let bases = self.bases.iter().map(|base| format!("^{base}\n"));
        self.commit.iter().map(|commit| format!("{commit}\n")).chain(bases).collect()
    }

    pub fn name(&self) -> String {
        match &self.holder {
            Holder::Ref(name) => format!("the commits of {}", name.trim_start_matches("refs/heads/")),
            Holder::Detached => "the commits of a worktree".to_owned(),
            Holder::Stash(_) => "a stash".to_owned(),
            Holder::Remote { remote, branch } => format!("the old tip of {remote}/{branch}"),
        }
    }
}

/// Lists the objects of the revisions on its input. A partial clone fetches nothing for it.
pub(super) const LIST_OBJECTS: [&str; 5] =
    ["rev-list", "--objects", "--ignore-missing", "--missing=allow-any", "--stdin"];

/// About how large a pack of these revisions is. `less` are further arguments that leave some out.
pub(crate) fn size(repository: &Path, revisions: &str, less: &[&str], deadline: Instant) -> Result<u64> {
    let usage = [&LIST_OBJECTS[..], &["--disk-usage"], less].concat();
    let printed = git::output(repository, &usage, revisions.as_bytes(), deadline)?;
    String::from_utf8_lossy(&printed).trim().parse().map_err(Error::internal)
}
