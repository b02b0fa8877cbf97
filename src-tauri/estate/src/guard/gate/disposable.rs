//! What may go unasked and unsaved: only what git ignores and a tool is proved to have made.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use watchbill_gate::output::{self, Disk};

use super::look::{CannotTell, Look};
use super::repository::{State, checkout_of};
use crate::sys::disk::{Files, PLACEHOLDERS};

/// Judges the paths of one checkout, or of a place where there is no git to ignore anything.
pub(crate) struct Output {
    /// As `git status --ignored=matching` lists them. `None` outside a checkout.
    ignored: Option<HashSet<PathBuf>>,
    /// Only what lies beneath this can be output.
    top: PathBuf,
    folders: RefCell<HashMap<PathBuf, bool>>,
}

impl Output {
    /// Whether it is output, or lies in a folder that is.
    pub fn covers(&self, path: &Path) -> bool {
        let mut above =
            path.ancestors().skip(1).take_while(|it| it.starts_with(&self.top) && *it != self.top);
        if path == self.top || above.any(|folder| self.is_folder(folder)) {
            return path != self.top;
        }
        match path.symlink_metadata() {
            Ok(metadata) if metadata.is_dir() => self.is_folder(path),
            _ => {
                output::is_bytecode(path, &Files)
                    || output::is_made_file(path, &Files) && self.is_ignored(path)
            }
        }
    }

    fn is_folder(&self, folder: &Path) -> bool {
        let judge = || {
            let is_bytecode = |file: &Path| output::is_bytecode(file, &Files);
            folder.ends_with("__pycache__") && Files.every_file(folder, &is_bytecode)
                || output::is_made_folder(folder, &Files) && self.is_all_ignored(folder)
        };
        *self.folders.borrow_mut().entry(folder.to_owned()).or_insert_with(judge)
    }

    fn is_ignored(&self, path: &Path) -> bool {
        self.ignored.as_ref().is_none_or(|ignored| path.ancestors().any(|it| ignored.contains(it)))
    }

    /// Git lists what is inside, and not the folder, for `dist/*` and for a folder with a `.gitignore` of its own.
    fn is_all_ignored(&self, folder: &Path) -> bool {
        let is_spare =
            |path: &Path| self.is_ignored(path) || PLACEHOLDERS.iter().any(|it| path.ends_with(it));
        self.is_ignored(folder)
            || folder.read_dir().is_ok_and(|inside| inside.flatten().all(|it| is_spare(&it.path())))
    }
}

impl Look<'_> {
    /// `path` has its links resolved.
    pub(super) fn is_disposable(&self, path: &Path) -> Result<bool, CannotTell> {
        let home = &self.resolved().home;
        if path.iter().any(|name| name == ".git") {
            return Ok(false);
        }
        let checkout = checkout_of(path);
        // The home folder is often a checkout, of its dot files.
        if checkout.is_none_or(|checkout| checkout == home) && output::is_home_cache(path, home) {
            return Ok(true);
        }
        let top = checkout.unwrap_or(if path.starts_with(home) { home } else { Path::new("/") });
        let mut outputs = self.outputs.borrow_mut();
        if !outputs.contains_key(top) {
            let status = checkout.map(|checkout| self.status(checkout)).transpose()?;
            let ignored = status.map(|status| {
                status.iter().filter(|it| it.state == State::Ignored).map(|it| it.path.clone()).collect()
            });
            outputs
                .insert(top.to_owned(), Output { ignored, top: top.to_owned(), folders: RefCell::default() });
        }
        Ok(outputs.get(top).is_some_and(|output| output.covers(path)))
    }
}
