//! A process that can't be seen from a sandbox or a container is not taken for dead.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::json;

use crate::world::{World, assert_has, program, reason, wait_for};

const SANDBOX: &str = "unshare --map-root-user --pid --fork --kill-child --mount-proc";

#[test]
fn a_look_from_a_sandbox_closes_no_session_and_frees_no_lease() {
    let world = World::new();
    let mut holder = world.agent("a");
    holder.prompt("Write");
    holder.edit("till.txt", "Mine");
    // The first release recorded no namespace.
    for change in ["doc", "json_remove(doc, '$.process.namespace')"] {
        let database = rusqlite::Connection::open(world.layout().database()).unwrap();
        database.execute(&format!("UPDATE sessions SET doc = {change}"), ()).unwrap();
        world.sh(&format!("{SANDBOX} {} sessions", program()));
        assert_eq!(world.session("a")["status"], "ACTIVE");
    }
    assert_has(reason(&world.agent("b").edit("till.txt", "No, mine")), "is writing");
    drop(holder);
    assert_eq!(world.session("a")["ending"], "killed");
}

#[test]
fn a_session_in_a_container_is_followed_from_outside_it() {
    let world = World::new();
    let mut words = SANDBOX.split(' ');
    let mut contained = world.command(words.next().unwrap());
    // The container outlives the session, as its first process does.
    contained.args(words).args(["sh", "-c", "\"$0\" play; exec sleep 600", program()]);
    let mut contained = contained.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let event = json!({ "hook_event_name": "SessionStart", "session_id": "a", "cwd": world.repo });
    let mut cues = contained.stdin.take().unwrap();
    writeln!(cues, "{}", json!({ "args": ["hook", "claude"], "stdin": event.to_string() })).unwrap();
    BufReader::new(contained.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    assert_eq!(world.session("a")["status"], "IDLE");

    drop(cues);
    wait_for("its end to be seen", || (world.session("a")["ending"] == "killed").then_some(()));
    contained.kill().unwrap();
    contained.wait().unwrap();
}
