//! The queue's order, who may run it, and what stops only the tasks concerned.

use serde_json::{Value, json};

use super::{add, refused, show};
use crate::crew::{Crew, TASK, stocked};
use crate::world::{World, assert_has, text};

/// Runs the queue with a `claude` that notes its start and ends at once.
fn run(world: &World) -> Value {
    world.write(
        world.home.join("bin/claude"),
        "#!/bin/sh\necho \"$PWD\" >> ~/started\necho No licence; exit 3\n",
    );
    world.sh("chmod +x ~/bin/claude");
    let run = format!("PATH=~/bin:$PATH {} queue run --json", crate::world::program());
    serde_json::from_str(&world.sh(&run)).unwrap()
}

fn problem(world: &World, id: &str) -> String {
    text(&show(world, id)["task"]["problem"])
}

#[test]
fn the_queue_lists_tasks_in_the_order_that_they_would_start() {
    let world = stocked();
    assert_eq!(world.json(&["queue"]), json!([]));
    for parents in ["[]", "[\"T-1\"]", "[\"T-2\", \"T-1\"]", "[]"] {
        add(&world, &format!("{TASK}depends_on = {parents}"));
    }
    let places = world.list("queue").into_iter().map(|it| json!([it["id"], it["waits_for"]]));
    assert_eq!(
        places.collect::<Value>(),
        json!([["T-1", []], ["T-4", []], ["T-2", ["T-1"]], ["T-3", ["T-2", "T-1"]]])
    );
}

#[test]
fn only_the_owner_runs_the_queue_and_only_within_reason() {
    let world = stocked();
    add(&world, TASK);
    let mut agent = world.agent("a");
    assert_has(text(&agent.json(&["queue", "run", "--land", "merge"])["error"]["message"]), "Only the owner");
    assert_has(text(&agent.json(&["queue", "pause"])["error"]["message"]), "Only the owner");
    refused(&world, &["queue", "run", "--workers", "0"], "Use 1 to 32");
    refused(&world, &["queue", "run", "--dollars", "0"], "more than 0");
}

#[test]
fn each_obstacle_stops_only_its_own_task_and_spends_no_worker() {
    let world = stocked();
    add(&world, &TASK.replace("sh tests/run.sh", "pytest-that-is-missing -q"));
    world.sh("git switch -qc release");
    add(&world, TASK);
    world.sh("git switch -q main && git branch -qD release");
    add(&world, &format!("{TASK}harness = \"gemini\""));
    add(&world, TASK);
    add(&world, &format!("{TASK}depends_on = [\"T-1\"]"));

    assert!(run(&world).as_array().unwrap().iter().all(|it| it["attempts"] == 0));
    assert_has(
        problem(&world, "T-1"),
        "can't start in a fresh checkout: sh: 1: pytest-that-is-missing: not found",
    );
    assert_has(problem(&world, "T-2"), "The branch release, which is the target of T-2, is gone");
    assert_has(problem(&world, "T-3"), "there is no `gemini`");
    assert_has(problem(&world, "T-4"), "No licence");
    let started = || world.sh("xargs -n1 basename < ~/started");
    assert_eq!(started(), "t-4");
    assert_eq!(world.in_window(|owner| owner.attention()).unwrap().tasks.len(), 4);

    world.sh("git branch release");
    run(&world);
    assert_eq!(started().lines().collect::<std::collections::BTreeSet<_>>(), ["t-2", "t-4"].into());
}

#[test]
fn a_verifier_that_cannot_start_spends_no_worker_unless_the_task_is_to_write_it() {
    let world = stocked();
    let crew = Crew::new(&world, "a", &TASK.replace("sh tests/run.sh", ".venv/bin/pytest"));
    refused(&world, &["task", "delegate", "T-1", "--to", "a"], "set-up command");
    assert_eq!(crew.show()["attempts"], 0);
    let writer = Crew::new(&world, "b", &TASK.replace("sh tests/run.sh", "./tests/new.sh"));
    assert_eq!(writer.delegate()["delivery"], "QUEUED");
}
