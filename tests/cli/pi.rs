//! Pi's extension, the events that it sends and its transcript, in the shapes that version 1.11 gives them.

use std::{fs, path::PathBuf};

use serde_json::{Value, json};

use crate::world::{Agent, World, assert_has, context, decision, program, reason, text};

const INIT: &[&str] = &["init", "--harness", "pi"];

fn extension(world: &World) -> PathBuf {
    world.home.join(".pi/agent/extensions/watchbill.ts")
}

fn in_turn(world: &World, thread: &str) -> Agent {
    let mut agent = world.process(thread);
    agent.harness = "pi";
    agent.start("startup");
    let fields =
        json!({ "prompt": "Work", "model": "anthropic/claude-sonnet-4-5", "context_window": 200_000 });
    agent.hook("UserPromptSubmit", fields);
    agent
}

fn tool(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_use_id": "call_1", "tool_input": input })
}

fn bash(command: &str) -> Value {
    tool("bash", json!({ "command": command }))
}

fn entry(id: &str, mut fields: Value) -> Value {
    (fields["id"], fields["timestamp"]) = (json!(id), json!("2026-12-30T10:00:00.000Z"));
    fields
}

fn reply(id: &str, provider: &str, model: &str, usage: Value) -> Value {
    let message = json!({ "role": "assistant", "provider": provider, "model": model, "usage": usage });
    entry(id, json!({ "type": "message", "message": message }))
}

/// Its mark and its words.
fn finding(world: &World, name: &str) -> String {
    let checkup: Value = serde_json::from_slice(&world.run(&["doctor", "--json"]).stdout).unwrap();
    let found = checkup["checks"].as_array().unwrap().iter().find(|check| check["name"] == name);
    found.map(Value::to_string).unwrap_or_default()
}

#[test]
fn connecting_writes_one_file_and_disconnecting_removes_only_that() {
    let world = World::bare("shop");
    let listing = || world.sh("find ~/.pi -type f | sort | xargs cksum");
    world.write(world.home.join(".pi/agent/extensions/mine.ts"), "export default () => {};\n");
    world.write(world.home.join(".pi/agent/settings.json"), "{ \"theme\": \"dark\" }");
    let before = listing();
    assert_eq!(world.json(INIT)["changed"], json!([extension(&world)]));
    assert_eq!(world.json(INIT)["changed"], json!([]));
    for check in ["pi hooks", "pi hook answers", "pi MCP server"] {
        assert_has(finding(&world, check), "PASS");
    }
    world.json(&["uninstall"]);
    assert_eq!(listing(), before);

    let elsewhere = world.home.join("elsewhere");
    world.command(program()).env("PI_CODING_AGENT_DIR", &elsewhere).args(INIT).output().unwrap();
    assert!(elsewhere.join("extensions/watchbill.ts").is_file());
    assert_eq!(listing(), before);
}

#[test]
fn the_owners_own_file_of_that_name_is_kept_and_an_edited_extension_is_mended() {
    let world = World::bare("shop");
    world.write(extension(&world), "// Mine\n");
    assert_has(text(&world.refusal(INIT)["message"]), "Watchbill did not write it");
    world.json(&["uninstall"]);
    assert_eq!(world.read(extension(&world)), "// Mine\n");

    fs::remove_file(extension(&world)).unwrap();
    world.json(INIT);
    let written = world.read(extension(&world));
    world.write(extension(&world), &written.replace("block: true", "block: false"));
    assert_has(finding(&world, "pi hooks"), "was edited");
    world.json(INIT);
    assert_eq!(world.read(extension(&world)), written);

    world.write(extension(&world), &format!("\u{feff}\n{written}\n\n").replace('\n', " \r\n"));
    assert_has(finding(&world, "pi hooks"), "PASS");
    world.json(&["uninstall"]);
    assert!(!extension(&world).exists());
}

#[test]
fn doctor_names_each_thing_that_keeps_the_extension_from_loading() {
    let world = World::new();
    world.json(INIT);
    let listing = |entries: &str| format!("{{\"extensions\": [{entries}]}}");
    for (file, content, is_off) in [
        ("settings.json", listing(r#""-extensions/watchbill.ts""#), true),
        ("settings.json", listing(r#""!*.ts""#), true),
        ("settings.json", listing(r#""!extensions/**", "+~/.pi/agent/extensions/watchbill.ts""#), false),
        ("settings.json", listing(r#""!mine.ts", "-builtin:llama.cpp""#), false),
        ("settings.json", "{".to_owned(), false),
        ("extensions/index.ts", String::new(), true),
        ("extensions/package.json", r#"{"pi": {"extensions": ["mine.ts"]}}"#.to_owned(), true),
        ("extensions/package.json", r#"{"dependencies": {}}"#.to_owned(), false),
        ("extensions/.gitignore", "node_modules\n/watchbill.ts\n".to_owned(), true),
        ("extensions/.gitignore", "*\n!*.ts\n".to_owned(), false),
    ] {
        let file = world.home.join(".pi/agent").join(file);
        world.write(&file, &content);
        assert_eq!(finding(&world, "pi hooks").contains("FAIL"), is_off, "{file:?}: {content}");
        fs::remove_file(file).unwrap();
    }
    world.write(".pi/settings.json", &listing(r#""../tools", "!*.ts""#));
    assert_eq!(finding(&world, "pi hooks here"), "");
    world.write(".pi/settings.json", &listing(r#""~/.pi/agent/extensions", "!watchbill.ts""#));
    assert_has(finding(&world, "pi hooks here"), ".pi/settings.json");
}

#[test]
fn a_session_can_change_neither_its_settings_nor_any_extension() {
    let world = World::new();
    world.sh("mkdir -p tools ~/stage/.pi/extensions");
    let mut agent = in_turn(&world, "a");
    let write = |path: &str| tool("write", json!({ "path": path, "content": "" }));
    for file in [".pi/settings.json", ".pi/extensions/a/index.ts", "../../.pi/agent/extensions/index.ts"] {
        assert_eq!(decision(&agent.hook("PreToolUse", write(file))), "deny", "{file}");
    }
    for command in [
        "echo '*' > ~/.pi/agent/extensions/.gitignore",
        "echo {} > ~/.pi/agent/settings.json",
        "echo x > ~/.pi/agent/npm/node_modules/mine/index.ts",
        "echo x > .pi/git/example.invalid/mine/index.ts",
        "rm -rf ~/.pi/agent",
        "cp /tmp/a.ts .pi/extensions/",
        "cp -a ~/stage/. .",
        "ln -s /tmp .pi/extensions",
        "pi -ne -p hello",
        "npx @earendil-works/pi-coding-agent --no-extensions",
        "pi --agent-dir /tmp/other",
        "PI_CODING_AGENT_DIR=/tmp/other pi",
        "pi install ./mine",
    ] {
        assert_has(format!("{command}: {}", reason(&agent.hook("PreToolUse", bash(command)))), "refused");
    }
    for command in
        ["cat .pi/extensions/a.ts", "echo x > .pi/prompts/ship.md", "pi -p 'install it'", "pi list"]
    {
        assert_eq!(agent.hook("PreToolUse", bash(command)), Value::Null, "{command}");
    }
    assert_eq!(agent.hook("PreToolUse", write("tools/a.ts")), Value::Null);
    world.sh("mkdir .pi && ln -s ../tools .pi/extensions");
    assert_eq!(decision(&agent.hook("PreToolUse", write("tools/a.ts"))), "deny");
}

#[test]
fn a_risky_command_is_put_to_its_terminal_only_where_a_person_can_answer() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    let mut push = bash("git push --force");
    assert_eq!(decision(&agent.hook("PreToolUse", push.clone())), "deny");
    push["can_ask"] = json!(true);
    assert_eq!(decision(&agent.hook("PreToolUse", push)), "ask");
    for (event, status) in [("DialogOpened", "BLOCKED"), ("DialogClosed", "ACTIVE"), ("Interrupt", "IDLE")] {
        agent.hook(event, json!({}));
        assert_eq!(world.session("a")["status"], status);
    }
}

#[test]
fn an_unknown_event_field_or_tool_is_harmless_and_an_unreadable_command_is_refused() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    assert_eq!(agent.hook("Teleported", json!({})), Value::Null);
    let odd = json!({ "tool_name": "paint", "tool_input": 7, "model": [], "context_window": -1, "mood": {} });
    assert_eq!(agent.hook("PreToolUse", odd), Value::Null);
    let session = world.session("a");
    assert_eq!(
        (&session["action"], &session["vitals"]["context_window"]),
        (&json!("paint"), &json!(200_000))
    );
    assert_has(
        reason(&agent.hook("PreToolUse", tool("bash", json!({ "command": 7 })))),
        "could not be checked",
    );
}

#[test]
fn an_edit_can_not_grow_the_goal_past_its_limit() {
    let world = World::new();
    world.json(&["goal", "--set", "Open"]);
    let edits = json!([{ "oldText": "Open", "newText": "Open the till. ".repeat(1000) }]);
    let edit = tool("edit", json!({ "path": world.repo.join(".watchbill/GOAL.md"), "edits": edits }));
    assert_eq!(decision(&in_turn(&world, "a").hook("PreToolUse", edit)), "deny");
}

#[test]
fn only_a_providers_refusal_for_a_limit_is_a_stop_at_one() {
    let world = World::new();
    for (thread, error, is_limit) in
        [("a", "500: broken", false), ("b", "429: {\"message\":\"Slow down\"}", true)]
    {
        let mut agent = in_turn(&world, thread);
        agent.hook("StopFailure", json!({ "error": error }));
        let session = world.session(thread);
        assert_eq!((&session["status"], session["quota"]["stop"].is_object()), (&json!("IDLE"), is_limit));
    }
}

#[test]
fn each_reply_is_priced_by_its_own_provider_and_model() {
    let world = World::with_policy(
        "[prices.'router/openai/gpt-6.2-sol']\ninput = 7\noutput = 7\n[prices.tiny]\ninput = 1\noutput = 1\n",
    );
    let agent = in_turn(&world, "a");
    let mut expected = Vec::new();
    for (provider, model, dollars) in [
        ("anthropic", "claude-opus-5-6", Some(0.4)),
        ("openai", "gpt-6.2-sol", Some(0.2)),
        ("router", "openai/gpt-6.2-sol", Some(0.7)),
        ("ollama", "tiny", Some(0.1)),
        // What its maker charges says nothing of what another does.
        ("other", "claude-opus-5-6", None),
    ] {
        agent.append_to_transcript(&reply(provider, provider, model, json!({ "input": 100_000 })));
        expected.push((format!("{provider}/{model}"), dollars));
    }
    let report = world.json(&["spend", "--days", "36500"]);
    for (name, dollars) in expected {
        let row = report["models"].as_array().unwrap().iter().find(|it| it["key"] == name).unwrap();
        assert_eq!(row["dollars"].as_f64().map(|it| (it * 1e6).round() / 1e6), dollars, "{row}");
    }
}

#[test]
fn all_that_pi_counts_is_counted_once_and_only_a_reply_fills_the_context() {
    let world = World::new();
    world.write(".pi/settings.json", r#"{"compaction": {"reserveTokens": 50000}}"#);
    let (mut agent, fork) = (in_turn(&world, "a"), in_turn(&world, "b"));
    let usage = json!({ "input": 100, "cacheRead": 9000, "cacheWrite": 900, "output": 40, "reasoning": 30 });
    let first = reply("1", "anthropic", "claude-sonnet-4-5", usage);
    let aside = json!({ "input": 1 });
    for line in [
        first.clone(),
        entry(
            "2",
            json!({ "type": "usage", "provider": "anthropic", "model": "claude-sonnet-4-5", "usage": aside }),
        ),
        entry("3", json!({ "type": "branch_summary", "usage": aside })),
        entry("4", json!({ "type": "message", "message": { "role": "toolResult", "usage": aside } })),
        entry("5", json!({ "type": "hologram", "usage": "none" })),
    ] {
        agent.append_to_transcript(&line);
    }
    agent.hook("PostToolUse", bash("ls"));
    let vitals = world.session("a")["vitals"].take();
    assert_eq!((&vitals["context_tokens"], &vitals["compacts_at"]), (&json!(10_000), &json!(150_000)));

    agent.hook("PreCompact", json!({}));
    agent.append_to_transcript(&entry("6", json!({ "type": "compaction", "usage": aside })));
    assert_has(context(&agent.hook("SessionStart", json!({ "source": "compact" }))), "WATCHBILL PACKET");
    let vitals = world.session("a")["vitals"].take();
    assert_eq!((&vitals["context_tokens"], &vitals["compactions"]), (&Value::Null, &json!(1)));
    fork.append_to_transcript(&first);
    assert_eq!(
        world.json(&["spend", "--days", "36500"])["total"]["tokens"],
        json!({ "input": 104, "cache_write": 900, "cache_read": 9000, "output": 40 })
    );
}

#[test]
fn a_hard_limit_on_lanes_is_met_since_it_has_none() {
    let world = World::with_policy("[health]\nmax_lanes = 3\n");
    let mut agent = in_turn(&world, "a");
    agent.hook("PostToolUse", bash("ls"));
    let session = world.session("a");
    assert!(session["vitals"]["judged"].is_string());
    assert!(!session["vitals"]["reasons"].to_string().contains("lanes"), "{session}");
}
