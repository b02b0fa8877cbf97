//! Codex CLI's settings, hooks and rollout, in the shapes that version 0.177 gives them.

mod settings;
mod spend;

use serde_json::{Value, json};

use crate::mcp::Server;
use crate::world::{Agent, World, assert_has, bash, decision, program, reason};

fn codex(world: &World, thread: &str) -> Agent {
    let mut agent = world.process(thread);
    agent.harness = "codex";
    agent.start("startup");
    agent.prompt("Work");
    agent
}

fn patch(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch")
}

fn apply(agent: &mut Agent, body: &str) -> Value {
    agent.hook("PreToolUse", json!({ "tool_name": "apply_patch", "tool_input": { "command": patch(body) } }))
}

/// Fires a hook beneath a process that has the daemon's argument, and that is gone at once.
fn under_daemon(world: &World, thread: &str, name: &str) {
    let mut daemon = world.command("timeout");
    daemon.args(["60", program(), "hook", "codex", "app-server"]);
    let event = json!({ "hook_event_name": name, "session_id": thread, "cwd": world.repo });
    assert!(world.feed(daemon, event.to_string().as_bytes()).status.success());
}

#[test]
fn a_risky_command_is_denied_and_never_asked_and_nothing_is_ever_allowed_aloud() {
    let world = World::new();
    let mut agent = codex(&world, "a");
    assert_has(&agent.opening, "you: shop | MAIN (codex)");
    assert_eq!(decision(&agent.shell("git push --force")), "deny");
    assert_eq!(world.column("approvals", "state"), ["UNANSWERED"]);
    let own = json!({ "tool_name": "mcp__watchbill__log", "tool_input": { "text": "Done" } });
    assert_eq!(agent.hook("PreToolUse", own), Value::Null);
}

#[test]
fn a_relative_target_is_sent_back_without_troubling_the_owner() {
    let world = World::new();
    let mut agent = codex(&world, "a");
    assert_has(reason(&agent.shell("git reset --hard")), "absolute");
    assert_eq!(agent.shell(&format!("cd {} && git reset --hard", world.repo.display())), Value::Null);
    assert!(world.list("approvals").is_empty());
}

#[test]
fn a_session_can_neither_remove_its_hooks_nor_switch_them_off() {
    let world = World::new();
    let mut agent = codex(&world, "a");
    assert_eq!(decision(&agent.shell("echo 'features.hooks = false' >> ~/.codex/config.toml")), "deny");
    let hooks = world.home.join(".codex/hooks.json");
    assert_eq!(decision(&apply(&mut agent, &format!("*** Delete File: {}", hooks.display()))), "deny");
}

#[test]
fn every_path_of_a_patch_needs_its_lease_until_an_interrupt_frees_it() {
    let world = World::new();
    let (mut holder, mut rival) = (codex(&world, "a"), codex(&world, "b"));
    assert_eq!(apply(&mut holder, "*** Add File: src/till one.rs\n+x"), Value::Null);
    let moved = "*** Update File: README.md\r\n*** Move to: src/../src/till one.rs\r\n@@\r\n-shop\r\n+x";
    for body in [moved, "*** Add File: b\n+x\n  *** Delete File: src/till one.rs "] {
        assert_has(reason(&apply(&mut rival, body)), "shop | MAIN");
    }
    let through_shell = patch("*** Delete File: till one.rs");
    for command in [
        format!("cd src && apply_patch <<'EOF'\n{through_shell}\nEOF"),
        format!("cd src; apply_patch '{through_shell}'"),
    ] {
        assert_has(reason(&rival.shell(&command)), "shop | MAIN");
    }
    assert_eq!(apply(&mut rival, "*** Add File: notes\n+*** Delete File: src/till one.rs"), Value::Null);

    assert_eq!(holder.hook("Interrupt", json!({})), Value::Null);
    assert_eq!(world.session("a")["status"], "IDLE");
    assert_eq!(apply(&mut rival, moved), Value::Null);
}

#[test]
fn a_turn_that_fails_with_no_hook_is_over() {
    let world = World::new();
    let agent = codex(&world, "a");
    for (kind, at, status) in
        [("task_complete", 2001, "ACTIVE"), ("task_started", 2999, "ACTIVE"), ("task_complete", 2999, "IDLE")]
    {
        let timestamp = format!("{at}-01-01T00:00:00.000Z");
        agent.append_to_transcript(
            &json!({ "timestamp": timestamp, "type": "event_msg", "payload": { "type": kind } }),
        );
        assert_eq!(world.session("a")["status"], status);
    }
}

#[test]
fn under_the_daemon_a_quiet_session_is_unknown_and_never_killed() {
    let world = World::new();
    under_daemon(&world, "a", "UserPromptSubmit");
    assert_eq!(world.session("a")["status"], "ACTIVE");
    let long_ago = "UPDATE sessions SET doc = json_set(doc, '$.last_seen_at', '2001-01-01T00:00:00.000Z')";
    rusqlite::Connection::open(world.layout().database()).unwrap().execute(long_ago, ()).unwrap();
    assert_eq!(world.session("a")["status"], "UNKNOWN");
    under_daemon(&world, "a", "Stop");
    assert_eq!(world.session("a")["status"], "IDLE");
}

#[test]
fn a_session_under_the_daemon_is_dismissed_and_its_next_prompt_opens_it_again() {
    let world = World::new();
    under_daemon(&world, "a", "UserPromptSubmit");
    let id = || crate::world::text(&world.session("a")["id"]);
    let steering = || world.in_window(|owner| owner.steering(id().into())).unwrap();
    world.json(&["reply", &id(), "Are you there?"]);
    assert!(steering().can_be_dismissed);
    world.in_window(|owner| owner.dismiss_session(id().into())).unwrap();
    under_daemon(&world, "a", "Stop");
    assert_eq!([&world.session("a")["status"], &world.session("a")["ending"]], ["CLOSED", "dismissed"]);
    assert_eq!((steering().can_be_dismissed, steering().replies[0].state.as_str()), (false, "UNDELIVERABLE"));
    assert_has(world.text(&["ledger"]), "was dismissed by the owner mid-turn");
    assert_eq!(world.in_window(|owner| owner.attention()).unwrap().count, 0);

    under_daemon(&world, "a", "UserPromptSubmit");
    assert_eq!(world.column("sessions", "status"), ["ACTIVE"]);
    under_daemon(&world, "a", "Stop");
    assert_eq!(world.session("a")["release"], "UNSUPPORTED");
}

#[test]
fn a_call_is_known_by_its_thread_and_a_lanes_by_its_own() {
    let world = World::new();
    let (mut first, _second) = (codex(&world, "a"), codex(&world, "b"));
    first.hook("SubagentStart", json!({ "agent_id": "lane", "agent_type": "default" }));
    let mut server = Server::start(&world, "");
    let mut log = |thread| {
        let call = json!({ "name": "log", "arguments": { "text": thread }, "_meta": { "threadId": thread } });
        server.ask("tools/call", call)
    };
    for thread in ["a", "b", "lane"] {
        log(thread);
    }
    assert_has(log("stranger")["content"].to_string(), "No hook has come from this session");
    assert_eq!(world.column("ledger", "author"), ["shop | MAIN", "shop | AGENT-2", "a lane of shop | MAIN"]);

    let mut command = world.command(program());
    let refused = command.env("CODEX_THREAD_ID", "lane").args(["init", "--trust-policy"]).output().unwrap();
    assert_has(String::from_utf8_lossy(&refused.stderr), "Only the owner");
}

#[test]
fn past_a_hard_limit_only_watchbills_own_tools_are_left() {
    let world = World::with_policy("[health]\nmax_compactions = 1\n");
    let mut agent = codex(&world, "a");
    agent.compact();
    assert_eq!(agent.hook("PostToolUse", bash("ls"))["continue"], false);
    assert_has(reason(&agent.shell("ls")), "past a hard limit");
    assert_eq!(agent.hook("PreToolUse", json!({ "tool_name": "mcp__watchbill__handoff" })), Value::Null);
}
