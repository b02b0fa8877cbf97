//! The completion gate. Each check keeps its marks in the home folder, so as not to change the checkout.

mod currency;
mod unreadable;

use std::{fs, io::Write, process::Stdio};

use serde_json::{Value, json};
use watchbill_estate::guard::completion;

use crate::world::{Agent, World, assert_has, program, text, wait_for};

/// Counts its runs, and passes once the file says "good".
const UNIT: &str = "echo >> ~/runs; cat src/a.txt; grep -q good src/a.txt";
/// Says that it has begun, and goes on when told to.
const PAUSE: &str = "touch ~/begun; until [ -e ~/go ]; do sleep 0.05; done";
/// Leaves a child that holds a pipe open for as long as it lives.
const LINGER: &str = "exec 4> ~/pipe; (trap '' TERM; sleep 60; echo survived >&4) &";

fn checked(run: &str, more: &str) -> (World, Agent) {
    let world = World::with_policy(&format!("[[checks]]\nname = 'unit'\nrun = {}\n{more}\n", json!(run)));
    let mut agent = world.agent("a");
    agent.prompt("Work");
    (world, agent)
}

fn gate(world: &World) -> Value {
    world.session("a")["gate"].take()
}

pub fn wait_for_gate(world: &World, state: &str) {
    wait_for(state, || (gate(world)["state"] == state).then_some(()));
}

fn runs(world: &World) -> usize {
    world.read(world.home.join("runs")).len()
}

fn while_paused(world: &World, act: impl FnOnce()) {
    wait_for("the check to begin", || world.home.join("begun").exists().then_some(()));
    act();
    world.sh("touch ~/go");
}

#[test]
fn a_failing_stop_is_not_earned_and_passes_once_mended() {
    let (world, mut agent) = checked(UNIT, "");
    agent.edit("src/a.txt", "broken");
    let reply = agent.stop();
    assert_eq!(reply["decision"], "block");
    assert_has(text(&reply["reason"]), "while a check fails");
    assert_has(text(&reply["reason"]), "| broken");
    assert_eq!(world.session("a")["status"], "ACTIVE");
    agent.edit("src/a.txt", "good");
    assert_eq!(agent.stop(), Value::Null);
    assert_eq!(gate(&world)["state"], "GREEN");
    assert_has(world.text(&["packet"]), "last check: green, unit");
}

#[test]
fn two_blocks_end_in_red_on_one_run_and_the_known_failure_blocks_no_later_turn() {
    let (world, mut agent) = checked(UNIT, "");
    agent.edit("src/a.txt", "broken");
    for _ in 0..2 {
        assert_eq!(agent.stop()["decision"], "block");
    }
    assert_has(text(&agent.stop()["systemMessage"]), "ended red, unit");
    assert_eq!(gate(&world)["state"], "RED");
    assert_eq!(runs(&world), 1);

    let mut other = world.agent("b");
    other.prompt("Something else");
    other.edit("notes.txt", "unrelated");
    assert_eq!(other.stop(), Value::Null);
    assert_eq!(world.session("b")["gate"]["state"], "UNKNOWN");
    assert_eq!(world.session("b")["gate"]["checks"][0]["why"], "was failing before this turn");
    assert_eq!(gate(&world)["state"], "RED");
}

#[test]
fn a_check_runs_only_for_its_paths_however_they_were_changed() {
    let (world, mut agent) = checked(UNIT, "paths = ['src']");
    agent.edit("docs/a.txt", "words");
    assert_eq!(agent.stop(), Value::Null);
    assert_eq!(gate(&world), Value::Null);
    agent.prompt("Work");
    world.sh("mkdir src && echo broken > src/a.txt && git add -A && git commit -qm Unseen");
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn a_check_passes_only_with_the_status_or_output_that_it_expects() {
    for (run, expect, state) in [
        ("exit 3", "3", "GREEN"),
        ("exit 3", "'3'", "UNKNOWN"),
        ("true", "3", "NOT_EARNED"),
        ("echo 5 passed >&2", "'passed'", "GREEN"),
        ("echo no tests", "'passed'", "NOT_EARNED"),
        ("echo 4 passed; false", "'passed'", "NOT_EARNED"),
        ("no-such-program", "127", "GREEN"),
    ] {
        let (world, mut agent) = checked(run, &format!("expect = {expect}"));
        agent.edit("a.txt", "one");
        agent.stop();
        assert_eq!(gate(&world)["state"], state, "{run}");
    }
}

#[test]
fn nothing_that_a_check_started_outlives_its_end_or_its_time_limit() {
    for (end, seconds, state) in [("true", 120, "GREEN"), ("wait", 2, "UNKNOWN")] {
        let (world, mut agent) = checked(&format!("{LINGER} {end}"), &format!("timeout_seconds = {seconds}"));
        world.sh("mkfifo ~/pipe");
        agent.edit("a.txt", "one");
        agent.send("Stop", json!({}));
        assert_eq!(world.read(world.home.join("pipe")), "");
        assert_eq!(agent.reply(), Value::Null);
        assert_eq!(gate(&world)["state"], state);
    }
}

#[test]
fn nothing_that_a_check_started_outlives_a_killed_hook() {
    let (world, mut agent) = checked(&format!("{LINGER} wait"), "");
    world.sh("mkfifo ~/pipe");
    agent.edit("a.txt", "one");
    let mut hook = world.command(program()).args(["hook", "claude"]).stdin(Stdio::piped()).spawn().unwrap();
    hook.stdin.take().unwrap().write_all(agent.event("Stop", json!({})).to_string().as_bytes()).unwrap();
    let pipe = fs::File::open(world.home.join("pipe")).unwrap();
    hook.kill().unwrap();
    hook.wait().unwrap();
    assert_eq!(std::io::read_to_string(pipe).unwrap(), "");
}

#[test]
fn another_sessions_edit_during_the_run_is_unknown_and_does_not_block() {
    let (world, mut agent) = checked(&format!("{PAUSE}; false"), "");
    let mut other = world.agent("b");
    agent.edit("a.txt", "one");
    agent.send("Stop", json!({}));
    while_paused(&world, || assert_eq!(other.edit("b.txt", "two"), Value::Null));
    assert_eq!(agent.reply(), Value::Null);
    assert_has(text(&gate(&world)["checks"][0]["why"]), "another session edited");
}

#[test]
fn a_pass_is_not_reused_for_a_file_saved_during_the_run() {
    let (world, mut agent) = checked(&format!("{UNIT} || exit 1; {PAUSE}"), "");
    agent.edit("src/a.txt", "good");
    agent.send("Stop", json!({}));
    while_paused(&world, || world.write("src/a.txt", "broken"));
    agent.reply();
    assert_eq!(gate(&world)["state"], "STALE");
    agent.prompt("Work");
    agent.edit("src/a.txt", "broken");
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn a_background_check_lets_the_turn_end_and_reports_its_failure_once() {
    let (world, mut agent) = checked(&format!("{PAUSE}; echo too slow; false"), "background = true");
    agent.edit("a.txt", "one");
    assert_eq!(agent.stop(), Value::Null);
    while_paused(&world, || assert_eq!(gate(&world)["state"], "RUNNING"));
    wait_for_gate(&world, "RED");
    assert_has(agent.prompt("Go on"), "| too slow");
    assert_eq!(agent.prompt("Go on"), "");
}

#[test]
fn a_background_failure_is_not_hidden_by_a_later_stop_that_ran_other_checks() {
    let more =
        "background = true\npaths = ['src']\n[[checks]]\nname = 'docs'\nrun = 'true'\npaths = ['docs']";
    let (world, mut agent) = checked(&format!("{PAUSE}; false"), more);
    world.write("src/a.txt", "one");
    agent.stop();
    while_paused(&world, || {
        agent.prompt("Now the docs");
        world.write("docs/a.txt", "words");
        agent.stop();
        assert_eq!(gate(&world)["state"], "RUNNING");
    });
    wait_for_gate(&world, "RED");
    assert_has(world.text(&["packet"]), "last check: red, unit");
}

#[test]
fn of_a_flood_of_output_the_head_and_the_tail_are_kept() {
    let (world, mut agent) = checked("echo first; yes flood | head -c 20000000; echo last; false", "");
    agent.edit("a.txt", "one");
    let reason = text(&agent.stop()["reason"]);
    assert!(reason.len() < 10_000);
    assert_has(reason, "last\nWATCHBILL CHECK OUTPUT END");
    let session = text(&world.session("a")["id"]).into();
    let output = completion::check_run(&world.estate(), &session, "unit").unwrap().unwrap().output;
    assert!(output.len() <= 1 << 20 && output.starts_with("first\n") && output.ends_with("last\n"));
}

#[test]
fn a_check_that_cannot_start_is_unknown_and_is_not_blamed_on_the_session() {
    for (run, cause) in [("no-such-program --all", "not found"), ("./README.md", "Permission denied")] {
        let (world, mut agent) = checked(run, "");
        agent.edit("a.txt", "one");
        assert_eq!(agent.stop(), Value::Null);
        assert_eq!(gate(&world)["state"], "UNKNOWN");
        let why = text(&gate(&world)["checks"][0]["why"]);
        assert!(why.starts_with("could not start") && why.contains(cause), "{why}");
    }
}

#[test]
fn a_check_does_not_run_for_the_paths_that_it_leaves_out() {
    let (world, mut agent) = checked(UNIT, "paths = ['src', '!src/gen']");
    agent.edit("src/gen/a.txt", "generated");
    assert_eq!((agent.stop(), gate(&world)), (Value::Null, Value::Null));
    agent.prompt("Work");
    agent.edit("src/a.txt", "broken");
    assert_eq!(agent.stop()["decision"], "block");
}
