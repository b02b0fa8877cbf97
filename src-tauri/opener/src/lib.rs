//! The window's ways out: to a checkout in the owner's own programs, to a pull request, and to a session's pane.
//!
//! It is part of the app, and a crate of its own so that its tests need no window.

mod pane;
mod programs;

use std::process::{Command, Stdio};
use std::{env, ffi::OsString, os::unix::fs::FileExt, os::unix::process::CommandExt, path::Path, sync::mpsc};
use std::{thread, time::Duration};

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, limits, text};
use watchbill_core::model::checkout::CheckoutOf;
use watchbill_core::{Code, Error, Result};
use watchbill_estate::{admin::preferences::Preference, api::Client, flows::pull_request::PullRequestView};
use watchbill_harness::adapter;

use self::programs::{Environment, Programs};

pub use self::{
    pane::{Jump, jump_to_pane},
    programs::{Opener, OpenerCommands},
};

/// A program that has not failed by now is taken to have opened.
const FIRST_MOMENT: Duration = Duration::from_secs(1);
const LAST_WORDS: usize = 300;

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct OpenerSettings {
    pub chosen: OpenerCommands,
    /// What is used where nothing is chosen. Empty if nothing is found.
    pub found: OpenerCommands,
}

pub fn opener_settings(client: &Client) -> Result<OpenerSettings> {
    let mut programs = programs(client)?;
    let chosen = std::mem::take(&mut programs.chosen);
    let line = |words: Result<Vec<String>>| words.map(|words| words.join(" ")).unwrap_or_default();
    let found = OpenerCommands { editor: line(programs.editor()), terminal: line(programs.terminal()) };
    Ok(OpenerSettings { chosen, found })
}

pub fn set_opener_commands(client: &Client, typed: &OpenerCommands) -> Result<()> {
    let programs = programs(client)?;
    let checked = |what, command: &str| match command.trim() {
        "" => Ok(String::new()),
        command => programs.installed(what, command).map(|_| command.to_owned()),
    };
    let chosen = OpenerCommands {
        editor: checked("editor", &typed.editor)?,
        terminal: checked("terminal", &typed.terminal)?,
    };
    client.prefer(Preference::Opener, &chosen)
}

pub fn open_checkout(client: &Client, checkout: &CheckoutOf, opener: Opener) -> Result<()> {
    let folder = client.checkout_folder(checkout.clone())?;
    if !folder.is_dir() {
        return Err(Code::NotFound.because(
            format!("The checkout {} is gone.", client.layout().short(&folder)),
            "If it was a worktree, its commits are on its branch. If a project has moved, connect it again.",
        ));
    }
    launch(&programs(client)?.opening(opener, &folder)?, &folder)
}

pub fn show_pull_request(client: &Client, view: PullRequestView) -> Result<()> {
    let unopened = || Code::NotFound.because("The pull request has not been seen on GitHub.", "Look again.");
    // Another host may have said it, and the desktop would open a file or any other program's address too.
    let url =
        view.url.filter(|it| it.starts_with("https://") || it.starts_with("http://")).ok_or_else(unopened)?;
    start(&programs(client)?.browsing(&url)?, Path::new("/"), FIRST_MOMENT, &format!("Go to {url} yourself."))
        .map(drop)
}

fn programs(client: &Client) -> Result<Programs> {
    let environment = environment();
    let (layout, path) = (client.layout().clone(), environment.get(&OsString::from("PATH")).cloned());
    // Looked for from the root, so that nothing in a checkout can stand in for the owner's program.
    let find = move |name: &str| {
        let found = which::which_in(layout.expand(name.as_ref()), path.as_ref(), "/").ok()?;
        Path::new("/").join(found).into_os_string().into_string().ok()
    };
    Ok(Programs { chosen: client.preferred(Preference::Opener)?, environment, find: Box::new(find) })
}

/// With a harness's variable, the owner's own commands would pass for that session's.
fn environment() -> Environment {
    let mut environment = programs::owners_environment(env::vars_os().collect());
    for variable in watchbill_harness::all().filter_map(|each| adapter(each).session_variable) {
        environment.remove(&OsString::from(variable));
    }
    environment
}

fn launch(words: &[OsString], folder: &Path) -> Result<()> {
    start(words, folder, FIRST_MOMENT, "Check its command in Settings, under Desktop.").map(drop)
}

/// Starts a program that can outlive the window. Gives what it printed, if it ends within `patience`.
fn start(words: &[OsString], folder: &Path, patience: Duration, fix: &str) -> Result<Option<String>> {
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
