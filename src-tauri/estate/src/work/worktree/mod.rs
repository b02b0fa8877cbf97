//! Worktrees: where they go, and listing them.

mod adopt;
mod carry;
mod changes;
mod make;
mod products;
mod remove;
mod setup;
mod submodules;
pub(crate) mod work_pack;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use watchbill_core::base::Type;
use watchbill_core::base::id::{Digest, SessionId};
use watchbill_core::model::project::{Head, Observed, Project};
use watchbill_core::{Error, Result};

use crate::sys::git::{self, LIST_WORKTREES, Listed};
use crate::{Estate, sessions::registry, sys::locate};

pub use self::make::{add_worktree, ready_worktree};
pub use self::remove::{Removal, remove, remove_worktree};
pub(crate) use self::{
    adopt::{adopt, adopt_if_new, is_being_set_up},
    carry::{Carried, carry},
    changes::{changes, changes_between},
    make::{On, add_worktree_inside, check_out},
    products::{follow_products, rewritten},
    setup::{furnish, set_up, setup_shell},
    submodules::stranded,
};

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

/// Where the project's worktrees go. Its id keeps apart two projects whose folders have one name.
pub(crate) fn outside(estate: &Estate, project: &Project) -> PathBuf {
    let name: String =
        project.name.chars().filter(|it| it.is_ascii_alphanumeric() || *it == '-').take(30).collect();
    let id = project.id.as_str();
    let folder = format!("{name}-{}", &id[id.floor_char_boundary(id.len().saturating_sub(8))..]);
    estate.layout.worktrees().join(folder.trim_start_matches('-'))
}

/// Where they go for a session that can't leave the main checkout, and where the first release put them all.
pub(crate) fn inside(project: &Project) -> PathBuf {
    locate::resolve(&project.file("wt"))
}

/// The folders' names of the project's worktrees, with any that git has forgotten inside the project.
pub(crate) fn names(project: &Project) -> Vec<String> {
    let left = inside(project).read_dir().into_iter().flatten().flatten().map(|it| it.path());
    let known = listed(project).unwrap_or_default().into_iter().map(|it| it.path);
    let linked = known.filter(|it| *it != project.root && !is_scratch(it));
    left.chain(linked).filter_map(|it| Some(it.file_name()?.to_str()?.to_owned())).collect()
}

/// Where a worktree of that name goes.
pub(crate) fn place_of(estate: &Estate, project: &Project, name: &str) -> PathBuf {
    outside(estate, project).join(name)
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

fn own_directory(checkout: &Path) -> Result<PathBuf> {
    let own = locate::git_directory(checkout).filter(|it| it.is_dir());
    own.ok_or_else(|| Error::io("open", checkout, "it is no checkout"))
}

fn is_taken(project: &Project, name: &str) -> bool {
    names(project).iter().any(|it| it == name)
        || git::run(&project.root, &["show-ref", "--verify", &format!("refs/heads/{name}")]).is_some()
}
