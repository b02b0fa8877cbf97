use serde_json::{Value, json};

use super::codex;
use crate::world::{Agent, World};

const EARLY: &str = "01a2adcb-b674-7ae1-8c27-94dc6f6d5e31";
const LATE: &str = "01a2adcb-cffe-7e31-bcb3-3a05acf0c3ea";

fn line(kind: &str, payload: Value) -> Value {
    json!({ "timestamp": watchbill_estate::now(), "type": kind, "payload": payload })
}

fn meta(id: &str, parent: Option<&str>) -> Value {
    line("session_meta", json!({ "id": id, "forked_from_id": parent }))
}

fn turn(id: &str, model: &str) -> Value {
    line("turn_context", json!({ "turn_id": id, "model": model }))
}

/// A tenth is output, and half is cached input.
fn usage(total: i64) -> Value {
    let (output, cached) = (total / 10, total / 2);
    json!({ "input_tokens": total - output, "cached_input_tokens": cached, "output_tokens": output })
}

fn count(total: i64, last: i64) -> Value {
    let info = json!({ "total_token_usage": usage(total), "last_token_usage": usage(last), "model_context_window": 1000 });
    line("event_msg", json!({ "type": "token_count", "info": info }))
}

fn record(thread: &str, response: &str, tokens: i64) -> Value {
    line(
        "token_usage_record",
        json!({ "thread_id": thread, "response_id": response, "usage": usage(tokens) }),
    )
}

fn logs(world: &World, thread: &str, lines: &[Value]) -> Agent {
    let mut agent = codex(world, thread);
    for line in lines {
        agent.append_to_transcript(line);
        agent.hook("Stop", json!({}));
    }
    agent
}

fn spent(world: &World) -> Value {
    world.json(&["spend"])["total"]["total"].take()
}

#[test]
fn a_fork_totalling_150_over_a_parents_100_makes_150() {
    let (own, repeated) = (count(150, 50), count(100, 100));
    for fork in [
        vec![meta("fork", Some("a")), own.clone()],
        vec![meta("fork", Some("a")), repeated.clone(), own.clone(), own.clone()],
        vec![meta("fork", None), meta("a", None), repeated.clone(), own.clone()],
    ] {
        let world = World::new();
        let _agents = [logs(&world, "a", &[meta("a", None), repeated.clone()]), logs(&world, "fork", &fork)];
        assert_eq!(spent(&world), 150, "{fork:?}");
    }
}

#[test]
fn a_reply_that_has_its_own_record_is_not_counted_again_from_a_total() {
    let world = World::new();
    let history = [turn(EARLY, "gpt-5.5"), record(EARLY, "one", 100), count(100, 100)];
    let _parent = logs(&world, EARLY, &[&[meta(EARLY, None)], &history[..]].concat());
    let inherited = [meta(LATE, Some(EARLY)), turn(EARLY, "gpt-5.5"), count(100, 100)];
    let own = [turn(LATE, "gpt-5.5"), record(LATE, "one", 50), count(150, 50)];
    let _fork = logs(&world, LATE, &[inherited, own].concat());
    assert_eq!(spent(&world), 150);
}

#[test]
fn strangers_with_the_same_totals_are_both_counted() {
    let world = World::new();
    let _agents = ["a", "b"].map(|thread| logs(&world, thread, &[meta(thread, None), count(100, 100)]));
    assert_eq!(spent(&world), 200);
}

#[test]
fn cached_tokens_are_part_of_the_input_and_the_last_request_fills_the_context() {
    let world = World::new();
    let unknown = line("event_msg", json!({ "type": "token_count", "info": null }));
    let lines =
        [meta("a", None), turn("1", "small"), unknown, count(200, 200), turn("2", "large"), count(1000, 800)];
    let _agent = logs(&world, "a", &lines);
    let session = world.session("a");
    assert_eq!((&session["vitals"]["context_tokens"], &session["health"]), (&json!(720), &json!("WARNING")));
    let by_model = "SELECT group_concat(concat_ws(' ', model, input, cache_read, output), ', ' ORDER BY model) FROM spend";
    let database = rusqlite::Connection::open(world.layout().database()).unwrap();
    let rows: String = database.query_row(by_model, (), |row| row.get(0)).unwrap();
    assert_eq!(rows, "large 320 400 80, small 80 100 20");
}

#[test]
fn each_request_is_priced_by_its_own_size_and_the_service_tier_of_its_time() {
    let world = World::new();
    let tier = |tier: Value| {
        line(
            "event_msg",
            json!({ "type": "thread_settings_applied", "thread_settings": { "service_tier": tier } }),
        )
    };
    let request = |id: &str, input: i64| {
        let mut line = line(
            "token_usage_record",
            json!({ "thread_id": "a", "response_id": id, "model": "gpt-6.3-astra" }),
        );
        (line["timestamp"], line["payload"]["usage"]) =
            (json!("2026-12-30T10:00:00Z"), json!({ "input_tokens": input }));
        line
    };
    let lines = [
        request("short", 200_000),
        tier(json!("priority")),
        request("fast", 100_000),
        tier(Value::Null),
        request("long", 300_000),
    ];
    logs(&world, "a", &lines);
    let dollars = world.json(&["spend", "--days", "36500"])["total"]["dollars"].as_f64().unwrap();
    assert!((dollars - (1.6 + 1.6 + 4.8)).abs() < 1e-9, "{dollars}");
}
