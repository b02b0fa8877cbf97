//! Health at its four moments, hard limits, and runtime release.

use serde_json::{Value, json};

use crate::world::{World, assert_has, assert_lacks, context, text, usage};

fn judged(world: &World) -> String {
    let session = world.session("a");
    format!("{} at {}", text(&session["health"]), text(&session["vitals"]["judged"]))
}

#[test]
fn health_is_judged_at_all_four_moments() {
    let world = World::new();
    let mut agent = world.agent("a");
    assert_eq!(judged(&world), "UNKNOWN at START");
    agent.append_to_transcript(&usage("one", 690, 5));
    agent.look();
    assert_eq!(judged(&world), "HEALTHY at MATERIAL_TRANSITION");
    agent.append_to_transcript(&usage("two", 700, 5));
    agent.stop();
    assert_eq!(judged(&world), "WARNING at BEFORE_CLOSEOUT");
    agent.compact();
    assert_eq!(judged(&world), "UNKNOWN at AFTER_COMPACTION");
    agent.compact();
    assert_eq!(judged(&world), "WARNING at AFTER_COMPACTION");
}

#[test]
fn a_compaction_that_is_announced_again_before_it_ends_counts_once() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.hook("PreCompact", json!({ "trigger": "auto" }));
    agent.compact();
    assert_eq!(world.session("a")["vitals"]["compactions"], 1);
}

#[test]
fn a_warning_takes_a_checkpoint_and_is_said_once_and_never_to_a_lane() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.look();
    agent.append_to_transcript(&usage("one", 750, 5));
    assert_eq!(agent.hook("PostToolUse", json!({ "tool_name": "Read", "agent_id": "lane" })), Value::Null);
    assert_has(context(&agent.look()), "near its limit (context 75%). Finish your current unit");
    assert!(world.session("a")["checkpoint"].is_object());
    agent.append_to_transcript(&usage("two", 800, 5));
    assert_eq!(agent.look(), Value::Null);
    assert_lacks(agent.prompt("Go on"), "limit");
}

#[test]
fn a_hard_limit_warns_at_four_fifths_and_then_ends_the_turn_after_the_write() {
    let world = World::with_policy("[health]\nmax_tokens = 100\n");
    let mut agent = world.agent("a");
    agent.prompt("Work");
    agent.append_to_transcript(&usage("one", 75, 5));
    assert_has(context(&agent.look()), "near the hard limit of 100");
    agent.append_to_transcript(&usage("two", 15, 5));
    assert_eq!(agent.shell("ls"), Value::Null);
    let reply = agent.look();
    assert_eq!(reply["continue"], false);
    assert_has(text(&reply["stopReason"]), "past a hard limit");
    let session = world.session("a");
    assert_eq!([&session["health"], &session["status"]], ["ROTATE_REQUIRED", "IDLE"]);
}

#[test]
fn with_no_signal_work_goes_on_unless_the_policy_requires_the_limit() {
    for is_required in [false, true] {
        let world =
            World::with_policy(&format!("[health]\nmax_tokens = 9\nrequire_measurable = {is_required}"));
        let mut agent = world.agent("a");
        agent.stop();
        agent.prompt("Work");
        assert_eq!(agent.look()["continue"] == false, is_required);
        assert_eq!(world.session("a")["health"], "UNKNOWN");
    }
}

#[test]
fn release_is_verified_only_when_all_is_seen_to_have_ended() {
    let world = World::new();
    let mut agent = world.agent("a");
    for (stop, release) in [
        (json!({ "background_tasks": [{ "id": "server", "status": "running" }] }), "NOT_RELEASED"),
        (json!({ "background_tasks": [], "session_crons": [{ "id": "loop" }] }), "NOT_RELEASED"),
        (json!({}), "UNKNOWN"),
        (json!({ "background_tasks": [] }), "VERIFIED"),
    ] {
        agent.prompt("Work");
        assert_eq!(world.session("a")["release"], Value::Null);
        agent.hook("Stop", stop);
        assert_eq!(world.session("a")["release"], release);
    }
}

/// Each figure was seen with the real Claude Code.
#[test]
fn context_is_measured_against_where_claude_code_compacts() {
    let (opus, million, none) = ("claude-opus-5-6", 1_000_000, || json!({}));
    let all = |tokens: i64| json!({ "autoCompactWindow": tokens });
    let own = |tokens: Value| json!({ "modelSettings": { opus: { "autoCompactWindow": tokens } } });
    let world = World::new();
    let mut agent = world.agent("a");
    agent.append_to_transcript(&usage("one", 100_000, 5));
    for (model, window, user, project, point) in [
        (opus, million, none(), none(), 367_000),
        ("claude-sonnet-4-5", 200_000, none(), none(), 200_000),
        ("claude-sonnet-4-6[1m]", million, none(), none(), million),
        ("claude-sonnet-4-5", 200_000, all(600_000), none(), 167_000),
        (opus, million, all(600_000), none(), 567_000),
        (opus, million, all(50_000), none(), 367_000),
        (opus, million, own(json!(200_000)), none(), 167_000),
        (opus, million, own(json!(150_000)), all(500_000), 467_000),
        (opus, million, all(600_000), own(json!("auto")), 367_000),
        (opus, million, json!({ "autoCompactEnabled": false }), none(), million),
    ] {
        world.write(world.home.join(".claude/settings.json"), &user.to_string());
        world.write(".claude/settings.json", &project.to_string());
        agent.prompt("Work");
        agent.hook("Stop", json!({ "model": model, "context_window": { "context_window_size": window } }));
        let vitals = world.session("a")["vitals"].take();
        assert_eq!(
            [&vitals["compacts_at"], &vitals["context_window"]],
            [point, window],
            "{model} {user} {project}"
        );
        assert_eq!(vitals["context_percent"]["value"], 100_000 * 100 / point);
    }
}

#[test]
fn context_is_measured_against_where_codex_and_gemini_cli_compact() {
    let usage = json!({ "input_tokens": 10 });
    let info = json!({ "total_token_usage": usage, "model_context_window": 258_400 });
    let codex = json!({ "type": "event_msg", "payload": { "type": "token_count", "info": info } });
    let gemini =
        json!({ "type": "gemini", "id": "one", "model": "gemini-4-argon", "tokens": { "input": 10 } });
    for (harness, prompt, line, file, setting, points) in [
        (
            "codex",
            "UserPromptSubmit",
            codex,
            ".codex/config.toml",
            "model_auto_compact_token_limit = 100000",
            [244_800, 100_000],
        ),
        (
            "gemini",
            "BeforeAgent",
            gemini,
            ".gemini/settings.json",
            r#"{"model": {"compressionThreshold": 0.25}}"#,
            [524_288, 262_144],
        ),
    ] {
        let world = World::new();
        let mut agent = world.process("a");
        agent.harness = harness;
        agent.append_to_transcript(&line);
        for point in points {
            agent.hook(prompt, json!({ "prompt": "Work" }));
            assert_eq!(world.session("a")["vitals"]["compacts_at"], point, "{harness}");
            world.write(world.home.join(file), setting);
        }
    }
}
