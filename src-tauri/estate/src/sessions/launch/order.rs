//! What a launch is to run, left in a private file for the pane's first process.
//!
//! tmux reads `;` and `#` in its arguments and limits their size, so a prompt can't go through it as typed. The
//! file is removed as it is read: the prompt is not kept, and the order can be carried out only once.

use std::path::{Path, PathBuf};
use std::{fs, os::unix::process::CommandExt, process::Command};

use serde::{Deserialize, Serialize};
use watchbill_core::base::id::LaunchId;
use watchbill_core::{Error, Result};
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
    let mut harness = Command::new(&order.program);
    match environment::collect(estate, id) {
        Ok(variables) => harness.env_clear().envs(variables),
        Err(error) => return error,
    };
    harness.args(order.arguments).current_dir(&order.folder).env("PWD", &order.folder).envs(order.trust);
    for variable in watchbill_harness::all().filter_map(|each| adapter(each).session_variable) {
        harness.env_remove(variable);
    }
    harness.env_remove(TICKET).envs(order.ticket.iter().map(|id| (TICKET, id.as_str())));
    Error::io("start", &order.program, harness.exec())
}

fn file(estate: &Path, id: &LaunchId) -> PathBuf {
    estate.join(format!("order-{id}.json"))
}
