//! Removing a worktree. Its branch stays, and all else that is only there is saved first.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use serde::Serialize;
use specta::Type;
use watchbill_core::{Code, Error, Result, event::Topic, project::Project};

use crate::{Estate, files, git, launch, lease, locate, new_id, registry, store::Keep, window::Window};

/// Ignored folders that a build or an install makes again.
const REBUILT: &[&str] =
    &["node_modules", "target", "__pycache__", ".venv", ".next", ".gradle", ".pytest_cache"];

#[derive(Debug, Serialize, Type)]
pub struct Removal {
    /// The branch that holds its commits.
    pub branch: Option<String>,
    /// A folder in the estate with its uncommitted work, if it had any.
    pub saved: Option<PathBuf>,
}

impl Estate {
    pub fn remove_worktree(&self, _: &Window, project: &Project, path: &Path) -> Result<Removal> {
        self.settle()?;
        let listed = super::listed(project)?;
        let Some((_, branch)) = listed.iter().find(|(each, _)| each == path && *each != project.root) else {
            return Err(Code::Refused.because(
                format!("{} is not a linked worktree.", path.display()),
                "Choose one from the list.",
            ));
        };
        self.must_be_unused(project, path, listed.iter().map(|(each, _)| each))?;
        let name = format!("{}-{}", crate::project::name_of(path), &new_id::<String>()[24..]);
        let mut removal = Removal { branch: branch.clone(), saved: None };
        if branch.is_none() {
            let branch = removal.branch.insert(format!("saved/{}", self.free_worktree_name(project, &name)));
            git::act(&project.root, &["branch", branch, &head_of(project, path)?])?;
        }
        if path.exists() {
            removal.saved = save_work(path, &self.site.estate.join("saved").join(&name))?;
        }
        git::act(&project.root, &["worktree", "remove", "--force", &path.to_string_lossy()])?;
        let saved =
            removal.saved.as_ref().map(|saved| format!("; its uncommitted work is in {}", saved.display()));
        let line = format!("Removed the worktree {}{}", path.display(), saved.unwrap_or_default());
        self.db.write(Keep::Fact, |tx| {
            crate::ledger::note(tx, &project.id, &line)?;
            tx.event(Topic::Worktrees, &project.id, None, &line)
        })?;
        self.refresh_copies(project);
        Ok(removal)
    }

    fn must_be_unused<'a>(
        &self,
        project: &Project,
        path: &Path,
        mut all: impl Iterator<Item = &'a PathBuf>,
    ) -> Result<()> {
        let lease = lease::load(&self.db, &project.id, path)?;
        let live = registry::live_in(&self.db, &project.id)?;
        let user = live
            .iter()
            .find(|it| it.checkout == path || lease.hold_of(&it.id).is_some())
            .map(|it| it.title.clone());
        let is_starting =
            launch::open(&self.db)?.iter().any(|it| it.state.is_pending() && it.checkout == path);
        let nested = all
            .find(|other| *other != path && other.starts_with(path))
            .map(|other| other.display().to_string());
        match user.or(nested).or(is_starting.then(|| "A session that is starting".to_owned())) {
            Some(user) => {
                Err(Code::Refused
                    .because(format!("{user} is in this worktree."), "End or remove that first."))
            }
            None => Ok(()),
        }
    }
}

/// Asked of the repository, which still knows when the worktree's folder has been deleted.
fn head_of(project: &Project, path: &Path) -> Result<String> {
    let list = git::act(&project.root, &["worktree", "list", "--porcelain", "-z"])?;
    let head = list.split("\0\0").find_map(|record| {
        let field = |name| record.split('\0').find_map(|line| line.strip_prefix(name));
        field("HEAD ").filter(|_| field("worktree ").is_some_and(|it| locate::resolve(it.as_ref()) == path))
    });
    head.map(String::from).ok_or_else(|| Error::internal("git lists no HEAD for the worktree"))
}

/// Writes `files.tar` with what no commit holds, and `staged.patch` and `modules.tar` where they apply.
fn save_work(checkout: &Path, into: &Path) -> Result<Option<PathBuf>> {
    let status =
        ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignored=matching"];
    let (status, index) = (
        git::act_raw(checkout, &status, None)?,
        git::act_raw(checkout, &["ls-files", "-z", "--stage", "-v"], None)?,
    );
    let is_rebuilt = |record: &[u8]| {
        record.starts_with(b"!! ")
            && REBUILT.iter().any(|name| {
                record.ends_with(format!("{name}/").as_bytes()) && {
                    matches!(record[record.len() - name.len() - 2], b' ' | b'/')
                }
            })
    };
    let changed = status
        .split(|byte| *byte == 0)
        .filter(|record| !is_rebuilt(record))
        .filter_map(|record| record.get(3..));
    // Status is silent about a file that git is told to assume unchanged, and about a submodule's ignored files.
    let unseen = index
        .split(|byte| *byte == 0)
        .filter(|record| !record.starts_with(b"H ") || record.starts_with(b"H 160000"));
    let unseen = unseen.filter_map(|record| record.splitn(2, |byte| *byte == b'\t').nth(1));
    let exists = |path: &&[u8]| {
        checkout
            .join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path))
            .symlink_metadata()
            .is_ok()
    };
    let paths: Vec<&[u8]> = changed.chain(unseen).filter(exists).collect();

    let staged =
        git::act_raw(checkout, &["diff-index", "--cached", "--patch", "--binary", "HEAD", "--"], None)?;
    let git_folder = PathBuf::from(git::act(checkout, &["rev-parse", "--absolute-git-dir"])?);
    let has_modules = git_folder.join("modules").is_dir();
    if !staged.is_empty() {
        let patch = into.join("staged.patch");
        let mut file = files::open_private(&patch)?;
        file.write_all(&staged)
            .and_then(|()| file.sync_all())
            .map_err(|cause| Error::io("write", &patch, cause))?;
    }
    if has_modules {
        archive(&git_folder, &[b"modules"], &into.join("modules.tar"))?;
    }
    if !paths.is_empty() {
        archive(checkout, &paths, &into.join("files.tar"))?;
    }
    Ok(fs::exists(into).is_ok_and(|exists| exists).then(|| into.to_owned()))
}

fn archive(folder: &Path, paths: &[&[u8]], target: &Path) -> Result<()> {
    let file = files::open_private(target)?;
    let pack = || {
        let mut list = tempfile::NamedTempFile::new()?;
        paths.iter().try_for_each(|path| list.write_all(&[b"./", *path, b"\0"].concat()))?;
        let output = Command::new("tar")
            .current_dir(folder)
            .arg("-cf")
            .arg(target)
            .args(["--null", "-T"])
            .arg(list.path())
            .output()?;
        if output.status.success() {
            file.sync_all()
        } else {
            Err(std::io::Error::other(String::from_utf8_lossy(&output.stderr)))
        }
    };
    pack().map_err(|cause| Error::io("save the worktree's work, so nothing was removed, in", target, cause))
}
