//! The five conditions, and delivery with readback.

use serde_json::{Value, json};

use super::{add, lease, refused, refused_to_worker, state};
use crate::crew::{Crew, TASK, stocked};
use crate::world::{World, assert_has, assert_lacks, text, usage};
use crate::{leases::in_lane, mcp::Server};

/// The conditions that a refused delegation names, and all that it says.
fn unmet(world: &World, id: &str, worker: &str) -> (Vec<String>, String) {
    let message = text(&world.refusal(&["task", "delegate", id, "--to", worker])["message"]);
    (message.lines().skip(1).map(|line| line.split(':').next().unwrap().to_owned()).collect(), message)
}

#[track_caller]
fn assert_unmet(world: &World, id: &str, worker: &str, condition: &str, why: &str) {
    let (names, message) = unmet(world, id, worker);
    assert_eq!(names, [condition], "{message}");
    assert_has(message, why);
}

#[test]
fn each_condition_is_named_when_it_alone_fails() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", &format!("{TASK}preflight = \"ls ~/online\""));
    assert_unmet(&world, "T-1", "a", "inputs", "The preflight check exited with");
    world.sh("touch ~/online");
    crew.sh("echo Say hi > docs/greeting.md && git commit -qam Hi");
    assert_unmet(&world, "T-1", "a", "inputs", "docs/greeting.md has changed");
    crew.sh("git revert --no-edit HEAD && touch stray");
    assert_unmet(&world, "T-1", "a", "checkout", "uncommitted changes to stray");
    crew.sh("rm stray");
    crew.receiver.prompt("Meddle");
    crew.receiver.shell("echo mine > ../a/README.md");
    assert_unmet(&world, "T-1", "a", "checkout", "lease is held");
    crew.receiver.stop();
    crew.worker.prompt("Think");
    assert_unmet(&world, "T-1", "a", "sessions", "in the middle of a turn");
    crew.worker.stop();
    drop(world.agent("gone"));
    assert_unmet(&world, "T-1", "gone", "sessions", "has closed");
    refused(
        &world,
        &["task", "delegate", "T-1", "--to", "a", "--receiver", "gone"],
        "sessions: The receiver",
    );

    crew.begin();
    let _second = Crew::new(&world, "b", TASK);
    assert_unmet(&world, "T-1", "b", "ready", "It is CLAIMED");
    // In a worktree of its own, a task may have the scope of one that is running.
    assert_eq!(world.json(&["task", "delegate", "T-2", "--to", "b"])["delivery"], "QUEUED");
}

#[test]
fn all_five_conditions_are_named_at_once() {
    let world = stocked();
    let _crew = Crew::at_work(&world, "a", TASK);
    add(&world, &format!("{TASK}depends_on = [\"T-1\"]\npreflight = \"false\""));
    let (names, message) = unmet(&world, "T-2", "a");
    assert_eq!(names, ["ready", "sessions", "checkout", "parallel", "inputs"]);
    assert_has(message, "separate worktrees");
}

#[test]
fn a_worker_under_a_health_warning_gets_no_task() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    crew.worker.prompt("Read a lot");
    crew.worker.append_to_transcript(&usage("one", 900, 10));
    crew.worker.stop();
    refused(&world, &["task", "delegate", "T-1", "--to", "a"], "under a health warning");
}

#[test]
fn a_task_is_delivered_once_to_its_worker_alone_and_read_back() {
    let world = stocked();
    world.sh("echo Be brief > AGENTS.md && echo Test first > how.md && git add -A && git commit -qm Guide");
    let mut crew = Crew::new(&world, "a", &format!("{TASK}method = \"how.md\""));
    crew.receiver.prompt("The parent's own words");
    let queued = crew.delegate();
    assert_eq!((&queued["delivery"], &queued["next"]["action"]), (&json!("QUEUED"), &json!("prompt")));
    assert_eq!(crew.delegate(), queued);
    refused(&world, &["task", "delegate", "T-1", "--to", "a", "--receiver", "a"], "on its way");
    assert_lacks(crew.receiver.prompt("Hello"), &crew.digest);
    assert_eq!(crew.worker.hook("PostToolUse", in_lane(json!({ "tool_name": "Read" }))), Value::Null);
    assert_has(world.json(&["status"])["uncertain"].to_string(), "T-1: queued");

    let told = crew.worker.prompt("Go");
    assert_eq!(told.matches(&crew.digest).count(), 1);
    assert_has(&told, "| AGENTS.md\n| docs/greeting.md\n");
    assert_has(&told, "| Test first\n");
    assert_lacks(&told, "The parent's own words");
    assert_eq!(crew.show()["delivery"], "DELIVERED");
    assert_lacks(crew.worker.prompt("Again"), &crew.digest);
    let claimed = crew.worker.json(&["task", "claim", "T-1", "--digest", &crew.digest]);
    assert_eq!(claimed["delivery"], "ACKNOWLEDGED");
}

#[test]
fn a_large_task_is_announced_and_is_sent_only_once_it_is_fetched_whole() {
    let world = stocked();
    let points: Vec<String> = (0..900).map(|number| format!("Point number {number} holds")).collect();
    let mut crew = Crew::new(&world, "a", &format!("{TASK}acceptance = {points:?}"));
    crew.delegate();
    assert_has(crew.worker.prompt("Go"), "too large to give here");
    let digest = crew.digest.clone();
    refused_to_worker(&mut crew, &["task", "claim", "T-1", "--digest", &digest], "Fetch it first");
    let fetch = json!({ "action": "fetch", "id": "T-1" });
    assert_eq!(Server::start(&world, "a-receiver").call("task", fetch.clone())["isError"], true);
    let fetched = Server::start(&world, "a").call("task", fetch);
    assert_has(text(&fetched["structuredContent"]["task"]), &points.join("\n- "));
    assert_eq!(state(&crew), "SENT");
}

#[test]
fn a_task_that_never_reached_its_worker_costs_no_attempt() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    crew.delegate();
    assert_eq!(crew.receiver.json(&["task", "recall", "T-1"])["attempts"], 0);
    assert_lacks(crew.worker.prompt("Go"), &crew.digest);
    assert_eq!(crew.worker.edit("anywhere.txt", "free"), Value::Null);
    crew.worker.stop();
    crew.sh("rm anywhere.txt");

    crew.delegate();
    super::replace_worker(&mut crew, "next");
    let task = crew.show();
    assert_eq!((&task["attempts"], &task["next"]["action"]), (&json!(0), &json!("delegate")));
    assert_has(text(&task["task"]["problem"]), "closed before the task was delivered");
    assert_eq!(lease(&crew)["state"], "RELEASED");
}
