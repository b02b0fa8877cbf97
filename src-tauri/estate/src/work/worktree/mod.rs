//! Worktrees: listing them, and making one.

mod carry;
mod changes;
mod remove;
mod setup;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use specta::Type;
use watchbill_core::base::id::{Digest, SessionId};
use watchbill_core::model::event::Topic;
use watchbill_core::model::project::{Head, Observed, Project};
use watchbill_core::{Code, Result};

use crate::sys::git::{self, LIST_WORKTREES, Listed};
use crate::{Estate, db::store::Keep, sessions::registry, sys::locate};

pub use self::remove::{Removal, remove_worktree};
pub(crate) use self::{
    carry::{Carried, carry},
    changes::{changes, changes_between},
    remove::remove,
    setup::set_up,
};

/// Inside the main checkout, where a harness that trusts the project already lets its sessions work.
const FOLDER: &str = "wt";
/// How the temporary folder around an audit's or an integration's checkout is named.
pub(crate) const SCRATCH: &str = "watchbill-check-";
const NAME_BYTES: usize = 60;

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Worktree {
    pub id: Digest,
    pub path: PathBuf,
    pub is_main: bool,
    pub head: Head,
    pub uncommitted: Observed<u32>,
    /// The live sessions in it.
    pub sessions: Vec<SessionId>,
}

pub(crate) fn id_of(path: &Path) -> Digest {
    Digest::of(path.as_os_str().as_encoded_bytes())
}

pub fn worktrees(estate: &Estate, project: &Project) -> Result<Vec<Worktree>> {
    if !project.is_git {
        return Ok(Vec::new());
    }
    let live = registry::live_in(&estate.db, &project.id)?;
    let described = |path: PathBuf| {
        let state = git::state(project, &path);
        Worktree {
            id: id_of(&path),
            is_main: path == project.root,
            head: state.known().map(|tree| tree.head.clone()).unwrap_or_default(),
            uncommitted: state.known().map(|tree| tree.dirty.len() as u32).into(),
            sessions: live.iter().filter(|it| it.checkout == path).map(|it| it.id.clone()).collect(),
            path,
        }
    };
    Ok(listed(project)?
        .into_iter()
        .map(|it| it.path)
        .filter(|path| !is_scratch(path))
        .map(described)
        .collect())
}

/// A new worktree on a new branch of the same name, from the HEAD of `from`, set up for work.
pub fn add_worktree(estate: &Estate, project: &Project, name: &str, from: &Path) -> Result<PathBuf> {
    let name = name.trim();
    let is_plain = |it: char| it.is_alphanumeric() || it == '-' || it == '_';
    if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) || name.len() > NAME_BYTES {
        return Err(Code::Invalid.because(
            format!("\"{name}\" can't name a worktree and its branch."),
            format!("Use up to {NAME_BYTES} letters, digits, hyphens and underscores, such as login-retry."),
        ));
    }
    if !project.is_git || git::head(from).commit.is_none() {
        return Err(
            Code::Unsupported.because("A worktree needs a repository with a commit.", "Make a first commit.")
        );
    }
    if is_taken(project, name) {
        return Err(Code::Refused.because(
            format!("There is already a worktree or branch named {name}."),
            "Choose another name.",
        ));
    }
    // The folder's .gitignore must be there, or the new worktree would show as untracked.
    estate.outdate_copies(&project.id);
    let path = project.file(FOLDER).join(name);
    git::act(
        from,
        &["worktree", "add", "--quiet", "--no-track", "-b", name, &path.to_string_lossy(), "HEAD"],
    )?;
    let path = locate::resolve(&path);
    if let Err(error) = set_up(estate, project, &path) {
        // Nobody has worked there, so taking it away loses nothing, and frees the name for another try.
        git::act(from, &["worktree", "remove", "--force", &path.to_string_lossy()])?;
        git::act(from, &["branch", "-d", name]).ok();
        return Err(error);
    }
    estate.db.write(Keep::Fact, |tx| {
        tx.event(Topic::Worktrees, &project.id, None, &format!("Made the worktree {name}"))
    })?;
    Ok(path)
}

/// Where a worktree of that name goes.
pub(crate) fn place_of(_: &Estate, project: &Project, name: &str) -> PathBuf {
    project.file(FOLDER).join(name)
}

/// Makes the worktree and branch `name` at `start`, or finishes one that was begun.
pub(crate) fn ready_worktree(estate: &Estate, project: &Project, name: &str, start: &str) -> Result<PathBuf> {
    let path = place_of(estate, project, name);
    estate.outdate_copies(&project.id);
    if !path.exists() {
        git::act(
            &project.root,
            &["worktree", "add", "--quiet", "--no-track", "-B", name, &path.to_string_lossy(), start],
        )?;
    }
    let path = locate::resolve(&path);
    set_up(estate, project, &path).map(|()| path)
}

/// A name like `label` that no worktree or branch has.
pub(crate) fn free_worktree_name(project: &Project, label: &str) -> String {
    let label = label.rsplit('|').next().unwrap_or(label).to_lowercase();
    let words: Vec<&str> =
        label.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let stem = match words[..] {
        [] => "work".to_owned(),
        // A branch of that name would pass for the trunk.
        [trunk @ ("main" | "master" | "trunk" | "develop")] => format!("{trunk}-work"),
        _ => words.join("-"),
    };
    let stem = &stem[..stem.floor_char_boundary(NAME_BYTES - 10)];
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !is_taken(project, name)).unwrap_or_default()
}

pub(crate) fn listed(project: &Project) -> Result<Vec<Listed>> {
    Ok(git::worktrees_in(&git::act_raw(&project.root, LIST_WORKTREES, None)?))
}

pub(crate) fn is_scratch(checkout: &Path) -> bool {
    checkout
        .parent()
        .and_then(Path::file_name)
        .is_some_and(|name| name.to_string_lossy().starts_with(SCRATCH))
}

fn is_taken(project: &Project, name: &str) -> bool {
    project.file(FOLDER).join(name).exists()
        || git::run(&project.root, &["show-ref", "--verify", &format!("refs/heads/{name}")]).is_some()
}
