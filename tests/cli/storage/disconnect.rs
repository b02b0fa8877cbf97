//! Disconnecting a project, and connecting it again.

use serde_json::{Value, json};
use watchbill_estate::{guard::approval, sys::faults, sys::window::Window};

use super::{PUSH, database, exported, fixture};
use crate::approvals::{card, press};
use crate::crew::{Crew, TASK, stocked};
use crate::leases::{holders, writer};
use crate::world::{Agent, World, assert_has, bash, decision, program, reason, text};

#[track_caller]
fn assert_unwatched(agent: &mut Agent) {
    for name in ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"] {
        assert_eq!(agent.hook(name, bash(PUSH)), Value::Null, "{name}");
    }
}

#[test]
fn a_disconnected_project_keeps_every_row_and_init_brings_it_back() {
    let world = fixture::full_world();
    let rows = || {
        let mut rows = exported(&world);
        rows.retain(|it| it["table"] != "events");
        rows
    };
    let before = rows();
    assert_eq!(world.json(&["disconnect"])["project"]["disconnected"], true);
    assert_eq!(world.json(&["disconnect"])["sessions"], 0);
    assert_unwatched(&mut world.process("new"));
    assert_has(world.text(&["ledger"]), "The backoff is in");
    assert_has(text(&world.refusal(&["log", "x"])["hint"]), "watchbill init");
    assert_has(String::from_utf8_lossy(&world.run(&["doctor"]).stdout), "is disconnected");

    assert_eq!(world.json(&["init"])["project"]["disconnected"], false);
    assert_eq!(rows(), before);
    assert_eq!(decision(&world.agent("new").shell(PUSH)), "ask");
}

#[test]
fn its_live_sessions_are_let_go_and_come_back_with_it() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let (mut holder, mut asker) = (writer(&world, "a", "a.txt"), world.agent("b"));
    asker.begin_shell(PUSH);
    card(&world);

    assert_eq!(world.json(&["disconnect"])["sessions"], 2);
    assert_eq!(decision(&asker.reply()), "deny");
    assert_eq!(world.column("approvals", "state"), ["WITHDRAWN"]);
    assert_eq!(world.column("sessions", "ending"), ["disconnected"; 2]);
    assert!(holders(&world).is_empty());
    let seen = world.list("sessions");
    assert_unwatched(&mut holder);
    assert_eq!(world.list("sessions"), seen);
    // It is still a session, and not the owner.
    assert_eq!(holder.json(&["retention", "1"])["error"]["code"], "owner_only");
    assert_eq!(holder.json(&["packet"])["error"]["code"], "not_a_project");

    world.json(&["init"]);
    asker.begin_shell(PUSH);
    press(&world, &window, true, None);
    assert_eq!(decision(&asker.reply()), "allow");
    assert_eq!(world.session("b")["id"], seen[1]["id"]);
    assert!(faults::recent(&world.layout()).is_empty());
}

#[test]
fn an_unused_yes_lapses_and_a_proposed_task_waits_out_of_sight() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    crate::crew::stock(&world);
    let (window, mut agent) = (Window::open(&world.layout()).unwrap(), world.agent("a"));
    agent.shell(PUSH);
    press(&world, &window, true, None);
    world.write("../task.toml", TASK);
    agent.json(&["task", "add", "../task.toml"]);

    world.json(&["disconnect"]);
    assert!(approval::inbox(&world.estate()).unwrap().open.is_empty());
    world.json(&["init"]);
    press(&world, &window, true, None);
    assert_eq!(world.json(&["task", "show", "T-1"])["state"], "READY");
    assert_eq!(decision(&agent.shell(PUSH)), "deny");
}

#[test]
fn hooks_do_nothing_there_with_the_database_locked_or_damaged() {
    let world = World::new();
    world.sh(&format!("git init -q ../bank && cd ../bank && '{}' init", program()));
    let (mut known, mut neighbour) = (world.agent("a"), world.process("b"));
    neighbour.cwd.set_file_name("bank");
    neighbour.start("startup");
    world.sh(&format!("cd ../bank && '{}' disconnect ../shop", program()));
    // A session of another project takes no lease there.
    assert_eq!(neighbour.edit(world.repo.join("a.txt").to_str().unwrap(), "a"), Value::Null);
    assert!(world.list("leases").is_empty());

    let lock = database(&world);
    lock.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_unwatched(&mut known);
    drop(lock);
    world.sh("cd $WATCHBILL_HOME && rm -f estate.db-* && yes rubbish | head -c 9000 > estate.db");
    assert_unwatched(&mut known);
    assert_unwatched(&mut world.process("new"));
    assert_eq!(decision(&neighbour.shell(PUSH)), "deny");
}

#[test]
fn it_waits_for_a_worker_whose_scope_it_would_lift() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    assert_has(text(&world.refusal(&["disconnect"])["message"]), "T-1 is with a worker");
    assert_eq!(decision(&crew.worker.edit("README.md", "outside its scope")), "deny");
    world.json(&["task", "stop", "T-1"]);
    world.json(&["disconnect"]);
}

#[test]
fn a_session_is_refused_by_the_command_and_by_the_gate() {
    let world = World::new();
    let mut agent = world.agent("a");
    assert_eq!(agent.json(&["disconnect"])["error"]["code"], "owner_only");
    for command in ["watchbill disconnect", "env -i watchbill --json disconnect ."] {
        let reply = agent.shell(command);
        assert_eq!(decision(&reply), "deny");
        assert_has(reason(&reply), "hooks");
    }
}

#[test]
fn a_project_that_is_gone_can_be_disconnected_and_one_that_moved_meanwhile_comes_back() {
    let mut world = World::new();
    world.json(&["log", "before"]);
    let old = world.repo.clone();
    world.sh("mv ../shop ../store");
    world.repo = world.home.clone();
    world.json(&["disconnect", old.to_str().unwrap()]);
    world.repo = old.with_file_name("store");
    assert_unwatched(&mut world.process("a"));
    assert_eq!(world.json(&["init"])["project"]["root"], json!(world.repo));
    assert_eq!(world.column("ledger", "text"), ["before"]);
}

#[test]
fn a_session_that_is_watched_again_keeps_its_project_from_being_forgotten() {
    let world = World::new();
    let agent = world.agent("a");
    world.json(&["disconnect"]);
    world.json(&["init"]);
    assert_has(world.refusal(&["forget", "--yes"])["message"].to_string(), "is still open");
    drop(agent);
    world.json(&["forget", "--yes"]);
}
