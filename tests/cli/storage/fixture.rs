//! An estate with a row in every table, and the copies of it that are kept from each format.

use std::{env, fs};

use rusqlite::Connection;
use serde_json::json;
use watchbill_core::{
    advice::{Adviser, KeySource},
    launch::NewSession,
    search::{HitKind, Search},
    session::Harness,
};
use watchbill_estate::{Estate, Site, registry::Actor, window::Window};

use super::{database, number};
use crate::{
    approvals::card,
    crew::{self, Crew, FIX, TASK},
    handoffs::draft,
    world::{World, assert_has, assert_lacks, decision, usage},
};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");
const HOME: &str = "/home/owner";

pub fn tables(db: &Connection) -> Vec<String> {
    names(
        db,
        "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY 1",
    )
}

fn names(db: &Connection, sql: &str) -> Vec<String> {
    db.prepare(sql).unwrap().query_map((), |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// All of its sessions have closed.
pub fn full_world() -> World {
    let world = World::new();
    fill(&world, |_| {});
    world.json(&["sessions"]);
    world
}

/// `look` runs while the sessions are still live, since some rows last only that long.
fn fill(world: &World, look: impl FnOnce(&World)) {
    crew::stock(world);
    world.write(".watchbill/GOAL.md", "Greet every shopper\n");
    let policy = "[approvals]\nwait_seconds = 0\n[[checks]]\nname = 'unit'\nrun = 'true'\n";
    world.write(".watchbill/policy.toml", policy);
    world.sh("git add -A && git commit -qm 'Add a policy'");
    world.json(&["init", "--trust-policy"]);
    let mut crew = Crew::at_work(world, "greet", TASK);
    crew.sh(&format!("{FIX} && git commit -qam 'Greet politely'"));
    crew.finish();

    let (estate, window) = (world.estate(), Window::open(&world.site()).unwrap());
    let agent = &mut crew.receiver;
    agent.prompt("Add a backoff");
    agent.edit("README.md", "A backoff\n");
    agent.json(&["publish", "--subject", "Backoff", "--state", r#"{"objective": "Add a backoff"}"#]);
    agent.json(&["log", "The backoff is in"]);
    agent.json(&["record", "decision", "Cap the backoff"]);
    agent.json(&["message", "greet", "Mind the backoff", "--reason", "It changes the greeting"]);
    let input = json!({ "description": "Look", "prompt": "Find the backoff", "subagent_type": "Explore" });
    agent.hook("PreToolUse", json!({ "tool_name": "Agent", "tool_use_id": "c", "tool_input": input }));
    agent.hook(
        "SubagentStop",
        json!({ "agent_id": "x", "agent_type": "Explore", "last_assistant_message": "Found" }),
    );
    agent.shell("git reset --hard");
    let asked = card(world);
    estate.approve_always(&window, &asked.id, &asked.digest, &asked.permits).unwrap();
    assert_eq!(decision(&agent.shell("git reset --hard")), "allow");
    agent.append_to_transcript(&usage("reply-1", 400, 20));
    agent.stop();
    draft(world, &agent.thread);

    let adviser = Adviser {
        endpoint: "https://model.example/v1".into(),
        model: "small".into(),
        key: KeySource::Keychain,
    };
    estate.set_adviser(&window, Some(adviser)).unwrap();
    let inquiry = estate.begin_inquiry(&window, &estate.session(&agent.thread).unwrap().id, "Is it capped?");
    let reply =
        json!({ "choices": [{ "message": { "content": "It does not say." }, "finish_reason": "stop" }] });
    estate.finish_inquiry(&window, &inquiry.unwrap().id, Ok(reply)).unwrap();

    let project = estate.projects().unwrap().remove(0);
    let spare = estate.add_worktree(&project, "spare", &project.root).unwrap();
    fs::write(spare.join("notes.txt"), "Unsaved\n").unwrap();
    estate.remove_worktree(&window, &project, &spare).unwrap();
    // On a stage no harness is started.
    let stage = Estate::open(Site { is_stage: true, ..world.site() }).unwrap();
    let new = NewSession { harness: Harness::Claude, role: None, model: None, prompt: None, worktree: None };
    let _launched = world.agent(&stage.launch(&window, &project, &new).unwrap().thread_id);
    look(world);
}

/// The world's estate as SQL, as if it had been made in `HOME`.
fn dump(world: &World) -> String {
    let copy = World::bare("copy");
    fs::create_dir(copy.site().estate).unwrap();
    world.json(&["backup", copy.site().database().to_str().unwrap()]);
    let db = database(&copy);
    let columns = |table: &str| names(&db, &format!("SELECT name FROM pragma_table_info('{table}')"));
    let programs = std::path::Path::new(crate::world::program()).parent().unwrap();
    for table in tables(&db) {
        for column in columns(&table) {
            let sql =
                format!("UPDATE {table} SET {column} = replace({column}, ?1, ?2) WHERE instr({column}, ?1)");
            db.execute(&sql, [world.home.to_str().unwrap(), HOME]).unwrap();
            db.execute(&sql, [programs.to_str().unwrap(), "/usr/bin"]).unwrap();
        }
    }
    copy.estate().rebuild_search().unwrap();

    let shadows = names(&db, "SELECT name FROM pragma_table_list WHERE type = 'shadow' ORDER BY 1");
    let schema = "SELECT sql || ';' FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'
                  AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')";
    let mut lines = vec!["PRAGMA journal_mode = WAL;".to_owned(), "BEGIN;".to_owned()];
    lines.extend(names(&db, schema));
    lines.extend(shadows.iter().map(|table| format!("DELETE FROM {table};")));
    for table in tables(&db).iter().chain(&shadows) {
        // The search index names rows by their ids.
        let hidden = format!(
            "SELECT NOT wr AND NOT EXISTS (SELECT 1 FROM pragma_table_info('{table}') WHERE pk AND type = 'INTEGER')
             FROM pragma_table_list('{table}')"
        );
        let all = [vec!["rowid".to_owned(); number(&db, &hidden) as usize], columns(table)].concat();
        let values = all.iter().map(|it| format!("quote({it})")).collect::<Vec<_>>().join(" || ', ' || ");
        let rows = names(&db, &format!("SELECT {values} FROM {table}"));
        lines.extend(
            rows.iter().map(|row| format!("INSERT INTO {table} ({}) VALUES ({row});", all.join(", "))),
        );
    }
    format!("{}\nPRAGMA user_version = {};\nCOMMIT;\n", lines.join("\n"), number(&db, "PRAGMA user_version"))
}

#[test]
fn the_estate_of_each_format_opens_whole() {
    let fresh = World::new();
    let current = format!("{FIXTURES}/estate-{}.sql", number(&database(&fresh), "PRAGMA user_version"));
    if env::var_os("ADD_FIXTURE").is_some() && !fs::exists(&current).unwrap() {
        fill(&fresh, |world| fs::write(&current, dump(world)).unwrap());
    }
    assert!(fs::exists(&current).unwrap(), "this format has no fixture: see docs/contributing.md");
    for file in fs::read_dir(FIXTURES).unwrap().map(Result::unwrap) {
        if file.file_name().to_string_lossy().starts_with("estate-") {
            opens_whole(&fs::read_to_string(file.path()).unwrap());
        }
    }
}

fn opens_whole(sql: &str) {
    assert_lacks(sql, "/tmp");
    let world = World::bare("reader");
    fs::create_dir(world.site().estate).unwrap();
    let db = database(&world);
    db.execute_batch(sql).unwrap();
    let stored = tables(&db).into_iter().map(|it| (number(&db, &format!("SELECT count(*) FROM {it}")), it));
    let stored: Vec<_> = stored.collect();
    assert!(stored.iter().all(|(rows, _)| *rows > 0), "{stored:?}");

    let estate = world.estate();
    let project = estate.projects().unwrap().remove(0);
    let (id, sessions) = (&project.id, estate.sessions(&project.id).unwrap());
    for (table, read) in [
        ("sessions", sessions.len()),
        ("ledger", estate.ledger(id).unwrap().len()),
        ("records", estate.records(id).unwrap().len()),
        ("approvals", estate.approvals(id).unwrap().len()),
        ("lanes", estate.lanes(None).unwrap().len()),
        ("leases", estate.leases(None).unwrap().len()),
        ("handoffs", estate.handoffs(None).unwrap().len()),
        ("tasks", estate.tasks(None).unwrap().len()),
        ("messages", estate.messages(&Actor::Owner, None).unwrap().len()),
    ] {
        assert!(stored.contains(&(read as i64, table.to_owned())), "{read} of {table} in {stored:?}");
    }
    let main = estate.session("greet-receiver").unwrap();
    assert!(estate.activity(&main.id).unwrap().iter().any(|it| it.text.as_str() == "Got a prompt"));
    assert!(estate.check_run(&main.id, "unit").unwrap().is_some());
    assert_has(estate.consult(main.id.as_str()).unwrap().in_words().as_str(), "Add a backoff");
    assert_eq!(estate.goal(&project).unwrap().text.trim(), "Greet every shopper");
    assert!(estate.task(id, "T-1").unwrap().task.audit().is_some());
    assert_eq!(estate.spend(id, 36_500).unwrap().total.total, 420);
    assert_eq!(estate.standing_grants().unwrap().len(), 1);
    assert_eq!(estate.advice_settings().unwrap().adviser.unwrap().model, "small");
    let hits =
        estate.search(&Actor::Owner, &Search { text: "backoff".into(), ..Search::default() }).unwrap().hits;
    assert!(HitKind::ALL.iter().all(|kind| hits.iter().any(|hit| hit.kind == *kind)), "{hits:?}");
    // These two have no listing of their own.
    for doc in names(&db, "SELECT doc FROM launches") {
        serde_json::from_str::<watchbill_core::launch::Launch>(&doc).unwrap();
    }
    for doc in names(&db, "SELECT doc FROM inquiries") {
        serde_json::from_str::<watchbill_core::advice::Inquiry>(&doc).unwrap();
    }
    estate.overlaps().unwrap();
    assert_eq!(number(&db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}
