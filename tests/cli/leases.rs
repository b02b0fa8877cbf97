//! One writer to a checkout: who is refused, the ways out, and when a lease is freed.

use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_core::model::{approval::ApprovalKind, lease::WayOut};
use watchbill_estate::{flows::decide, projects::project, sys::window::Window};

use crate::approvals::{card, press};
use crate::world::{Agent, World, assert_has, bash, context, decision, reason, text};

/// A session in the middle of a turn in which it has written `file`.
pub fn writer(world: &World, thread: &str, file: &str) -> Agent {
    let mut agent = world.agent(thread);
    agent.prompt("Work");
    assert_eq!(agent.edit(file, thread), Value::Null);
    agent
}

pub fn write_call(agent: &Agent, file: &str) -> Value {
    json!({ "tool_name": "Write", "tool_input": { "file_path": agent.cwd.join(file) } })
}

pub fn in_lane(mut fields: Value) -> Value {
    fields["agent_id"] = json!("lane");
    fields["agent_type"] = json!("general-purpose");
    fields
}

#[track_caller]
pub fn assert_refused(reply: Value, why: &str) {
    assert_eq!(decision(&reply), "deny", "{reply}");
    assert_has(reason(&reply), why);
}

pub fn lease(world: &World) -> Value {
    world.list("leases").into_iter().find(|lease| lease["checkout"] == json!(world.repo)).unwrap()
}

pub fn holders(world: &World) -> Vec<String> {
    let (lease, sessions) = (lease(world), world.list("sessions"));
    let thread =
        |hold: &Value| text(&sessions.iter().find(|it| it["id"] == hold["session"]).unwrap()["thread_id"]);
    lease["holds"].as_array().unwrap().iter().map(thread).collect()
}

fn interrupt(agent: &Agent) {
    let content = json!([{ "type": "text", "text": "[Request interrupted by user]" }]);
    let at = watchbill_estate::now();
    agent
        .append_to_transcript(&json!({ "type": "user", "timestamp": at, "message": { "content": content } }));
}

#[test]
fn a_second_writer_is_refused_with_the_holders_name_and_can_still_read() {
    let world = World::new();
    let (_holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    assert_refused(second.edit("b.txt", "b"), "shop | MAIN is writing");
    for command in ["echo b > b.txt", "sed -i s/a/b/ a.txt", "mv a.txt b.txt", "git commit -am Mine"] {
        assert_refused(second.shell(command), "shop | MAIN is writing");
    }
    for command in ["cat a.txt", "git status", "echo b > ../elsewhere.txt", "ls > /dev/null"] {
        assert_eq!(second.shell(command), Value::Null, "{command}");
    }
    assert_eq!(holders(&world), ["a"]);
    assert_eq!(world.list("approvals").len(), 1);
    assert_eq!((card(&world).kind, card(&world).times_asked), (ApprovalKind::Lease, 5));
}

#[test]
fn the_owner_can_give_the_second_writer_a_worktree_once() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    second.edit("a.txt", "b");
    let id = card(&world).id;
    let resolve = || decide::resolve_collision(&world.estate(), &window, &id, WayOut::Worktree);
    resolve().unwrap();
    assert_eq!(resolve().unwrap_err().code, Code::Stale);
    let paths = world.column("worktrees", "path");
    assert_eq!(paths.len(), 2);
    assert_has(context(&second.look()), &paths[1]);

    // It lies inside the main checkout, and has a lease of its own.
    second.cwd = paths[1].clone().into();
    assert_eq!(second.edit("a.txt", "b"), Value::Null);
    assert_refused(second.edit("../../../a.txt", "b"), "MAIN is writing");
    assert_refused(holder.edit(&format!("{}/new/c.txt", paths[1]), "a"), "AGENT-2 is writing");
    assert_eq!(world.sh("git status --porcelain"), "?? a.txt");
}

#[test]
fn the_owner_can_share_file_by_file_and_it_is_remembered() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let (_holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    second.edit("b.txt", "b");
    decide::resolve_collision(&world.estate(), &window, &card(&world).id, WayOut::Share).unwrap();
    assert_has(second.prompt("Go on"), "file by file");
    assert_eq!(second.edit("b.txt", "b"), Value::Null);
    assert_refused(second.edit("a.txt", "b"), "MAIN is writing in a.txt");
    let _third = writer(&world, "c", "c.txt");
    assert_eq!(holders(&world), ["a", "b", "c"]);
}

#[test]
fn where_files_are_shared_tree_wide_git_is_exclusive_while_it_runs() {
    let world = World::with_policy("one_writer = \"file\"\n");
    let (mut one, mut two) = (writer(&world, "a", "src/a.txt"), writer(&world, "b", "b.txt"));
    assert_refused(two.shell("git switch -c other"), "MAIN is writing");
    assert_refused(two.shell("mv src lib"), "MAIN is writing");
    one.stop();
    assert_eq!(two.shell("git switch -c other"), Value::Null);
    assert_refused(one.edit("c.txt", "a"), "AGENT-2 is writing");
    two.hook("PostToolUse", bash("git switch -c other"));
    assert_eq!(one.edit("c.txt", "a"), Value::Null);
    assert_refused(one.edit("b.txt", "a"), "b.txt");
}

#[test]
fn a_link_or_a_detour_is_no_way_around_a_lease() {
    let world = World::with_policy("one_writer = \"file\"\n");
    world.sh("mkdir src && ln -s shop ../link && ln -s a.txt alias && ln -s shop/a.txt ../outside");
    let (_holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    for path in ["../link/a.txt", "alias", "../outside", "src/../a.txt", "missing/../../shop/a.txt"] {
        assert_refused(second.edit(path, "b"), "writing in a.txt");
        assert_refused(second.shell(&format!("echo b > {path}")), "writing in a.txt");
    }
}

#[test]
fn a_lease_is_freed_by_a_stop_an_esc_or_a_kill_and_the_next_has_a_higher_epoch() {
    for ending in ["stop", "esc", "esc in a tool", "kill"] {
        let world = World::new();
        let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
        assert_refused(second.edit("b.txt", "b"), "MAIN");
        match ending {
            "stop" => drop(holder.stop()),
            "esc" => interrupt(&holder),
            "kill" => drop(holder),
            _ => drop(holder.hook("PostToolUseFailure", json!({ "is_interrupt": true }))),
        }
        assert_eq!(second.edit("b.txt", "b"), Value::Null, "{ending}");
        assert_eq!((holders(&world), &lease(&world)["epoch"]), (vec!["b".to_owned()], &json!(2)));
        assert_eq!(world.column("approvals", "state"), ["WITHDRAWN"]);
    }
}

#[test]
fn lanes_write_under_their_sessions_lease_which_lasts_until_they_end() {
    let world = World::new();
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    holder.hook("SubagentStart", in_lane(json!({})));
    let call = in_lane(write_call(&holder, "lane.txt"));
    assert_eq!(holder.hook("PreToolUse", call.clone()), Value::Null);
    assert_refused(second.hook("PreToolUse", call), "MAIN");
    holder.hook("Stop", json!({ "background_tasks": [{ "id": "lane", "status": "running" }] }));
    assert_refused(second.edit("b.txt", "b"), "MAIN");
    assert_eq!(lease(&world)["epoch"], 1);
    holder.hook("SubagentStop", in_lane(json!({})));
    assert_eq!(second.edit("b.txt", "b"), Value::Null);
}

#[test]
fn a_quiet_holder_keeps_its_lease_and_a_long_blocked_one_loses_it_and_is_told() {
    let world = World::with_policy("[leases]\nblocked_seconds = 0\n");
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    assert_refused(second.edit("b.txt", "b"), "MAIN");
    holder.hook("PermissionRequest", bash("make"));
    assert_eq!(second.edit("b.txt", "b"), Value::Null);
    second.stop();
    assert_eq!(holder.json(&["log", "Done"])["error"]["code"], "stale");
    assert_refused(holder.edit("a.txt", "again"), "epoch 1 is stale");
    assert_eq!(holder.edit("a.txt", "again"), Value::Null);
    assert_eq!(lease(&world)["epoch"], 3);
}

#[test]
fn a_holder_that_has_only_just_asked_the_owner_keeps_its_lease() {
    let world = World::new();
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    holder.hook("PermissionRequest", bash("make"));
    assert_refused(second.edit("b.txt", "b"), "MAIN");
}

#[test]
fn a_command_approved_after_its_lease_has_passed_does_not_run() {
    let world = World::with_policy("[leases]\nblocked_seconds = 0\n");
    let window = Window::open(&world.layout()).unwrap();
    let (mut holder, mut second) = (writer(&world, "a", "README.md"), world.agent("b"));
    world.write("README.md", "The owner's");
    holder.begin_shell("git reset --hard");
    card(&world);
    assert_eq!(second.edit("b.txt", "b"), Value::Null);
    press(&world, &window, true, None);
    assert_refused(holder.reply(), "stale");
}

#[test]
fn a_stale_epoch_is_refused_by_every_operation_and_changes_nothing() {
    let world = World::new();
    let mut agent = writer(&world, "a", "a.txt");
    agent.stop();
    agent.edit("a.txt", "again");
    for command in [
        &["log", "Done"][..],
        &["handoff", "add", "progress", "Done"],
        &["handoff", "draft"],
        &["rename", "a", "Other"],
    ] {
        let refusal = agent.json(&[command, &["--epoch", "1"]].concat());
        assert_has(text(&refusal["error"]["message"]), "Epoch 1 is stale");
    }
    assert!(world.list("ledger").is_empty());
    assert_eq!(world.json(&["handoff", "list"]), json!([]));
    agent.json(&["log", "Done", "--epoch", "2"]);
    assert_eq!(world.column("ledger", "text"), ["Done"]);
}

#[test]
fn watch_only_refuses_no_writer_and_asks_nothing() {
    let world = World::new();
    let estate = world.estate();
    project::set_project_watch_only(&estate, &project::projects(&estate).unwrap()[0].id, true).unwrap();
    let _both = (writer(&world, "a", "a.txt"), writer(&world, "b", "a.txt"));
    assert_eq!(holders(&world), ["a"]);
    assert!(world.list("approvals").is_empty());
}

#[test]
fn eval_catches_a_lease_on_a_checkout_that_is_gone() {
    let world = World::new();
    world.sh("git worktree add -q ../side");
    let _holder = writer(&world, "a", "../side/a.txt");
    let verdict = || {
        let report: Value = serde_json::from_slice(&world.run(&["eval", "--json"]).stdout).unwrap();
        text(
            &report["checks"].as_array().unwrap().iter().find(|it| it["name"] == "leases").unwrap()["status"],
        )
    };
    assert_eq!(verdict(), "PASS");
    world.sh("git worktree remove --force ../side");
    assert_eq!(verdict(), "FAIL");
}

#[test]
fn thirty_two_processes_racing_for_a_lease_give_one_winner() {
    let world = World::new();
    let mut agents: Vec<Agent> = (0..32).map(|number| world.agent(&format!("racer-{number}"))).collect();
    for round in 1..=3 {
        for agent in &mut agents {
            agent.send("PreToolUse", write_call(agent, "prize.txt"));
        }
        let mut winners: Vec<&mut Agent> = agents
            .iter_mut()
            .filter_map(|agent| (decision(&agent.reply()) != "deny").then_some(agent))
            .collect();
        assert_eq!(winners.iter().map(|agent| agent.thread.clone()).collect::<Vec<_>>(), holders(&world));
        assert_eq!((winners.len(), &lease(&world)["epoch"]), (1, &json!(round)));
        winners[0].stop();
    }
}
