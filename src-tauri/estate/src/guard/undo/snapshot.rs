//! One saved state: a private folder with a manifest, the files' content, and packs of git objects.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{ffi::OsString, time::Instant};

use serde::{Deserialize, Serialize};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::Writes;
use watchbill_harness::install::quote;

use super::tree::{self, Node, Tree};
use crate::guard::git_state::{self, Holder, Index, Plan, Tip};
use crate::sys::{files, locate};
use crate::{db::store::json, sys::git::pipe};

const MANIFEST: &str = "manifest.json";
const CONTENT: &str = "content";

#[derive(Serialize, Deserialize)]
pub(crate) struct Snapshot {
    #[serde(skip)]
    folder: PathBuf,
    /// Where the project was then. An older snapshot does not say.
    root: Option<PathBuf>,
    /// A file's name need not be text.
    nodes: Vec<(OsString, Node)>,
    indexes: Vec<Index>,
    tips: Vec<Tip>,
    /// The repository of each numbered pack. The tips' come first.
    packs: Vec<PathBuf>,
}

impl Snapshot {
    /// It is on the disk when this returns. `most` limits the files' content.
    pub fn take(plan: &Plan, root: &Path, folder: PathBuf, most: u64, deadline: Instant) -> Result<Self> {
        let mut content = files::open_private(&folder.join(CONTENT))?;
        let nodes = tree::save(&plan.paths, &mut content, most, deadline)?;
        let indexes = plan.indexes.iter().map(|(checkout, paths)| Index::read(checkout, paths, deadline));
        let indexes = indexes.collect::<Result<Vec<_>>>()?;
        let commits = plan.tips.iter().map(|tip| (&tip.repository, tip.revisions()));
        let mut packs = Vec::new();
        for (repository, revisions) in commits.chain(indexes.iter().map(|it| (&it.checkout, it.blobs()))) {
            let pack = pipe(
                repository,
                &["pack-objects", "-q", "--revs", "--stdout"],
                revisions.as_bytes(),
                deadline,
            )?;
            store(&pack_path(&folder, packs.len()), pack)?;
            packs.push(repository.clone());
        }
        let nodes = nodes.into_iter().map(|(path, node)| (path.into(), node)).collect();
        let snapshot =
            Self { folder, root: Some(root.to_owned()), nodes, indexes, tips: plan.tips.clone(), packs };
        store(&snapshot.folder.join(MANIFEST), json(&snapshot)?.as_bytes())?;
        let synced = content.sync_all().and_then(|()| File::open(&snapshot.folder)?.sync_all());
        synced.map_err(|cause| Error::io("write", &snapshot.folder, cause)).map(|()| snapshot)
    }

    /// What was saved of a repository that has since been deleted is left out. Its files hold the same.
    pub fn open(folder: PathBuf, root: &Path) -> Result<Self> {
        let path = folder.join(MANIFEST);
        let manifest = fs::read(&path).map_err(|cause| Error::io("read", &path, cause))?;
        let mut saved: Self =
            serde_json::from_slice(&manifest).map_err(|cause| Error::io("read", &path, cause))?;
        saved.follow(root);
        // Making its folder again would have a project that was moved taken for a copy.
        if !root.exists() && !saved.nodes.iter().any(|(path, _)| root == path) {
            return Err(Code::NotFound.because(
                format!("The project's folder {} is gone.", root.display()),
                "Nothing was changed. If it was moved, run `watchbill status` in its new place, then try again.",
            ));
        }
        let is_in_files = |repository: &Path| {
            let own = repository.join(".git");
            saved.nodes.iter().any(|(path, node)| own == *path && *node != Node::Missing)
        };
        if let Some(gone) = saved.packs.iter().find(|it| !is_repository(it) && !is_in_files(it)) {
            return Err(Error::io("restore work in", gone, "it is no longer a repository"));
        }
        saved.indexes.retain(|index| is_repository(&index.checkout));
        saved.tips.retain(|tip| is_repository(&tip.repository));
        Ok(Self { folder, ..saved })
    }

    /// Has all that was in the project name the place where that is now.
    fn follow(&mut self, root: &Path) {
        let Some(from) = self.root.replace(root.to_owned()).filter(|from| from != root) else { return };
        let checkouts = self.indexes.iter_mut().map(|index| &mut index.checkout);
        let repositories = self.tips.iter_mut().map(|tip| &mut tip.repository);
        for path in checkouts.chain(repositories).chain(&mut self.packs) {
            *path = locate::rebased(path, &from, root);
        }
        for (path, _) in &mut self.nodes {
            *path = locate::rebased(Path::new(path), &from, root).into();
        }
    }

    pub fn writes(&self) -> Writes {
        Writes { files: self.nodes.iter().map(|(path, _)| path.into()).collect(), trees: self.packs.clone() }
    }

    /// For each remote branch, a shell command that puts it back, even after git has pruned the commits.
    pub fn commands(&self) -> Vec<String> {
        let command = |(at, tip): (usize, &Tip)| {
            let (Holder::Remote { remote, branch }, Some(commit)) = (&tip.holder, &tip.commit) else {
                return None;
            };
            let refspec = format!("{commit}:refs/heads/{branch}");
            let [repository, pack, remote, refspec] =
                [&tip.repository, &pack_path(&self.folder, at), Path::new(remote), Path::new(&refspec)]
                    .map(quote);
            Some(format!(
                "cd {repository} &&\ngit unpack-objects -q < {pack} &&\ngit push --force-with-lease {remote} {refspec}"
            ))
        };
        self.tips.iter().enumerate().filter_map(command).collect()
    }

    /// Saves all that restoring would change into `folder`, and then restores. A failure is rolled back.
    pub fn swap(&self, root: &Path, folder: PathBuf, deadline: Instant) -> Result<()> {
        for (at, repository) in self.packs.iter().enumerate().filter(|(_, it)| is_repository(it)) {
            pipe(repository, &["unpack-objects", "-q"], read(&pack_path(&self.folder, at))?, deadline)?;
        }
        let tree = self.tree()?;
        let plan = Plan {
            paths: tree.keys().cloned().collect(),
            indexes: self.indexes.iter().map(|index| (index.checkout.clone(), index.paths())).collect(),
            tips: self.tips.iter().filter_map(Tip::present).collect(),
        };
        let present = Self::take(&plan, root, folder, u64::MAX, deadline)?;
        self.restore(&tree, deadline).map_err(|mut failure| {
            if present.tree().and_then(|tree| present.restore(&tree, deadline)).is_err() {
                let kept = present.folder.display();
                failure.hint += &format!(" Some of it may have been restored. What was there is in {kept}.");
            }
            failure
        })
    }

    fn tree(&self) -> Result<Tree> {
        let mut tree = self.nodes.iter().map(|(path, node)| (path.into(), node.clone())).collect();
        tree::widen(&mut tree).map(|()| tree)
    }

    fn restore(&self, tree: &Tree, deadline: Instant) -> Result<()> {
        tree::restore(tree, &read(&self.folder.join(CONTENT))?)?;
        self.indexes.iter().try_for_each(|index| index.restore(deadline))?;
        git_state::restore_tips(&self.tips)
    }
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists() || folder.join("HEAD").is_file()
}

fn pack_path(folder: &Path, number: usize) -> PathBuf {
    folder.join(format!("{number}.pack"))
}

fn read(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| Error::io("read", path, cause))
}

fn store(path: &Path, mut content: impl Read) -> Result<()> {
    let mut file = files::open_private(path)?;
    io::copy(&mut content, &mut file)
        .and_then(|_| file.sync_all())
        .map_err(|cause| Error::io("write", path, cause))
}
