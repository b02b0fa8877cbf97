//! Keeps the copies that hold what the database does not, since they may be the only record left.
//!
//! Copies are of another history when they bear another project's id, as after `forget`, with a new estate or in a
//! copy of the repository, or when a backup has been restored since they were written.

use std::path::{Path, PathBuf};
use std::{fs, io};

use watchbill_core::model::project::Project;
use watchbill_core::{Error, Result};

use super::Copy;
use crate::db::store::{Db, Tx};
use crate::{db::open::stamp, projects::project::ID_FILE, sys::files};

const FOLDER: &str = "earlier";
/// Names the last restore, both in the database and beside the copies.
const RESTORED: &str = "restored";
const LISTS: &str = "COORD";
const OTHERS: [&str; 3] = ["briefs", "handoffs", "spend"];

pub(crate) fn note_restore(tx: &Tx) -> Result<()> {
    tx.set(RESTORED, &crate::new_id::<String>())
}

/// A list with no lines never takes the place of one that has some.
pub(super) fn would_empty((name, content): &Copy, there: &[u8]) -> bool {
    name.starts_with(LISTS) && lines(content.as_bytes()) == 0 && lines(there) > 0
}

/// One dated folder in `.watchbill/earlier`, which is made when it is first needed.
pub struct Earlier<'a> {
    project: &'a Project,
    folder: Option<PathBuf>,
}

impl<'a> Earlier<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self { project, folder: None }
    }

    pub fn into_folder(self) -> Option<PathBuf> {
        self.folder
    }

    /// Moves away each copy of another history that `current` does not carry on.
    pub fn clear_other_history(
        &mut self,
        db: &Db,
        current: impl FnOnce() -> Result<Vec<Copy>>,
    ) -> Result<()> {
        let project = self.project;
        let marks = [(RESTORED, db.get::<String>(RESTORED)?), (ID_FILE, Some(project.id.to_string()))];
        let marked = |name| files::read_edited(&project.file(name)).ok().flatten();
        if marks.iter().all(|(name, mark)| marked(name).as_deref().map(str::trim) == mark.as_deref()) {
            return Ok(());
        }
        let current = current()?;
        for name in present(project) {
            let (path, new) = (project.file(&name), current.iter().find(|(new, _)| *new == name));
            let Some(there) = read(&path)? else { continue };
            if new.is_some_and(|(_, content)| content.as_bytes().starts_with(&there)) {
                continue;
            }
            if !name.starts_with(LISTS) || lines(&there) > 0 || volume(&there).is_none() {
                self.keep(&name, &there)?;
            }
            if !new.is_some_and(|new| would_empty(new, &there)) {
                remove(&path)?;
            }
        }
        // Last, so that a crash before this has the rest moved by the next writer.
        marks.iter().try_for_each(|(name, mark)| match mark {
            Some(mark) => files::replace(&project.file(name), &format!("{mark}\n")),
            None => remove(&project.file(name)),
        })
    }

    /// A volume only grows, so one that is about to shrink has lines that the database has lost.
    pub fn keep_if_longer(&mut self, (name, content): &Copy) -> Result<()> {
        if !name.starts_with(LISTS) {
            return Ok(());
        }
        let Some(there) = read(&self.project.file(name))? else { return Ok(()) };
        let length = |list: &[u8]| (volume(list), lines(list));
        if length(&there) > length(content.as_bytes()) { self.keep(name, &there) } else { Ok(()) }
    }

    fn keep(&mut self, name: &str, content: &[u8]) -> Result<()> {
        let all = self.project.file(FOLDER);
        let is_kept = |folder: &String| fs::read(all.join(folder).join(name)).is_ok_and(|it| it == content);
        if names_in(&all).any(|it| is_kept(&it)) {
            return Ok(());
        }
        let path = self.folder.get_or_insert_with(|| all.join(stamp(crate::now()))).join(name);
        let write = || {
            fs::create_dir_all(path.parent().unwrap_or(&all))?;
            let mut file = tempfile::NamedTempFile::new_in(&all)?;
            io::Write::write_all(&mut file, content)?;
            file.as_file().sync_all()?;
            file.persist_noclobber(&path).map(drop).map_err(|failure| failure.error)
        };
        write().map_err(|cause| Error::io("write", &path, cause))
    }
}

/// The names of the copies that are there.
fn present(project: &Project) -> Vec<String> {
    let lists = names_in(&project.file("")).filter(|name| name.starts_with(LISTS));
    // A cloned repository could link a folder anywhere.
    let folders = OTHERS.into_iter().filter(|folder| !project.file(folder).is_symlink());
    let others = folders.flat_map(|it| names_in(&project.file(it)).map(move |name| format!("{it}/{name}")));
    lists.chain(others).filter(|name| name.ends_with(".md")).collect()
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok())
}

/// `None` unless it is a plain file.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    if !path.symlink_metadata().is_ok_and(|it| it.is_file()) {
        return Ok(None);
    }
    fs::read(path).map(Some).map_err(|cause| Error::io("read", path, cause))
}

fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(Error::io("move", path, cause)),
        _ => Ok(()),
    }
}

fn lines(list: &[u8]) -> usize {
    list.split(|byte| *byte == b'\n').filter(|line| line.starts_with(b"- ")).count()
}

/// The number in a list's heading.
fn volume(list: &[u8]) -> Option<u32> {
    let heading = str::from_utf8(list.split(|byte| *byte == b'\n').next()?).ok()?;
    heading.split_once(", volume ")?.1.split_once('.')?.0.parse().ok()
}
