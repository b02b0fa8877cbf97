//! Each limit, tried in a process that the system ends at 256 MiB of data or 20 seconds of processor time.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::database;
use crate::crew::{Crew, TASK, stocked};
use crate::world::{World, assert_has, bash, decision, program, reason, text};
use crate::{leases::writer, mcp::Server};

const KIB: usize = 1024;
const MIB: usize = 1024 * KIB;

fn capped(world: &World, args: &[&str]) -> Command {
    let mut shell = world.command("sh");
    shell.args(["-c", "ulimit -d 262144 && ulimit -t 20 && exec \"$@\"", "sh", program()]).args(args);
    shell
}

fn run(world: &World, thread: &str, args: &[&str]) -> Value {
    let output = capped(world, args).arg("--json").env("CLAUDE_CODE_SESSION_ID", thread).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn hook(world: &World, mut input: impl Read) -> Value {
    let mut command = capped(world, &["hook", "claude"]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    io::copy(&mut input, &mut stdin).and_then(|_| stdin.flush()).ok();
    drop(stdin);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

/// It takes no room on the disk.
fn make_huge(world: &World, file: &str) {
    File::create(world.repo.join(file)).unwrap().set_len(8 << 30).unwrap();
}

#[test]
fn a_hooks_input_that_never_ends_is_refused() {
    let world = World::new();
    let start = format!(
        r#"{{"cwd":{},"hook_event_name":"PreToolUse","tool_name":"Bash","tool_input":{{"command":""#,
        json!(world.repo)
    );
    let reply = hook(&world, start.as_bytes().chain(io::repeat(b'x')));
    assert_eq!(decision(&reply), "deny");
    assert_has(reason(&reply), "64 MiB");
    assert!(world.list("sessions").is_empty());
}

#[test]
fn an_oversized_mcp_call_is_refused_and_the_server_goes_on() {
    let world = World::new();
    let mut server = Server::of(capped(&world, &["mcp"]));
    let mut log = |bytes| {
        let params = format!(r#"{{"name":"log","arguments":{{"text":"{}"}}}}"#, "x".repeat(bytes));
        server
            .exchange(&format!(r#"{{"jsonrpc":"2.0","id":{bytes},"method":"tools/call","params":{params}}}"#))
    };
    let unread = log(64 * MIB);
    assert_eq!((&unread["id"], &unread["error"]["code"]), (&json!(64 * MIB), &json!(-32600)), "{unread}");
    assert_has(log(15 * MIB)["result"]["content"].to_string(), "8 KiB");
    log(1);
    assert_eq!(world.column("ledger", "text"), ["x"]);
}

#[test]
fn a_command_that_is_too_long_or_too_deep_is_asked_about() {
    let world = World::new();
    let agent = world.agent("a");
    let nested = |depth| format!("{}ls{}", "echo $(".repeat(depth), ")".repeat(depth));
    let verdict = |command: &str| {
        decision(&hook(&world, agent.event("PreToolUse", bash(command)).to_string().as_bytes()))
    };
    assert_eq!(verdict(&nested(64)), "");
    for command in [nested(65), nested(10_000), "x".repeat(MIB + 1)] {
        assert_eq!(verdict(&command), "ask", "{} bytes", command.len());
    }
    assert_eq!(world.column("approvals", "rule"), ["shell.limit"; 3]);
}

#[test]
fn an_entry_a_record_a_task_and_a_report_past_their_limits_store_nothing() {
    let world = stocked();
    let _crew = Crew::at_work(&world, "work", TASK);
    make_huge(&world, "../huge.toml");
    let (entry, report) = ("x".repeat(8 * KIB + 1), "x".repeat(64 * KIB + 1));
    let stored = || {
        let sql = "SELECT concat((SELECT count(*) FROM ledger), ' ', (SELECT count(*) FROM records), group_concat(doc)) FROM tasks";
        database(&world).query_row(sql, (), |row| row.get::<_, String>(0)).unwrap()
    };
    let before = stored();
    let cases: [(&[&str], &str); 6] = [
        (&["log", &entry], "8 KiB"),
        (&["log", "Short", "--evidence", &entry], "8 KiB"),
        (&["record", "finding", &entry], "8 KiB"),
        (&["task", "add", "../huge.toml"], "64 KiB"),
        (&["task", "add", "/dev/zero"], "64 KiB"),
        (&["task", "report", "T-1", "--result", "FINISHED", "--summary", &report], "64 KiB"),
    ];
    for (args, limit) in cases {
        let error = run(&world, "work", args)["error"].take();
        assert_eq!(error["code"], "too_large", "{error}");
        assert_has(text(&error["message"]), limit);
    }
    assert_eq!(stored(), before);
    assert_eq!(run(&world, "work", &["log", &entry[1..]])["text"], entry[1..]);
}

#[test]
fn a_huge_policy_or_goal_is_refused_unread_and_a_session_still_opens() {
    let world = World::new();
    make_huge(&world, ".watchbill/policy.toml");
    make_huge(&world, ".watchbill/GOAL.md");
    assert_has(text(&run(&world, "", &["init", "--trust-policy"])["error"]["message"]), "1 MiB");
    let report = run(&world, "", &["doctor"]);
    for name in ["policy", "goal"] {
        assert_has(text(&crate::crew::check(&report, name)["detail"]), "1 MiB");
    }
    let start = world.process("a").event("SessionStart", json!({ "source": "startup" }));
    assert_has(hook(&world, start.to_string().as_bytes()).to_string(), "WATCHBILL PACKET END");
}

#[test]
fn of_a_checks_output_that_would_not_fit_in_memory_a_mebibyte_is_kept() {
    let world = World::with_policy("[[checks]]\nname = 'loud'\nrun = 'echo first; yes loud'\n");
    let agent = writer(&world, "a", "a.txt");
    hook(&world, agent.event("Stop", json!({})).to_string().as_bytes());
    let sql = "SELECT doc ->> 'output' FROM named WHERE name LIKE 'check/%'";
    let kept: String = database(&world).query_row(sql, (), |row| row.get(0)).unwrap();
    assert!(kept.starts_with("first\n") && kept.contains("bytes left out") && kept.len() <= MIB);
}
