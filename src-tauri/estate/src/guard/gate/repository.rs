//! What a git command would lose, found with other, read-only git commands.

use std::path::{Path, PathBuf};
use std::{ffi::OsStr, os::unix::ffi::OsStrExt, rc::Rc};

use watchbill_core::model::project::FOLDER;
use watchbill_gate::{Sweep, normalise};

use super::look::{CannotTell, Finding, Look, first};
use super::targets::real;
use crate::sys::git::{self, LIST_WORKTREES};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum State {
    Changed {
        in_work_tree: bool,
    },
    /// Bringing it back loses nothing.
    Deleted,
    Untracked,
    Ignored,
}

impl State {
    /// When the file is overwritten, along with its index entry if `staged`.
    pub(super) fn is_lost(self, staged: bool) -> bool {
        matches!(self, Self::Changed { in_work_tree } if staged || in_work_tree)
    }
}

pub(crate) struct Entry {
    pub state: State,
    pub path: PathBuf,
}

/// The top folder of the checkout that a path is in.
pub(super) fn checkout_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// Of a sorted status, the entries of `path` and of the folders above it, nearest first.
pub(super) fn around<'a>(status: &'a [Entry], path: &'a Path) -> impl Iterator<Item = &'a Entry> {
    path.ancestors().flat_map(|each| {
        let rest = &status[status.partition_point(|it| it.path.as_path() < each)..];
        rest.iter().take_while(move |it| it.path == each)
    })
}

/// And those beneath it.
pub(super) fn beneath<'a>(status: &'a [Entry], path: &'a Path) -> impl Iterator<Item = &'a Entry> {
    status[status.partition_point(|it| it.path.as_path() <= path)..]
        .iter()
        .take_while(move |it| it.path.starts_with(path))
}

impl Look<'_> {
    /// Everything in a checkout that is not as committed, ignored files included, sorted by path.
    pub(super) fn status(&self, checkout: &Path) -> Result<Rc<[Entry]>, CannotTell> {
        if let Some(known) = self.statuses.borrow().get(checkout) {
            return Ok(known.clone());
        }
        let mut entries = self.entries(checkout, &["--untracked-files=normal", "--ignored=matching"])?;
        entries.sort_by(|one, other| one.path.cmp(&other.path));
        let entries: Rc<[Entry]> = entries.into();
        self.statuses.borrow_mut().insert(checkout.to_owned(), entries.clone());
        Ok(entries)
    }

    fn entries(&self, folder: &Path, options: &[&str]) -> Result<Vec<Entry>, CannotTell> {
        let folder = real(folder);
        let checkout = checkout_of(&folder).ok_or(CannotTell)?;
        let output =
            self.git(&folder, &[&["status", "--porcelain=v1", "-z", "--no-renames"], options].concat())?;
        let read = |record: &[u8]| {
            let [index, work_tree, _, path @ ..] = record else { return None };
            let state = match (index, work_tree) {
                (b'?', _) => State::Untracked,
                (b'!', _) => State::Ignored,
                (b' ' | b'D', b' ' | b'D') => State::Deleted,
                _ => State::Changed { in_work_tree: !matches!(work_tree, b' ' | b'D') },
            };
            Some(Entry { state, path: checkout.join(OsStr::from_bytes(path)) })
        };
        Ok(output.split(|&byte| byte == 0).filter_map(read).collect())
    }

    pub(super) fn uncommitted(
        &self,
        folder: &Path,
        revision: Option<&str>,
        paths: &[String],
        staged: bool,
    ) -> Finding {
        let (entries, staged) = self.overwritten(folder, revision, paths, staged)?;
        let lost: Vec<_> = entries.iter().filter(|entry| entry.state.is_lost(staged)).collect();
        Ok(lost.first().map(|entry| match lost.len() - 1 {
            0 => format!("changes to {}", self.show(&entry.path)),
            more => format!("changes to {} and {more} more", self.show(&entry.path)),
        }))
    }

    /// The tracked files among those meant that are not as committed, and whether their index entries go too.
    pub(super) fn overwritten(
        &self,
        folder: &Path,
        revision: Option<&str>,
        paths: &[String],
        mut staged: bool,
    ) -> Result<(Vec<Entry>, bool), CannotTell> {
        let mut paths: Vec<&str> = paths.iter().map(String::as_str).collect();
        if let Some(name) = revision {
            let may_be_path =
                name.starts_with(':') || name.contains(['*', '?', '[']) || folder.join(name).exists();
            if !may_be_path && paths.is_empty() {
                return Ok((Vec::new(), staged));
            }
            match self.git(
                folder,
                &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{tree}}")],
            ) {
                Ok(_) if !name.starts_with(':') && paths.is_empty() => return Ok((Vec::new(), staged)),
                Ok(_) if !name.starts_with(':') => staged = true,
                _ => paths.push(name),
            }
        }
        Ok((self.entries(folder, &[&["--untracked-files=no", "--"], &paths[..]].concat())?, staged))
    }

    pub(super) fn untracked(&self, folder: &Path, sweep: &Sweep) -> Finding {
        first(self.swept(folder, sweep)?, |path| self.unsaved_in(&path, &|_| true))
    }

    /// Each file and repository that `git clean` would delete, less what is made again. Folders are not listed,
    /// since it leaves the ignored files and the repositories that are in one.
    pub(super) fn swept(&self, folder: &Path, sweep: &Sweep) -> Result<Vec<PathBuf>, CannotTell> {
        let mut arguments = vec!["ls-files", "-z", "--others"];
        arguments.extend((!sweep.folders).then_some("--directory"));
        arguments.extend(sweep.options.iter().map(String::as_str).chain(["--"]));
        arguments.extend(sweep.paths.iter().map(String::as_str));
        let (listing, folder) = (self.git(folder, &arguments)?, real(folder));
        let own = checkout_of(&folder).ok_or(CannotTell)?.join(FOLDER);
        let (mut swept, mut output) = (Vec::new(), None::<PathBuf>);
        for name in git::records(&listing) {
            let path = normalise(&folder.join(name));
            let is_spared = name.as_bytes().ends_with(b"/") && !(sweep.folders && sweep.repositories);
            // Watchbill writes the rest of its folder again.
            let is_copy =
                path.strip_prefix(&own).is_ok_and(|it| !it.starts_with("wt") && it != "policy.toml");
            if is_spared || is_copy || output.as_ref().is_some_and(|output| path.starts_with(output)) {
                continue;
            }
            self.in_time()?;
            if !self.is_disposable(&path)? {
                swept.push(path);
                continue;
            }
            let above = path.ancestors().take_while(|it| self.is_disposable(it).unwrap_or(false));
            output = above.last().map(Path::to_owned);
        }
        Ok(swept)
    }

    /// The branches' full names, and the arguments that take from `git rev-list` all that something else keeps.
    pub(super) fn tips_and_keepers(
        &self,
        folder: &Path,
        branches: &[String],
        kept: &[String],
    ) -> Result<(Vec<String>, Vec<String>), CannotTell> {
        let (mut tips, mut excluded) = (Vec::new(), Vec::new());
        for branch in branches {
            let full = if branch == "HEAD" || branch == "-" || branch.starts_with("@{") {
                let name = if branch == "-" { "@{-1}" } else { branch };
                // Fails where there is no commit yet, and gives `HEAD` when that is detached.
                String::from_utf8_lossy(&self.git(folder, &["rev-parse", "--symbolic-full-name", name])?)
                    .trim()
                    .to_owned()
            } else {
                format!("refs/heads/{branch}")
            };
            excluded.extend(full.strip_prefix("refs/heads/").map(|name| format!("--exclude={name}")));
            tips.push(full);
        }
        let mut keepers = [vec!["--not".to_owned()], excluded].concat();
        keepers.extend(["--branches", "--tags", "--remotes"].map(String::from));
        keepers.extend(kept.iter().filter(|name| !name.starts_with('-')).cloned());
        Ok((tips, keepers))
    }

    pub(super) fn unmerged(&self, folder: &Path, branches: &[String], kept: &[String]) -> Finding {
        let (tips, keepers) = self.tips_and_keepers(folder, branches, kept)?;
        let mut arguments = vec!["rev-list", "--count", "--ignore-missing"];
        arguments.extend(tips.iter().chain(&keepers).map(String::as_str).chain(["--"]));
        Ok(match String::from_utf8_lossy(&self.git(folder, &arguments)?).trim() {
            "0" => None,
            "1" => Some("1 commit".to_owned()),
            count => Some(format!("{count} commits")),
        })
    }

    pub(super) fn stashed(&self, folder: &Path) -> Finding {
        let stash = self.git(folder, &["for-each-ref", "refs/stash"])?;
        Ok((!stash.is_empty()).then(|| "stashed changes".to_owned()))
    }

    pub(super) fn worktree(&self, folder: &Path, name: &str) -> Finding {
        first(self.worktrees(folder, name)?, |tree| match self.unsaved_in(&tree, &|_| true)? {
            None if self.is_detached(&tree) => self.unmerged(&tree, &["HEAD".to_owned()], &[]),
            found => Ok(found),
        })
    }

    /// Then no branch need hold the commits of its HEAD.
    pub(super) fn is_detached(&self, tree: &Path) -> bool {
        self.git(tree, &["rev-parse", "--symbolic-full-name", "HEAD"]).is_ok_and(|name| name == b"HEAD\n")
    }

    pub(super) fn worktrees(&self, folder: &Path, name: &str) -> Result<Vec<PathBuf>, CannotTell> {
        let trees = git::worktrees_in(&self.git(folder, LIST_WORKTREES)?);
        let named = real(&folder.join(name));
        // Git also accepts the last parts of a worktree's path.
        let meant = trees.into_iter().map(|it| it.path).filter(|tree| *tree == named || tree.ends_with(name));
        Ok(meant.collect())
    }
}
