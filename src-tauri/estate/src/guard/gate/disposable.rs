//! What may go unasked and unsaved: only what git ignores and a tool is proved to have made.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::{cell::RefCell, fs::File, io::Read};

use watchbill_gate::output::{self, Disk};

use super::look::{CannotTell, Look};
use super::repository::{State, checkout_of};

/// Tracked only so that a folder of output exists.
const PLACEHOLDERS: [&str; 3] = [".gitkeep", ".keep", ".gitignore"];
/// A folder with more than this in it is not searched to the end for a proof.
const MAX_SEARCHED: usize = 10_000;

struct Files;

impl Disk for Files {
    fn holds(&self, folder: &Path, name: &str) -> bool {
        let Some(ending) = name.strip_prefix('*') else { return folder.join(name).exists() };
        folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .any(|it| it.file_name().to_string_lossy().ends_with(ending))
    }

    fn start(&self, file: &Path) -> Option<Vec<u8>> {
        let mut start = Vec::new();
        file.symlink_metadata().ok().filter(|it| it.is_file())?;
        File::open(file).ok()?.take(16).read_to_end(&mut start).ok().map(|_| start)
    }

    fn every_file(&self, folder: &Path, passes: &dyn Fn(&Path) -> bool) -> bool {
        let mut pending = vec![folder.to_owned()];
        for _ in 0..MAX_SEARCHED {
            let Some(path) = pending.pop() else { return true };
            match path.read_dir().ok().filter(|_| !path.is_symlink()) {
                Some(inside) => pending.extend(inside.flatten().map(|it| it.path())),
                None if passes(&path) => {}
                None => return false,
            }
        }
        false
    }
}

/// Judges the paths of one checkout, or of a place where there is no git to ignore anything.
pub(crate) struct Output {
    /// As `git status --ignored=matching` lists them. `None` outside a checkout.
    ignored: Option<HashSet<PathBuf>>,
    /// Only what lies beneath this can be output.
    top: PathBuf,
    folders: RefCell<HashMap<PathBuf, bool>>,
}

impl Output {
    pub fn of_checkout(checkout: &Path, ignored: HashSet<PathBuf>) -> Self {
        Self { ignored: Some(ignored), top: checkout.to_owned(), folders: RefCell::default() }
    }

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
