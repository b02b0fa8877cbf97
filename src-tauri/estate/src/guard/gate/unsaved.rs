//! Finds files that neither git nor a rebuild could bring back.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use watchbill_gate::{Target, output, paths};

use super::look::{CannotTell, Finding, Look, first};
use super::repository::{State, around, beneath, checkout_of};
use super::targets;

/// Says whether a file is among those that the command would take.
pub(crate) type Takes<'a> = &'a dyn Fn(&Path) -> bool;

impl Look<'_> {
    pub(super) fn unsaved(&self, target: &Target, tree: bool) -> Finding {
        first(self.expand(target)?, |path| {
            let root = targets::entry(&path);
            if !tree && root.is_dir() {
                return Ok(None);
            }
            if target.selection.is_none()
                && target.mirror.is_none()
                && !root.is_symlink()
                && root.join(".git").is_dir()
            {
                return self.whole_checkout(&root);
            }
            self.unsaved_in(&root, &self.picks(target, &root).takes)
        })
    }

    pub(super) fn settings(&self, target: &Target) -> Finding {
        first(self.expand(target)?, |path| {
            let file = targets::entry(&path);
            let is_ignored = || {
                let Some(checkout) = checkout_of(&file).filter(|_| file.is_file()) else { return Ok(false) };
                Ok(self
                    .status(checkout)?
                    .iter()
                    .any(|entry| entry.state == State::Ignored && file.starts_with(&entry.path)))
            };
            let is_settings = file.is_file()
                && (paths::is_settings(&file) || paths::is_configuration(&file) && is_ignored()?);
            if is_settings { self.unsaved_in(&file, &|_| true) } else { Ok(None) }
        })
    }

    /// Git is asked only about a file that is too large.
    pub(super) fn oversized(&self, target: &Target) -> Finding {
        let is_large = |it: Metadata| it.is_file() && it.len() > self.place.largest_saved;
        let paths = self.expand(target).unwrap_or_default();
        let large = paths.iter().filter(|path| path.symlink_metadata().is_ok_and(is_large));
        first(large, |file| self.unsaved_in(&targets::entry(file), &|_| true))
    }

    /// A clone loses nothing if its files are all committed and its commits are all on a remote.
    fn whole_checkout(&self, root: &Path) -> Finding {
        if let Some(found) = self.unsaved_in_checkout(root, root, &|_| true)? {
            return Ok(Some(found));
        }
        let unpushed =
            self.git(root, &["rev-list", "--max-count=1", "--all", "--not", "--remotes", "--tags"])?;
        let has_remote = !self.git(root, &["remote"])?.is_empty();
        let is_lost = !unpushed.is_empty() || !has_remote && !self.git(root, &["tag"])?.is_empty();
        Ok(is_lost.then(|| format!("commits in {} that are on no remote", self.show(root))))
    }

    /// `path` has its links resolved.
    pub(super) fn unsaved_in(&self, path: &Path, takes: Takes) -> Finding {
        self.in_time()?;
        if path.symlink_metadata().map_or(true, |metadata| metadata.is_symlink()) {
            return Ok(None);
        }
        let place = self.resolved();
        let Some(checkout) = checkout_of(path) else {
            let is_personal = path.starts_with(&place.home) || place.home.starts_with(path);
            let holds_project = checkout_of(&place.cwd).is_some_and(|checkout| checkout.starts_with(path));
            let is_temporary = paths::is_temporary(path) || path.starts_with(std::env::temp_dir());
            let is_scratch = is_temporary && !is_personal && !holds_project;
            return if is_scratch { Ok(None) } else { self.any_file(path, takes) };
        };
        if path.starts_with(checkout.join(".git")) {
            let is_lock = path.extension().is_some_and(|ending| ending == "lock");
            return if is_lock { Ok(None) } else { self.any_file(path, takes) };
        }
        match self.unsaved_in_checkout(checkout, path, takes)? {
            None if path == checkout && path.join(".git").is_dir() => {
                self.any_file(&path.join(".git"), takes)
            }
            found => Ok(found),
        }
    }

    fn unsaved_in_checkout(&self, checkout: &Path, path: &Path, takes: Takes) -> Finding {
        let status = self.status(checkout)?;
        first(around(&status, path).chain(beneath(&status, path)), |entry| {
            let lost = if entry.path.starts_with(path) { &entry.path } else { path };
            match entry.state {
                State::Changed { .. } if lost.is_file() => Ok(takes(lost).then(|| self.show(lost))),
                State::Deleted => Ok(None),
                State::Ignored => self.any_file(lost, &|file| !output::is_throwaway(file) && takes(file)),
                _ => self.any_file(lost, takes),
            }
        })
    }

    /// The first file at or beneath `path` that is not disposable.
    fn any_file(&self, path: &Path, takes: Takes) -> Finding {
        let mut pending: Vec<PathBuf> = vec![path.to_owned()];
        while let Some(path) = pending.pop() {
            self.in_time()?;
            let Ok(metadata) = path.symlink_metadata() else { continue };
            if self.is_disposable(&path)? {
                continue;
            }
            if metadata.is_file() && takes(&path) {
                return Ok(Some(self.show(&path)));
            }
            if metadata.is_dir() {
                pending.extend(path.read_dir().map_err(|_| CannotTell)?.flatten().map(|entry| entry.path()));
            }
        }
        Ok(None)
    }
}
