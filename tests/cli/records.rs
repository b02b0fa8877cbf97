//! Records, and a session's own checkpoint.

use serde_json::json;

use crate::world::{World, assert_has, assert_lacks, bash};

fn states(world: &World) -> Vec<String> {
    let records = world.json(&["record", "list"]);
    let state = |it: &serde_json::Value| format!("{} {}", it["id"], it["state"]).replace('"', "");
    records.as_array().unwrap().iter().rev().map(state).collect()
}

#[test]
fn a_new_session_gets_the_decisions_the_open_questions_and_the_three_newest_lessons() {
    let world = World::new();
    let mut agent = world.agent("a");
    for number in 1..=4 {
        agent.json(&["record", "learning", &format!("Lesson {number}")]);
    }
    agent.json(&["record", "open", "Who pays the fee?"]);
    agent.json(&["record", "decision", "Retry twice", "--evidence", "README.md"]);
    let opening = world.agent("b").opening.clone();
    for part in [
        "| decision D-1: Retry twice",
        "O-1: Who pays",
        "L-2: Lesson 2",
        "L-4: Lesson 4",
        "left out: 1 lesson",
    ] {
        assert_has(&opening, part);
    }
    assert_lacks(opening, "Lesson 1");
    let full = world.text(&["packet", "--full"]);
    assert_has(&full, "D-1: Retry twice (evidence: README.md)");
    assert_has(full, "L-1: Lesson 1");
}

#[test]
fn a_record_is_superseded_refuted_or_closed_once_and_a_refusal_stores_nothing() {
    let world = World::new();
    world.json(&["record", "learning", "Old"]);
    world.json(&["record", "learning", "New", "--supersedes", "l-1"]);
    world.json(&["record", "finding", "Wrong"]);
    world.json(&["record", "refute", "F-1", "--why", "It was the cache"]);
    world.json(&["record", "open", "Why?"]);
    world.json(&["record", "close", "O-1"]);
    for (args, code) in [
        (&["record", "accept", "F-1"][..], "refused"),
        (&["record", "learning", "Again", "--supersedes", "L-1"], "refused"),
        (&["record", "close", "L-9"], "not_found"),
        (&["record", "test", " "], "invalid"),
        (&["record", "test", &"x".repeat(8193)], "too_large"),
    ] {
        assert_eq!(world.refusal(args)["code"], code);
    }
    assert_eq!(states(&world), ["L-1 superseded", "L-2 standing", "F-1 refuted", "O-1 closed"]);
    assert_lacks(world.text(&["packet", "--full"]), "Old");
}

#[test]
fn only_the_owner_overturns_the_owners_decision() {
    let world = World::new();
    world.json(&["record", "decision", "Stay on Postgres"]);
    let mut agent = world.agent("a");
    for overturn in
        [&["refute", "D-1"][..], &["close", "D-1"], &["decision", "SQLite", "--supersedes", "D-1"]]
    {
        assert_eq!(agent.json(&[&["record"], overturn].concat())["error"]["code"], "owner_only");
    }
    assert_eq!(states(&world), ["D-1 standing"]);
    world.json(&["record", "close", "D-1"]);
}

#[test]
fn a_lanes_record_replaces_nothing_until_it_is_accepted() {
    let world = World::new();
    world.json(&["record", "learning", "Old"]);
    let mut agent = world.agent("a");
    let mut call = bash("watchbill record learning New");
    call["agent_id"] = json!("lane");
    agent.hook("PreToolUse", call.clone());
    agent.json(&["record", "learning", "New", "--supersedes", "L-1"]);
    assert_eq!(agent.json(&["record", "accept", "L-2"])["error"]["code"], "refused");
    assert_eq!(states(&world), ["L-1 standing", "L-2 proposed"]);
    agent.hook("PostToolUse", call);
    agent.json(&["record", "accept", "L-2"]);
    assert_eq!(states(&world), ["L-1 superseded", "L-2 standing"]);
}

#[test]
fn after_a_compaction_a_session_gets_its_own_checkpoint_back_once() {
    let world = World::new();
    let (mut agent, mut other) = (world.agent("a"), world.agent("b"));
    agent.json(&["log", "Began", "--goal", "Mend the retries"]);
    let todos = json!([
        { "content": "Read the logs", "status": "completed" },
        { "content": "Add a backoff", "status": "in_progress" },
    ]);
    agent.hook("PostToolUse", json!({ "tool_name": "TodoWrite", "tool_input": { "todos": todos } }));
    agent.hook("PreCompact", json!({}));
    other.compact();
    assert_lacks(&other.opening, "Mend the retries");
    agent.start("compact");
    for part in ["your goal: Mend the retries", "you were doing: Add a backoff", "1 to do, 1 done"] {
        assert_has(&agent.opening, part);
    }
    agent.start("resume");
    assert_lacks(&agent.opening, "Mend the retries");
}
