//! Whether a change reaches an agent CLI's settings by a glob, a link or a whole folder.

use std::fs;
use std::path::{Path, PathBuf};

use watchbill_gate::{Arrival, Target, normalise, paths};

use super::look::{CannotTell, Finding, Look, first};
use super::repository::checkout_of;
use super::targets::{entry, real};
use crate::sys::{files, locate};

/// Where the settings that a CLI reads in `cwd` really lie, for those that are reached through a link.
pub(crate) fn linked_settings(cwd: &Path) -> Vec<PathBuf> {
    let cwd = real(cwd);
    let top = checkout_of(&cwd).unwrap_or(&cwd);
    let mut linked = Vec::new();
    for start in cwd.ancestors().take_while(|folder| folder.starts_with(top)) {
        let mut folder = (PathBuf::new(), None);
        for path in watchbill_harness::agents().relative_paths() {
            // Most of these folders are missing, and one look does for all that would be in one.
            let first = start.join(path.split('/').next().unwrap_or_default());
            if folder.0 != first {
                folder = (first.clone(), first.symlink_metadata().ok());
            }
            let file = start.join(path);
            if folder.1.is_some() && file.ancestors().take_while(|it| *it != start).any(Path::is_symlink) {
                linked.push(locate::resolve(&file));
            }
        }
    }
    linked
}

impl Look<'_> {
    fn is_hook_settings(&self, path: &Path) -> bool {
        let resolved = locate::resolve(path);
        let linked = || self.linked_settings.get_or_init(|| linked_settings(&self.place.cwd));
        self.place.agents.is_file(&normalise(path))
            || self.place.agents.is_file(&resolved)
            || linked().iter().any(|it| resolved.starts_with(it))
    }

    /// Deleting a whole checkout turns no hook off, so of the folders only the CLI's own counts.
    pub(super) fn hook_settings(&self, target: &Target, tree: bool) -> Finding {
        first(self.expand(target)?, |path| {
            self.in_time()?;
            let mut files = vec![path.clone()];
            let is_own_folder = self.place.agents.is_folder(&normalise(&path));
            if tree && is_own_folder {
                files.extend(path.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
            } else if target.selection.is_some() {
                files.extend(
                    self.place.agents.relative_paths().map(|it| path.join(it)).filter(|it| it.exists()),
                );
            }
            let is_taken = |file: &Path| {
                let selection = target.selection.as_ref();
                selection.is_none_or(|it| file.strip_prefix(&path).is_ok_and(|rest| it.takes(rest)))
            };
            Ok(files
                .iter()
                .find(|file| is_taken(file) && self.is_hook_settings(file))
                .map(|it| self.show(it)))
        })
    }

    pub(super) fn arrives(&self, Arrival { from, to, as_contents, is_made }: &Arrival) -> Finding {
        let mut sources: Vec<Option<PathBuf>> = match from {
            Some(from) => self.expand(from)?.into_iter().map(Some).collect(),
            None => Vec::new(),
        };
        if sources.is_empty() {
            sources.push(None);
        }
        let destination = normalise(&to.path);
        let goes_inside = !as_contents && (*is_made || destination.is_dir());
        first(sources, |source| {
            self.in_time()?;
            let name = source.as_deref().and_then(Path::file_name).filter(|_| goes_inside);
            let landing = name.map_or_else(|| destination.clone(), |name| destination.join(name));
            let is_replaced = self.place.agents.is_folder(&landing)
                && !source.as_deref().is_some_and(Path::is_file)
                && !self.is_scratch(&landing);
            // Laid over a folder of a checkout, it brings its own settings along.
            let brings = |source: &Path| {
                let differs = |file: String| {
                    let (new, old) = (source.join(&file), landing.join(&file));
                    new.is_dir() || fs::read(new).is_ok_and(|new| fs::read(old).ok() != Some(new))
                };
                landing.is_dir()
                    && checkout_of(&real(&landing)).is_some()
                    && self.place.agents.relative_paths().any(differs)
            };
            let is_hit =
                is_replaced || self.is_hook_settings(&landing) || source.as_deref().is_some_and(brings);
            Ok(is_hit.then(|| self.show(&landing)))
        })
    }

    /// In a temporary folder, where no session of a project starts.
    fn is_scratch(&self, path: &Path) -> bool {
        let (path, place) = (entry(path), self.resolved());
        paths::is_temporary(&path)
            && !path.starts_with(&place.home)
            && !path.starts_with(&place.cwd)
            && checkout_of(&path).is_none()
    }

    pub(super) fn turns_hooks_off(&self, file: &Path) -> Finding {
        let settings = files::read_edited(file).ok().flatten().ok_or(CannotTell)?;
        Ok(self.place.agents.turns_hooks_off(&settings).then(|| self.show(file)))
    }
}
