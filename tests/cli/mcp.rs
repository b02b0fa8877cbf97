//! The MCP server on stdio. The test's own process is the harness, since it is the parent of hooks and server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use watchbill_estate::{flows::identify, sessions::registry::Actor, work::task};

use crate::crew::{TASK, stock};
use crate::world::{World, assert_has, program, text, wait_for};

const TOKEN_BUDGET: usize = 2500;
/// Fewer than any tokenizer gives for English or JSON.
const BYTES_A_TOKEN: usize = 3;

pub struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
    asked: u32,
}

impl Server {
    pub fn start(world: &World, thread: &str) -> Self {
        let mut command = world.command(program());
        command.arg("mcp").env("CLAUDE_CODE_SESSION_ID", thread);
        Self::of(command)
    }

    pub fn of(mut command: Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut server = Self { answers: BufReader::new(process.stdout.take().unwrap()), process, asked: 0 };
        let client = json!({ "name": "test", "version": "1" });
        server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
        );
        server.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        server
    }

    fn send(&mut self, message: Value) {
        writeln!(self.process.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends one line, and returns the whole answer.
    pub fn exchange(&mut self, request: &str) -> Value {
        writeln!(self.process.stdin.as_mut().unwrap(), "{request}").unwrap();
        self.next_answer()
    }

    fn next_answer(&mut self) -> Value {
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap()
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.asked += 1;
        let request = json!({ "jsonrpc": "2.0", "id": self.asked, "method": method, "params": params });
        let mut answer = self.exchange(&request.to_string());
        assert!(answer["error"].is_null(), "{answer}");
        answer["result"].take()
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({ "name": tool, "arguments": arguments }))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

fn hook(world: &World, name: &str, thread: &str, why: &str) {
    let event = json!({ "hook_event_name": name, "session_id": thread, "cwd": world.repo, "source": why, "reason": why });
    let mut command = world.command(program());
    command.args(["hook", "claude"]);
    assert!(world.feed(command, event.to_string().as_bytes()).status.success());
}

#[test]
fn all_tools_together_stay_within_the_token_budget() {
    let world = World::new();
    let tools = Server::start(&world, "a").ask("tools/list", json!({}))["tools"].take();
    let mut names: Vec<String> = tools.as_array().unwrap().iter().map(|tool| text(&tool["name"])).collect();
    names.sort();
    assert_eq!(
        names,
        ["consult", "handoff", "log", "message", "packet", "peers", "publish", "record", "task"]
    );
    assert!(tools.to_string().len() / BYTES_A_TOKEN < TOKEN_BUDGET, "{tools}");
}

#[test]
fn what_the_tools_write_reaches_the_next_session() {
    let world = World::new();
    hook(&world, "SessionStart", "a", "startup");
    let mut server = Server::start(&world, "a");
    server.call("log", json!({ "text": "Retries work", "kind": "ship" }));
    server.call("record", json!({ "kind": "learning", "text": "The bank is slow" }));
    assert_has(server.call("packet", json!({}))["content"].to_string(), "you: shop | MAIN");
    let opening = world.agent("b").opening.clone();
    assert_has(&opening, "last shipped: claimed by shop | MAIN: Retries work");
    assert_has(opening, "L-1: The bank is slow");
}

#[test]
fn a_session_adds_to_its_own_handoff() {
    let world = World::new();
    hook(&world, "SessionStart", "a", "startup");
    let mut server = Server::start(&world, "a");
    let half = server.call("handoff", json!({ "action": "add", "text": "Lost" }));
    assert_has(half["content"].to_string(), "needs section");
    server.call("handoff", json!({ "action": "add", "section": "unfinished", "text": "Refunds" }));
    let draft = server.call("handoff", json!({ "action": "draft" }));
    assert_has(draft["content"].to_string(), "Claimed (the session): Refunds");
}

#[test]
fn a_refusal_is_a_tool_error_and_the_server_goes_on() {
    let world = World::new();
    let mut server = Server::start(&world, "a");
    for (tool, arguments, part) in [
        ("log", json!({ "text": "x".repeat(8193) }), "too_large"),
        ("log", json!({ "text": "Done", "kind": "shipped" }), "shipped"),
        ("record", json!({ "kind": "learning" }), "Give kind and text"),
        ("record", json!({ "ruling": "close", "id": "L-9" }), "not_found"),
    ] {
        let result = server.call(tool, arguments);
        assert_eq!(result["isError"], true, "{result}");
        assert_has(result["content"].to_string(), part);
    }
    assert!(world.list("ledger").is_empty());
}

#[test]
fn the_server_knows_its_caller_after_a_clear() {
    let world = World::new();
    hook(&world, "SessionStart", "before", "startup");
    let mut server = Server::start(&world, "before");
    for thread in ["before", "after"] {
        server.call("log", json!({ "text": thread }));
        assert_eq!(world.list("ledger").pop().unwrap()["session"], world.session(thread)["id"]);
        if thread == "before" {
            hook(&world, "SessionEnd", "before", "clear");
            hook(&world, "SessionStart", "after", "clear");
        }
    }
}

#[test]
fn pings_and_other_calls_are_answered_while_a_report_runs_its_checks() {
    let pause = "touch ~/begun; until [ -e ~/go ]; do sleep 0.05; done";
    let world =
        World::with_policy(&format!("[[checks]]\nname = 'slow'\nrun = '{pause}'\ntimeout_seconds = 60"));
    stock(&world);
    world.write("../task.toml", TASK);
    let digest = world.json(&["task", "add", "../task.toml"])["digest"].take();
    hook(&world, "SessionStart", "a", "startup");
    let (estate, worker) = (world.estate(), text(&world.session("a")["id"]));
    let owner = identify::caller(&estate, Actor::Owner, &world.repo).unwrap();
    task::delegate_task(&estate, &owner, "T-1", &worker, None).unwrap();
    let mut server = Server::start(&world, "a");
    server.call("task", json!({ "action": "fetch", "id": "T-1" }));
    server.call("task", json!({ "action": "claim", "id": "T-1", "digest": digest }));
    world.write("src/greet.sh", "echo hello\n");

    let report = json!({ "action": "report", "id": "T-1", "result": "FINISHED", "summary": "Done" });
    let params = json!({ "name": "task", "arguments": report });
    server.send(json!({ "jsonrpc": "2.0", "id": "report", "method": "tools/call", "params": params }));
    wait_for("the check to begin", || world.home.join("begun").exists().then_some(()));
    assert_eq!(server.ask("ping", json!({})), json!({}));
    assert_has(server.call("log", json!({ "text": "Meanwhile" }))["content"].to_string(), "Meanwhile");
    world.sh("touch ~/go");
    let answer = server.next_answer();
    assert_eq!(answer["id"], "report");
    assert_eq!(answer["result"]["structuredContent"]["state"], "REPORTED", "{answer}");
}
