//! A scratch home, estate and repositories, where scripted agents go through the real hooks.

mod agent;
pub mod demo;
mod drill;
mod player;
mod transcript;
pub use self::{agent::Agent, player::play};

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use watchbill_core::{Code, Error, Result};
use watchbill_estate::sys::{files, locate};
use watchbill_estate::{Estate, Layout, admin::connect};

/// Removed, with all that is in it, when dropped.
pub struct Stage {
    layout: Layout,
    _folder: TempDir,
}

impl Stage {
    pub fn new() -> Result<Self> {
        let folder = TempDir::with_prefix("watchbill-stage-");
        let folder = folder.map_err(|cause| Error::io("make a folder in", &std::env::temp_dir(), cause))?;
        Ok(Self {
            layout: Layout { is_stage: true, ..Layout::scratch(&locate::resolve(folder.path())) },
            _folder: folder,
        })
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A connected repository with one commit, which is pushed to a bare remote beside it.
    pub fn project(&self, name: &str, content: &[(&str, &str)]) -> Result<PathBuf> {
        let root = self.layout.user.home.join("code").join(name);
        for (file, text) in content {
            files::replace(&root.join(file), text)?;
        }
        let script = format!(
            "git init -q -b main && git add -A && git commit -qm 'Start the {name}' \
             && git init -q --bare ../{name}.git && git remote add origin \"$PWD.git\" \
             && git push -qu origin main"
        );
        shell(&self.layout, &root, &script)?;
        connect::connect(&Estate::open(self.layout.clone())?, &root, &[watchbill_harness::claude::ID])?;
        Ok(root)
    }

    /// A new worktree of the repository at `root`, on a new branch.
    pub fn worktree(&self, root: &Path, branch: &str) -> Result<PathBuf> {
        let path = format!("../wt/{branch}");
        shell(&self.layout, root, &format!("git worktree add -q -b {branch} {path}"))?;
        Ok(locate::resolve(&root.join(path)))
    }
}

/// A command that sees nothing of the user's environment but `PATH`.
fn sealed(layout: &Layout, program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
    command
        .env("HOME", &layout.user.home)
        .env("WATCHBILL_HOME", &layout.estate)
        .env("GIT_CONFIG_NOSYSTEM", "1");
    for part in ["AUTHOR", "COMMITTER"] {
        command
            .env(format!("GIT_{part}_NAME"), "Scripted agent")
            .env(format!("GIT_{part}_EMAIL"), "agent@example.com");
    }
    command
}

/// Returns what it printed.
fn shell(layout: &Layout, folder: &Path, script: &str) -> Result<String> {
    let output = sealed(layout, "sh", folder).args(["-c", script]).stdin(Stdio::null()).output();
    let output = output.map_err(|cause| Error::io("run a shell in", folder, cause))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    Err(Code::Io.because(
        format!(
            "`{script}` failed in a scratch repository: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ),
        "Check that git is installed, and that the temporary folder has room.",
    ))
}

pub use self::drill::drill;
