//! Tokens from transcripts, each reply once, and unknown where they can't be read.

mod money;

use std::fs;

use serde_json::{Value, json};

use crate::world::{World, assert_has, usage, wait_for};

fn total(world: &World) -> Value {
    world.json(&["spend"])["total"]["total"].take()
}

#[test]
fn a_reply_logged_as_9_9_and_159_counts_as_159_with_or_without_a_request_id() {
    for request in [Some("req_1"), None] {
        let world = World::new();
        let mut agent = world.agent("a");
        for (output, stops) in [(9, false), (9, true), (159, true)] {
            let mut line = usage("msg_1", 100, output);
            if let Some(id) = request {
                line["requestId"] = json!(id);
            }
            agent.append_to_transcript(&line);
            if stops {
                agent.stop();
            }
        }
        let report = world.json(&["spend"]);
        assert_eq!(report["total"]["tokens"]["output"], 159);
        for part in ["days", "models", "sessions"] {
            assert_eq!(report[part][0]["total"], 259, "{part}");
        }
    }
}

#[test]
fn a_fork_does_not_count_its_parent_again() {
    let world = World::new();
    let parent = world.agent("parent");
    parent.append_to_transcript(&usage("shared", 100, 10));
    let mut fork = world.process("fork");
    fs::copy(&parent.transcript, &fork.transcript).unwrap();
    fork.start("resume");
    fork.append_to_transcript(&usage("own", 5, 1));
    fork.stop();
    assert_eq!(total(&world), 116);
    assert_eq!(world.session("fork")["vitals"]["tokens"]["value"], 6);
}

#[test]
fn a_half_written_line_waits_for_its_end() {
    let world = World::new();
    let mut agent = world.agent("a");
    let whole = format!("{}\nnot JSON, with \"usage\"\n{}\n", usage("one", 10, 1), usage("two", 20, 159));
    fs::write(&agent.transcript, &whole[..whole.len() - 5]).unwrap();
    agent.stop();
    assert_eq!(total(&world), 11);
    fs::write(&agent.transcript, whole).unwrap();
    assert_eq!(total(&world), 190);
}

#[test]
fn a_whole_last_line_counts_once_before_and_after_it_gets_its_newline() {
    let world = World::new();
    let mut agent = world.agent("a");
    let line = usage("one", 10, 1);
    for (text, spent) in [(format!("{line}"), 11), (format!("{line}\n{}", usage("two", 20, 2)), 33)] {
        fs::write(&agent.transcript, text).unwrap();
        agent.stop();
        assert_eq!(world.session("a")["vitals"]["tokens"]["value"], spent);
    }
}

#[test]
fn a_missing_huge_or_rewritten_transcript_is_unknown_and_never_zero() {
    for harm in ["missing", "huge", "shortened", "rewritten"] {
        let world = World::new();
        let mut agent = world.agent("a");
        agent.append_to_transcript(&usage("one", 10, 1));
        agent.stop();
        assert_eq!(world.session("a")["health"], "HEALTHY");
        let path = &agent.transcript;
        match harm {
            "missing" => fs::remove_file(path),
            "huge" => fs::File::options().write(true).open(path).unwrap().set_len(1 << 30),
            "shortened" => fs::write(path, ""),
            _ => fs::write(path, format!("{}\n", usage("two", 20, 2))),
        }
        .unwrap();
        agent.stop();
        let session = world.session("a");
        assert_eq!(session["vitals"]["tokens"]["state"], "UNKNOWN", "{harm}");
        assert_eq!(session["health"], "UNKNOWN", "{harm}");
        assert_has(world.text(&["spend"]), "Not known in full: shop | MAIN");
    }
}

#[test]
fn a_reply_belongs_to_the_day_on_which_it_was_made() {
    let world = World::new();
    let agent = world.agent("a");
    let mut line = usage("old", 10, 1);
    line["timestamp"] = json!("2024-02-29T23:59:59Z");
    agent.append_to_transcript(&line);
    assert_eq!(world.json(&["spend"])["days"], json!([]));
    assert_eq!(world.json(&["spend", "--days", "36500"])["days"][0]["key"], "2024-02-29");
}

#[test]
fn the_readable_copy_follows_a_sessions_end() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.append_to_transcript(&usage("msg_1", 100, 59));
    agent.hook("SessionEnd", json!({}));
    let copy =
        wait_for("the copy", || fs::read_to_string(world.repo.join(".watchbill/spend/recent.md")).ok());
    assert_has(copy, "159");
}
