//! A scripted agent's process. It is one of its own, so that it can be seen alive and be killed.

use std::io::{self, Write};
use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use serde_json::json;

/// One run of `watchbill` for the agent's process to make.
#[derive(Serialize, Deserialize)]
pub(super) struct Cue {
    pub args: Vec<String>,
    pub stdin: String,
}

/// Runs `watchbill` beneath itself for each line of stdin, and prints what that printed.
pub fn play() -> io::Result<()> {
    // Read once: after an upgrade replaces the file, Linux reports a path that no longer exists.
    let watchbill = std::env::current_exe()?;
    for line in io::stdin().lines() {
        let cue: Cue = serde_json::from_str(&line?)?;
        let mut program = Command::new(&watchbill);
        let mut child = program.args(cue.args).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        child.stdin.take().map(|mut stdin| stdin.write_all(cue.stdin.as_bytes())).transpose()?;
        writeln!(io::stdout(), "{}", json!(String::from_utf8_lossy(&child.wait_with_output()?.stdout)))?;
    }
    Ok(())
}
