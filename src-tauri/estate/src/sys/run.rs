//! Runs a shell command with a time limit, and ends all that it started.

use std::io::{self, Read};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{collections::VecDeque, thread};

use rustix::process::{Pid, Signal, kill_process_group};
use watchbill_core::base::limits;
use watchbill_core::model::completion::Exit;
use watchbill_gate::secret;

/// Leaves a watchdog in the command's process group, reading a pipe that only Watchbill holds open. If Watchbill
/// is killed, as a hook is on Esc, the pipe closes and the watchdog ends the group. It also keeps the group's id
/// from being reused before Watchbill signals it.
const WRAPPER: &str = r#"exec 3<&0 </dev/null
( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & )
exec sh -c "$1" 3<&-"#;
/// How long output is waited for once the group has ended. A process that left the group can hold the pipe.
const DRAIN: Duration = Duration::from_millis(500);
const LOOK_EVERY: Duration = Duration::from_millis(300);
const SHOWN_WHILE_RUNNING: usize = 32 * 1024;

pub struct Ran {
    pub exit: Exit,
    /// Standard output and error together, masked. Past the limit, the head and the tail.
    pub output: String,
}

/// `shell` is a command for `sh`, with its folder and environment set and no arguments yet.
pub(crate) fn within(shell: Command, script: &str, limit: Duration) -> Ran {
    watched(shell, script, limit, |_| {})
}

/// `show` gets the output so far, a few times a second while it grows.
pub(crate) fn watched(shell: Command, script: &str, limit: Duration, show: impl Fn(&str)) -> Ran {
    let kept = Arc::new(Mutex::new(Kept::default()));
    let exit =
        run(shell, script, limit, &kept, show).unwrap_or_else(|cause| Exit::NotStarted(cause.to_string()));
    Ran { exit, output: text_of(&kept) }
}

fn text_of(kept: &Mutex<Kept>) -> String {
    let text = kept.lock().unwrap_or_else(PoisonError::into_inner).text();
    secret::mask(&text)
}

pub(crate) fn shell_in(folder: &std::path::Path) -> Command {
    let mut shell = Command::new("sh");
    shell.current_dir(folder);
    shell
}

fn run(
    mut shell: Command,
    script: &str,
    limit: Duration,
    kept: &Arc<Mutex<Kept>>,
    show: impl Fn(&str),
) -> io::Result<Exit> {
    let (mut reader, writer) = io::pipe()?;
    shell.args(["-c", WRAPPER, "sh", script]).process_group(0);
    let mut child = shell.stdin(Stdio::piped()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The command holds its copies of the pipe's writing end until it is dropped.
    drop(shell);
    let (_lifeline, group) = (child.stdin.take(), Pid::from_child(&child));

    let (drained, has_drained) = mpsc::channel::<()>();
    let keeper = kept.clone();
    thread::spawn(move || {
        let mut chunk = [0; 16 * 1024];
        while let Ok(length @ 1..) = reader.read(&mut chunk) {
            keeper.lock().unwrap_or_else(PoisonError::into_inner).push(&chunk[..length]);
        }
        drop(drained);
    });
    let (exited, has_exited) = mpsc::channel();
    thread::spawn(move || exited.send(child.wait()));

    let (deadline, mut shown) = (Instant::now() + limit, 0);
    let exit = loop {
        let status =
            has_exited.recv_timeout(LOOK_EVERY.min(deadline.saturating_duration_since(Instant::now())));
        let printed = kept.lock().unwrap_or_else(PoisonError::into_inner).bytes();
        match status {
            Ok(status) => {
                break status
                    .map(|it| it.code().map_or(Exit::Signal(it.signal().unwrap_or_default()), Exit::Status));
            }
            Err(_) if printed > limits::FLOOD => break Ok(Exit::Flooded),
            Err(_) if Instant::now() >= deadline => break Ok(Exit::TimedOut),
            Err(_) if printed > std::mem::replace(&mut shown, printed) => {
                show(&secret::mask(&kept.lock().unwrap_or_else(PoisonError::into_inner).end()))
            }
            Err(_) => {}
        }
    };
    kill_process_group(group, Signal::KILL).ok();
    has_drained.recv_timeout(DRAIN).ok();
    exit
}

#[derive(Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    left_out: usize,
}

impl Kept {
    const HALF: usize = limits::OUTPUT / 2 - 64;

    fn push(&mut self, bytes: &[u8]) {
        let (first, rest) = bytes.split_at(bytes.len().min(Self::HALF - self.head.len()));
        self.head.extend(first);
        self.tail.extend(rest);
        let excess = self.tail.len().saturating_sub(Self::HALF);
        self.tail.drain(..excess);
        self.left_out += excess;
    }

    fn bytes(&self) -> usize {
        self.head.len() + self.left_out + self.tail.len()
    }

    fn end(&mut self) -> String {
        watchbill_core::base::text::end(&self.text(), SHOWN_WHILE_RUNNING).to_owned()
    }

    fn text(&mut self) -> String {
        let gap =
            if self.left_out > 0 { format!("\n[{} bytes left out]\n", self.left_out) } else { String::new() };
        String::from_utf8_lossy(&[&self.head, gap.as_bytes(), self.tail.make_contiguous()].concat())
            .into_owned()
    }
}
