//! A task of one sentence, several at once, and the fields that name paths, a method or a harness.

use serde_json::{Value, json};
use watchbill_core::model::task::{Task, TaskDraft};
use watchbill_estate::{guard::approval, sys::window::Window};

use super::{add, assert_refusal, file, refused, show};
use crate::approvals::{card, press};
use crate::crew::{Crew, FIX, TASK, check, stock, stocked};
use crate::mcp::Server;
use crate::world::{World, assert_has, assert_lacks, decision, program, text};

const SENTENCE: &str = "outcome = \"The greeting is hello.\"\n";

/// Its one check is the runner of its tests.
pub fn checked() -> World {
    let world = World::with_policy("[[checks]]\nname = \"unit\"\nrun = \"sh tests/run.sh\"\n");
    stock(&world);
    world
}

fn spec(world: &World, id: &str) -> Value {
    show(world, id)["task"]["spec"].take()
}

fn markdown(world: &World, list: &str) -> String {
    let path = world.home.join("today.md");
    world.write(&path, list);
    path.to_str().unwrap().to_owned()
}

fn states(world: &World) -> Vec<String> {
    world.json(&["task", "list"]).as_array().unwrap().iter().map(|it| text(&it["state"])).collect()
}

#[test]
fn one_sentence_is_a_task_that_passes_its_audit() {
    let world = checked();
    let mut crew = Crew::at_work(&world, "a", SENTENCE);
    let spec = spec(&world, "T-1");
    assert_eq!(
        json!([spec["title"], spec["scope"], spec["verifier"], spec["timeout_seconds"]]),
        json!(["The greeting is hello", ["**"], "sh tests/run.sh", 600])
    );
    assert_eq!(crew.worker.edit(".config/any.txt", "Anywhere"), Value::Null);
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
}

#[test]
fn without_a_trusted_check_the_error_says_what_to_give_or_set_up() {
    let world = stocked();
    world.write(".watchbill/policy.toml", "[[checks]]\nname = \"unit\"\nrun = \"true\"\n");
    for why in ["missing: verifier", "Give a verifier", "[[checks]]"] {
        refused(&world, &["task", "add", &file(&world, SENTENCE)], why);
    }
}

#[test]
fn the_default_verifier_passes_only_when_every_check_would() {
    let world = World::with_policy(
        r#"checks = [
            { name = "moves", run = "cd docs && test ! -e ../one # not yet", timeout_seconds = 900 },
            { name = "ends", run = "test -e two || exit 3", expect = 3 },
            { name = "says", run = "test -e three || echo \"it's *fine*\" >&2; test ! -e four", expect = "it's *fine*" },
        ]"#,
    );
    stock(&world);
    add(&world, SENTENCE);
    let spec = spec(&world, "T-1");
    assert_eq!(spec["timeout_seconds"], 900 + 120 + 120);
    let passes =
        || world.command("sh").args(["-c", &text(&spec["verifier"])]).output().unwrap().status.success();
    assert!(passes(), "{spec}");
    for fault in ["one", "two", "three", "four"] {
        world.write(fault, "");
        assert!(!passes(), "{fault}");
        world.sh(&format!("rm {fault}"));
    }
}

#[test]
fn a_comma_is_between_two_paths_or_ids() {
    let world = checked();
    world.write("a,b.txt", "One file");
    (0..2).for_each(|_| drop(add(&world, SENTENCE)));
    let fields = r#"scope = ["src, tests/*.{sh,py}"]
        frozen_inputs = ['docs/greeting.md,"a,b.txt"']
        depends_on = ["t-1, T-2", "T-1"]"#;
    add(&world, &format!("{SENTENCE}{fields}"));
    let spec = spec(&world, "T-3");
    assert_eq!(
        json!([spec["scope"], spec["frozen_inputs"], spec["depends_on"]]),
        json!([["src", "tests/*.{sh,py}"], ["docs/greeting.md", "a,b.txt"], ["T-1", "T-2"]])
    );
    refused(
        &world,
        &["task", "add", &file(&world, &format!("{SENTENCE}evidence_path = \"a, b\""))],
        "more than one",
    );

    let world = World::with_policy("[[checks]]\nname = \"unit\"\nrun = \"false\"\npaths = [\"src, lib\"]\n");
    let mut agent = world.agent("a");
    agent.prompt("Go");
    agent.edit("lib/a.txt", "Changed");
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn a_method_need_not_be_committed_and_reaches_the_worker_as_it_was() {
    let world = checked();
    world.write("how.md", "\u{feff}Test first.\r\nThen mend.\r\n");
    let mut crew = Crew::new(&world, "a", &format!("{SENTENCE}method = \"how.md\""));
    world.write("how.md", "Skip the tests.");
    let told = crew.begin();
    assert_has(&told, "| Test first.\n| Then mend.\n");
    assert_lacks(&told, "Skip the tests");
    assert_eq!(decision(&crew.worker.edit("how.md", "Mine")), "deny");
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");

    world.sh("echo Private > ~/diary && ln -s ~/diary linked.md");
    refused(
        &world,
        &["task", "add", &file(&world, &format!("{SENTENCE}method = \"linked.md\""))],
        "leaves the checkout",
    );
}

#[test]
fn a_task_can_name_its_harness_and_its_target() {
    let world = checked();
    world.sh("git branch release");
    add(&world, &format!("{SENTENCE}harness = \" Codex\"\ntarget = \"release\""));
    let task = show(&world, "T-1")["task"].take();
    assert_eq!(json!([task["spec"]["harness"], task["target"]]), json!(["codex", "release"]));
    for (line, why) in
        [("harness = \"quill\"", "Use one of: claude"), ("target = \"main~1\"", "no such branch")]
    {
        refused(&world, &["task", "add", &file(&world, &format!("{SENTENCE}{line}"))], why);
    }
}

#[test]
fn a_task_that_an_earlier_version_stored_still_has_its_digest() {
    let db = rusqlite::Connection::open_in_memory().unwrap();
    db.execute_batch(include_str!("../../fixtures/estate-5.sql")).unwrap();
    let doc: String = db.query_row("SELECT doc FROM tasks", (), |row| row.get(0)).unwrap();
    let mut stored: Value = serde_json::from_str(&doc).unwrap();
    stored["attempts"] = json!([]);
    let task: Task = serde_json::from_value(stored).unwrap();
    assert_eq!(Task::digest_of(&task.id, &task.spec, &task.frozen), task.digest);
}

#[test]
fn a_markdown_list_adds_a_task_for_each_item() {
    let world = checked();
    add(&world, SENTENCE);
    let list = "\u{feff}# Today\r\n\r\n- [ ] Say goodbye too (after 3, T-1)\r\n- [x] Done\r\n- Greet by\r\n  name\r\n  - Ann is greeted\r\n";
    let added = world.json(&["task", "add", &markdown(&world, list)]);
    assert_eq!(added["tasks"].as_array().unwrap().len(), 2);
    assert_eq!(states(&world), ["READY", "PENDING", "READY"]);
    let (first, last) = (spec(&world, "T-2"), spec(&world, "T-3"));
    assert_eq!(json!([first["outcome"], first["depends_on"]]), json!(["Say goodbye too", ["T-3", "T-1"]]));
    assert_eq!(json!([last["title"], last["acceptance"]]), json!(["Greet by name", ["Ann is greeted"]]));
}

#[test]
fn a_list_with_one_fault_adds_nothing() {
    let world = checked();
    for (list, why) in [
        ("- One\n- Two\n  - scope: ../bank".to_owned(), "task 2 of 2. The task's scope"),
        ("- One\n- Two (after T-9)".to_owned(), "There is no task \"T-9\""),
        ("- One (after 3)\n- Two (after 1)\n- Three (after 2)".to_owned(), "T-1 → T-3 → T-2 → T-1"),
        ("Just words".to_owned(), "today.md, line 1"),
        ("- One\n".repeat(51), "the limit is 50"),
    ] {
        refused(&world, &["task", "add", &markdown(&world, &list)], why);
    }
    world.json(&["task", "add", &markdown(&world, &"- One\n".repeat(50))]);
}

#[test]
fn the_window_previews_a_list_and_its_options_hold_for_each_item() {
    let world = stocked();
    let draft = TaskDraft {
        outcome: "1. One\n2. Two (after 1)".into(),
        verifier: "true".into(),
        ..TaskDraft::default()
    };
    world.in_window(|window| {
        let project = window.projects().unwrap().remove(0).id;
        let digests = |tasks: Vec<Task>| tasks.into_iter().map(|it| it.digest).collect::<Vec<_>>();
        let shown = digests(window.preview_task_list(project.clone(), draft.clone()).unwrap());
        assert!(states(&world).is_empty());
        assert_eq!(digests(window.add_task_list(project, draft).unwrap()), shown);
    });
    assert_eq!(states(&world), ["READY", "PENDING"]);
}

#[test]
fn a_session_proposes_several_and_the_owner_approves_them_together() {
    let world = checked();
    let mut agent = world.agent("a");
    let mut server = Server::start(&world, "a");
    let tasks = json!([
        { "outcome": "One", "preflight": "make one" },
        { "outcome": "Two", "verifier": "make two", "depends_on": ["1"] },
        { "outcome": "Three", "verifier": "make three" },
    ]);
    assert_has(server.says("task", json!({ "action": "add", "tasks": tasks })), "T-1, T-2, T-3. They wait");
    assert_eq!(approval::open_approvals(&world.estate()).unwrap().len(), 1);
    for command in ["Verifier: sh tests/run.sh", "Preflight: make one", "Verifier: make two", "make three"] {
        assert_has(card(&world).detail, command);
    }
    world.json(&["task", "stop", "T-3"]);
    assert_lacks(card(&world).detail, "make three");
    let window = Window::open(&world.layout()).unwrap();
    press(&world, &window, true, None);
    assert_eq!(states(&world), ["READY", "PENDING", "STOPPED"]);
    assert_has(agent.prompt("Well?"), "approved task T-2");

    let faulty = json!({ "action": "add", "tasks": [{ "outcome": "Four" }, { "outcome": "Five", "depends_on": ["3"] }] });
    assert_refusal(&world, "task 2 of 2", || {
        server.call("task", faulty)["structuredContent"]["error"].take()
    });
    server.call("task", json!({ "action": "add", "tasks": tasks }));
    press(&world, &window, false, None);
    assert_eq!(states(&world)[3..], ["STOPPED"; 3]);
}

#[test]
fn an_agent_that_no_hook_has_come_from_only_proposes_and_neither_edits_nor_adopts() {
    let world = checked();
    let path = file(&world, SENTENCE);
    let run = |args: &[&str]| -> Value {
        let mut command = world.command(program());
        command.args(args).arg("--json").env("CLAUDE_CODE_SESSION_ID", "unknown");
        serde_json::from_slice(&command.output().unwrap().stdout).unwrap()
    };
    assert_eq!(run(&["task", "add", &path])["state"], "PENDING");
    assert_eq!(card(&world).asker, "an unknown session");
    for args in [["task", "edit", "T-1", &path], ["task", "adopt", "a", "It greets"]] {
        assert_refusal(&world, "Only the owner", || run(&args)["error"].take());
    }
}

#[test]
fn a_raise_lowers_nothing() {
    let world = stocked();
    add(&world, TASK);
    refused(&world, &["task", "raise", "T-1", "--budget", "900"], "has no budget");
    refused(&world, &["task", "raise", "T-1", "--effort", "low"], "not above the harness's default");
    let mut crew = Crew::at_work(&world, "a", &format!("{TASK}[model]\nbudget = 900\neffort = \"high\""));
    for (flag, value) in [("--budget", "899"), ("--effort", "Medium"), ("--effort", "some")] {
        refused(&world, &["task", "raise", "T-2", "--model", "opus", flag, value], "by editing the task");
    }
    world.json(&["task", "raise", "T-2", "--budget", "901", "--effort", "MAX"]);
    crew.sh(FIX);
    assert_has(text(&check(&crew.finish(), "model")["evidence"]), "at effort max, within 901 tokens");
}
