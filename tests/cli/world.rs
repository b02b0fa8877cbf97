//! A sealed home with a repository in it, and stand-ins for Claude Code that are real processes.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Output, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, sync::LazyLock};

use serde_json::{Value, json};
use tempfile::TempDir;
use watchbill_estate::{Estate, Layout, api::Client, sys::window::Window};

/// The `watchbill` under test: the one built with these tests, unless `CLI_PROGRAM` gives another's whole path.
pub fn program() -> &'static str {
    static GIVEN: LazyLock<Option<String>> = LazyLock::new(|| env::var("CLI_PROGRAM").ok());
    GIVEN.as_deref().unwrap_or(env!("CARGO_BIN_EXE_watchbill"))
}

pub struct World {
    pub home: PathBuf,
    pub repo: PathBuf,
    _folder: TempDir,
}

impl World {
    /// A repository with no commit, not yet connected.
    pub fn bare(name: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let world = Self { repo: home.join("code").join(name), home, _folder: folder };
        fs::create_dir_all(&world.repo).unwrap();
        fs::write(world.home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n").unwrap();
        world.sh("git init -q -b main");
        world
    }

    /// A connected repository, `shop`, with one commit.
    pub fn new() -> Self {
        let world = Self::bare("shop");
        world.sh("echo shop > README.md && git add -A && git commit -qm 'Open the shop'");
        world.json(&["init"]);
        world
    }

    pub fn with_policy(policy: &str) -> Self {
        let world = Self::new();
        world.write(".watchbill/policy.toml", policy);
        world.sh("git add -A && git commit -qm 'Add a policy'");
        world.json(&["init", "--trust-policy"]);
        world
    }

    pub fn layout(&self) -> Layout {
        Layout::scratch(&self.home)
    }

    pub fn estate(&self) -> Estate {
        Estate::open(self.layout()).unwrap()
    }

    /// Calls operations as the window does. The window is open only for so long.
    pub fn in_window<T>(&self, call: impl FnOnce(&Client) -> T) -> T {
        call(&Client::of_window(self.layout(), Ok(&Window::open(&self.layout()).unwrap())))
    }

    pub fn command(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command
            .env_clear()
            .env("PATH", "/usr/local/bin:/usr/bin:/bin")
            .env("TZ", "UTC")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("HOME", &self.home).env("WATCHBILL_HOME", self.layout().estate);
        command.current_dir(&self.repo).stdin(Stdio::null());
        command
    }

    pub fn sh(&self, script: &str) -> String {
        let output = self.command("sh").args(["-c", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    pub fn write(&self, file: impl AsRef<Path>, text: &str) {
        let path = self.repo.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, file: impl AsRef<Path>) -> String {
        fs::read_to_string(self.repo.join(file)).unwrap()
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(program()).args(args).output().unwrap()
    }

    pub fn text(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(output.status.success(), "{args:?}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.text(&[args, &["--json"]].concat())).unwrap()
    }

    pub fn list(&self, command: &str) -> Vec<Value> {
        self.json(&[command]).as_array().unwrap().clone()
    }

    /// One field of each row that a command lists.
    pub fn column(&self, command: &str, field: &str) -> Vec<String> {
        self.list(command).iter().map(|row| text(&row[field])).collect()
    }

    /// The error of a command that must be refused.
    pub fn refusal(&self, args: &[&str]) -> Value {
        let output = self.run(&[args, &["--json"]].concat());
        assert_eq!(output.status.code(), Some(1), "{args:?}: {output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["error"].take()
    }

    /// Feeds bytes to a command, which need not read them all.
    pub fn feed(&self, mut command: Command, input: &[u8]) -> Output {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input).ok();
        child.wait_with_output().unwrap()
    }

    /// A process that has fired no hook yet.
    pub fn process(&self, thread: &str) -> Agent {
        let mut command = self.command(program());
        let mut process = command
            .arg("play")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let transcript = self.home.join(format!("{thread}.jsonl"));
        Agent {
            harness: "claude",
            thread: thread.to_owned(),
            cwd: self.repo.clone(),
            transcript,
            opening: String::new(),
            process,
            replies,
        }
    }

    pub fn agent(&self, thread: &str) -> Agent {
        let mut agent = self.process(thread);
        agent.start("startup");
        agent
    }

    pub fn session(&self, thread: &str) -> Value {
        self.list("sessions").into_iter().find(|session| session["thread_id"] == thread).unwrap()
    }
}

/// For a test whose calls on `Estate` read `PATH`. It runs again in a process of its own, in a sealed home,
/// where `PATH` is one folder that holds no agent CLI. `name` is a part of the test's name that no other has.
pub fn in_sealed_home(name: &str, test: impl FnOnce(&World)) {
    if env::var_os("IN_SEALED_HOME").is_some() {
        return test(&World::new());
    }
    let outer = World::bare("outer");
    // It is copied, since Watchbill looks for its own program beside whichever is running.
    let script = r#"mkdir ~/bin && cd ~/bin && cp "$1" tests && ln -s "$2" watchbill &&
        for tool in sh git grep tmux; do ln -s "$(command -v $tool)" $tool || exit; done &&
        PATH=$PWD IN_SEALED_HOME=1 exec ./tests "$3" "#;
    let mut again = outer.command("sh");
    again.args(["-c", script, "sh"]).arg(env::current_exe().unwrap()).args([program(), name]);
    again.env("CLI_PROGRAM", program());
    let Output { stdout, stderr, .. } = again.output().unwrap();
    assert_has(String::from_utf8_lossy(&[stdout, stderr].concat()), "ok. 1 passed");
}

/// Dropping it is a SIGKILL.
pub struct Agent {
    pub harness: &'static str,
    pub thread: String,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    pub opening: String,
    process: Child,
    replies: BufReader<ChildStdout>,
}

impl Agent {
    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn start(&mut self, source: &str) {
        self.opening = context(&self.hook("SessionStart", json!({ "source": source })));
    }

    pub fn prompt(&mut self, prompt: &str) -> String {
        context(&self.hook("UserPromptSubmit", json!({ "prompt": prompt })))
    }

    /// Writes a file between the two hooks, unless the first refuses. Returns the first's reply.
    pub fn edit(&mut self, file: &str, text: &str) -> Value {
        let path = self.cwd.join(file);
        let call = json!({ "tool_name": "Write", "tool_input": { "file_path": path } });
        let reply = self.hook("PreToolUse", call.clone());
        if reply.is_null() {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            self.hook("PostToolUse", call);
        }
        reply
    }

    /// Only announces the command.
    pub fn shell(&mut self, command: &str) -> Value {
        self.begin_shell(command);
        self.reply()
    }

    /// Runs a command between its two hooks, whatever the first says, and returns that reply.
    pub fn really(&mut self, world: &World, command: &str) -> Value {
        let reply = self.shell(command);
        world.sh(&format!("cd '{}' && {command}", self.cwd.display()));
        self.hook("PostToolUse", bash(command));
        reply
    }

    pub fn begin_shell(&mut self, command: &str) {
        self.send("PreToolUse", bash(command));
    }

    pub fn hook(&mut self, name: &str, fields: Value) -> Value {
        self.send(name, fields);
        self.reply()
    }

    pub fn send(&mut self, name: &str, fields: Value) {
        let event = self.event(name, fields).to_string();
        self.cue(&["hook", self.harness], &event);
    }

    pub fn event(&self, name: &str, mut fields: Value) -> Value {
        fields["hook_event_name"] = json!(name);
        fields["session_id"] = json!(self.thread);
        fields["cwd"] = json!(self.cwd);
        fields["transcript_path"] = json!(self.transcript);
        fields
    }

    /// Runs a command beneath this agent's process.
    pub fn json(&mut self, args: &[&str]) -> Value {
        self.cue(&[args, &["--json"]].concat(), "");
        self.reply()
    }

    /// Starts another agent beneath this one's process, as an agent CLI run from its shell is. That one fires these hooks
    /// and exits. Gives what each printed.
    pub fn start_agent(&mut self, thread: &str, hooks: &[(&str, Value)]) -> Vec<Value> {
        let cue = |(name, fields): &(&str, Value)| {
            let mut event = self.event(name, fields.clone());
            event["session_id"] = json!(thread);
            format!("{}\n", json!({ "args": ["hook", self.harness], "stdin": event.to_string() }))
        };
        let cues: String = hooks.iter().map(cue).collect();
        self.cue(&["play"], &cues);
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let unquoted = |line: &str| serde_json::from_str::<String>(line).unwrap();
        unquoted(&line).lines().map(|it| serde_json::from_str(&unquoted(it)).unwrap_or_default()).collect()
    }

    /// Stops a turn with nothing left in the background.
    pub fn stop(&mut self) -> Value {
        self.hook("Stop", in_turn(json!({ "background_tasks": [] })))
    }

    /// Ends a tool call that changes nothing.
    pub fn look(&mut self) -> Value {
        self.hook("PostToolUse", in_turn(bash("ls")))
    }

    pub fn compact(&mut self) {
        self.hook("PreCompact", json!({ "trigger": "auto" }));
        self.start("compact");
    }

    pub fn append_to_transcript(&self, line: &Value) {
        writeln!(fs::File::options().append(true).create(true).open(&self.transcript).unwrap(), "{line}")
            .unwrap();
    }

    fn cue(&mut self, args: &[&str], stdin: &str) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{}", json!({ "args": args, "stdin": stdin }))
            .unwrap();
    }

    /// Null when the hook printed nothing.
    pub fn reply(&mut self) -> Value {
        let mut line = String::new();
        self.replies.read_line(&mut line).unwrap();
        let printed: String = serde_json::from_str(&line).unwrap();
        if printed.is_empty() { Value::Null } else { serde_json::from_str(&printed).unwrap() }
    }
}

impl Drop for Agent {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

pub fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

/// Adds what every event of a turn carries: here, a context window of 1,000 tokens.
pub fn in_turn(mut fields: Value) -> Value {
    fields["context_window"] = json!({ "context_window_size": 1000 });
    fields
}

/// A transcript's line for a reply from a model that has a list price.
pub fn usage(id: &str, input: u32, output: u32) -> Value {
    let usage = json!({ "input_tokens": input, "output_tokens": output });
    json!({ "type": "assistant", "message": { "id": id, "model": "claude-sonnet-4-5", "usage": usage } })
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

pub fn context(reply: &Value) -> String {
    text(&reply["hookSpecificOutput"]["additionalContext"])
}

pub fn decision(reply: &Value) -> String {
    text(&reply["hookSpecificOutput"]["permissionDecision"])
}

pub fn reason(reply: &Value) -> String {
    text(&reply["hookSpecificOutput"]["permissionDecisionReason"])
}

#[track_caller]
pub fn assert_has(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "{part:?} is not in:\n{}", text.as_ref());
}

#[track_caller]
pub fn assert_lacks(text: impl AsRef<str>, part: &str) {
    assert!(!text.as_ref().contains(part), "{part:?} is in:\n{}", text.as_ref());
}

#[track_caller]
pub fn wait_for<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(started.elapsed() < Duration::from_secs(60), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}
