//! One writer to a file, or to a checkout: who is refused, and when a lease is freed.

use serde_json::{Value, json};
use watchbill_core::model::approval::ApprovalKind;
use watchbill_estate::{projects::project, sys::window::Window};

use crate::approvals::{card, press};
use crate::crew::{Crew, TASK, stocked};
use crate::world::{Agent, World, assert_has, bash, context, decision, reason, text};

pub const BY_CHECKOUT: &str = "one_writer = \"checkout\"\n";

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
    let world = World::with_policy(BY_CHECKOUT);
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
fn sessions_on_different_files_write_stage_and_commit_without_waiting() {
    let world = World::new();
    let (mut one, mut two) = (writer(&world, "a", "src/a.txt"), writer(&world, "b", "src/b.txt"));
    for command in [
        "mkdir -p src && touch src/c.txt",
        "git add src/b.txt src/c.txt && git commit -qm \"$(echo Mine)\"",
        "echo again > src/b.txt && git commit -q --author 'B <b@example.com>' -m Again src/b.txt",
        "git mv src/c.txt src/d.txt && git reset -q -- src/c.txt src/d.txt && git restore src/c.txt",
    ] {
        assert_eq!(two.really(&world, command), Value::Null, "{command}");
        assert_eq!(one.edit("src/a.txt", command), Value::Null, "{command}");
    }
    assert_eq!(world.sh("git ls-tree -r --name-only HEAD src"), "src/b.txt\nsrc/c.txt");
    assert!(world.list("approvals").is_empty());

    for sweep in ["git add -A", "git add . && git commit -m All", "git commit -am All", "git add '*.txt'"] {
        assert_refused(two.shell(sweep), "src/a.txt, and this would stage its unfinished work");
    }
    assert!(world.list("approvals").is_empty());
    for theirs in ["git add src", "git -C src restore a.txt", "git add -A && git stash"] {
        assert_refused(two.shell(theirs), "MAIN is writing in src/a.txt, and it has one writer");
    }
}

#[test]
fn a_folder_is_held_only_while_its_command_runs() {
    let world = World::new();
    let (mut one, mut two) = (writer(&world, "a", "src/a.txt"), writer(&world, "b", "b.txt"));
    assert_eq!(one.shell("git add src"), Value::Null);
    assert_refused(two.edit("src/b.txt", "b"), "MAIN is writing in src");
    one.hook("PostToolUse", bash("git add src"));
    assert_has(context(&two.look()), "done with src/b.txt");
    assert_eq!(two.edit("src/b.txt", "b"), Value::Null);
}

#[test]
fn a_script_holds_the_few_files_that_it_wrote_and_a_formatter_holds_none() {
    let world = World::new();
    world.write("../format.sh", "for name; do echo tidy >> $name; done");
    let (mut one, mut two) = (writer(&world, "a", "a.txt"), writer(&world, "b", "b.txt"));
    assert_eq!(one.really(&world, "sh ../format.sh 1 2 3 4 5 6 7 8 9"), Value::Null);
    assert_eq!(two.edit("1", "b"), Value::Null);
    assert_eq!(one.really(&world, "sh ../format.sh b.txt c.txt"), Value::Null);
    assert_eq!(two.edit("b.txt", "b"), Value::Null);
    assert_refused(two.edit("c.txt", "b"), "MAIN is writing in c.txt");
}

#[test]
fn an_agent_that_the_holder_starts_may_write_and_no_other() {
    for policy in ["# The default\n", BY_CHECKOUT] {
        let world = World::with_policy(policy);
        let (mut holder, mut other) = (writer(&world, "a", "a.txt"), world.agent("b"));
        let start = ("SessionStart", json!({ "source": "startup" }));
        let hooks = [start, ("PreToolUse", write_call(&holder, "a.txt")), ("PreToolUse", bash("git add -A"))];
        assert_eq!(holder.start_agent("child", &hooks)[1..], [Value::Null, Value::Null], "{policy}");
        assert_eq!(holders(&world), ["a"]);
        assert!(world.list("approvals").is_empty());
        assert_refused(other.start_agent("stranger", &hooks).remove(1), "MAIN is writing");
    }
}

#[test]
fn an_agent_that_a_worker_starts_writes_within_the_tasks_scope() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    let write = |file| ("PreToolUse", write_call(&crew.worker, file));
    let inside = write_call(&crew.worker, "src/greet.sh");
    let hooks = [write("README.md"), write("src/greet.sh"), ("PostToolUse", inside)];
    let mut replies = crew.worker.start_agent("child", &hooks);
    assert_eq!(replies[1], Value::Null);
    assert_refused(replies.remove(0), "outside the scope");
    assert_eq!(crew.show()["task"]["attempts"][0]["effects"], json!([]));
}

#[test]
fn a_denied_command_holds_no_lease() {
    const WIPE: &str = "touch new.txt; git reset --hard";
    for policy in ["", BY_CHECKOUT] {
        for how in ["button", "no answer", "terminal", "its own prompt"] {
            let wait = if how == "no answer" { 0 } else { 60 };
            let world = World::with_policy(&format!("{policy}[approvals]\nwait_seconds = {wait}\n"));
            let window = (how != "terminal").then(|| Window::open(&world.layout()).unwrap());
            world.write("README.md", "The owner's");
            let (mut asker, mut other) = (world.agent("a"), world.agent("b"));
            asker.prompt("Work");
            if how == "its own prompt" {
                asker.shell("touch new.txt");
                asker.send("PermissionRequest", bash("touch new.txt"));
            } else {
                asker.begin_shell(WIPE);
            }
            if let ("button" | "its own prompt", Some(window)) = (how, &window) {
                card(&world);
                press(&world, window, false, None);
            }
            let reply = asker.reply();
            if how == "terminal" {
                assert_eq!(decision(&reply), "ask");
                // A no in the terminal fires no hook. The session just goes on.
                asker.shell("ls");
            } else {
                assert_has(reply.to_string(), "deny");
            }
            assert!(holders(&world).is_empty(), "{policy} {how}");
            assert_eq!(other.edit("new.txt", "b"), Value::Null, "{policy} {how}");
        }
    }
}

#[test]
fn a_denied_command_leaves_its_session_what_it_held_before() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    let _window = Window::open(&world.layout()).unwrap();
    world.write("README.md", "The owner's");
    let mut asker = writer(&world, "a", "a.txt");
    assert_eq!(decision(&asker.shell("touch a.txt b.txt; git reset --hard")), "deny");
    assert_eq!(lease(&world)["holds"][0]["claim"], json!({ "whole": false, "files": ["a.txt"] }));
}

#[test]
fn where_files_are_shared_tree_wide_git_is_exclusive_while_it_runs() {
    let world = World::new();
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
    let world = World::new();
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
        assert_refused(second.edit("a.txt", "b"), "MAIN");
        match ending {
            "stop" => drop(holder.stop()),
            "esc" => interrupt(&holder),
            "kill" => drop(holder),
            _ => drop(holder.hook("PostToolUseFailure", json!({ "is_interrupt": true }))),
        }
        assert_eq!(second.edit("a.txt", "b"), Value::Null, "{ending}");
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
    assert_refused(second.edit("a.txt", "b"), "MAIN");
    assert_eq!(lease(&world)["epoch"], 1);
    holder.hook("SubagentStop", in_lane(json!({})));
    assert_eq!(second.edit("a.txt", "b"), Value::Null);
}

#[test]
fn a_quiet_holder_keeps_its_lease_and_a_long_blocked_one_loses_it_and_is_told() {
    let world = World::with_policy("[leases]\nblocked_seconds = 0\n");
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    assert_refused(second.edit("a.txt", "b"), "MAIN");
    holder.hook("PermissionRequest", bash("make"));
    assert_eq!(second.edit("a.txt", "b"), Value::Null);
    second.stop();
    assert_eq!(holder.json(&["log", "Done"])["error"]["code"], "stale");
    assert_refused(holder.edit("a.txt", "again"), "another session wrote in this checkout");
    assert_eq!(holder.edit("a.txt", "again"), Value::Null);
    assert_eq!(lease(&world)["epoch"], 3);
}

#[test]
fn a_holder_that_has_only_just_asked_the_owner_keeps_its_lease() {
    let world = World::new();
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    holder.hook("PermissionRequest", bash("make"));
    assert_refused(second.edit("a.txt", "b"), "MAIN");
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
    assert_refused(holder.reply(), "another session wrote");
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
