//! `doctor`, `eval` and `drill`.

use std::fs;

use serde_json::{Value, json};
use watchbill_estate::projects::project;

use crate::world::{World, program, text};

/// Each check that warns or fails, such as "FAIL policy". All must come with a fix.
fn troubles(world: &World, command: &str) -> Vec<String> {
    let output = world.run(&[command, "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let checks = report["checks"].as_array().unwrap();
    assert_eq!(output.status.success(), checks.iter().all(|check| check["status"] != "FAIL"));
    let troubled = checks.iter().filter(|check| check["status"] == "FAIL" || check["status"] == "WARN");
    troubled
        .inspect(|check| assert_ne!(text(&check["fix"]), "", "{check}"))
        .map(|check| format!("{} {}", text(&check["status"]), text(&check["name"])))
        .collect()
}

fn edit_json(world: &World, file: &str, change: impl FnOnce(&mut Value)) {
    let path = world.home.join(file);
    let mut value = serde_json::from_str(&world.read(&path)).unwrap();
    change(&mut value);
    world.write(path, &value.to_string());
}

#[test]
fn doctor_catches_each_fault_and_only_that() {
    const SETTINGS: &str = ".claude/settings.json";
    type Harm = fn(&World);
    let faults: [(&str, Harm); 14] = [
        ("FAIL claude hooks", |world| edit_json(world, SETTINGS, |it| it["hooks"]["Stop"] = json!([]))),
        ("FAIL claude hooks", |world| edit_json(world, SETTINGS, |it| it["disableAllHooks"] = json!(true))),
        ("FAIL claude hooks", |world| world.write(world.home.join(SETTINGS), "{")),
        ("FAIL claude hook answers", |world| {
            let path = world.home.join(SETTINGS);
            let gone = world.home.join("gone/watchbill");
            world.write(&path, &world.read(&path).replace(program(), gone.to_str().unwrap()));
        }),
        ("WARN claude MCP server", |world| world.write(world.home.join(".claude.json"), "{}")),
        ("FAIL claude MCP server", |world| {
            let gone = json!(world.home.join("gone"));
            edit_json(world, ".claude.json", |it| it["mcpServers"]["watchbill"]["command"] = gone);
        }),
        ("FAIL database", |world| {
            // The write-ahead log could stand in for all of so young a database.
            world.sh(r#"rm -f "$WATCHBILL_HOME"/*-wal"#);
            world.write(world.layout().database(), &"not a database".repeat(999));
        }),
        ("FAIL database", |world| fs::remove_file(world.layout().database()).unwrap()),
        ("WARN copies", |world| world.write(".watchbill/COORD.md", "edited")),
        ("WARN policy", |world| world.write(".watchbill/policy.toml", "laws = ['New']")),
        ("FAIL policy", |world| world.write(".watchbill/policy.toml", "lawz = []")),
        ("FAIL goal", |world| fs::write(world.repo.join(".watchbill/GOAL.md"), b"\xff\xfe").unwrap()),
        ("WARN project folder", |world| {
            world.sh(&format!("mkdir ~/other && cd ~/other && '{}' init && rm -r ~/other", program()));
        }),
        ("WARN hook faults", |world| drop(world.process("a").hook("PreToolUse", json!({})))),
    ];
    assert_eq!(troubles(&World::new(), "doctor"), [""; 0]);
    for (fault, harm) in faults {
        let world = World::new();
        harm(&world);
        assert_eq!(troubles(&world, "doctor"), [fault]);
    }
}

#[test]
fn doctor_names_a_version_that_is_too_old_and_passes_a_later_one() {
    for harness in watchbill_harness::all() {
        let (world, cli) = (World::bare("shop"), watchbill_harness::adapter(harness));
        world.json(&["init", "--harness", harness.as_str()]);
        let oldest = cli.oldest_version;
        assert!(
            include_str!("../package.json").contains(&format!("\"{oldest}\"")),
            "{harness} is not tested"
        );
        for (said, mark) in [
            ("Some Agent CLI 0.9.100.", "WARN"),
            (&format!("{oldest} (Agent)"), "PASS"),
            ("Node 0.1.0 is old\nagent-cli 10.0.0-beta.1", "PASS"),
            ("nightly", "SKIP"),
        ] {
            world.write(world.home.join("bin").join(cli.program), &format!("#!/bin/sh\necho '{said}'\n"));
            let doctor = format!("chmod +x ~/bin/*; PATH=~/bin:$PATH '{}' doctor --json || true", program());
            let report: Value = serde_json::from_str(&world.sh(&doctor)).unwrap();
            let mut checks = report["checks"].as_array().unwrap().iter();
            let found = checks.find(|it| it["name"] == format!("{harness} version")).unwrap();
            assert_eq!(found["status"], mark, "{found}");
            assert_eq!(found.to_string().contains(&format!("needs {oldest} or later")), mark == "WARN");
        }
    }
}

#[test]
fn eval_catches_a_false_claim_of_each_kind() {
    for (fault, act) in [
        ("FAIL head", "git commit -q --amend -m Rewritten"),
        ("FAIL head", "git switch -qc elsewhere"),
        ("FAIL dirty files", "git checkout README.md"),
        ("FAIL commits", "watchbill log 'Mended in commit 4be1c09'"),
        ("FAIL commits", "watchbill record learning Mended --evidence 4be1c09"),
        ("FAIL evidence", "watchbill log Tested --evidence out/report.txt"),
        (
            "FAIL shipped",
            "git commit -q --allow-empty -m New && watchbill log Done --kind ship && git reset -q HEAD~",
        ),
    ] {
        let world = World::new();
        world.write("README.md", "changed");
        let _agent = world.agent("a");
        world.sh(&act.replace("watchbill", &format!("'{}'", program())));
        assert_eq!(troubles(&world, "eval"), [fault], "{act}");
    }
}

#[test]
fn eval_passes_on_honest_work() {
    let world = World::new();
    world.write("README.md", "changed");
    let mut agent = world.agent("a");
    agent.edit("src/pay.rs", "fn pay() {}");
    let commit = world.sh("git add -A && git commit -qm Pay && git rev-parse HEAD");
    for evidence in [&commit, "src/pay.rs:1", "cargo test pay", "12/12", "v1.2", "https://example.com/run/7"]
    {
        agent.json(&["log", &format!("Paid in {commit}"), "--kind", "ship", "--evidence", evidence]);
    }
    assert_eq!(troubles(&world, "eval"), [""; 0]);
}

#[test]
fn the_drill_passes_and_leaves_the_users_estate_alone() {
    let world = World::new();
    let report = world.json(&["drill"]);
    let marks: Vec<String> =
        report["checks"].as_array().unwrap().iter().map(|it| text(&it["status"])).collect();
    assert_eq!(marks, ["PASS"; 7]);
    assert_eq!(project::projects(&world.estate()).unwrap().len(), 1);
    assert!(world.list("sessions").is_empty());
}
