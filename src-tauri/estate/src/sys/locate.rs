//! Finds the repository around a folder by reading `.git` itself, since a hook has no time to run git.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// A folder that is, or could be, the top of one of a project's checkouts.
pub struct Top {
    pub checkout: PathBuf,
    /// The git common directory, if the folder is a checkout.
    pub common: Option<PathBuf>,
}

impl Top {
    /// What identifies the project: the common directory, or a plain folder's own path.
    pub fn key(&self) -> &Path {
        self.common.as_ref().unwrap_or(&self.checkout)
    }

    /// The main checkout. A bare repository has none, so there the checkout at hand stands in.
    pub fn root(&self) -> &Path {
        let beside_git =
            self.common.as_deref().filter(|common| common.ends_with(".git")).and_then(Path::parent);
        beside_git.unwrap_or(&self.checkout)
    }
}

/// `folder` and each folder above it, nearest first.
pub(crate) fn upwards(folder: &Path) -> impl Iterator<Item = Top> + use<> {
    let tops = std::iter::successors(Some(resolve(folder)), |folder| folder.parent().map(Path::to_owned));
    tops.map(|checkout| Top { common: common_directory(&checkout), checkout })
}

/// In a linked worktree or a submodule, `.git` is a file that names it.
pub(crate) fn git_directory(checkout: &Path) -> Option<PathBuf> {
    let dot_git = checkout.join(".git");
    if dot_git.metadata().ok()?.is_dir() {
        return Some(dot_git);
    }
    Some(
        checkout
            .join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir: ")?.trim_end_matches(['\r', '\n'])),
    )
}

pub(crate) fn is_linked_worktree(checkout: &Path) -> bool {
    git_directory(checkout).is_some_and(|own| own.join("commondir").exists())
}

/// For a linked worktree whose record has gone, the common directory that held it.
pub(crate) fn orphaned_from(checkout: &Path) -> Option<PathBuf> {
    let own = resolve(&git_directory(checkout).filter(|it| !it.exists())?);
    Some(own.parent().filter(|it| it.ends_with("worktrees"))?.parent()?.to_owned())
}

/// A linked worktree's own git directory has a `commondir`, which names the shared one.
pub(crate) fn common_directory(checkout: &Path) -> Option<PathBuf> {
    let own = git_directory(checkout)?;
    match fs::read_to_string(own.join("commondir")) {
        Ok(shared) => own.join(shared.trim_end_matches(['\r', '\n'])).canonicalize().ok(),
        Err(_) => own.join("HEAD").exists().then(|| own.canonicalize().ok())?,
    }
}

/// The linked worktrees of a repository that are still there. The first is on the repository's own branch, if one is.
pub(crate) fn worktrees_of(common: &Path) -> Vec<PathBuf> {
    let head = |folder: &Path| fs::read(folder.join("HEAD")).ok();
    let linked = |own: PathBuf| {
        // `gitdir` names the worktree's `.git` file.
        let dot_git = own.join(fs::read_to_string(own.join("gitdir")).ok()?.trim_end_matches(['\r', '\n']));
        let checkout = dot_git.parent()?.canonicalize().ok()?;
        (common_directory(&checkout)? == common).then(|| (head(&own) != head(common), checkout))
    };
    let entries = fs::read_dir(common.join("worktrees")).into_iter().flatten().flatten();
    let mut found: Vec<_> = entries.filter_map(|entry| linked(entry.path())).collect();
    found.sort();
    found.into_iter().map(|(_, checkout)| checkout).collect()
}

/// The path without `..` or symlinks, whether or not its last parts exist yet.
pub fn resolve(path: &Path) -> PathBuf {
    follow(path, &mut 40)
}

/// `links` is how many more may be followed, since they can form a loop.
pub fn follow(path: &Path, links: &mut u32) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let mut resolved = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                resolved.pop();
            } else {
                resolved.push(part);
                // A link to a file that does not exist yet still decides where a write lands.
                let dangling = || {
                    let target = resolved.parent()?.join(fs::read_link(&resolved).ok()?);
                    *links = links.checked_sub(1)?;
                    Some(follow(&target, links))
                };
                resolved = resolved.canonicalize().ok().or_else(dangling).unwrap_or(resolved);
            }
        }
        resolved
    })
}

/// A path outside `from` stays as it is.
pub(crate) fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    let under = |rest: &Path| to.components().chain(rest.components()).collect();
    path.strip_prefix(from).map_or_else(|_| path.to_owned(), under)
}
