//! Making a checkout: a worktree that lasts, or a scratch one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use watchbill_core::model::{event::Topic, project::Project};
use watchbill_core::{Code, Error, Result};

use super::{NAME_BYTES, inside, is_taken, listed, outside, setup, submodules};
use crate::sys::{files, git, locate};
use crate::{Estate, db::store::Keep};

/// A new worktree on a new branch of the same name, from the HEAD of `from`, set up for work.
pub fn add_worktree(estate: &Estate, project: &Project, name: &str, from: &Path) -> Result<PathBuf> {
    add_in(&outside(estate, project), estate, project, name.trim(), from)
}

/// For a session that is running already, whose harness lets it write only beneath the folder that it started in.
pub(crate) fn add_worktree_inside(
    estate: &Estate,
    project: &Project,
    name: &str,
    from: &Path,
) -> Result<PathBuf> {
    // The folder's .gitignore must be there, or the new worktree would show as untracked.
    estate.outdate_copies(&project.id);
    add_in(&inside(project), estate, project, name, from)
}

fn add_in(folder: &Path, estate: &Estate, project: &Project, name: &str, from: &Path) -> Result<PathBuf> {
    let mut progress = Progress::take(estate, project, name)?;
    let start = git::head(from).commit.filter(|_| project.is_git).ok_or_else(|| {
        Code::Unsupported.because("A worktree needs a repository with a commit.", "Make a first commit.")
    })?;
    if progress.stage == Stage::AtRest && is_taken(project, name) {
        return Err(Code::Refused.because(
            format!("There is already a worktree or branch named {name}."),
            "Choose another name.",
        ));
    }
    finish(estate, project, &mut progress, name, &folder.join(name), &start)
}

/// The worktree and the branch `name`, set up for work. A new branch begins at `start`, and one that is there is never
/// moved. Called again, even after a kill, it finishes that same worktree.
pub fn ready_worktree(estate: &Estate, project: &Project, name: &str, start: &str) -> Result<PathBuf> {
    let mut progress = Progress::take(estate, project, name)?;
    let path = super::place_of(estate, project, name);
    if progress.stage != Stage::CheckingOut {
        let places = [path.clone(), inside(project).join(name)];
        match listed(project)?.into_iter().map(|it| it.path).find(|it| places.contains(it)) {
            Some(gone) if !gone.exists() => drop(super::remove(estate, project, &gone)?),
            Some(there) if progress.stage == Stage::AtRest => return Ok(there),
            _ => {}
        }
    }
    finish(estate, project, &mut progress, name, &path, start)
}

fn finish(
    estate: &Estate,
    project: &Project,
    progress: &mut Progress,
    name: &str,
    path: &Path,
    start: &str,
) -> Result<PathBuf> {
    let set_up = || setup::set_up(estate, project, path);
    if progress.stage == Stage::SettingUp && path.exists() {
        // It has lain there whole, so somebody may have begun to work in it. It stays, whatever comes of this.
        set_up()?;
    } else {
        let (root, branch) = (&project.root, format!("refs/heads/{name}"));
        if progress.stage == Stage::CheckingOut {
            clear_away(root, path, &branch);
        } else if path.symlink_metadata().is_ok() {
            return Err(Code::Refused.because(
                format!("{} is there already, and is no worktree of {}.", path.display(), project.name),
                "Move it away, and try again.",
            ));
        }
        let commit =
            git::act(root, &["rev-parse", "--verify", "--end-of-options", &format!("{start}^{{commit}}")])?;
        let is_new = git::ask(root, &["show-ref", "--verify", "--quiet", &branch])?.is_none();
        progress.reach(Stage::CheckingOut)?;
        let mut make = || {
            if is_new {
                git::act(root, &["branch", "--no-track", name, &commit])?;
            }
            check_out(project, path, On::Branch(name))?;
            submodules::fill(estate, project, path)?;
            progress.reach(Stage::SettingUp).and_then(|()| set_up())
        };
        if let Err(error) = make() {
            // Nobody has worked there, so taking it away loses nothing, and frees the name for another try.
            clear_away(root, path, &branch);
            if is_new {
                git::act(root, &["update-ref", "-d", &branch, &commit]).ok();
            }
            return progress.reach(Stage::AtRest).and(Err(error));
        }
    }
    progress.reach(Stage::AtRest)?;
    estate.db.write(Keep::Fact, |tx| {
        tx.event(Topic::Worktrees, &project.id, None, &format!("Made the worktree {name}"))
    })?;
    Ok(path.to_owned())
}

pub(crate) enum On<'a> {
    /// As sparse as the main checkout is.
    Branch(&'a str),
    /// Whole, or a verifier would not meet the tests that a sparse checkout leaves out.
    Commit(&'a str),
}

/// Every checkout that Watchbill makes is made here. It has the repository's files, and is yet to be set up.
pub(crate) fn check_out(project: &Project, path: &Path, on: On) -> Result<()> {
    let (settings, how, what): (&[&str], &[&str], _) = match on {
        On::Branch(name) => (&[], &[], name),
        On::Commit(id) => (&["-c", "core.sparseCheckout=false"], &["--detach"], id),
    };
    let add = ["worktree", "add", "--quiet", "--no-checkout"];
    git::act(&project.root, &[settings, &add, how, &["--", &path.to_string_lossy(), what]].concat())?;
    git::lend_keys(&project.root, path)?;
    git::act(path, &[settings, &["reset", "--quiet", "--hard", "--no-recurse-submodules"]].concat()).map(drop)
}

/// By hand, since git refuses every `worktree` command over what a killed one can leave.
fn clear_away(root: &Path, path: &Path, branch: &str) {
    fs::remove_dir_all(path).ok();
    let Some(common) = locate::common_directory(root) else { return };
    fs::remove_file(common.join(format!("{branch}.lock"))).ok();
    for record in common.join("worktrees").read_dir().into_iter().flatten().flatten().map(|it| it.path()) {
        let is_its = match fs::read_to_string(record.join("gitdir")).unwrap_or_default().trim_end() {
            "" => record.file_name() == path.file_name(),
            link => locate::resolve(&record.join(link)) == path.join(".git"),
        };
        if is_its {
            fs::remove_dir_all(record).ok();
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// Not begun, or finished.
    AtRest,
    CheckingOut,
    SettingUp,
}

/// The right to make the worktree of one name. It is a file lock, and the file says how far a killed process had come.
struct Progress {
    path: PathBuf,
    file: File,
    stage: Stage,
}

impl Progress {
    const CHECKING_OUT: &str = "checking out\n";
    const SETTING_UP: &str = "setting up\n";

    fn take(estate: &Estate, project: &Project, name: &str) -> Result<Self> {
        let is_plain = |it: char| it.is_alphanumeric() || it == '-' || it == '_';
        if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) || name.len() > NAME_BYTES
        {
            return Err(Code::Invalid.because(
                format!("\"{name}\" can't name a worktree and its branch."),
                format!(
                    "Use up to {NAME_BYTES} letters, digits, hyphens and underscores, such as login-retry."
                ),
            ));
        }
        let path = estate.layout.estate.join("runs").join(format!("{}-worktree-{name}", project.id));
        let file = files::open_private(&path)?;
        let said = file.lock().and_then(|()| io::read_to_string(&file));
        let stage = match said.map_err(|cause| Error::io("lock", &path, cause))? {
            said if said.ends_with(Self::SETTING_UP) => Stage::SettingUp,
            said if said.is_empty() => Stage::AtRest,
            _ => Stage::CheckingOut,
        };
        Ok(Self { path, file, stage })
    }

    /// Lines are only added until the end, so a kill never leaves a half-made worktree looking finished.
    fn reach(&mut self, stage: Stage) -> Result<()> {
        self.stage = stage;
        let written = match stage {
            Stage::AtRest => self.file.set_len(0),
            Stage::CheckingOut => self.file.write_all(Self::CHECKING_OUT.as_bytes()),
            Stage::SettingUp => self.file.write_all(Self::SETTING_UP.as_bytes()),
        };
        written.and_then(|()| self.file.sync_data()).map_err(|cause| Error::io("write", &self.path, cause))
    }
}
