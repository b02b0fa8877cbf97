//! The card, the project's goal, and a session's own checkpoint.

use serde_json::json;

use crate::world::{World, assert_has, assert_lacks, bash};

fn states(world: &World) -> Vec<String> {
    let records = world.json(&["record", "list"]);
    let state = |it: &serde_json::Value| format!("{} {}", it["id"], it["state"]).replace('"', "");
    records.as_array().unwrap().iter().rev().map(state).collect()
}

#[test]
fn a_new_session_gets_the_open_questions_and_the_three_newest_learnings() {
    let world = World::new();
    for number in 1..=4 {
        world.json(&["record", "learning", &format!("Lesson {number}")]);
    }
    world.json(&["record", "open", "Who pays the fee?"]);
    world.json(&["record", "decision", "Retry twice", "--evidence", "README.md"]);
    let opening = world.agent("a").opening.clone();
    for part in ["1 open, 1 decision, 4 learnings", "| O-1: Who pays", "| L-2: Lesson 2", "| L-4: Lesson 4"] {
        assert_has(&opening, part);
    }
    assert_lacks(opening, "Lesson 1");
    assert_has(world.text(&["packet", "--full"]), "D-1: Retry twice (evidence: README.md)");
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
fn the_goal_follows_the_file_and_reads_the_same_with_crlf_and_a_bom() {
    let world = World::new();
    world.write(".watchbill/GOAL.md", "# Goal\n\nSurvive an outage\n");
    let clean = world.text(&["packet"]);
    assert_has(&clean, "| project goal: Survive an outage\n");
    world.write(".watchbill/GOAL.md", "\u{feff}# Goal\r\n\r\nSurvive an outage\r\n");
    assert_eq!(world.text(&["packet"]), clean);
    world.write(".watchbill/GOAL.md", "Ship refunds");
    assert_has(&world.agent("a").opening, "project goal: Ship refunds");
}

#[test]
fn a_goal_that_is_too_large_or_lost_leaves_the_last_one() {
    let world = World::new();
    world.write(".watchbill/GOAL.md", "Ship refunds");
    world.text(&["packet"]);
    world.write(".watchbill/GOAL.md", &"x".repeat((1 << 20) + 1));
    let packet = world.text(&["packet"]);
    assert_has(&packet, "project goal: Ship refunds");
    assert_has(packet, "problem: ");
    world.sh("rm .watchbill/GOAL.md");
    world.json(&["init"]);
    assert_eq!(world.read(".watchbill/GOAL.md"), "Ship refunds");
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
    assert_lacks(&agent.opening, "your checkpoint");
}

#[test]
fn a_goal_reads_the_same_whatever_ends_its_lines() {
    let world = World::new();
    for end in ["\n", "\r\n", "\r"] {
        world.write(".watchbill/GOAL.md", &["# Goal", "", "Ship refunds", "Then rest", ""].join(end));
        assert_has(world.text(&["packet"]), "| project goal: Ship refunds\n| project goal: Then rest\n");
    }
}
