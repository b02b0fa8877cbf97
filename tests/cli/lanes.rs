//! Lanes: the spawn gate, and banking each once.

use serde_json::{Value, json};

use crate::world::{Agent, World, assert_has, decision, reason, usage};

fn request(name: &str) -> Value {
    let input =
        json!({ "description": name, "prompt": format!("Brief of {name}"), "subagent_type": "Explore" });
    json!({ "tool_name": "Agent", "tool_use_id": format!("call-{name}"), "tool_input": input })
}

fn send(agent: &mut Agent, event: &str, name: &str) -> Value {
    let mut fields = match event {
        "PreToolUse" | "PostToolUse" => request(name),
        _ => json!({ "agent_id": name, "agent_type": "Explore" }),
    };
    match event {
        "PostToolUse" => fields["tool_response"] = json!({ "agentId": name }),
        "SubagentStop" => fields["last_assistant_message"] = json!(format!("Result of {name}")),
        _ => {}
    }
    agent.hook(event, fields)
}

#[test]
fn a_lane_is_banked_once_whatever_the_order_of_its_events_and_if_each_comes_twice() {
    let (start, post, stop) = ("SubagentStart", "PostToolUse", "SubagentStop");
    for order in [
        &[start, start, stop, stop, post, post][..],
        &[post, post, start, start, stop, stop],
        &[start, post, stop],
        &[post, stop, start],
        &[stop, start, post],
        &[stop, post, start, stop],
    ] {
        let world = World::new();
        let mut agent = world.agent("a");
        world.write(world.home.join("a/subagents/agent-x.jsonl"), &format!("{}\n", usage("m", 40, 2)));
        for event in ["PreToolUse", "PreToolUse"].iter().chain(order) {
            send(&mut agent, event, "x");
        }
        agent.stop();
        assert_eq!(world.column("lanes", "state"), ["FINISHED"], "{order:?}");
        let bank = world.read(".watchbill/COORD-AGENTS.md");
        assert_eq!(bank.lines().count(), 3, "{order:?}");
        assert_has(bank, "Explore: x (claude-sonnet-4-5, 42 tokens), briefs/00001.md: Result of x");
        assert_has(world.read(".watchbill/briefs/00001.md"), "Brief of x");
        assert_eq!(world.json(&["spend"])["lanes"][0]["total"], 42);
    }
}

#[test]
fn parallel_lanes_each_keep_their_own_brief() {
    let world = World::new();
    let mut agent = world.agent("a");
    for name in ["x", "y"] {
        send(&mut agent, "PreToolUse", name);
    }
    for name in ["y", "x"] {
        send(&mut agent, "SubagentStart", name);
    }
    assert_eq!(world.session("a")["vitals"]["live_lanes"], 2);
    world.write(world.home.join("a/subagents/agent-y.meta.json"), r#"{"toolUseId":"call-y"}"#);
    for (name, file) in [("y", "00001"), ("x", "00002")] {
        send(&mut agent, "SubagentStop", name);
        let brief = world.read(format!(".watchbill/briefs/{file}.md"));
        assert_has(&brief, &format!("Brief of {name}"));
        assert_has(brief, &format!("Result of {name}"));
    }
}

#[test]
fn a_lane_past_the_limit_is_refused_until_one_finishes() {
    let world = World::new();
    let mut agent = world.agent("a");
    for number in (1..=8).chain([8]) {
        assert_eq!(send(&mut agent, "PreToolUse", &number.to_string()), Value::Null);
    }
    assert_has(reason(&send(&mut agent, "PreToolUse", "9")), "8 subagents at once");
    send(&mut agent, "PostToolUse", "1");
    send(&mut agent, "SubagentStop", "1");
    assert_eq!(send(&mut agent, "PreToolUse", "9"), Value::Null);
}

#[test]
fn a_forbidden_or_unnamed_model_is_refused_and_never_swapped() {
    let world = World::with_policy("[lanes]\nmodels = ['haiku']\nrequire_model = true\n");
    let mut agent = world.agent("a");
    let mut ask = |model: Value| {
        let mut call = request("x");
        call["tool_input"]["model"] = model;
        agent.hook("PreToolUse", call)
    };
    for model in [json!("opus"), json!("inherit"), Value::Null] {
        let reply = ask(model);
        assert_eq!(decision(&reply), "deny");
        assert_has(reason(&reply), "Name one of: haiku.");
    }
    assert_eq!(ask(json!("haiku")), Value::Null);
    assert_eq!(ask(json!("claude-haiku-4-5")), Value::Null);
}

#[test]
fn an_optional_lane_is_refused_only_under_a_health_warning() {
    let world = World::with_policy("[lanes]\noptional = ['explore']\n");
    let mut agent = world.agent("a");
    assert_eq!(send(&mut agent, "PreToolUse", "x"), Value::Null);
    agent.compact();
    agent.compact();
    assert_has(reason(&send(&mut agent, "PreToolUse", "y")), "Explore subagents are optional");
}

#[test]
fn the_lane_of_a_killed_session_is_lost_and_its_unread_spend_is_unknown() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.append_to_transcript(&usage("m", 10, 1));
    agent.hook("SubagentStop", json!({ "agent_id": "compactor", "agent_type": "" }));
    send(&mut agent, "SubagentStart", "x");
    drop(agent);
    assert_eq!(world.column("lanes", "state"), ["LOST"]);
    assert_has(world.read(".watchbill/COORD-AGENTS.md"), "unknown tokens");
    assert_has(world.text(&["spend"]), "Not known in full: shop | MAIN");
}

#[test]
fn the_list_of_lanes_rolls_into_a_volume_at_a_thousand_lines() {
    let world = World::new();
    let mut agent = world.agent("a");
    send(&mut agent, "SubagentStop", "first");
    let copies = "WITH RECURSIVE places (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM places WHERE n < 998)
                  INSERT INTO lanes SELECT n, project, session, n, 0, n, doc, tracking FROM places, lanes";
    rusqlite::Connection::open(world.layout().database()).unwrap().execute(copies, []).unwrap();
    send(&mut agent, "SubagentStop", "last");
    assert_eq!(world.read(".watchbill/COORD-AGENTS-001.md").lines().count(), 1000);
    let current = world.read(".watchbill/COORD-AGENTS.md");
    assert_eq!(current.lines().count(), 3);
    assert_has(current, "Result of last");
}
