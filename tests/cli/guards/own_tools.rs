//! The harnesses' own tools that destroy work, start lanes or ask, with no shell command or spawn to show it.

use serde_json::{Value, json};
use watchbill_estate::{db::events, sessions::sight};

use crate::world::{Agent, World, assert_has, bash, decision, reason, usage};

fn call(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_input": input })
}

/// A workflow's lane starts, as Claude Code does it.
fn start_lane(world: &World, agent: &mut Agent, lane: &str, model: &str) {
    let files = world.home.join(format!("a/subagents/workflows/wf_1/agent-{lane}"));
    let about = json!({ "agentType": "workflow-subagent", "description": lane, "model": model });
    world.write(files.with_extension("meta.json"), &about.to_string());
    world.write(files.with_extension("jsonl"), &format!("{}\n", usage(lane, 40, 2)));
    agent.hook("SubagentStart", of_lane(lane, json!({})));
}

fn of_lane(lane: &str, mut fields: Value) -> Value {
    (fields["agent_id"], fields["agent_type"]) = (json!(lane), json!("workflow-subagent"));
    fields
}

#[test]
fn leaving_a_worktree_is_held_only_when_it_would_discard_work() {
    let world = World::new();
    world.sh("git worktree add -q -b worktree-try .claude/worktrees/try");
    let mut agent = world.agent("a");
    agent.cwd = world.repo.join(".claude/worktrees/try");
    let discard = call("ExitWorktree", json!({ "action": "remove", "discard_changes": true }));
    assert_eq!(agent.hook("PreToolUse", discard.clone()), Value::Null);
    for work in ["echo new > till.txt", "git add -A && git commit -qm Till"] {
        world.sh(&format!("cd .claude/worktrees/try && {work}"));
        assert_eq!(decision(&agent.hook("PreToolUse", discard.clone())), "ask", "{work}");
    }
    assert_eq!(agent.hook("PreToolUse", call("ExitWorktree", json!({ "action": "keep" }))), Value::Null);
}

#[test]
fn a_workflow_is_held_to_the_lane_models_by_its_script_and_by_what_it_starts() {
    let world = World::with_policy("[lanes]\nmodels = [\"haiku\"]\n");
    let mut agent = world.agent("a");
    let workflow = |script: &str| call("Workflow", json!({ "script": script }));
    let written_out =
        workflow("await agent('One', {model: 'haiku'}); await agent('Two', {\"model\": \"opus\"})");
    assert_has(reason(&agent.hook("PreToolUse", written_out)), "does not allow the model \"opus\"");
    assert_eq!(agent.hook("PreToolUse", workflow("await agent('One', {model: args.model})")), Value::Null);
    start_lane(&world, &mut agent, "cheap", "haiku");
    start_lane(&world, &mut agent, "dear", "opus");
    assert_eq!(agent.hook("PreToolUse", of_lane("cheap", bash("ls"))), Value::Null);
    assert_has(reason(&agent.hook("PreToolUse", of_lane("dear", bash("ls")))), "does not allow the model");
}

#[test]
fn a_workflows_lane_past_the_limit_waits_for_a_place() {
    let world = World::with_policy("[lanes]\nmax_at_once = 1\n");
    let mut agent = world.agent("a");
    start_lane(&world, &mut agent, "first", "haiku");
    start_lane(&world, &mut agent, "second", "haiku");
    assert_has(
        reason(&agent.hook("PreToolUse", call("Workflow", json!({ "name": "saved" })))),
        "1 subagents at once",
    );
    let mut second = world.process("a");
    second.send("PreToolUse", of_lane("second", bash("make second")));
    assert_eq!(agent.hook("PreToolUse", of_lane("first", bash("make first"))), Value::Null);
    agent.hook("SubagentStop", of_lane("first", json!({})));
    assert_eq!(second.reply(), Value::Null);
    let estate = world.estate();
    let session = sight::session(&estate, "a").unwrap();
    let newest = events::activity(&estate, &session.id)
        .unwrap()
        .into_iter()
        .map(|it| json!(it.text))
        .take(3)
        .collect::<Vec<_>>();
    assert_eq!(newest, ["make second", "A lane finished, and was banked", "make first"]);
}

#[test]
fn lanes_of_a_workflow_or_a_team_are_not_lost_while_it_runs() {
    for kind in ["workflow", "teammate"] {
        let world = World::new();
        let mut agent = world.agent("a");
        start_lane(&world, &mut agent, "x", "haiku");
        agent
            .hook("Stop", json!({ "background_tasks": [{ "id": "w1", "type": kind, "status": "running" }] }));
        assert_eq!(world.column("lanes", "state"), ["RUNNING"], "{kind}");
        assert_eq!(world.json(&["spend"])["lanes"][0]["total"], 42);
        agent.stop();
        assert_eq!(world.column("lanes", "state"), ["LOST"], "{kind}");
        agent.hook("PreToolUse", of_lane("x", bash("ls")));
        assert_eq!(world.column("lanes", "state"), ["RUNNING"], "{kind}");
    }
}

#[test]
fn a_codex_lane_that_is_sent_on_runs_again_and_counts_against_the_limit() {
    let world = World::with_policy("[lanes]\nmax_at_once = 1\n");
    let mut agent = world.process("a");
    agent.harness = "codex";
    for name in ["one", "two"] {
        let transcript = world.home.join(format!("{name}.jsonl"));
        let head = json!({ "type": "session_meta", "payload": { "agent_path": format!("/root/{name}") } });
        world.write(&transcript, &format!("{head}\n"));
        agent.hook(
            "SubagentStop",
            json!({ "agent_id": format!("id-{name}"), "agent_transcript_path": transcript }),
        );
    }
    let send_on = |target: &str| call("collaborationfollowup_task", json!({ "target": target }));
    assert_eq!(agent.hook("PreToolUse", send_on("/root/one")), Value::Null);
    assert_eq!(world.session("a")["vitals"]["live_lanes"], 1);
    assert_eq!(agent.hook("PreToolUse", send_on("one")), Value::Null);
    assert_has(reason(&agent.hook("PreToolUse", send_on("id-two"))), "1 subagents at once");
}

#[test]
fn a_question_that_codex_goes_on_without_waits_for_the_owners_next_prompt() {
    let world = World::new();
    let mut agent = world.process("a");
    agent.harness = "codex";
    agent.prompt("Work");
    for event in ["PreToolUse", "PostToolUse"] {
        agent.hook(event, call("request_user_input_async", json!({})));
    }
    agent.shell("ls");
    agent.stop();
    assert_eq!(world.session("a")["status"], "BLOCKED");
    agent.prompt("Twice");
    assert_eq!(world.session("a")["status"], "ACTIVE");
}

#[test]
fn a_command_that_writes_and_then_fails_has_written() {
    let world = World::new();
    let mut agent = world.agent("a");
    for event in ["PreToolUse", "PostToolUseFailure"] {
        agent.hook(event, bash("echo x > till.txt; exit 3"));
        agent.hook(event, call("Edit", json!({ "file_path": world.repo.join("README.md") })));
    }
    assert_eq!(world.session("a")["touched"], json!(["till.txt"]));
}
