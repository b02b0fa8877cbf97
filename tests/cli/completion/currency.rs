//! A result is shown only for as long as it is true.

use serde_json::Value;
use watchbill_estate::{flows::settle, guard::completion, sessions::registry};

use super::{PAUSE, UNIT, checked, gate, runs, while_paused};
use crate::world::{Agent, World, assert_has, assert_lacks, text, wait_for};

const DOCS: &str = "[[checks]]\nname = 'docs'\nrun = 'true'\npaths = ['docs']\n";

/// A session whose turn wrote `content`, and was let stop.
fn stopped_on(content: &str) -> (World, Agent) {
    let (world, mut agent) = checked(UNIT, &format!("paths = ['src']\n{DOCS}[completion]\nmax_blocks = 0"));
    agent.edit("src/a.txt", content);
    agent.stop();
    (world, agent)
}

fn turn(agent: &mut Agent, file: &str, content: &str) -> Value {
    agent.prompt("Work");
    assert_eq!(agent.edit(file, content), Value::Null);
    agent.stop()
}

fn trust(world: &World, policy: &str) {
    world.write(".watchbill/policy.toml", policy);
    world.json(&["init", "--trust-policy"]);
}

#[test]
fn a_pass_is_out_of_date_once_anyone_changes_its_files() {
    let by_owner: fn(&World, &mut Agent) = |world, _| world.write("src/a.txt", "broken");
    let by_commit: fn(&World, &mut Agent) =
        |world, _| drop(world.sh("echo b > src/a.txt; git add -A; git commit -qm B"));
    let by_itself: fn(&World, &mut Agent) =
        |_, agent| drop((agent.prompt("More"), agent.edit("src/a.txt", "broken")));
    let by_another: fn(&World, &mut Agent) = |world, _| drop(world.agent("b").edit("src/a.txt", "broken"));
    for change in [by_owner, by_commit, by_itself, by_another] {
        let (world, mut agent) = stopped_on("good");
        assert_eq!(gate(&world)["state"], "GREEN");
        change(&world, &mut agent);
        assert_eq!(gate(&world)["state"], "STALE");
        for command in ["sessions", "status", "packet"] {
            assert_has(world.text(&[command]), "out of date, unit (passed, but src/a.txt changed since)");
        }
    }
}

#[test]
fn the_window_sees_a_pass_go_out_of_date_after_its_session_has_closed() {
    let (world, agent) = stopped_on("good");
    drop(agent);
    let estate = world.estate();
    let shown = || {
        settle::settle(&estate).and_then(|()| completion::settle_gates(&estate, true)).unwrap();
        registry::recent_sessions(&estate).unwrap().remove(0).gate.unwrap().state.as_str()
    };
    assert_eq!(shown(), "GREEN");
    world.write("src/b.txt", "new");
    assert_eq!(shown(), "STALE");
}

#[test]
fn a_pass_stands_through_a_commit_a_change_elsewhere_and_a_change_that_is_undone() {
    let (world, _agent) = stopped_on("good");
    world.sh("git add -A && git commit -qm Work && echo more >> README.md");
    assert_eq!(gate(&world)["state"], "GREEN");
    world.write("src/a.txt", "broken");
    completion::settle_gates(&world.estate(), false).unwrap();
    world.sh("git checkout -q src");
    assert_eq!((text(&gate(&world)["state"]), runs(&world)), ("GREEN".to_owned(), 1));
}

#[test]
fn what_checks_leave_behind_puts_no_pass_out_of_date() {
    let more = "[[checks]]\nname = 'cover'\nrun = 'echo $$ >> .coverage'";
    let (world, mut agent) = checked("echo $$ >> unit.log", more);
    for content in ["one", "two"] {
        turn(&mut agent, "a.txt", content);
        assert_eq!(gate(&world)["state"], "GREEN", "{}", gate(&world));
    }
}

#[test]
fn a_tracked_file_that_the_owner_saves_during_the_run_is_not_vouched_for() {
    let (world, mut agent) = checked(PAUSE, "");
    agent.edit("a.txt", "one");
    agent.send("Stop", serde_json::json!({}));
    while_paused(&world, || world.write("README.md", "saved meanwhile"));
    agent.reply();
    assert_has(world.text(&["ledger"]), "out of date, unit (passed, but README.md changed since)");
}

#[test]
fn a_pass_in_a_plain_folder_goes_out_of_date_too() {
    let world = World::bare("notes");
    world.sh("rm -rf .git");
    world.write(".watchbill/policy.toml", "[[checks]]\nname = 'unit'\nrun = 'grep -q good a.txt'\n");
    world.json(&["init", "--trust-policy"]);
    let mut agent = world.agent("a");
    turn(&mut agent, "a.txt", "good");
    assert_eq!(gate(&world)["state"], "GREEN");
    world.write("a.txt", "broken");
    wait_for("the change to show", || (gate(&world)["state"] == "STALE").then_some(()));
}

#[test]
fn a_sessions_own_red_lasts_through_failed_tries_and_other_work_until_it_is_mended() {
    let (world, mut agent) = stopped_on("broken");
    assert_has(text(&turn(&mut agent, "src/a.txt", "still broken")["systemMessage"]), "ended red, unit");
    assert_eq!(gate(&world)["state"], "RED");
    assert_eq!(turn(&mut agent, "docs/a.txt", "words"), Value::Null);
    assert_eq!(gate(&world)["state"], "RED");
    turn(&mut agent, "src/a.txt", "good");
    assert_eq!(gate(&world)["state"], "GREEN");
}

#[test]
fn red_is_out_of_date_once_the_owner_edits_and_the_next_stop_settles_it() {
    for (saved, settled) in [("good", "GREEN"), ("no better", "RED")] {
        let (world, mut agent) = stopped_on("broken");
        world.write("src/a.txt", saved);
        assert_eq!(gate(&world)["checks"][0]["why"], "failed, but src/a.txt changed since");
        completion::settle_gates(&world.estate(), false).unwrap();
        agent.prompt("Only a question");
        agent.stop();
        assert_eq!(gate(&world)["state"], settled);
    }
}

#[test]
fn red_ends_when_another_session_mends_it() {
    let (world, _agent) = stopped_on("broken");
    turn(&mut world.agent("b"), "src/a.txt", "good");
    assert_eq!(gate(&world)["state"], "GREEN");
}

#[test]
fn red_does_not_outlive_its_check() {
    let unit = |name| format!("[[checks]]\nname = '{name}'\nrun = 'true'\n");
    for (policy, state) in [(String::new(), ""), (unit("renamed"), ""), (unit("unit"), "STALE")] {
        let (world, _agent) = stopped_on("broken");
        assert_eq!(gate(&world)["state"], "RED");
        trust(&world, &policy);
        assert_eq!(text(&gate(&world)["state"]), state, "{policy}");
        assert_lacks(world.text(&["packet"]), "last check: red");
    }
}

#[test]
fn what_someone_else_broke_is_neither_green_nor_blamed_on_a_turn_that_worked_elsewhere() {
    let (world, mut agent) = checked(UNIT, &format!("paths = ['src']\n{DOCS}"));
    turn(&mut agent, "src/a.txt", "good");
    world.write("src/a.txt", "broken");
    assert_eq!(turn(&mut agent, "docs/a.txt", "words"), Value::Null);
    assert_eq!(gate(&world)["checks"][0]["why"], "was failing before this turn");
}

#[test]
fn status_lets_the_work_close_only_when_no_lane_turn_or_failing_check_is_left() {
    let (world, mut agent) = stopped_on("broken");
    let assert_stands = |standing: &str, words: &str| {
        let status = world.json(&["status"]);
        assert_eq!(status["standing"], standing);
        assert_has(text(&status["next"]["text"]), words);
    };
    assert_stands("BLOCKED", "1 session is left on a failing check");
    agent.prompt("Mend it");
    agent.edit("src/a.txt", "good");
    assert_stands("RUNNING", "1 session is still at work");
    let lane = serde_json::json!({ "agent_id": "x", "agent_type": "Explore" });
    agent.hook("SubagentStart", lane.clone());
    agent.hook("Stop", serde_json::json!({}));
    assert_stands("RUNNING", "1 lane is still running");
    agent.hook("SubagentStop", lane);
    assert_stands("DONE", "the work can close");
    agent.prompt("Is anything left?");
    assert_eq!(agent.json(&["status"])["standing"], "DONE");
}
