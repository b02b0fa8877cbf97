//! Changing the user's harness settings, in a way that can be shown first and taken back exactly.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, fs, os::unix::fs::FileExt};

use serde::{Deserialize, Serialize};
use watchbill_core::{Error, Result};

/// Moves the sessions of a harness that keeps them apart from its settings.
pub const DATA_HOME: &str = "XDG_DATA_HOME";

/// Where the harnesses keep their settings.
#[derive(Debug, Clone)]
pub struct UserFolders {
    pub home: PathBuf,
    /// By the variable that has moved it, each harness's folder that is not in the home folder.
    pub moved: BTreeMap<&'static str, PathBuf>,
}

impl UserFolders {
    pub(crate) fn moved_by(&self, variable: &str) -> Option<&Path> {
        self.moved.get(variable).map(PathBuf::as_path)
    }
}

/// How a harness is to reach Watchbill.
#[derive(Debug, Clone)]
pub struct Program {
    pub path: PathBuf,
    /// Set when `WATCHBILL_HOME` has moved the estate, which the harness's own environment may not know.
    pub estate: Option<PathBuf>,
}

impl Program {
    /// Does nothing, and succeeds, once the program has been removed.
    pub(crate) fn hook_command(&self, harness: &str) -> String {
        let program = quote(&self.path);
        let estate = self.estate.as_ref().map(|path| format!("export WATCHBILL_HOME={}; ", quote(path)));
        format!("{}[ -x {program} ] && exec {program} hook {harness}; exit 0", estate.unwrap_or_default())
    }

    /// Whether `hook_command` wrote this, for a program at any path.
    pub(crate) fn is_hook_command(command: &str, harness: &str) -> bool {
        command.contains(" ] && exec ") && command.ends_with(&format!(" hook {harness}; exit 0"))
    }
}

/// What a harness's settings hold of Watchbill's.
#[derive(Debug, Clone)]
pub struct Installation {
    /// The command of the hook before a tool call.
    pub hook_command: Option<String>,
    pub missing_events: Vec<&'static str>,
    /// Those whose hook is there twice, differs from the rest, or has an earlier version's timeout.
    pub outdated_events: Vec<&'static str>,
    /// The setting that turns all hooks off, if it is on.
    pub disabled_by: Option<&'static str>,
    pub mcp_program: Option<PathBuf>,
}

impl Installation {
    /// The program that `hook_command` runs.
    pub fn hook_program(&self) -> Option<PathBuf> {
        let words = shlex::split(self.hook_command.as_ref()?)?;
        words.into_iter().skip_while(|word| word != "exec").nth(1).map(PathBuf::from)
    }
}

/// A path as one word of a shell command.
pub fn quote(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).map_or_else(|_| text.to_string(), String::from)
}

/// The empty files, objects and arrays that installing filled, each as it was written. Uninstalling puts these
/// back, and removes any other that it leaves empty. It holds none of the user's settings.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Receipt(pub(crate) BTreeMap<String, String>);

impl Receipt {
    pub(crate) fn note_empty_file(&mut self, path: &Path) {
        self.0.insert(path.display().to_string(), String::new());
    }

    pub(crate) fn was_empty_file(&self, path: &Path) -> bool {
        self.0.contains_key(&path.display().to_string())
    }
}

/// One file's content before and after. `None` is no file.
#[derive(Debug, Clone)]
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// Changes that have been made, and can be taken back together.
#[derive(Debug, Default)]
pub struct Applied {
    changes: Vec<Change>,
    /// The folders that were made for them, outermost first.
    folders: Vec<PathBuf>,
}

impl Applied {
    /// Makes all of the changes, or none.
    pub fn all(changes: impl IntoIterator<Item = Change>) -> Result<Self> {
        let mut applied = Self::default();
        for change in changes {
            let target = follow_links(&change.path);
            let missing = target.ancestors().skip(1).take_while(|folder| !folder.exists());
            applied.folders.extend(missing.map(Path::to_owned).collect::<Vec<_>>().into_iter().rev());
            if let Err(cause) = put(&target, change.after.as_deref()) {
                return Err(applied.take_back(Error::io("write", &change.path, cause)));
            }
            applied.changes.push(change);
        }
        Ok(applied)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.changes.iter().map(|change| &change.path)
    }

    /// Returns `why`, which then also names any file that could not be put back.
    pub fn take_back(self, mut why: Error) -> Error {
        for Change { path, before, .. } in self.changes.iter().rev() {
            if let Err(cause) = put(&follow_links(path), before.as_deref()) {
                why.message += &format!(" {} could not be put back as it was: {cause}.", path.display());
            }
        }
        self.folders.iter().rev().for_each(|folder| drop(fs::remove_dir(folder)));
        why
    }
}

/// Replaces the file in one step, and keeps its mode. A file that is mounted, as in a container, or that lies in a
/// read-only folder can't be replaced, and is written where it is.
fn put(target: &Path, text: Option<&str>) -> io::Result<()> {
    use io::ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    match text.map_or_else(|| fs::remove_file(target), |text| replace(target, text)) {
        Err(cause)
            if matches!(
                cause.kind(),
                ResourceBusy | CrossesDevices | PermissionDenied | ReadOnlyFilesystem
            ) && target.is_file() =>
        {
            let blank = if target.extension().is_some_and(|it| it == "json") { "{}\n" } else { "" };
            overwrite(target, text.unwrap_or(blank))
        }
        outcome => outcome,
    }
}

/// The file is never emptied first, so its old content still has room if the disk fills.
fn overwrite(target: &Path, text: &str) -> io::Result<()> {
    let (old, file) = (fs::read(target)?, fs::File::options().write(true).open(target)?);
    let write = |bytes: &[u8]| {
        file.write_all_at(bytes, 0)?;
        file.set_len(bytes.len() as u64)?;
        file.sync_all()
    };
    write(text.as_bytes()).inspect_err(|_| drop(write(&old)))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(40).last().unwrap_or_default()
}

fn replace(target: &Path, text: &str) -> io::Result<()> {
    let folder = target.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    if let Ok(metadata) = fs::metadata(target) {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}

pub(crate) fn read_if_there(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Ok(text) => Ok(Some(text)),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(Error::io("read", path, cause)),
    }
}
