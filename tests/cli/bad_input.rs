use std::{fs, io::Write, process::Stdio};

use rusqlite::Connection;
use serde_json::{Value, json};
use watchbill_estate::sys::faults;

use crate::world::{World, assert_has, bash, decision, program, reason, text};

const PUSH: &str = "git push --force";

fn hook(world: &World, input: &[u8]) -> Value {
    let mut command = world.command(program());
    command.args(["hook", "claude"]);
    let output = world.feed(command, input);
    assert!(output.status.success());
    serde_json::from_slice(&output.stdout).unwrap_or_default()
}

fn last_fault(world: &World) -> String {
    faults::recent(&world.layout()).remove(0).message
}

/// Ordinary work goes on, a force push is stopped, and the fault is reported.
fn assert_fails_safe(world: &World, cause: &str) {
    let mut agent = world.process("during");
    assert_has(text(&agent.hook("SessionStart", json!({}))["systemMessage"]), cause);
    assert!(agent.shell("ls").is_null());
    let reply = agent.shell(PUSH);
    assert_eq!(decision(&reply), "deny");
    assert_has(reason(&reply), cause);
    assert_has(last_fault(world), cause);
}

#[test]
fn malformed_empty_and_unknown_input_stops_nothing() {
    let world = World::new();
    let unknown = json!({ "hook_event_name": "FromTheFuture", "session_id": 7 }).to_string();
    for input in
        [&b""[..], b"\xff\xfe\0", b"[]", b"null", b"{}", b"{\"cwd\":", &[b'['; 100_000], unknown.as_bytes()]
    {
        assert!(hook(&world, input).is_null());
    }
    assert!(world.list("sessions").is_empty());
    assert_has(last_fault(&world), "could not be read");
}

#[test]
fn a_bom_odd_fields_and_broken_text_elsewhere_do_not_hide_a_command() {
    let world = World::new();
    let event = world.process("a").event("PreToolUse", bash(PUSH)).to_string();
    let odd = format!("\u{feff}{{\"model\":{{}},\"later\":\"\\ud83d\",{}\r\n", &event[1..]);
    assert_eq!(decision(&hook(&world, odd.as_bytes())), "ask");
}

#[test]
fn a_command_that_cannot_be_read_is_not_run() {
    let world = World::new();
    let start = format!("{{\"cwd\":{},\"hook_event_name\":\"PreToolUse\",\"tool_name\":", json!(world.repo));
    let cut_short = format!("{start}\"Bash\",\"tool_input\":{{\"command\":\"git push --f");
    assert_eq!(decision(&hook(&world, cut_short.as_bytes())), "deny");

    let huge = "x".repeat(65 << 20);
    assert_has(reason(&hook(&world, format!("{cut_short}orce # {huge}\"}}}}").as_bytes())), "64 MiB");
    assert!(
        hook(&world, format!("{start}\"Write\",\"tool_input\":{{\"content\":\"{huge}\"}}}}").as_bytes())
            .is_null()
    );
}

#[test]
fn a_stdin_that_stays_open_is_not_waited_on() {
    let world = World::new();
    let event = world.process("a").event("PreToolUse", bash(PUSH)).to_string();
    for (input, has_reply) in [("", false), ("{\"cwd\"", false), (&event, true)] {
        let mut command = world.command(program());
        let mut child =
            command.args(["hook", "claude"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut held_open = child.stdin.take().unwrap();
        held_open.write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success());
        assert_eq!(!output.stdout.is_empty(), has_reply);
    }
}

#[test]
fn no_commit_a_detached_head_a_plain_folder_and_an_accented_path_all_work() {
    let world = World::bare("café shop");
    world.json(&["init"]);
    assert_has(&world.agent("a").opening, "~/code/café shop on main with no commit yet");
    assert_eq!(
        (&world.session("a")["title"], &world.session("a")["head"]),
        (&json!("café shop | MAIN"), &Value::Null)
    );

    world.sh("git commit -q --allow-empty -m One && git checkout -q --detach");
    let mut detached = world.agent("b");
    detached.hook("Stop", json!({}));
    assert_has(&detached.opening, "on a detached HEAD at");
    assert!(world.session("b")["branch"].is_null() && world.session("b")["head"].is_string());

    let plain = World::bare("notes");
    plain.sh("rm -r .git");
    plain.json(&["init"]);
    assert_has(&plain.agent("c").opening, "(not a git repository)");
    plain.sh("git init -q -b main");
    assert_has(plain.text(&["packet"]), "on main with no commit yet");
}

#[test]
fn a_locked_database_fails_safe_and_loses_nothing() {
    let world = World::new();
    world.json(&["log", "before"]);
    let holder = Connection::open(world.layout().database()).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_fails_safe(&world, "is locked");
    drop(holder);
    assert_eq!(world.column("ledger", "text"), ["before"]);
}

#[test]
fn a_corrupt_database_fails_safe_and_is_set_aside() {
    let world = World::new();
    world.sh("cd $WATCHBILL_HOME && rm estate.db-* && yes rubbish | head -c 9000 > estate.db");
    let before = fs::read(world.layout().database()).unwrap();
    assert_fails_safe(&world, "is damaged");
    assert_eq!(world.refusal(&["init"])["code"], "estate_corrupt");
    assert_eq!(fs::read(world.sh("ls $WATCHBILL_HOME/set-aside/*/estate.db")).unwrap(), before);

    let mut elsewhere = world.process("elsewhere");
    elsewhere.cwd = world.home.clone();
    assert!(elsewhere.shell(PUSH).is_null());
    world.json(&["uninstall"]);
}

#[test]
fn a_newer_database_fails_safe_and_is_left_alone() {
    let world = World::new();
    Connection::open(world.layout().database()).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    let before = fs::read(world.layout().database()).unwrap();
    assert_fails_safe(&world, "newer Watchbill");
    assert_eq!(world.refusal(&["log", "x"])["code"], "estate_newer");
    assert_eq!(fs::read(world.layout().database()).unwrap(), before);
}

/// A limit on file size makes writes fail as a full disk does, and needs no mount.
#[test]
fn a_database_that_cannot_grow_fails_safe_and_loses_nothing() {
    let world = World::new();
    world.json(&["log", "before"]);
    let agent = world.process("a");
    let cramped = |args: &str, input: Value| {
        let mut shell = world.command("sh");
        shell.args(["-c", &format!("trap '' XFSZ; ulimit -f 4; exec {} {args}", program())]);
        let output = world.feed(shell, input.to_string().as_bytes());
        (output.status.code(), serde_json::from_slice(&output.stdout).unwrap_or(Value::Null))
    };
    assert_eq!(cramped("hook claude", agent.event("PreToolUse", bash("ls"))), (Some(0), Value::Null));
    assert_eq!(decision(&cramped("hook claude", agent.event("PreToolUse", bash(PUSH))).1), "deny");
    let (status, refusal) = cramped("log during --json", Value::Null);
    assert_eq!((status, &refusal["error"]["code"]), (Some(1), &json!("estate_full")));
    assert_has(last_fault(&world), "full");
    assert_eq!(world.column("ledger", "text"), ["before"]);
}
