//! Opening a checkout, with a script that records its call as the editor, and jumping to a pane of a real tmux.

use std::{env, fs, os::unix::fs::PermissionsExt, path::PathBuf, process::Child};

use serde_json::json;
use watchbill_core::base::id::SessionId;
use watchbill_core::model::checkout::CheckoutOf;
use watchbill_core::{Code, Result};
use watchbill_estate::{api::Client, projects::project, sys::window::Window, work::worktree};
use watchbill_opener as opener;
use watchbill_opener::{Jump, Opener, OpenerCommands};

use crate::crew::{Crew, TASK, stock};
use crate::world::{World, assert_has, in_sealed_home, program, text, wait_for};

const HOSTILE: &str = "-x $(touch owned) `touch owned`; \"it's\" #{pid}\n*";
/// Its process, its group and its folder, and then its arguments.
const RECORD: &str = r#"group=$(sed 's/.*) //' /proc/$$/stat | cut -d' ' -f3)
printf '%s\0' $$ "$group" "$(pwd -P)" "$@" > "$0.tmp"
mv "$0.tmp" "$0.call""#;

fn bin(name: &str) -> PathBuf {
    PathBuf::from(env::var_os("PATH").unwrap()).join(name)
}

fn install(name: &str, script: &str) {
    fs::write(bin(name), format!("#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")).unwrap();
    fs::set_permissions(bin(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// The folder and the arguments of a recorder's call, which had a group of its own and left no zombie.
fn call(name: &str) -> Vec<String> {
    let file = bin(&format!("{name}.call"));
    let recorded = wait_for("the program to be called", || fs::read_to_string(&file).ok());
    fs::remove_file(file).unwrap();
    let mut words: Vec<String> = recorded.split_terminator('\0').map(String::from).collect();
    assert_eq!(words[0], words[1]);
    wait_for("it to be reaped", || fs::metadata(format!("/proc/{}", words[0])).err());
    words.split_off(2)
}

fn open(world: &World, checkout: &CheckoutOf, opener: Opener) -> Result<()> {
    opener::open_checkout(
        &Client::of_window(world.layout(), Ok(&Window::open(&world.layout())?)),
        checkout,
        opener,
    )
}

fn choose(world: &World, editor: &str) -> Result<()> {
    let chosen = OpenerCommands { editor: editor.to_owned(), terminal: String::new() };
    opener::set_opener_commands(
        &Client::of_window(world.layout(), Ok(&Window::open(&world.layout())?)),
        &chosen,
    )
}

fn id_of(world: &World, thread: &str) -> SessionId {
    text(&world.session(thread)["id"]).into()
}

#[test]
fn a_hostile_folder_name_stays_one_argument() {
    in_sealed_home("a_hostile_folder_name_stays", |world| {
        let folder = world.home.join(HOSTILE);
        assert!(
            world
                .command("git")
                .args(["worktree", "add", "-qb", "odd"])
                .arg(&folder)
                .status()
                .unwrap()
                .success()
        );
        let mut agent = world.process("a");
        agent.cwd.clone_from(&folder);
        agent.start("startup");
        for name in ["my editor", "xdg-open", "xterm", "vim"] {
            install(name, RECORD);
        }
        let (path, project) =
            (folder.to_str().unwrap(), project::projects(&world.estate()).unwrap().remove(0));
        let session = CheckoutOf::Session { id: id_of(world, "a") };

        open(world, &session, Opener::Files).unwrap();
        assert_eq!(call("xdg-open"), [path, path]);
        open(world, &session, Opener::Terminal).unwrap();
        assert_eq!(call("xterm"), [path]);
        open(world, &session, Opener::Editor).unwrap();
        assert_eq!(call("xterm"), [path, "-e", bin("vim").to_str().unwrap(), "."]);

        choose(world, "'my editor' --new '$HOME'").unwrap();
        let id = worktree::worktrees(&world.estate(), &project).unwrap().remove(1).id;
        open(world, &CheckoutOf::Worktree { project: project.id, id }, Opener::Editor).unwrap();
        assert_eq!(call("my editor"), [path, "--new", "$HOME", path]);
        assert_eq!(world.sh("find ~ -name owned"), "");
    });
}

#[test]
fn what_keeps_a_checkout_from_opening_is_named() {
    in_sealed_home("what_keeps_a_checkout_from_opening", |world| {
        stock(world);
        let mut crew = Crew::new(world, "greet", TASK);
        let project = project::projects(&world.estate()).unwrap().remove(0).id;
        let main = CheckoutOf::Project { id: project.clone() };
        let task = CheckoutOf::Task { project, id: crew.id.clone().into() };
        let refusal = |checkout| open(world, checkout, Opener::Editor).unwrap_err().to_string();

        assert_has(refusal(&main), "No editor was found. Name yours in Settings");
        assert_has(choose(world, "absent").unwrap_err().message, "`absent` is not installed");
        assert_eq!(
            opener::opener_settings(&Client::of_window(
                world.layout(),
                Ok(&Window::open(&world.layout()).unwrap())
            ))
            .unwrap()
            .chosen,
            OpenerCommands::default()
        );
        install("code", "echo 'cannot open display' >&2; exit 3");
        assert_has(refusal(&main), "failed (exit status: 3). cannot open display");

        install("code", RECORD);
        assert_has(refusal(&task), "T-1 has no checkout yet");
        let worker = id_of(world, &crew.worker.thread);
        crew.worker.stop();
        world.json(&["task", "delegate", &crew.id, "--to", worker.as_str()]);
        open(world, &task, Opener::Editor).unwrap();
        assert_eq!(call("code")[1], crew.checkout.to_str().unwrap());
        fs::remove_dir_all(&crew.checkout).unwrap();
        assert_has(refusal(&task), "~/code/greet is gone");
    });
}

/// A server on a scratch socket. It stays in the foreground, so that it ends with the test.
struct Tmux<'a> {
    world: &'a World,
    socket: String,
    server: Child,
}

impl<'a> Tmux<'a> {
    fn start(world: &'a World, name: &str) -> Self {
        let socket = world.home.join(name).to_str().unwrap().to_owned();
        let server = world.command("tmux").args(["-D", "-f", "/dev/null", "-S", &socket]).spawn().unwrap();
        let tmux = Self { world, socket, server };
        wait_for("tmux to listen", || tmux.attempt(&["show-options", "-s"]));
        tmux
    }

    fn attempt(&self, arguments: &[&str]) -> Option<String> {
        let output =
            self.world.command("tmux").args(["-N", "-S", &self.socket]).args(arguments).output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
    }

    fn run(&self, arguments: &[&str]) -> String {
        self.attempt(arguments).unwrap()
    }

    /// Starts a session beneath a shell, in a pane and a window that are not the selected ones. Gives the pane.
    fn run_agent(&self, thread: &str) -> String {
        let event = self.world.process(thread).event("SessionStart", json!({ "source": "startup" }));
        let cue = json!({ "args": ["hook", "claude"], "stdin": event.to_string() }).to_string();
        let script = r#"{ printf '%s\n' "$1"; cat; } | "$0" play"#;
        self.run(&["new-session", "-d", "-s", "work", "cat", ";", "new-window", "-d", "-t", "work:7", "cat"]);
        let split = ["split-window", "-d", "-t", "work:7", "-P", "-F", "#{pane_id}"];
        let pane = self.run(&[&split[..], &["sh", "-c", script, program(), &cue]].concat());
        wait_for("the session", || {
            self.world.column("sessions", "thread_id").into_iter().find(|it| it == thread)
        });
        pane
    }

    fn panes_in_view(&self) -> String {
        self.run(&["list-clients", "-F", "#{pane_id}"])
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}

fn jump(world: &World, thread: &str) -> Result<Jump> {
    opener::jump_to_pane(
        &Client::of_window(world.layout(), Ok(&Window::open(&world.layout())?)),
        &id_of(world, thread),
    )
}

#[test]
fn a_jump_opens_a_terminal_on_the_pane_or_switches_the_one_that_is_attached() {
    in_sealed_home("a_jump_opens_a_terminal", |world| {
        let (own, screen) = (Tmux::start(world, "own, with a comma"), Tmux::start(world, "screen"));
        let pane = own.run_agent("a");
        assert_eq!(world.session("a")["pane"], json!({ "socket": own.socket, "id": pane }));
        assert_has(jump(world, "a").unwrap_err().message, "No terminal was found");

        // A second server stands in for the terminal's window.
        install("xterm", &format!(r#"shift; tmux -S {} new-session -d env -u TMUX "$@""#, screen.socket));
        assert_eq!(jump(world, "a"), Ok(Jump::Opened));
        assert_eq!(own.panes_in_view(), pane);

        let client = own.run(&["list-clients", "-F", "#{client_name}"]);
        own.run(&[
            "new-session",
            "-d",
            "-s",
            "mail",
            "cat",
            ";",
            "switch-client",
            "-c",
            &client,
            "-t",
            "mail",
        ]);
        own.run(&["select-pane", "-t", "work:7.0", ";", "select-window", "-t", "work:0"]);
        assert_ne!(own.panes_in_view(), pane);
        assert_eq!(jump(world, "a"), Ok(Jump::Switched));
        assert_eq!(own.panes_in_view(), pane);
    });
}

#[test]
fn a_pane_that_does_not_hold_the_session_is_not_jumped_to() {
    in_sealed_home("a_pane_that_does_not_hold", |world| {
        let _outside = world.agent("outside");
        assert_eq!(jump(world, "outside").unwrap_err().code, Code::Unsupported);

        let first = Tmux::start(world, "own");
        let pane = first.run_agent("a");
        fs::remove_file(&first.socket).unwrap();
        assert_has(jump(world, "a").unwrap_err().message, "tmux failed");
        let second = Tmux::start(world, "own");
        assert_eq!(second.run_agent("b"), pane);
        assert_has(jump(world, "a").unwrap_err().message, "no longer holds this session");
        assert_eq!(second.run(&["display-message", "-p", "-t", "work", "#{window_index}"]), "0");

        drop(first);
        wait_for("it to close", || jump(world, "a").err().filter(|it| it.message.contains("has closed")));
    });
}
