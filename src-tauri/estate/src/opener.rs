//! Opens a checkout in the owner's editor, terminal or file manager.

use std::{
    env,
    ffi::OsString,
    os::unix::{fs::FileExt, process::CommandExt},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde::Serialize;
use specta::Type;
use watchbill_core::{
    Code, Error, Result,
    event::Topic,
    limits,
    opener::{self, CheckoutOf, Environment, Opener, OpenerCommands, Programs},
    session::Harness,
    text,
};
use watchbill_harness::adapter;

use crate::{Estate, registry, store::Keep, task, window::Window, worktree};

const COMMANDS: &str = "opener_commands";
/// A program that has not failed by now is taken to have opened.
const FIRST_MOMENT: Duration = Duration::from_secs(1);
const LAST_WORDS: usize = 300;

#[derive(Debug, Serialize, Type)]
pub struct OpenerSettings {
    pub chosen: OpenerCommands,
    /// What is used where nothing is chosen. Empty if nothing is found.
    pub found: OpenerCommands,
}

impl Estate {
    pub fn opener_settings(&self) -> Result<OpenerSettings> {
        let mut programs = self.programs()?;
        let chosen = std::mem::take(&mut programs.chosen);
        let line = |words: Result<Vec<String>>| words.map(|words| words.join(" ")).unwrap_or_default();
        let found = OpenerCommands { editor: line(programs.editor()), terminal: line(programs.terminal()) };
        Ok(OpenerSettings { chosen, found })
    }

    pub fn set_opener_commands(&self, _: &Window, typed: &OpenerCommands) -> Result<()> {
        let programs = self.programs()?;
        let checked = |what, command: &str| match command.trim() {
            "" => Ok(String::new()),
            command => programs.installed(what, command).map(|_| command.to_owned()),
        };
        let chosen = OpenerCommands {
            editor: checked("editor", &typed.editor)?,
            terminal: checked("terminal", &typed.terminal)?,
        };
        self.db.write(Keep::Fact, |tx| {
            tx.set(COMMANDS, &chosen)?;
            tx.estate_event(Topic::Projects, "The editor and the terminal were set")
        })
    }

    pub fn open_checkout(&self, _: &Window, checkout: &CheckoutOf, opener: Opener) -> Result<()> {
        let folder = self.folder_of(checkout)?;
        if !folder.is_dir() {
            return Err(Code::NotFound.because(
                format!("The checkout {} is gone.", self.site.short(&folder)),
                "If it was a worktree, its commits are on its branch. If a project has moved, connect it again.",
            ));
        }
        launch(&self.programs()?.opening(opener, &folder)?, &folder)
    }

    fn folder_of(&self, checkout: &CheckoutOf) -> Result<PathBuf> {
        match checkout {
            CheckoutOf::Project { id } => Ok(self.project(id)?.root),
            CheckoutOf::Session { id } => Ok(registry::load(&self.db, id)?.checkout),
            CheckoutOf::Task { project, id } => {
                let last = task::load(&self.db, project, id.as_str())?.attempts.pop();
                last.map(|attempt| attempt.checkout).ok_or_else(|| {
                    Code::NotFound.because(format!("{id} has no checkout yet."), "Delegate it first.")
                })
            }
            CheckoutOf::Worktree { project, id } => {
                let mut paths = worktree::listed(&self.project(project)?)?.into_iter().map(|it| it.path);
                paths.find(|path| worktree::id_of(path) == *id).ok_or_else(|| {
                    Code::NotFound.because("That worktree is gone.", "Its commits are on its branch.")
                })
            }
        }
    }

    pub(crate) fn programs(&self) -> Result<Programs> {
        let environment = environment();
        let (site, path) = (self.site.clone(), environment.get(&OsString::from("PATH")).cloned());
        // Looked for from the root, so that nothing in a checkout can stand in for the owner's program.
        let find = move |name: &str| {
            let found = which::which_in(site.expand(name.as_ref()), path.as_ref(), "/").ok()?;
            Path::new("/").join(found).into_os_string().into_string().ok()
        };
        Ok(Programs { chosen: self.db.get(COMMANDS)?.unwrap_or_default(), environment, find: Box::new(find) })
    }
}

/// With a harness's variable, the owner's own commands would pass for that session's.
fn environment() -> Environment {
    let mut environment = opener::owners_environment(env::vars_os().collect());
    for variable in Harness::ALL.iter().filter_map(|each| adapter(*each).session_variable) {
        environment.remove(&OsString::from(variable));
    }
    environment
}

pub(crate) fn launch(words: &[OsString], folder: &Path) -> Result<()> {
    start(words, folder, FIRST_MOMENT, "Check its command in Settings, under Desktop.").map(drop)
}

/// Starts a program that can outlive the window. Gives what it printed, if it ends within `patience`.
pub(crate) fn start(
    words: &[OsString],
    folder: &Path,
    patience: Duration,
    fix: &str,
) -> Result<Option<String>> {
    let (program, arguments) = words.split_first().ok_or_else(|| Error::internal("an empty command"))?;
    let unstarted = |cause| Error::io("start", program.as_ref(), cause);
    // A pipe would close with the window, and the program's next write would end it.
    let printed = tempfile::tempfile().map_err(unstarted)?;
    let mut command = Command::new(program);
    command.args(arguments).current_dir(folder).env_clear().envs(environment()).env("PWD", folder);
    command.stdout(printed.try_clone().map_err(unstarted)?).stderr(printed.try_clone().map_err(unstarted)?);
    let mut child = command.stdin(Stdio::null()).process_group(0).spawn().map_err(unstarted)?;
    let (ended, has_ended) = mpsc::channel();
    thread::spawn(move || ended.send(child.wait()));
    let Ok(Ok(status)) = has_ended.recv_timeout(patience) else { return Ok(None) };

    let mut bytes = vec![0; limits::OUTPUT];
    let length = printed.read_at(&mut bytes, 0).unwrap_or_default();
    let said = String::from_utf8_lossy(&bytes[..length]);
    if status.success() {
        return Ok(Some(said.into_owned()));
    }
    let last_words = text::one_line(text::end(&said, LAST_WORDS));
    let failure = format!("{} failed ({status}). {last_words}", program.display());
    Err(Code::Io.because(failure.trim_end(), fix))
}
