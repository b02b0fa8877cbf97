//! Settings that keep a harness from running the hooks are noticed.

use std::fs;

use serde_json::{Value, json};
use watchbill_estate::sessions::harnesses;

use crate::world::{World, assert_has, bash, program, text};

fn connected() -> World {
    let world = World::new();
    world.json(&["init", "--harness", "claude", "--harness", "codex", "--harness", "gemini"]);
    world
}

/// The details of doctor's findings that have this status.
fn doctor(world: &World, status: &str) -> String {
    let report: Value = serde_json::from_slice(&world.run(&["doctor", "--json"]).stdout).unwrap();
    let found = report["checks"].as_array().unwrap().iter().filter(|check| check["status"] == status);
    found.map(|check| text(&check["detail"])).collect()
}

fn in_window(world: &World) -> String {
    harnesses::hooks_off(&world.estate()).unwrap().into_iter().map(|problem| problem.message).collect()
}

#[test]
fn a_projects_own_switch_fails_doctor_and_shows_in_the_window_until_it_is_gone() {
    let world = connected();
    for (file, content, switch) in [
        (".claude/settings.json", r#"{"disableAllHooks":true}"#, "disableAllHooks"),
        (".claude/settings.local.json", "\u{feff}{\r\n\"disableAllHooks\": true\r\n}\r\n", "disableAllHooks"),
        (".codex/config.toml", "[features]\r\nhooks = false\r\n", "features.hooks = false"),
        (
            ".gemini/settings.json",
            r#"{"hooksConfig":{"disabled":["watchbill"]}} // off"#,
            "hooksConfig.disabled",
        ),
        (".gemini/settings.json", r#"{"tools":{"sandbox":"docker"}}"#, "tools.sandbox"),
        (".gemini/settings.json", r#"{"tools":{"sandbox":{"enabled":true}}}"#, "tools.sandbox"),
        (".env", "\u{feff}export GEMINI_SANDBOX=\"TRUE\"\r\n", "GEMINI_SANDBOX"),
    ] {
        world.write(file, content);
        let told = format!("{switch} in {}", world.repo.join(file).display());
        assert_has(doctor(&world, "FAIL"), &told);
        assert_has(in_window(&world), &told);
        fs::remove_file(world.repo.join(file)).unwrap();
    }
    world.write(".claude/settings.json", r#"{"disableAllHooks":true}"#);
    world.write(".claude/settings.local.json", r#"{"disableAllHooks":false}"#);
    world.write(".gemini/settings.json", r#"{"tools":{"sandbox":true}}"#);
    world.write(".env", "GEMINI_SANDBOX=false\n");
    assert_eq!(doctor(&world, "FAIL") + &in_window(&world), "");
}

#[test]
fn a_switch_in_a_live_sessions_worktree_is_noticed() {
    let world = World::new();
    world.sh("git worktree add -q ../till");
    let mut agent = world.process("a");
    agent.cwd = world.home.join("code/till");
    agent.start("startup");
    world.write("../till/.claude/settings.local.json", r#"{"disableAllHooks":true}"#);
    assert_has(in_window(&world), "till/.claude/settings.local.json");
}

#[test]
fn a_narrowed_hook_is_noticed_and_init_widens_it_again() {
    let world = connected();
    for (file, event, change) in [
        (".claude/settings.json", "PreToolUse", "/matcher"),
        (".claude/settings.json", "PreToolUse", "/hooks/0/if"),
        (".codex/hooks.json", "PreToolUse", "/matcher"),
        (".gemini/settings.json", "BeforeTool", "/matcher"),
    ] {
        let path = world.home.join(file);
        let whole: Value = serde_json::from_str(&world.read(&path)).unwrap();
        let mut narrowed = whole.clone();
        let (place, field) = change.rsplit_once('/').unwrap();
        narrowed["hooks"][event][0].pointer_mut(place).unwrap()[field] = json!("Read");
        world.write(&path, &narrowed.to_string());
        assert_has(doctor(&world, "FAIL"), &format!("altered: {event}"));
        assert_has(in_window(&world), &format!("altered: {event}"));
        world.json(&["init"]);
        assert_eq!(serde_json::from_str::<Value>(&world.read(&path)).unwrap(), whole);
    }
}

#[test]
fn one_hook_turned_off_in_codex_is_noticed_and_another_programs_is_not() {
    let world = connected();
    let (config, hooks) = (world.home.join(".codex/config.toml"), world.home.join(".codex/hooks.json"));
    let before = world.read(&config);
    for (place, is_ours) in [("1:0", false), ("0:0", true)] {
        let state = format!("[hooks.state.\"{}:pre_tool_use:{place}\"]\nenabled = false\n", hooks.display());
        world.write(&config, &format!("{before}\n{state}"));
        assert_eq!(in_window(&world).contains("[hooks.state]"), is_ours);
    }
}

#[test]
fn a_session_that_left_a_transcript_and_fired_no_hook_is_named() {
    let world = World::new();
    let _seen = world.agent("seen");
    let transcript = |thread: &str, at: &str| {
        let line = json!({ "type": "user", "cwd": world.repo, "timestamp": at, "sessionId": thread });
        world.write(world.home.join(format!(".claude/projects/shop/{thread}.jsonl")), &format!("{line}\n"));
    };
    transcript("seen", &watchbill_estate::now().to_string());
    transcript("earlier", "2024-01-01T00:00:00Z");
    assert_eq!(doctor(&world, "WARN"), "");
    transcript("bare", &watchbill_estate::now().to_string());
    assert_has(doctor(&world, "WARN"), "No hook came from Claude Code at");
}

#[test]
fn where_a_start_up_file_can_spoil_what_is_printed_a_refusal_is_an_exit_status_too() {
    let world = connected();
    for (harness, variable, command, status) in [
        ("codex", "A", "rm -rf ~", 2),
        ("codex", "A", "ls", 0),
        ("gemini", "BASH_ENV", "rm -rf ~", 2),
        ("gemini", "A", "rm -rf ~", 0),
        ("claude", "BASH_ENV", "rm -rf ~", 0),
    ] {
        let mut event = world.process(harness).event("PreToolUse", bash(command));
        if harness == "gemini" {
            (event["hook_event_name"], event["tool_name"]) =
                (json!("BeforeTool"), json!("run_shell_command"));
        }
        let mut hook = world.command(program());
        hook.args(["hook", harness]).env(variable, "x");
        let output = world.feed(hook, event.to_string().as_bytes());
        assert_eq!(output.status.code(), Some(status), "{harness} {command}");
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("refused"), status == 2);
    }
    world.write(world.home.join(".profile"), "echo Welcome\n");
    assert_has(doctor(&world, "WARN"), "Your shell prints \"Welcome\"");
}

#[test]
fn neither_init_nor_status_passes_over_hooks_that_are_off() {
    let world = World::new();
    world.write(".claude/settings.local.json", r#"{"disableAllHooks":true}"#);
    assert_has(world.text(&["init"]), "Not guarded: Claude Code runs without");
    let status = world.json(&["status"]);
    assert_eq!(status["standing"], "BLOCKED");
    assert_has(status["uncertain"].to_string(), "disableAllHooks");
    world.json(&["disconnect"]);
    assert_has(text(&world.json(&["status"])["next"]["text"]), "disconnected");
}
