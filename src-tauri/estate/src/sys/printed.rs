//! What a program that only looks has to say.

use std::process::{Command, Stdio};
use std::{io::Read, sync::mpsc, thread, time::Duration};

/// `None` if it failed or ran out of time.
pub(crate) fn printed(program: &mut Command, limit: Duration) -> Option<Vec<u8>> {
    let mut child = program.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    let mut stdout = child.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut output = Vec::new();
        sender.send(stdout.read_to_end(&mut output).map(|_| output))
    });
    let output = receiver.recv_timeout(limit);
    if output.is_err() {
        child.kill().ok();
    }
    child.wait().ok()?.success().then_some(output.ok()?.ok()?)
}
