//! The hooks, after the program has been replaced or moved, or was installed by an earlier version.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::world::{World, assert_has, assert_lacks, context, program, text};

const CLAUDE: &str = ".claude/settings.json";
const FILES: [&str; 5] =
    [CLAUDE, ".claude.json", ".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json"];
const INIT_ALL: &str = "init --harness claude --harness codex --harness gemini";

/// As dpkg and Cargo do it: a new file takes the name, and the old one is unlinked.
fn install(world: &World, folder: &str) -> PathBuf {
    world.sh(&format!("cd && install -D '{}' {folder}/new && mv {folder}/new {folder}/watchbill", program()));
    world.home.join(folder).join("watchbill")
}

fn settings(world: &World) -> String {
    FILES.map(|file| world.read(world.home.join(file))).concat()
}

fn hooks(world: &World) -> Value {
    serde_json::from_str::<Value>(&world.read(world.home.join(CLAUDE))).unwrap()["hooks"].take()
}

fn edit_hooks(world: &World, change: impl FnOnce(&mut Value)) {
    let mut hooks = hooks(world);
    change(&mut hooks);
    world.write(world.home.join(CLAUDE), &json!({ "hooks": hooks }).to_string());
}

#[track_caller]
fn assert_answers(world: &World) {
    let mut shell = world.command("sh");
    shell.args(["-c", &text(&hooks(world)["SessionStart"][0]["hooks"][0]["command"])]);
    let event = json!({ "hook_event_name": "SessionStart", "session_id": "a", "cwd": world.repo });
    let reply = world.feed(shell, event.to_string().as_bytes()).stdout;
    assert_has(context(&serde_json::from_slice(&reply).unwrap()), "WATCHBILL PACKET");
}

/// What doctor finds wrong with the hooks and the MCP server, one line for each.
fn troubles(world: &World) -> Vec<String> {
    let report: Value = serde_json::from_slice(&world.run(&["doctor", "--json"]).stdout).unwrap();
    let line = |it: &Value| format!("{} {}: {}", text(&it["status"]), text(&it["name"]), text(&it["detail"]));
    let lines = report["checks"].as_array().unwrap().iter().map(line);
    lines.filter(|it| (it.starts_with("WARN") || it.starts_with("FAIL")) && !it.contains(" trust:")).collect()
}

#[test]
fn a_program_that_was_replaced_while_it_ran_installs_the_path_that_lives_on() {
    let world = World::bare("shop");
    let path = install(&world, "usr/bin");
    // The open file is the old program, whose own path now reads "watchbill (deleted)".
    world.sh(&format!(
        "exec 3<~/usr/bin/watchbill && cp '{}' ~/new && mv ~/new ~/usr/bin/watchbill && /dev/fd/3 {INIT_ALL}",
        program()
    ));
    assert_has(settings(&world), &format!("exec {} hook", path.display()));
    assert_lacks(settings(&world), "deleted");
    assert_answers(&world);
}

#[test]
fn a_link_on_path_is_installed_and_survives_a_new_version_behind_it() {
    let world = World::bare("shop");
    install(&world, "versions/1");
    world.sh(&format!(
        "mkdir ~/bin && ln -s ~/versions/1/watchbill ~/bin && PATH=~/bin:$PATH watchbill {INIT_ALL}"
    ));
    let before = settings(&world);
    install(&world, "versions/2");
    world.sh("ln -sf ~/versions/2/watchbill ~/bin && rm -r ~/versions/1");
    assert_answers(&world);
    assert_lacks(world.sh("~/versions/2/watchbill doctor"), "another copy");
    world.sh(&format!("PATH=~/bin:$PATH watchbill {INIT_ALL}"));
    assert_eq!(settings(&world), before);
}

#[test]
fn after_a_move_doctor_names_the_old_path_and_init_changes_nothing_else() {
    let world = World::bare("shop");
    let old = install(&world, "checkout/target").display().to_string();
    world.sh(&format!("{old} {INIT_ALL}"));
    edit_hooks(&world, |hooks| {
        hooks["Stop"][0]["hooks"][0]["timeout"] = json!(900);
        let theirs = json!({ "hooks": [{ "type": "command", "command": "say done" }] });
        hooks["Stop"].as_array_mut().unwrap().push(theirs);
    });
    let before = settings(&world);

    for (mark, cause) in [("WARN", "another copy"), ("FAIL", "is gone")] {
        let found = troubles(&world);
        assert_eq!(found.len(), 6, "{found:?}");
        for trouble in found {
            [mark, cause, &old].iter().for_each(|part| assert_has(&trouble, part));
        }
        fs::remove_file(&old).ok();
    }

    world.json(&["init"]);
    assert_eq!(troubles(&world), [""; 0]);
    let new = fs::canonicalize(program()).unwrap();
    assert_eq!(settings(&world), before.replace(&old, new.to_str().unwrap()));
    assert_answers(&world);
}

#[test]
fn an_earlier_versions_timeout_and_a_doubled_hook_are_named_and_mended() {
    let world = World::new();
    let fresh = hooks(&world);
    edit_hooks(&world, |hooks| {
        hooks["PermissionRequest"][0]["hooks"][0]["timeout"] = json!(30);
        hooks["Stop"] = json!([hooks["Stop"][0], hooks["Stop"][0]]);
    });
    assert_eq!(troubles(&world), ["WARN claude hooks: Out of date: PermissionRequest, Stop."]);
    world.json(&["init"]);
    assert_eq!(hooks(&world), fresh);
    assert_eq!(troubles(&world), [""; 0]);
}
