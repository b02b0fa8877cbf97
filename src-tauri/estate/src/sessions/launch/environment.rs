//! Hands the launcher's environment to the harness.
//!
//! tmux gives every pane the environment that its server was started in, which can be days old. The present one holds
//! keys, so it goes by pipe and through tmux's memory, and is never in a file or on a command line.

use std::{env, ffi::OsString, path::Path};

use watchbill_core::base::id::LaunchId;
use watchbill_core::{Code, Error, Result};

use crate::sys::tmux;

/// These describe the terminal that the harness is in, so tmux's values hold.
const THE_PANES: [&str; 5] = ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "TMUX", "TMUX_PANE"];

type Variables = Vec<(OsString, OsString)>;

/// This process's own, for `tmux::start`.
pub(super) fn packed() -> Result<Vec<u8>> {
    serde_json::to_vec(&env::vars_os().collect::<Variables>()).map_err(Error::internal)
}

/// For the pane's first process.
pub(super) fn collect(estate: &Path, id: &LaunchId) -> Result<Variables> {
    let read = |parcel: Vec<u8>| serde_json::from_slice(&parcel).map_err(|cause| cause.to_string());
    let mut variables: Variables = tmux::collect(estate, id).and_then(read).map_err(|cause| {
        Code::Io.because(
            format!("tmux did not hand over the session's environment: {}.", cause.trim()),
            "Start the session again.",
        )
    })?;
    let is_the_panes = |name: &OsString| THE_PANES.iter().any(|own| name == own);
    variables.retain(|(name, _)| !is_the_panes(name));
    variables.extend(env::vars_os().filter(|(name, _)| is_the_panes(name)));
    Ok(variables)
}
