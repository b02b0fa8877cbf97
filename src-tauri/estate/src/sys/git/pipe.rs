//! Git commands that read or write a file, under a deadline.

use std::io::{self, Read, Seek, Write};
use std::time::{Duration, Instant};
use std::{ffi::OsStr, fs::File, os::unix::ffi::OsStrExt, path::Path, thread};

use watchbill_core::base::text;
use watchbill_core::{Error, Result};

/// The fields of what a command with `-z` printed.
pub(crate) fn records(output: &[u8]) -> impl Iterator<Item = &OsStr> {
    output.split(|&byte| byte == 0).filter(|record| !record.is_empty()).map(OsStr::from_bytes)
}

/// Gives git `input`, and returns what it printed in a file that has no name.
pub(crate) fn pipe(dir: &Path, args: &[&str], mut input: impl io::Read, deadline: Instant) -> Result<File> {
    let mut run = || {
        let (mut given, mut printed, mut said) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        io::copy(&mut input, &mut given)?;
        given.flush().and_then(|()| given.rewind())?;
        let mut git = super::command(dir);
        git.args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"]).args(args);
        let mut child = git.stdin(given).stdout(printed.try_clone()?).stderr(said.try_clone()?).spawn()?;
        loop {
            match child.try_wait()? {
                Some(status) if status.success() => return printed.rewind().map(|()| printed),
                Some(_) => {
                    said.rewind()?;
                    return Err(io::Error::other(text::clip(io::read_to_string(said)?.trim(), 500)));
                }
                None if Instant::now() < deadline => thread::sleep(Duration::from_micros(500)),
                None => {
                    child.kill().and_then(|()| child.wait())?;
                    return Err(io::ErrorKind::TimedOut.into());
                }
            }
        }
    };
    run().map_err(|cause| Error::io(&format!("run `git {}` in", args.join(" ")), dir, cause))
}

pub(crate) fn output(dir: &Path, args: &[&str], input: &[u8], deadline: Instant) -> Result<Vec<u8>> {
    let mut printed = Vec::new();
    pipe(dir, args, input, deadline)?.read_to_end(&mut printed).map_err(Error::internal)?;
    Ok(printed)
}
