//! The rules hold while the database is locked or damaged, and a task's outlast the task.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};
use watchbill_estate::projects::project;

use crate::crew::{Crew, TASK, stock, stocked};
use crate::world::{World, assert_has, context, decision, reason};

const POLICY: &str = r#"[[rules]]
program = "make"
args = ["deploy"]
verdict = "deny"
reason = "This goes live."

[lanes]
models = ["haiku"]
"#;

fn gated() -> String {
    format!("{TASK}owner_gates = [\"git push\"]\n")
}

fn lock(world: &World) -> Option<Connection> {
    let database = Connection::open(world.layout().database()).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    Some(database)
}

fn damage(world: &World) -> Option<Connection> {
    world.sh("cd ~/estate && rm -f estate.db-* && yes | head -c 9000 > estate.db");
    None
}

fn a_worker_is_held_to_everything(harm: fn(&World) -> Option<Connection>) {
    let world = World::with_policy(POLICY);
    stock(&world);
    let mut crew = Crew::at_work(&world, "greet", &gated());
    let _harm = harm(&world);
    let worker = &mut crew.worker;
    assert_has(reason(&worker.shell("make deploy")), "This goes live.");
    assert_has(reason(&worker.shell("git push")), "needs the owner's approval");
    assert_has(reason(&worker.edit("README.md", "x")), "outside the scope of T-1");
    assert_has(
        reason(&worker.edit(world.home.join(".claude/settings.json").to_str().unwrap(), "{}")),
        "hooks",
    );
    let lane = json!({ "tool_name": "Agent", "tool_input": { "model": "opus" } });
    assert_has(reason(&worker.hook("PreToolUse", lane)), "does not allow the model");
    assert_eq!(worker.shell("echo 'echo hello' > src/greet.sh"), Value::Null);
}

#[test]
fn a_locked_database_lifts_no_rule() {
    a_worker_is_held_to_everything(lock);
}

#[test]
fn a_damaged_database_lifts_no_rule() {
    a_worker_is_held_to_everything(damage);
}

#[test]
fn a_lease_holds_while_the_database_is_locked() {
    let world = World::new();
    let (mut holder, mut rival) = (world.agent("a"), world.agent("b"));
    holder.prompt("Write");
    holder.edit("till.txt", "Mine");
    let _lock = lock(&world);
    assert_has(reason(&rival.edit("till.txt", "No, mine")), "shop | MAIN is writing");
}

#[test]
fn a_session_that_starts_or_wanders_after_the_damage_meets_the_trusted_rules_and_not_the_files() {
    let world = World::with_policy(POLICY);
    let mut wanderer = world.agent("a");
    world.write(".watchbill/policy.toml", "");
    damage(&world);
    wanderer.cwd = world.home.clone();
    for mut agent in [world.agent("b"), wanderer] {
        assert_has(reason(&agent.shell("make deploy")), "This goes live.");
    }
}

#[test]
fn with_the_rule_files_lost_too_the_policy_on_disk_still_tightens() {
    let world = World::with_policy(POLICY);
    damage(&world);
    fs::remove_dir_all(world.layout().estate.join("rules")).unwrap();
    assert_has(reason(&world.agent("a").shell("make deploy")), "This goes live.");
}

#[test]
fn a_project_under_watch_only_is_still_stopped_in_nothing() {
    let world = World::with_policy(POLICY);
    let mut agent = world.agent("a");
    let estate = world.estate();
    project::set_project_watch_only(&estate, &project::projects(&estate).unwrap()[0].id, true).unwrap();
    drop(estate);
    damage(&world);
    assert_eq!(agent.shell("make deploy"), Value::Null);
}

#[test]
fn a_stopped_task_binds_its_worker_until_it_has_been_told_and_begins_another_turn() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "greet", &gated());
    world.json(&["task", "stop", &crew.id]);
    let worker = &mut crew.worker;
    assert_eq!(decision(&worker.shell("git push")), "ask");
    assert_has(reason(&worker.edit("README.md", "x")), "T-1 is no longer yours");
    assert_has(context(&worker.look()), "the owner has stopped task T-1");
    assert_eq!(decision(&worker.shell("git push")), "ask");
    worker.stop();
    worker.prompt("Now tidy the README");
    assert_eq!(worker.shell("git push"), Value::Null);
    assert_eq!(worker.edit("README.md", "x"), Value::Null);
}

#[test]
fn a_dead_worker_that_is_resumed_is_told_that_its_task_has_gone() {
    let world = stocked();
    let Crew { worker, checkout, .. } = Crew::at_work(&world, "greet", &gated());
    drop(worker);
    assert_eq!(world.session("greet")["ending"], "killed");
    let mut resumed = world.process("greet");
    resumed.cwd = checkout;
    resumed.start("resume");
    assert_eq!(decision(&resumed.shell("git push")), "ask");
    assert_has(resumed.prompt("Carry on"), "T-1 is no longer yours");
}
