//! The MCP server on stdio. The test's own process is the harness, since it is the parent of hooks and server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use watchbill_core::base::frame::{self, OwnerMark};
use watchbill_estate::{flows::identify, sessions::registry::Actor, work::task};

use crate::crew::{Crew, TASK, stock};
use crate::world::{World, assert_has, assert_lacks, program, text, wait_for};

const TOKEN_BUDGET: usize = 2500;
/// Fewer than any tokenizer gives for English or JSON.
const BYTES_A_TOKEN: usize = 3;

pub struct Server {
    process: Child,
    answers: BufReader<ChildStdout>,
    asked: u32,
    instructions: String,
}

impl Server {
    pub fn start(world: &World, thread: &str) -> Self {
        let mut command = world.command(program());
        command.arg("mcp").env("CLAUDE_CODE_SESSION_ID", thread);
        Self::of(command)
    }

    pub fn of(command: Command) -> Self {
        Self::for_client(command, "test")
    }

    fn for_client(mut command: Command, name: &str) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(process.stdout.take().unwrap());
        let mut server = Self { answers, process, asked: 0, instructions: String::new() };
        let client = json!({ "name": name, "version": "1" });
        let greeting = server.ask(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client }),
        );
        server.instructions = text(&greeting["instructions"]);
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

    /// What a model reads of the reply.
    pub fn says(&mut self, tool: &str, arguments: Value) -> String {
        text(&self.call(tool, arguments)["content"][0]["text"])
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
fn the_server_says_what_it_is_for_and_how_each_tool_behaves() {
    let world = World::new();
    let mut server = Server::start(&world, "a");
    assert_has(&server.instructions, "no call is needed");
    let tools = server.ask("tools/list", json!({}))["tools"].take();
    let those = |hint: &str| -> Vec<String> {
        let tools = tools.as_array().unwrap().iter();
        tools.filter(|it| it["annotations"][hint].as_bool().unwrap()).map(|it| text(&it["name"])).collect()
    };
    assert_eq!(those("readOnlyHint"), ["packet", "peers"]);
    assert_eq!(those("destructiveHint"), ["publish"]);
    assert_eq!(those("idempotentHint"), ["packet", "peers", "publish"]);
    assert_eq!(those("openWorldHint"), ["consult", "task"]);
}

#[test]
fn a_harness_that_would_show_its_model_the_json_gets_the_words_alone() {
    let world = World::new();
    hook(&world, "SessionStart", "a", "startup");
    for (client, has_json) in [("claude-code", false), ("codex-mcp-client", false), ("a-script", true)] {
        let mut command = world.command(program());
        command.arg("mcp");
        let mut server = Server::for_client(command, client);
        for (entry, says) in [("The bank is down", "Watchbill: logged as entry"), (" ", "Give it some text.")]
        {
            let reply = server.call("log", json!({ "text": entry }));
            assert_has(text(&reply["content"][0]["text"]), says);
            assert_eq!(reply["structuredContent"].is_object(), has_json, "{client}: {reply}");
        }
    }
}

#[test]
fn a_worker_gets_its_task_as_typed_and_is_told_to_work_and_then_to_stop() {
    let world = World::new();
    stock(&world);
    let task = "title = 'Greet'\noutcome = \"Return\\ta Vec<String>\"\nscope = ['src']\nverifier = 'true'";
    let mut crew = Crew::new(&world, "a", task);
    crew.delegate();
    let mark = OwnerMark::of(&text(&world.session("a")["id"]).into());
    let mut server = Server::start(&world, "a");
    let fetched = server.says("task", json!({ "action": "fetch", "id": "T-1" }));
    let mut in_shell = world.command(program());
    in_shell.args(["task", "fetch", "T-1"]).env("CLAUDE_CODE_SESSION_ID", "a");
    assert_eq!(String::from_utf8_lossy(&in_shell.output().unwrap().stdout), format!("{fetched}\n"));
    let [(heading, words)] = frame::owners_in(&fetched)[..] else { panic!("{fetched}") };
    assert_has(heading, mark.as_str());
    assert_has(words, "Return\ta Vec<String>");

    crew.worker.prompt("Go");
    let claimed = server.call("task", json!({ "action": "claim", "id": "T-1", "digest": crew.digest }));
    assert_has(text(&claimed["content"][0]["text"]), "T-1 is yours. Do the work of T-1 now");
    assert_eq!(claimed["structuredContent"]["next"]["action"], "work");
    assert_has(server.says("task", json!({ "action": "status" })), "Do the work of T-1 now");
    assert_eq!(crew.receiver.json(&["status"])["next"]["action"], "wait");
    let report = json!({ "action": "report", "id": "T-1", "result": "BLOCKED", "summary": "No key" });
    assert_has(server.says("task", report), "End your turn");
}

#[test]
fn a_session_hears_nothing_of_closed_sessions_or_of_another_harnesss_settings() {
    let world = World::with_policy("[[checks]]\nname = 'unit'\nrun = 'true'\n");
    let mut closed = world.agent("closed");
    world.json(&["rename", "closed", "Long gone"]);
    closed.prompt("Work");
    closed.edit("pay.txt", "done");
    closed.stop();
    drop(closed);
    world.json(&["init", "--harness", "gemini"]);
    world.write(".gemini/settings.json", r#"{"hooksConfig": {"enabled": false}}"#);
    let (_asker, _peer) = (world.agent("asker"), world.agent("peer"));
    let owners = world.json(&["status"]).to_string() + &world.json(&["peers"]).to_string();
    let mut server = Server::start(&world, "asker");
    for (tool, arguments) in [("peers", json!({})), ("task", json!({ "action": "status" }))] {
        let reply = server.call(tool, arguments);
        assert_has(text(&reply["content"][0]["text"]), &text(&world.session("peer")["id"]));
        for part in ["Long gone", "Gemini"] {
            assert_has(&owners, part);
            assert_lacks(reply.to_string(), part);
        }
    }
    assert_has(server.says("peers", json!({ "closed": true })), "Long gone, ended");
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
    let added =
        server.call("handoff", json!({ "action": "add", "section": "unfinished", "text": "Refunds" }));
    assert_has(text(&added["content"][0]["text"]), "Watchbill: that is in your handoff");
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
        assert_has(result.to_string(), part);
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
    assert_has(server.call("log", json!({ "text": "Meanwhile" })).to_string(), "Meanwhile");
    world.sh("touch ~/go");
    let answer = server.next_answer();
    assert_eq!(answer["id"], "report");
    assert_eq!(answer["result"]["structuredContent"]["state"], "REPORTED", "{answer}");
}
