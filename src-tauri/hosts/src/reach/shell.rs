//! One `sh` on a host. Scripts go in on its input, so the owner's login shell, whichever it is, reads none of them.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, mpsc};
use std::{thread, time::Duration, time::Instant};

use watchbill_core::{Code, Error, Result, base::text, model::host::Host};

use super::{askpass::SOCKET, failure};
use crate::locked;

/// What a banner and the login's files may print.
const NOISE: u64 = 256 * 1024;
const ERRORS_KEPT: usize = 8 * 1024;
const MARK: &str = "watchbill-begins-here";
const LAST_WORDS: Duration = Duration::from_millis(500);

/// It is ended when dropped.
pub struct Shell {
    host: Host,
    pub input: Option<ChildStdin>,
    pub output: BufReader<ChildStdout>,
    process: Ender,
    errors: Arc<Mutex<Errors>>,
    errors_ended: mpsc::Receiver<()>,
}

/// Where its standard error goes.
enum Errors {
    /// Its end.
    Kept(String),
    Passed(fn(&str)),
}

/// Ends a shell from another thread.
#[derive(Clone)]
pub struct Ender(Arc<Mutex<Child>>);

impl Ender {
    pub fn end(&self) {
        let mut child = locked(&self.0);
        child.kill().ok();
        child.wait().ok();
    }
}

impl Shell {
    pub(super) fn start(host: &Host, mut command: Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|cause| {
            Code::NotFound.because(
                format!("`{}` did not start: {cause}.", command.get_program().display()),
                "Install it, or put it on your PATH.",
            )
        })?;
        let (Some(output), Some(mut stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err(Error::internal("a shell has no pipes"));
        };
        let (errors, (ended, errors_ended)) =
            (Arc::new(Mutex::new(Errors::Kept(String::new()))), mpsc::channel());
        let kept = errors.clone();
        thread::spawn(move || {
            let (mut chunk, _ended) = ([0; 4096], ended);
            while let Ok(length @ 1..) = stderr.read(&mut chunk) {
                let more = String::from_utf8_lossy(&chunk[..length]);
                match &mut *locked(&kept) {
                    Errors::Kept(kept) => *kept = text::end(&format!("{kept}{more}"), ERRORS_KEPT).to_owned(),
                    Errors::Passed(pass) => pass(&more),
                }
            }
        });
        let (input, process) = (child.stdin.take(), Ender(Arc::new(Mutex::new(child))));
        Ok(Self { host: host.clone(), input, output: BufReader::new(output), process, errors, errors_ended })
    }

    pub fn ender(&self) -> Ender {
        self.process.clone()
    }

    /// Starts a script, and skips all that was printed before it. Only then may its own input be sent, since a shell
    /// can read past the script's end.
    pub fn begin(&mut self, script: &str) -> Result<()> {
        if let Some(input) = &mut self.input {
            // A command such as `sudo -E` passes on what was set for ssh. If this write fails, the reason is in what it has printed.
            writeln!(input, "{{ cd; unset {SOCKET}; echo; echo {MARK}\n{script}\n}}").ok();
        }
        self.until_mark().map(drop)
    }

    /// Runs a script that reads no input, and gives the lines that it printed.
    pub fn ask(&mut self, script: &str) -> Result<Vec<String>> {
        self.begin(&format!("{script}\necho {MARK}"))?;
        self.until_mark()
    }

    fn until_mark(&mut self) -> Result<Vec<String>> {
        let (mut printed, mut lines) = ((&mut self.output).take(NOISE), Vec::new());
        for line in (&mut printed).split(b'\n').map_while(|line| line.ok()) {
            match String::from_utf8_lossy(&line).trim_end() {
                MARK => return Ok(lines),
                line => lines.push(line.to_owned()),
            }
        }
        let is_endless = printed.limit() == 0;
        Err(if is_endless {
            failure::noisy(&self.host, &lines)
        } else {
            failure::of(&self.host, &self.errors(), &lines)
        })
    }

    /// Why one that had begun has ended.
    pub fn dropped(&self) -> Error {
        failure::dropped(&self.host, &self.errors())
    }

    /// What the login printed is no reason for what happens later.
    pub fn forget_errors(&self) {
        *locked(&self.errors) = Errors::Kept(String::new());
    }

    /// The end of what it has written to its standard error, once it has ended.
    pub fn errors(&self) -> String {
        self.errors_ended.recv_timeout(LAST_WORDS).ok();
        match &*locked(&self.errors) {
            Errors::Kept(kept) => kept.clone(),
            Errors::Passed(_) => String::new(),
        }
    }

    /// Has all that the next script writes there passed on as it comes, and none of the login's noise.
    pub fn pass_errors(&mut self, pass: fn(&str)) -> Result<()> {
        self.ask(&format!("printf {MARK} >&2"))?;
        let is_marked = || matches!(&*locked(&self.errors), Errors::Kept(kept) if kept.contains(MARK));
        let began = Instant::now();
        while !is_marked() && began.elapsed() < LAST_WORDS {
            thread::sleep(Duration::from_millis(1));
        }
        *locked(&self.errors) = Errors::Passed(pass);
        Ok(())
    }

    /// For one whose output has ended.
    pub fn status(&self) -> Option<ExitStatus> {
        loop {
            if let Some(status) = locked(&self.process.0).try_wait().ok()? {
                return Some(status);
            }
            thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.process.end();
    }
}
