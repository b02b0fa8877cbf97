//! Copilot CLI's settings, hooks and transcript, in the shapes that version 1.0.102 gives them.

use std::fs;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::world::{Agent, World, assert_has, assert_lacks, bash, decision, program, text};

const INIT: &[&str] = &["init", "--harness", "copilot"];
const HOOKS: &str = ".copilot/hooks/watchbill.json";
const LATER: &str = "2999-01-01T00:00:00.000Z";

fn in_turn(world: &World, thread: &str) -> Agent {
    let mut agent = world.process(thread);
    agent.harness = "copilot";
    agent.transcript = world.home.join(format!(".copilot/session-state/{thread}/events.jsonl"));
    world.write(&agent.transcript, "");
    assert_has(
        text(&agent.hook("SessionStart", json!({ "source": "new" }))["additionalContext"]),
        "(copilot)",
    );
    agent.prompt("Work");
    agent
}

fn log(agent: &Agent, kind: &str, data: Value) {
    agent.append_to_transcript(&json!({ "type": kind, "data": data, "timestamp": LATER }));
}

fn reply(id: &str, input: u32) -> Value {
    let usage = json!({ "model": "claude-sonnet-5.5", "inputTokens": input, "outputTokens": 40,
        "cacheReadTokens": 200, "cacheWriteTokens": 100, "reasoningTokens": 7, "maxPromptTokens": 872_000 });
    json!({ "type": "session.usage_record", "data": { "usage": usage }, "id": id })
}

fn refusal(agent: &mut Agent, name: &str, input: Value) -> String {
    let reply = agent.hook("PreToolUse", json!({ "tool_name": name, "tool_input": input }));
    assert!(reply.is_null() || reply["permissionDecision"] == "deny", "{reply}");
    text(&reply["permissionDecisionReason"])
}

fn of_lane(lane: &str, mut fields: Value) -> Value {
    (fields["agent_id"], fields["agent_type"], fields["parent_agent_id"]) =
        (json!(lane), json!("explore"), json!("a"));
    fields
}

#[test]
fn connecting_adds_one_file_of_hooks_and_uninstalling_restores_every_byte() {
    let world = World::bare("shop");
    let (servers, own) = (world.home.join(".copilot/mcp-config.json"), "{\"mcpServers\": {\"db\": {}}}");
    world.write(&servers, own);
    assert_eq!(world.json(INIT)["changed"], json!([world.home.join(HOOKS), servers]));
    assert_eq!(world.json(INIT)["changed"], json!([]));
    world.json(&["uninstall"]);
    assert!(!world.home.join(HOOKS).exists());
    assert_eq!(world.read(&servers), own);
}

#[test]
fn a_switch_in_a_repositorys_claude_code_settings_shows_as_unguarded() {
    let world = World::bare("shop");
    world.json(INIT);
    for file in [".claude/settings.json", ".github/copilot/settings.local.json"] {
        world.write(file, r#"{"disableAllHooks": true}"#);
        let doctor = world.run(&["doctor", "--json"]);
        assert!(!doctor.status.success());
        assert_has(String::from_utf8_lossy(&doctor.stdout), "Copilot CLI runs without Watchbill's hooks");
        fs::remove_file(world.repo.join(file)).unwrap();
    }
}

#[test]
fn its_settings_hooks_and_extensions_are_refused_to_an_edit_and_to_a_patch() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    let own = world.home.join(".copilot/hooks/other.json").display().to_string();
    for path in
        [&own, ".github/copilot/settings.json", ".github/hooks/a.json", ".github/extensions/a/extension.mjs"]
    {
        assert_has(refusal(&mut agent, "Write", json!({ "path": path, "file_text": "{}" })), "hooks");
        let patch = format!("*** Begin Patch\n*** Add File: {path}\n+x\n*** End Patch\n");
        assert_has(refusal(&mut agent, "Edit", json!(patch)), "hooks");
    }
    assert_eq!(
        refusal(&mut agent, "Write", json!({ "path": ".github/workflows/ci.yml", "file_text": "" })),
        ""
    );
    assert_has(refusal(&mut agent, "Bash", json!({ "command": ["rm"] })), "could not be checked");
    assert_eq!(agent.hook("SomethingNew", json!({ "new": [] })), Value::Null);
}

#[test]
fn a_call_that_is_still_unjudged_as_its_hook_times_out_is_refused() {
    let world = World::new();
    world.json(INIT);
    let file = world.home.join(HOOKS);
    world.write(&file, &world.read(&file).replacen("3600", "1", 1));
    let mut agent = in_turn(&world, "a");
    let database = Connection::open(world.layout().database()).unwrap();
    database.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_has(refusal(&mut agent, "Bash", json!({ "command": "ls" })), "within its hook's timeout");
}

#[test]
fn claude_codes_hook_leaves_copilots_events_alone_and_no_variable_hides_its_own() {
    let world = World::new();
    let mut event = world.process("a").event("PreToolUse", bash("git push --force"));
    let feed = |event: &Value| {
        let mut hook = world.command(program());
        hook.args(["hook", "claude"]).env("COPILOT_PROJECT_DIR", &world.repo);
        serde_json::from_slice(&world.feed(hook, event.to_string().as_bytes()).stdout).unwrap_or(Value::Null)
    };
    assert_eq!(decision(&feed(&event)), "ask");
    (event["session_id"], event["timestamp"]) = (json!("b"), json!(LATER));
    assert_eq!(feed(&event), Value::Null);
    assert_eq!(world.column("sessions", "thread_id"), ["a"]);
}

#[test]
fn a_rule_finds_an_mcp_tool_whose_name_or_server_has_a_hyphen() {
    let rule = |name| format!("[[tools]]\nname = \"{name}\"\nverdict = \"deny\"\nreason = \"Not {name}.\"\n");
    let world = World::with_policy(&(rule("docs/drop-*") + &rule("github-mcp-server/merge_*")));
    world.write(world.home.join(".copilot/mcp-config.json"), r#"{"mcpServers": {"docs": {}}}"#);
    let mut agent = in_turn(&world, "a");
    assert_has(refusal(&mut agent, "docs-drop-all", json!({})), "Not docs/");
    assert_has(refusal(&mut agent, "github-mcp-server-merge_pull_request", json!({})), "Not github");
}

#[test]
fn two_requests_for_the_same_lane_are_two_and_one_that_fails_frees_its_place() {
    let world = World::with_policy("[lanes]\nmax_at_once = 2\n");
    let mut agent = in_turn(&world, "a");
    let ask =
        |agent: &mut Agent| refusal(agent, "Agent", json!({ "agent_type": "explore", "prompt": "Count" }));
    assert_eq!(ask(&mut agent) + &ask(&mut agent), "");
    assert_ne!(ask(&mut agent), "");
    for lane in ["one", "two"] {
        agent.hook("UserPromptSubmit", of_lane(lane, json!({ "prompt": "Count" })));
    }
    assert_eq!(agent.hook("Stop", of_lane("one", json!({}))), Value::Null);
    assert_eq!(world.session("a")["status"], "ACTIVE");
    agent.append_to_transcript(&json!({ "type": "subagent.failed", "data": {}, "agentId": "two" }));
    agent.look();
    assert_eq!(world.column("lanes", "state"), ["LOST", "RUNNING"]);
    assert_eq!(ask(&mut agent), "");
}

#[test]
fn a_turn_that_is_taken_back_is_over_and_what_was_spent_stays_known() {
    let world = World::new();
    let mut agent = in_turn(&world, "a");
    agent.append_to_transcript(&reply("first", 1200));
    log(&agent, "session.compaction_complete", json!({ "success": true, "summaryContent": "So far" }));
    agent.append_to_transcript(&reply("second", 700));
    let kept = world.read(&agent.transcript);
    log(&agent, "user.message", json!({ "content": "Never mind. ".repeat(40) }));
    agent.look();
    world.write(&agent.transcript, &kept);
    let state = json!([{ "pendingRewriteSources": ["rewind"] }]);
    log(&agent, "session.usage_checkpoint", json!({ "promptCacheBreakState": state }));

    let session = world.session("a");
    assert_eq!(session["status"], "IDLE");
    let vitals = &session["vitals"];
    assert_eq!(
        [&vitals["tokens"]["value"], &vitals["compactions"], &vitals["context_tokens"]],
        [1980, 1, 700]
    );
    assert_eq!(vitals["compacts_at"], 697_600);
    assert_lacks(world.text(&["conversation", &text(&session["id"])]), "cut short");
}

#[test]
fn a_call_is_shown_with_its_own_output_and_a_lanes_lines_are_not_the_sessions() {
    let world = World::new();
    let agent = in_turn(&world, "a");
    let request = json!({ "toolCallId": "c", "name": "bash", "arguments": { "command": "make till" } });
    log(
        &agent,
        "user.message",
        json!({ "content": "Mend it", "transformedContent": "Mend it\n\nThe packet" }),
    );
    log(&agent, "assistant.message", json!({ "content": "On it.", "toolRequests": [request] }));
    agent.append_to_transcript(
        &json!({ "type": "user.message", "data": { "content": "A brief" }, "agentId": "x" }),
    );
    let content = "No rule\n<shellId: 1 completed with exit code 2>\n\nTool \"bash\" succeeded. \
        Additional guidance from postToolUse hooks:\nA notice";
    log(&agent, "tool.execution_complete", json!({ "toolCallId": "c", "result": { "content": content } }));
    log(&agent, "session.something_new", json!({}));
    let said = world.json(&["conversation", &text(&world.session("a")["id"])]);
    let roles: Vec<String> = said.as_array().unwrap().iter().map(|it| text(&it["role"])).collect();
    assert_eq!(roles, ["owner", "agent", "tool"]);
    assert_has(said.to_string(), "make till");
    ["The packet", "A notice", "shellId"].into_iter().for_each(|it| assert_lacks(said.to_string(), it));
}
