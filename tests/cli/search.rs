//! The owner's full-text search.

use serde_json::{Value, json};
use watchbill_estate::views::search;

use crate::handoffs::draft;
use crate::world::{World, assert_has, assert_lacks, text};

fn hits(world: &World, args: &[&str]) -> Vec<Value> {
    world.json(&[&["search"], args].concat())["hits"].as_array().unwrap().clone()
}

fn kinds(world: &World, args: &[&str]) -> Vec<String> {
    hits(world, args).iter().map(|hit| text(&hit["kind"])).collect()
}

/// Each hit's snippet, with its matches in brackets.
fn snippets(world: &World, typed: &str) -> Vec<String> {
    let part = |it: &Value| {
        if it["matched"] == true { format!("[{}]", text(&it["text"])) } else { text(&it["text"]) }
    };
    hits(world, &[typed])
        .iter()
        .map(|hit| hit["snippet"].as_array().unwrap().iter().map(part).collect())
        .collect()
}

#[test]
fn every_kind_is_found_and_a_rebuilt_index_finds_the_same() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.json(&["publish", "--state", r#"{"objective": "Add a backoff"}"#]);
    agent.json(&["log", "The backoff is in"]);
    world.json(&["record", "decision", "Cap the backoff"]);
    let input = json!({ "description": "Look", "prompt": "Find the backoff", "subagent_type": "Explore" });
    agent.hook("PreToolUse", json!({ "tool_name": "Agent", "tool_use_id": "c", "tool_input": input }));
    let lane = json!({ "agent_id": "x", "agent_type": "Explore", "last_assistant_message": "It has jitter" });
    agent.hook("SubagentStop", lane);
    draft(&world, "a");

    assert_eq!(kinds(&world, &["backoff"]), ["session", "record", "handoff", "brief", "entry"]);
    assert_eq!(kinds(&world, &["backoff jitter", "--kind", "brief"]), ["brief"]);
    assert_eq!(kinds(&world, &["backoff", "--kind", "record"]), ["record"]);
    assert_has(world.text(&["search", "cap", "backo"]), "D-1: [Cap] the [backoff]");
    let before = hits(&world, &["backoff"]);
    search::rebuild_search(&world.estate()).unwrap();
    assert_eq!(hits(&world, &["backoff"]), before);
}

#[test]
fn an_estate_from_before_search_is_indexed_when_it_is_upgraded() {
    let world = World::new();
    world.json(&["log", "Older than the index"]);
    let database = rusqlite::Connection::open(world.layout().database()).unwrap();
    database.execute_batch("ALTER TABLE spend DROP COLUMN parts").unwrap();
    let later = [
        include_str!("../../src-tauri/estate/src/db/open/migrations/5-peers.sql"),
        include_str!("../../src-tauri/estate/src/db/open/migrations/6-prices-and-masks.sql"),
    ];
    let made = later.iter().flat_map(|sql| sql.lines()).filter(|line| line.starts_with("CREATE"));
    for table in made.filter_map(|line| line.split_once(" TABLE ")?.1.split(' ').next()) {
        database.execute_batch(&format!("DROP TABLE {table}; PRAGMA user_version = 4")).unwrap();
    }
    assert_eq!(snippets(&world, "older"), ["[Older] than the index"]);
}

#[test]
fn quotes_asterisks_and_operators_are_only_text() {
    let world = World::new();
    world.json(&["log", "cats OR dogs, NOT \"birds\" in src/*.rs <b>"]);
    world.json(&["log", "cats alone"]);
    assert_eq!(snippets(&world, "cats OR dogs"), ["[cats] [OR] [dogs], NOT \"birds\" in src/*.rs <b>"]);
    for (typed, found) in [
        ("cats NOT dogs", 1),
        ("alone OR dogs", 0),
        ("\"birds", 1),
        ("src/*.rs", 1),
        ("rs/src", 0),
        ("ca* alone", 0),
        ("NEAR(cats dogs)", 0),
        ("words:cats", 0),
        ("^alone -cats", 1),
        ("* \"", 0),
        ("§1", 0),
        (" ", 0),
    ] {
        assert_eq!(hits(&world, &["--kind", "entry", typed]).len(), found, "{typed}");
    }
    assert_has(text(&world.refusal(&["search", &"long ".repeat(300)])["message"]), "The search");
}

#[test]
fn letter_case_and_unicode_form_do_not_matter() {
    let world = World::new();
    world.json(&["log", "Straße cafe\u{301} ＡＰＩ ログイン画面を直す"]);
    assert_eq!(
        snippets(&world, "STRASSE CAFÉ api 画面"),
        ["[Straße] [cafe\u{301}] [ＡＰＩ] ログイン[画面]を直す"]
    );
    assert_eq!(hits(&world, &["ﾛｸﾞｲﾝ"]).len(), 1);
}

#[test]
fn a_snippet_comes_from_around_the_match() {
    let world = World::new();
    world.json(&["log", &format!("{}needle {}", "é ".repeat(200), "ü ".repeat(200))]);
    let snippet = &snippets(&world, "need")[0];
    assert!(snippet.starts_with("…é é é é é [needle] ü") && snippet.ends_with('…'), "{snippet}");
}

#[test]
fn a_session_is_found_by_what_it_says_now() {
    let world = World::new();
    let mut agent = world.agent("a");
    world.json(&["role", "a", "reviewer"]);
    assert_eq!(kinds(&world, &["reviewer", "--kind", "session"]), ["session"]);
    world.json(&["rename", "a", "Payments"]);
    agent.json(&["publish", "--state", r#"{"blockers": "A flaky gateway"}"#]);
    assert_eq!(snippets(&world, "payments flaky"), ["A [flaky] gateway · [Payments]"]);
    agent.json(&["publish", "--state", "null"]);
    for gone in ["reviewer", "flaky"] {
        assert_eq!(hits(&world, &[gone, "--kind", "session"]).len(), 0, "{gone}");
    }
}

#[test]
fn a_page_is_bounded_and_closed_sessions_never_crowd_out_a_live_one() {
    let world = World::new();
    let _live = world.agent("live");
    world.json(&["rename", "live", "Login, the oldest"]);
    for number in 1..=9 {
        let thread = format!("closed-{number}");
        let mut agent = world.agent(&thread);
        world.json(&["rename", &thread, &format!("Login {number}")]);
        agent.hook("SessionEnd", json!({ "reason": "other" }));
        world.json(&["log", &format!("Login step {number}")]);
    }
    let page = world.json(&["search", "login"]);
    assert_eq!(page["more"], json!(["session", "entry"]));
    assert_eq!(page["hits"].as_array().unwrap().len(), 16);
    assert_eq!([&page["hits"][0]["title"], &page["hits"][1]["title"]], ["Login, the oldest", "Login 9"]);
    assert_has(world.text(&["search", "login"]), "--kind session");
    let sessions = world.json(&["search", "login", "--kind", "session"]);
    assert_eq!((sessions["hits"].as_array().unwrap().len(), &sessions["more"]), (10, &json!([])));
}

#[test]
fn it_spans_projects_unless_told_to_stay_here() {
    let world = World::new();
    world.json(&["log", "Rotate the keys here"]);
    let watchbill = crate::world::program();
    world.sh(&format!(
        "git init -q ../other && cd ../other && '{watchbill}' init --yes && '{watchbill}' log 'Rotate the keys there'"
    ));
    assert_eq!(snippets(&world, "rotate"), ["[Rotate] the keys there", "[Rotate] the keys here"]);
    assert_lacks(world.text(&["search", "rotate", "--here"]), "there");
    assert_eq!(hits(&world, &["rotate", "--here"]).len(), 1);
}

#[test]
fn a_session_may_not_search() {
    let world = World::new();
    world.json(&["log", "For the owner's eyes"]);
    let answer = world.agent("a").json(&["search", "eyes"]);
    assert_has(text(&answer["error"]["message"]), "Only the owner can search");
}
