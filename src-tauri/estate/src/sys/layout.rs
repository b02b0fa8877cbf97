//! Where things are on this machine, read from the environment once.

use std::path::{Path, PathBuf};
use std::{collections::BTreeMap, env, process::Command};

use watchbill_core::model::{hook::HookEvent, policy::Policy};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::Place;
use watchbill_harness::install::{DATA_HOME, Program, UserFolders, quote};
use watchbill_harness::{Quirk, adapter, has_quirk, stored};

use crate::sys::{locate, run, sqlite};

const PROGRAM: &str = "watchbill";
/// Names a stage's home to a process that is started from it.
pub(super) const STAGE: &str = "WATCHBILL_STAGE";

#[derive(Debug, Clone)]
pub struct Layout {
    /// The folder that holds the database.
    pub estate: PathBuf,
    pub user: UserFolders,
    /// `WATCHBILL_HOME` chose the folder, so hooks must be told of it.
    pub is_moved: bool,
    /// Its agents are scripted, so no harness is ever started.
    pub is_stage: bool,
}

impl Layout {
    pub fn from_environment() -> Result<Self> {
        stored::OPEN.get_or_init(|| sqlite::open);
        let folder = |name| env::var_os(name).and_then(|path| std::path::absolute(path).ok());
        let homeless = || Code::Invalid.because("There is no home folder.", "Set HOME, then try again.");
        let moved = folder("WATCHBILL_HOME");
        Ok(Self {
            is_moved: moved.is_some(),
            is_stage: false,
            estate: moved.or_else(|| Some(dirs::data_dir()?.join("watchbill"))).ok_or_else(homeless)?,
            user: UserFolders {
                home: dirs::home_dir().ok_or_else(homeless)?,
                moved: watchbill_harness::all()
                    .filter_map(|it| adapter(it).home_variable)
                    .chain([DATA_HOME])
                    .filter_map(|name| Some((name, folder(name)?)))
                    .collect(),
            },
        })
    }

    /// For a process that Watchbill has started. One that the demo started must launch no real agent either.
    pub fn of_detached() -> Result<Self> {
        let staged = |home: std::ffi::OsString| Ok(Self { is_stage: true, ..Self::scratch(home.as_ref()) });
        env::var_os(STAGE).map_or_else(Self::from_environment, staged)
    }

    /// A layout wholly inside `folder`, which shares nothing with the user's own.
    pub fn scratch(folder: &Path) -> Self {
        stored::OPEN.get_or_init(|| sqlite::open);
        let user = UserFolders { home: folder.to_owned(), moved: BTreeMap::new() };
        Self { estate: folder.join("estate"), user, is_moved: true, is_stage: false }
    }

    pub fn database(&self) -> PathBuf {
        self.estate.join("estate.db")
    }

    /// Where worktrees go. It is not in the estate, where no session may write, nor in a cache, which any may delete.
    pub fn worktrees(&self) -> PathBuf {
        let data = self.estate.parent().filter(|_| !self.is_moved);
        let data = data.map_or_else(|| self.user.home.join(".local/share"), Path::to_owned);
        locate::resolve(&data.join("watchbill-worktrees"))
    }

    /// Tells this estate from the user's others, however its folder is spelled.
    pub fn fingerprint(&self) -> String {
        let folder = locate::resolve(&self.estate);
        watchbill_core::base::id::Digest::of(folder.as_os_str().as_encoded_bytes()).as_str()[..12].to_owned()
    }

    /// The command-line program.
    pub fn program(&self) -> Result<Program> {
        Ok(Program { path: lasting_path(PROGRAM)?, estate: self.is_moved.then(|| self.estate.clone()) })
    }

    /// What a session types to run the command-line program.
    pub(crate) fn command(&self) -> String {
        match self.program() {
            Ok(program) if which::which(PROGRAM).ok().as_ref() != Some(&program.path) => quote(&program.path),
            _ => PROGRAM.to_owned(),
        }
    }

    /// A shell as the user's harness would start one, which knows nothing of where the estate is.
    pub(crate) fn shell(&self) -> Command {
        let mut shell = run::shell_in(Path::new("/"));
        shell.env("HOME", &self.user.home).env_remove("WATCHBILL_HOME");
        shell
    }

    /// What no session may alter.
    pub(crate) fn protected(&self) -> Vec<PathBuf> {
        let settings = watchbill_harness::all().map(|harness| (adapter(harness).hook_settings)(&self.user));
        let switches = watchbill_harness::all().flat_map(|it| (adapter(it).hook_switches)(&self.user));
        settings.chain(switches).chain([self.estate.clone()]).collect()
    }

    /// What the command gate needs to know of a command run in `cwd`.
    pub fn place(&self, cwd: &Path, policy: &Policy) -> Place {
        Place {
            cwd: cwd.to_owned(),
            cwd_is_certain: true,
            hides_input: false,
            home: self.user.home.clone(),
            protected: self.protected(),
            agents: watchbill_harness::agents(),
            largest_saved: policy.undo.bytes(),
            session_began: None,
            protected_branches: policy.branches.protected.iter().map(ToString::to_string).collect(),
            project_rules: policy.rules.clone(),
        }
    }

    /// The same, for a command that a hook announces.
    pub(crate) fn place_of(&self, event: &HookEvent, policy: &Policy) -> Place {
        Place {
            cwd_is_certain: !has_quirk(event.harness, Quirk::HidesFolder),
            hides_input: has_quirk(event.harness, Quirk::HidesInput),
            ..self.place(&event.cwd, policy)
        }
    }

    /// A harness has named a session in this process's environment.
    pub(crate) fn is_in_session(&self) -> bool {
        watchbill_harness::all()
            .filter_map(|it| adapter(it).session_variable)
            .any(|it| env::var_os(it).is_some_and(|thread| !thread.is_empty()))
    }

    /// Puts a failure to write down to the harness's sandbox, where that is the cause.
    pub fn blame_sandbox(&self, error: Error) -> Error {
        let is_barred = || rustix::fs::access(&self.estate, rustix::fs::Access::WRITE_OK).is_err();
        if !matches!(error.code, Code::ReadOnly | Code::Full | Code::Io)
            || !self.is_in_session()
            || !is_barred()
        {
            return error;
        }
        Code::ReadOnly.because(
            format!(
                "This shell's sandbox makes {} read-only, so nothing was stored.",
                self.short(&self.estate)
            ),
            "Use the watchbill MCP tools instead, which run outside it: log, record, packet, task, handoff, \
             publish, peers, consult and message.",
        )
    }

    /// A path as a person would write it, with `~` for the home folder.
    pub fn short(&self, path: &Path) -> String {
        watchbill_core::base::text::one_line(&match path.strip_prefix(&self.user.home) {
            Ok(rest) => format!("~/{}", rest.display()),
            Err(_) => path.display().to_string(),
        })
    }

    /// The reverse of `short`, for a path typed where no shell reads it.
    pub fn expand(&self, path: &Path) -> PathBuf {
        path.strip_prefix("~").map_or_else(|_| path.to_owned(), |rest| self.user.home.join(rest))
    }
}

/// One of the two programs, which lie side by side. A link to it on `PATH` is preferred, since a package manager
/// keeps that name and moves what it points to.
pub fn lasting_path(program: &str) -> Result<PathBuf> {
    let beside = env::current_exe().map_err(Error::internal)?.with_file_name(program);
    let real = beside.canonicalize().map_err(|cause| Error::io("find", &beside, cause))?;
    let linked = which::which(program).ok().filter(|it| it.canonicalize().is_ok_and(|path| path == real));
    Ok(linked.unwrap_or(real))
}
