//! Neither a launcher nor ssh runs the user's shell files, and those are what put agent CLIs and toolchains on `PATH`.
#![allow(unsafe_code)]

use std::ffi::{OsStr, OsString};
use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, os::unix::ffi::OsStrExt, os::unix::process::CommandExt, thread};

use rustix::process::{Pid, Signal, kill_process_group, setsid};

/// Has the command line adopt it.
pub const FLAG: &str = "--login";
const TIME_LIMIT: Duration = Duration::from_secs(5);
/// The first zero byte ends whatever the shell's files printed. Bash, zsh and fish read this alike.
const REPORT: &str = r"printf '\0'; exec env -0";
/// These describe the shell that was asked.
const ITS_OWN: [&str; 5] = ["_", "OLDPWD", "PWD", "SHLVL", "TERM"];

/// Takes the login shell's `PATH`, and each of its other variables that is not set here.
///
/// # Safety
/// No other thread may be running.
pub unsafe fn adopt_environment() {
    let report = ask_shell()
        .inspect_err(|cause| tracing::warn!("The login shell's PATH is not used: {cause}"))
        .unwrap_or_default();
    for variable in report.split(|byte| *byte == 0).skip(1) {
        let Some(at @ 1..) = variable.iter().position(|byte| *byte == b'=') else { continue };
        let (name, value) = (OsStr::from_bytes(&variable[..at]), OsStr::from_bytes(&variable[at + 1..]));
        let value = match env::var_os(name) {
            Some(inherited) if name == "PATH" => joined(value, &inherited),
            None if ITS_OWN.iter().all(|own| name != *own) => value.to_owned(),
            _ => continue,
        };
        // SAFETY: the caller has started no thread, and neither has `ask_shell`.
        unsafe { env::set_var(name, value) };
    }
}

fn joined(first: &OsStr, rest: &OsStr) -> OsString {
    let mut folders: Vec<_> = env::split_paths(first).collect();
    folders.extend(env::split_paths(rest).filter(|it| env::split_paths(first).all(|known| known != *it)));
    env::join_paths(folders).unwrap_or_else(|_| rest.to_owned())
}

fn ask_shell() -> io::Result<Vec<u8>> {
    // A pipe would be held open by whatever the shell's files leave running, such as ssh-agent.
    let mut output = tempfile::tempfile()?;
    let mut shell = Command::new(env::var_os("SHELL").unwrap_or_else(|| "/bin/sh".into()));
    shell.args(["-i", "-l", "-c", REPORT]).stdin(Stdio::null()).stderr(Stdio::null());
    // SAFETY: this is one system call. It keeps an interactive shell from taking over a terminal.
    unsafe { shell.pre_exec(|| Ok(setsid().map(drop)?)) };
    let (mut child, deadline) = (shell.stdout(output.try_clone()?).spawn()?, Instant::now() + TIME_LIMIT);
    while child.try_wait()?.is_none() {
        if Instant::now() >= deadline {
            kill_process_group(Pid::from_child(&child), Signal::KILL)?;
            return child.wait().and(Err(io::ErrorKind::TimedOut.into()));
        }
        thread::sleep(Duration::from_millis(2));
    }
    let mut report = Vec::new();
    output.rewind()?;
    output.read_to_end(&mut report).map(|_| report)
}
