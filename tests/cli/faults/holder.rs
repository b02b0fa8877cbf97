//! A process that holds the window's lock and presses its buttons, so that it can be killed or frozen.
//!
//! It is this test program run again, since the command line can't open a `Window`.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStderr, Stdio};
use std::{env, path::PathBuf, thread};

use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::base::id::{ApprovalId, Digest, HandoffId};
use watchbill_core::model::{approval::Decision, handoff::Heir, task::Landing};
use watchbill_estate::flows::{decide, settle};
use watchbill_estate::sys::window::Window;
use watchbill_estate::work::{handoff, task};
use watchbill_estate::{Estate, Layout, guard::approval, projects::project, sessions::launch};

use crate::world::{World, program};

const IS_HOLDER: &str = "HOLD_THE_WINDOW";

#[derive(Serialize, Deserialize)]
pub enum Button {
    Decide(ApprovalId, Digest, bool),
    Rotate(HandoffId, Digest),
    /// What the window does each second by itself.
    Sweep,
    Audit,
    Accept,
    Integrate,
}

/// A folder with this program, `watchbill` beside it, and a `claude` that only notes each start in `~/starts`.
pub struct Programs(World);

impl Programs {
    /// Call it first in a test. `None` in the holder's own process, once that has served its time.
    pub fn unless_holder() -> Option<Self> {
        if env::var_os(IS_HOLDER).is_some() {
            serve();
            return None;
        }
        let shelf = World::bare("programs");
        let script = r#"{ ln "$1" tests || cp "$1" tests; } && ln -s "$2" watchbill &&
            printf '#!/bin/sh\necho "$2" >> ~/starts\nexec cat\n' > claude && chmod +x claude"#;
        let mut shell = shelf.command("sh");
        shell.args(["-c", script, "sh"]).arg(env::current_exe().unwrap()).arg(program());
        assert!(shell.output().unwrap().status.success());
        Some(Self(shelf))
    }

    /// Returns once the window is open, or with the reason why it is not.
    pub fn open(&self, world: &World) -> std::result::Result<Holder, String> {
        let folder: &PathBuf = &self.0.repo;
        let mut command = world.command(folder.join("tests").to_str().unwrap());
        command.args(["--exact", thread::current().name().unwrap(), "--nocapture"]);
        command.env(IS_HOLDER, "1").env("PATH", format!("{}:/usr/local/bin:/usr/bin:/bin", folder.display()));
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let mut holder = Holder { answers: BufReader::new(process.stderr.take().unwrap()), process };
        holder.answer().expect("the holder ended").map(|()| holder)
    }
}

/// Dropping it is a SIGKILL.
pub struct Holder {
    pub process: Child,
    answers: BufReader<ChildStderr>,
}

impl Holder {
    pub fn begin(&mut self, button: &Button) {
        let line = serde_json::to_string(button).unwrap() + "\n";
        self.process.stdin.as_mut().unwrap().write_all(line.as_bytes()).unwrap();
    }

    /// `None` if it was killed before it could say.
    pub fn answer(&mut self) -> Option<std::result::Result<(), String>> {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        (!line.is_empty()).then(|| serde_json::from_str(&line).expect(&line))
    }

    pub fn press(&mut self, button: &Button) -> std::result::Result<(), String> {
        self.begin(button);
        self.answer().expect("the holder ended")
    }

    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        self.kill();
    }
}

fn serve() {
    let say = |outcome: Result<()>| {
        let line = serde_json::to_string(&outcome.map_err(|error| error.to_string())).unwrap() + "\n";
        io::stderr().write_all(line.as_bytes()).unwrap();
    };
    let estate = Estate::open(Layout::from_environment().unwrap()).unwrap();
    let window = match Window::open(estate.layout()) {
        Ok(window) => window,
        Err(error) => return say(Err(error)),
    };
    say(approval::owner_is_back(&estate, &window));
    for line in io::stdin().lines() {
        say(press(&estate, &window, serde_json::from_str(&line.unwrap()).unwrap()));
    }
}

fn press(estate: &Estate, window: &Window, button: Button) -> Result<()> {
    let project = project::projects(estate)?.remove(0).id;
    match button {
        Button::Decide(id, digest, approve) => {
            decide::decide(estate, window, &id, &digest, &Decision { approve, words: None }).map(drop)
        }
        Button::Rotate(id, digest) => {
            let heir = Heir::Launch { harness: watchbill_harness::claude::ID, model: None };
            handoff::approve_rotation(estate, window, &id, &digest, &heir).map(drop)
        }
        Button::Sweep => settle::settle(estate).and_then(|()| launch::settle_launches(estate)),
        Button::Audit => task::ask_for_audit(estate, &project, "T-1").map(drop),
        Button::Accept => task::accept_task(estate, window, &project, "T-1", None).map(drop),
        Button::Integrate => task::integrate_task(estate, window, &project, "T-1", Landing::Merge).map(drop),
    }
}

/// Ends the tmux server that a world's launches started.
pub struct Terminals<'a>(pub &'a World);

impl Drop for Terminals<'_> {
    fn drop(&mut self) {
        let socket = self.0.layout().estate.join("tmux.sock");
        self.0.command("tmux").arg("-S").arg(socket).arg("kill-server").output().ok();
    }
}
