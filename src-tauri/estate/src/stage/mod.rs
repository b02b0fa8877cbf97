//! A scratch home, estate and repositories, where scripted agents go through the real hooks.

mod agent;
pub mod demo;
mod player;
mod transcript;

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tempfile::TempDir;
use watchbill_core::{Code, Error, Result, session::Harness};

pub use self::{agent::Agent, player::play};
use crate::{Estate, Site, files, locate};

/// Removed, with all that is in it, when dropped.
pub struct Stage {
    site: Site,
    _folder: TempDir,
}

impl Stage {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("watchbill-stage-");
        let folder = folder.map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
        Ok(Self {
            site: Site { is_stage: true, ..Site::scratch(&locate::resolve(folder.path())) },
            _folder: folder,
        })
    }

    pub fn site(&self) -> &Site {
        &self.site
    }

    /// A connected repository with one commit, which is pushed to a bare remote beside it.
    pub fn project(&self, name: &str, content: &[(&str, &str)]) -> Result<PathBuf> {
        let root = self.site.user.home.join("code").join(name);
        for (file, text) in content {
            files::replace(&root.join(file), text)?;
        }
        let script = format!(
            "git init -q -b main && git add -A && git commit -qm 'Start the {name}' \
             && git init -q --bare ../{name}.git && git remote add origin \"$PWD.git\" \
             && git push -qu origin main"
        );
        shell(&self.site, &root, &script)?;
        Estate::open(self.site.clone())?.connect(&root, &[Harness::Claude])?;
        Ok(root)
    }

    /// A new worktree of the repository at `root`, on a new branch.
    pub fn worktree(&self, root: &Path, branch: &str) -> Result<PathBuf> {
        let path = format!("../wt/{branch}");
        shell(&self.site, root, &format!("git worktree add -q -b {branch} {path}"))?;
        Ok(locate::resolve(&root.join(path)))
    }
}

/// A command that sees nothing of the user's environment but `PATH`.
fn sealed(site: &Site, program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command.env("HOME", &site.user.home).env("WATCHBILL_HOME", &site.estate).env("GIT_CONFIG_NOSYSTEM", "1");
    for part in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{part}_NAME"), "Scripted agent")
            .env(format!("GIT_{part}_EMAIL"), "agent@example.com");
    }
    command
}

fn shell(site: &Site, folder: &Path, script: &str) -> Result<()> {
    let output = sealed(site, "sh", folder).args(["-c", script]).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| Error::io("run a shell in", folder, cause))?;
    if output.status.success() {
        return Ok(());
    }
    Err(Code::Io.because(
        format!(
            "`{script}` failed in a scratch repository: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ),
        "Check that git is installed, and that the temporary folder has room.",
    ))
}
