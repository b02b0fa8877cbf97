//! Money: each request at its own rates, and a floor where a price is missing.

use std::fs;

use serde_json::{Value, json};
use watchbill_estate::{projects::project, sessions::registry, views::spending};

use crate::world::{World, assert_has, wait_for};

const OPUS: &str = "claude-opus-5-6";
const HAIKU: &str = "claude-haiku-5-5";

/// On a day whose list prices no refresh of the table will change.
fn reply(id: &str, model: &str, usage: Value) -> Value {
    let message = json!({ "id": id, "model": model, "usage": usage });
    json!({ "type": "assistant", "timestamp": "2026-12-30T10:00:00Z", "message": message })
}

fn input(tokens: i64) -> Value {
    json!({ "input_tokens": tokens })
}

fn report(world: &World) -> Value {
    world.json(&["spend", "--days", "36500"])
}

#[track_caller]
fn assert_costs(figure: &Value, dollars: f64) {
    assert!(figure.as_f64().is_some_and(|it| (it - dollars).abs() < 1e-9), "{figure} is not {dollars}");
}

fn hour_writes(all: i64, for_an_hour: i64) -> Value {
    json!({ "cache_creation_input_tokens": all, "cache_creation": { "ephemeral_1h_input_tokens": for_an_hour } })
}

#[test]
fn each_request_is_priced_by_how_it_was_served_before_any_are_summed() {
    let with = |name: &str, value: Value| json!({ "input_tokens": 100_000, name: value });
    for (model, requests, dollars) in [
        (OPUS, vec![json!({ "input_tokens": 100_000, "output_tokens": 10_000 })], 0.6),
        (OPUS, vec![hour_writes(100_000, 40_000)], 0.3 + 0.32),
        (OPUS, vec![with("speed", json!("fast")), with("speed", json!("standard"))], 0.8 + 0.4),
        (OPUS, vec![with("inference_geo", json!("us"))], 0.44),
        (OPUS, vec![with("server_tool_use", json!({ "web_search_requests": 3 }))], 0.43),
        (HAIKU, vec![input(60_000), input(60_000), input(120_000)], 0.012 + 0.06),
    ] {
        let world = World::new();
        let agent = world.agent("a");
        for (index, usage) in requests.into_iter().enumerate() {
            agent.append_to_transcript(&reply(&index.to_string(), model, usage));
        }
        assert_costs(&report(&world)["total"]["dollars"], dollars);
    }
}

#[test]
fn a_reply_is_priced_as_on_its_day() {
    let world = World::new();
    let agent = world.agent("a");
    for at in ["2026-03-12T23:59:59Z", "2026-03-13T00:00:00Z"] {
        let mut line = reply(at, "claude-opus-4-6", input(300_000));
        line["timestamp"] = json!(at);
        agent.append_to_transcript(&line);
    }
    assert_costs(&report(&world)["total"]["dollars"], 3.0 + 1.5);
}

#[test]
fn an_advisor_is_charged_at_its_own_models_price_and_its_passes_are_one_context() {
    let world = World::new();
    let mut agent = world.agent("a");
    let pass = |tokens| json!({ "type": "message", "input_tokens": tokens });
    let advice =
        json!({ "type": "advisor_message", "model": OPUS, "input_tokens": 70_000, "output_tokens": 1000 });
    let whole = json!({ "input_tokens": 121_000, "iterations": [pass(60_000), advice, pass(61_000)] });
    // The first line is logged before the advisor is asked, and one without the passes changes nothing.
    for usage in [input(60_000), whole.clone(), whole, input(121_000)] {
        agent.append_to_transcript(&reply("one", HAIKU, usage.clone()));
        agent.stop();
        if usage["iterations"].is_array() {
            assert_eq!(world.session("a")["vitals"]["context_tokens"], 61_000);
        }
    }
    let mut fork = world.process("fork");
    fs::copy(&agent.transcript, &fork.transcript).unwrap();
    fork.start("resume");

    let report = report(&world);
    assert_eq!(world.session("a")["vitals"]["tokens"]["value"], 192_000);
    assert_eq!(report["total"]["total"], 192_000);
    assert_costs(&report["models"][0]["dollars"], 0.0121);
    assert_costs(&report["models"][1]["dollars"], 0.3);
    assert_eq!(report["lanes"][0]["total"], 71_000);
}

#[test]
fn a_fuller_line_that_shows_other_rates_takes_the_place_of_the_first() {
    let world = World::new();
    let mut agent = world.agent("a");
    for (tokens, dollars) in [(90_000, 0.009), (110_000, 0.055)] {
        agent.append_to_transcript(&reply("one", HAIKU, input(tokens)));
        agent.stop();
        assert_costs(&report(&world)["total"]["dollars"], dollars);
    }
}

#[test]
fn a_policys_price_comes_first_and_holds_for_what_was_spent_before_it() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.append_to_transcript(&reply("one", "house", hour_writes(1_000_000, 1_000_000)));
    agent.append_to_transcript(&reply("two", "claude-haiku-5-5-20261201", input(500_000)));
    agent.stop();
    for (more, dollars) in [("", 4.0), ("cache_write_1h = 3", 3.0)] {
        let policy = format!(
            "[prices]\n{HAIKU} = {{ input = 1, output = 1 }}\n[prices.house]\ninput = 2\noutput = 1\n{more}"
        );
        world.write(".watchbill/policy.toml", &policy);
        world.json(&["init", "--trust-policy"]);
        assert_costs(&report(&world)["total"]["dollars"], dollars + 0.5);
    }
}

#[test]
fn a_model_with_no_price_leaves_a_floor_wherever_money_is_shown() {
    let world = World::with_policy("[prices.house]\ninput = 1.239\noutput = 1\n");
    let mut agent = world.agent("a");
    for model in ["house", "claude-sonnet-4-99"] {
        let mut line = reply(model, model, input(1_000_000));
        line["timestamp"].take();
        agent.append_to_transcript(&line);
    }
    agent.hook("SessionEnd", json!({}));

    let since = watchbill_estate::now().minus(std::time::Duration::from_secs(3600)).to_string();
    let away = ["away", "--since", &since];
    for row in [&report(&world)["total"], &world.json(&away)["spent"]["projects"][0]] {
        assert_eq!(row["dollars"], Value::Null);
        assert_costs(&row["dollars_at_least"], 1.239);
    }
    let copy =
        wait_for("the copy", || fs::read_to_string(world.repo.join(".watchbill/spend/recent.md")).ok());
    assert_has(&copy, "claude-sonnet-4-99: 1000000 tokens, estimated cost unknown");
    for text in [world.text(&["spend"]), world.text(&away), copy] {
        assert_has(text, "at least $1.23");
    }
    assert_has(world.text(&["spend"]), "No full price for claude-sonnet-4-99");
}

#[test]
fn a_speed_with_no_listed_price_leaves_the_standard_one_as_a_floor() {
    let world = World::new();
    let agent = world.agent("a");
    agent.append_to_transcript(&reply(
        "one",
        "claude-sonnet-4-5",
        json!({ "input_tokens": 100_000, "speed": "fast" }),
    ));
    let total = report(&world)["total"].take();
    assert_eq!(total["dollars"], Value::Null);
    assert_costs(&total["dollars_at_least"], 0.3);
}

#[test]
fn what_format_5_stored_is_priced_by_the_sizes_of_its_replies_and_left_for_an_import_to_read_again() {
    let world = World::bare("reader");
    fs::create_dir(world.layout().estate).unwrap();
    let db = rusqlite::Connection::open(world.layout().database()).unwrap();
    db.execute_batch(include_str!("../../fixtures/estate-5.sql")).unwrap();
    db.execute_batch(
        r#"UPDATE spend SET model = 'claude-haiku-5-5', input = 60000 + 60000 + 120000, output = 0;
           UPDATE replies SET doc = '{"input":60000,"cache_write":0,"cache_read":0,"output":0}';
           INSERT INTO replies SELECT 'short', account, slot, doc FROM replies;
           INSERT INTO replies SELECT 'long', account, slot, json_set(doc, '$.input', 120000) FROM replies LIMIT 1;
           UPDATE sessions SET tracking = json_set(tracking, '$.imported_bytes', 9);"#,
    )
    .unwrap();
    let estate = world.estate();
    let project = project::projects(&estate).unwrap().remove(0);
    assert_costs(
        &json!(spending::report(&estate, &project.id, 36_500, false).unwrap().total.dollars),
        0.012 + 0.06,
    );
    assert!(
        registry::sessions(&estate, &project.id)
            .unwrap()
            .iter()
            .all(|it| it.tracking.imported_bytes.is_none())
    );
}
