//! Usage limits, in the shapes that Codex 0.177 and Claude Code 2.1 give them.

use serde_json::{Value, json};
use watchbill_core::base::time::Timestamp;
use watchbill_estate::db::events;

use crate::world::{Agent, World, assert_has, assert_lacks, usage};

/// 2100-01-01, and a day later.
const RESET: i64 = 4_102_444_800;
const WEEKS_RESET: i64 = RESET + 86_400;

fn in_turn(world: &World, harness: &'static str) -> Agent {
    let mut agent = world.process("a");
    agent.harness = harness;
    agent.start("startup");
    agent.prompt("Work");
    agent
}

fn event(payload: Value) -> Value {
    json!({ "timestamp": watchbill_estate::now(), "type": "event_msg", "payload": payload })
}

fn limits(used: f64, reset: i64) -> Value {
    let primary = json!({ "used_percent": used, "window_minutes": 300, "resets_at": reset });
    let secondary = json!({ "used_percent": 41.5, "window_minutes": 10080, "resets_at": WEEKS_RESET });
    event(
        json!({ "type": "token_count", "info": null, "rate_limits": { "primary": primary, "secondary": secondary } }),
    )
}

fn failed(info: Value, message: &str) -> Value {
    event(json!({ "type": "task_complete", "error": { "message": message, "codex_error_info": info } }))
}

fn claudes_refusal(at: Timestamp, reset: i64) -> Value {
    let mut line = usage("refusal", 0, 0);
    (line["timestamp"], line["error"]) = (json!(at), json!("rate_limit"));
    line["quotaLimits"] = json!({ "status": "rejected", "resetsAt": reset, "rateLimitType": "five_hour" });
    line
}

#[test]
fn codex_shows_its_limits_and_waits_for_the_reset_until_it_works_again() {
    let world = World::new();
    let mut agent = in_turn(&world, "codex");
    assert_eq!(world.session("a")["quota"], json!({ "limits": { "state": "UNKNOWN" }, "stop": null }));
    agent.append_to_transcript(&limits(99.6, RESET));
    agent.append_to_transcript(&event(json!({ "type": "token_count", "rate_limits": { "primary": null } })));
    let session = world.session("a");
    assert_eq!(
        session["quota"]["limits"]["value"],
        json!([
            { "minutes": 300, "used_percent": 99, "resets_at": "2100-01-01T00:00:00Z" },
            { "minutes": 10080, "used_percent": 41, "resets_at": "2100-01-02T00:00:00Z" },
        ])
    );
    assert_eq!(session["usage_limit"], Value::Null);

    agent.append_to_transcript(&limits(100.0, RESET));
    agent.append_to_transcript(&failed(json!("usage_limit_exceeded"), "You've hit your usage limit."));
    let session = world.session("a");
    assert_eq!([&session["status"], &session["usage_limit"]], ["IDLE", "WAITING_FOR_RESET"]);
    assert_has(
        world.text(&["sessions"]),
        "shop | MAIN waits for its usage limit to reset at 2100-01-01 00:00.",
    );
    assert_has(world.text(&["away"]), "Stopped by a usage limit until 2100-01-01 00:00");

    agent.prompt("Go on");
    assert_eq!(world.session("a")["usage_limit"], Value::Null);
}

#[test]
fn a_stop_that_is_first_read_in_a_later_turn_holds_nothing_up() {
    let world = World::new();
    let mut agent = in_turn(&world, "claude");
    agent.append_to_transcript(&claudes_refusal(watchbill_estate::now(), RESET));
    agent.prompt("Go on");
    assert_eq!(world.session("a")["usage_limit"], Value::Null);
}

#[test]
fn any_other_error_is_a_failure_and_nonsense_is_no_limit() {
    let world = World::new();
    let agent = in_turn(&world, "codex");
    let nonsense = json!({ "primary": { "used_percent": -3 }, "secondary": { "used_percent": "all" } });
    agent.append_to_transcript(&event(json!({ "type": "token_count", "rate_limits": nonsense })));
    agent.append_to_transcript(&failed(json!({ "http_connection_failed": {} }), "The connection was lost"));
    assert_eq!(world.session("a")["quota"], json!({ "limits": { "state": "UNKNOWN" }, "stop": null }));
    assert_eq!(
        world.json(&["away"])["groups"][0]["lines"][0]["text"],
        "Its turn failed: The connection was lost"
    );
}

#[test]
fn claude_codes_reset_is_unknown_until_its_transcript_gives_it_and_the_owner_is_told_once() {
    let world = World::new();
    let mut agent = in_turn(&world, "claude");
    let mut earlier = usage("earlier", 10, 10);
    earlier["timestamp"] = json!(watchbill_estate::now());
    agent.hook("StopFailure", json!({ "error": "rate_limit" }));
    agent.append_to_transcript(&earlier);
    let session = world.session("a");
    assert_eq!([&session["status"], &session["usage_limit"]], ["IDLE", "RESET_UNKNOWN"]);
    assert_eq!(session["quota"]["limits"]["state"], "UNSUPPORTED");

    agent.append_to_transcript(&claudes_refusal(watchbill_estate::now(), RESET));
    assert_eq!(world.session("a")["quota"]["stop"]["resets_at"], "2100-01-01T00:00:00Z");
    assert_eq!(events::follow(&world.estate(), &mut Default::default()).unwrap().alerts.len(), 1);
    agent.shell("ls");
    assert_eq!(world.session("a")["usage_limit"], Value::Null);
}

#[test]
fn a_reset_that_has_passed_says_so_and_a_reply_ends_the_stop() {
    let world = World::new();
    let mut agent = in_turn(&world, "claude");
    agent.append_to_transcript(&claudes_refusal(
        watchbill_estate::now(),
        watchbill_estate::now().unix_millis() / 1000,
    ));
    agent.hook("StopFailure", json!({ "error": "rate_limit" }));
    assert_eq!(world.session("a")["usage_limit"], "RESET_PASSED");
    assert_has(world.text(&["sessions"]), "which reset at");

    let mut reply = usage("later", 10, 10);
    reply["timestamp"] = json!(watchbill_estate::now());
    agent.append_to_transcript(&reply);
    assert_lacks(world.text(&["sessions"]), "usage limit");
}
