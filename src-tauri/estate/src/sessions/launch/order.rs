//! What a launch is to run, left in a private file for the pane's first process.
//!
//! tmux reads `;` and `#` in its arguments and limits their size, so a prompt can't go through it as typed. The
//! file is removed as it is read: the prompt is not kept, and the order can be carried out only once.

use std::path::{Path, PathBuf};
use std::{fs, os::unix::process::CommandExt, process::Command};

use serde::{Deserialize, Serialize};
use watchbill_core::base::id::LaunchId;
use watchbill_core::{Code, Error, Result};
use watchbill_harness::{adapter, install::quote};

use super::environment;
use crate::{db::store::json, sys::files};

pub(crate) const TICKET: &str = "WATCHBILL_LAUNCH";

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    /// A variable, and the file that it names, which has the harness trust that folder.
    pub trust: Option<(String, PathBuf)>,
    /// For a harness that picks its own id. Its hooks inherit this, and so name the launch.
    pub ticket: Option<LaunchId>,
    /// For a harness that would run another model in place of one that it does not know.
    pub unchecked_model: Option<String>,
}

impl Order {
    pub fn leave(&self, estate: &Path, id: &LaunchId) -> Result<()> {
        files::replace(&file(estate, id), &json(self)?)
    }

    pub fn as_shell_command(&self) -> String {
        let words = std::iter::once(&*self.program).chain(self.arguments.iter().map(Path::new));
        let ticket = self.ticket.as_ref().map(|id| format!("{TICKET}={id} ")).unwrap_or_default();
        let trust =
            self.trust.as_ref().map(|(name, file)| format!("{name}={} ", quote(file))).unwrap_or_default();
        format!(
            "cd {} && {trust}{ticket}{}",
            quote(&self.folder),
            words.map(quote).collect::<Vec<_>>().join(" ")
        )
    }
}

pub(super) fn is_waiting(estate: &Path, id: &LaunchId) -> bool {
    file(estate, id).exists()
}

pub(super) fn discard(estate: &Path, id: &LaunchId) {
    fs::remove_file(file(estate, id)).ok();
}

/// Becomes the harness. It returns only if that fails.
pub fn carry_out(estate: &Path, id: &LaunchId) -> Error {
    let path = file(estate, id);
    let taken = fs::read(&path).and_then(|bytes| fs::remove_file(&path).map(|()| bytes));
    let order: Order = match taken.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)) {
        Ok(order) => order,
        Err(cause) => return Error::io("read", &path, cause),
    };
    let variables = match environment::collect(estate, id) {
        Ok(variables) => variables,
        Err(error) => return error,
    };
    let program = || {
        let mut program = Command::new(&order.program);
        program.env_clear().envs(variables.clone()).current_dir(&order.folder).env("PWD", &order.folder);
        program
    };
    if let Some(unknown) = order.unchecked_model.as_ref().and_then(|it| unlisted(program(), it)) {
        return unknown;
    }
    let mut harness = program();
    harness.args(&order.arguments).envs(order.trust.clone());
    for variable in watchbill_harness::all().filter_map(|each| adapter(each).session_variable) {
        harness.env_remove(variable);
    }
    harness.env_remove(TICKET).envs(order.ticket.iter().map(|id| (TICKET, id.as_str())));
    Error::io("start", &order.program, harness.exec())
}

/// A harness that can't list its models is left to say why as it starts.
fn unlisted(mut program: Command, model: &str) -> Option<Error> {
    let listing = program.arg("models").output().ok().filter(|it| it.status.success())?;
    let listed = String::from_utf8_lossy(&listing.stdout);
    let name = Path::new(program.get_program()).file_name()?.to_string_lossy();
    let whole = listed.lines().find(|it| it.ends_with(&format!("/{model}")));
    listed.lines().all(|it| it != model).then(|| {
        Code::Invalid.because(
            format!("There is no model \"{model}\", and another would have been used in its place."),
            whole.map_or_else(
                || format!("Name one as `{name} models` lists it: provider/model."),
                |it| format!("Name it with its provider: {it}."),
            ),
        )
    })
}

fn file(estate: &Path, id: &LaunchId) -> PathBuf {
    estate.join(format!("order-{id}.json"))
}
