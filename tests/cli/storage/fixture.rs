//! An estate with a row in every table, and the copies of it that are kept from each format.

use std::{env, fs};

use rusqlite::Connection;
use serde_json::json;
use watchbill_core::model::advice::{Adviser, CallFailure, KeySource};
use watchbill_core::model::approval::{Approval, ApprovalKind};
use watchbill_core::model::launch::NewSession;
use watchbill_core::model::search::{HitKind, Search};
use watchbill_estate::flows::{decide, launching};
use watchbill_estate::guard::{approval, completion, lease};
use watchbill_estate::peers::{advice, message, peer};
use watchbill_estate::projects::{goal, ledger, project, record};
use watchbill_estate::sessions::{lane, registry, sight};
use watchbill_estate::views::{search, spending};
use watchbill_estate::work::{handoff, task, worktree};
use watchbill_estate::{Estate, Layout, api::Client, db::events, sys::window::Window};

use super::{database, number};
use crate::crew::{self, Crew, FIX, TASK};
use crate::world::{World, assert_has, assert_lacks, decision, usage, wait_for};
use crate::{approvals::card, handoffs::draft};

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

    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    let agent = &mut crew.receiver;
    agent.prompt("Add a backoff");
    agent.edit("README.md", "A backoff\n");
    world.write("README.md", "A backoff, and the owner's line\n");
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
    decide::approve_always(&estate, &window, &asked.id, &asked.digest, &asked.permits).unwrap();
    assert_eq!(decision(&agent.shell("git reset --hard")), "allow");
    agent.append_to_transcript(
        &json!({ "type": "user", "message": { "role": "user", "content": "Add a backoff" } }),
    );
    agent.append_to_transcript(&usage("reply-1", 400, 20));
    agent.stop();
    Client::of_window(world.layout(), Ok(&window)).headlines().unwrap();
    draft(world, &agent.thread);
    world.json(&["reply", sight::session(&estate, &agent.thread).unwrap().id.as_str(), "Cap it at a minute"]);

    let adviser = Adviser {
        endpoint: "https://model.example/v1".into(),
        model: "small".into(),
        key: KeySource::Keychain,
    };
    advice::set_adviser(&estate, &window, Some(adviser)).unwrap();
    let inquiry = advice::begin_advice(
        &estate,
        &window,
        &sight::session(&estate, &agent.thread).unwrap().id,
        "Is it capped?",
    );
    let reply =
        json!({ "choices": [{ "message": { "content": "It does not say." }, "finish_reason": "stop" }] });
    advice::finish_advice(&estate, &window, &inquiry.unwrap().id, Ok(reply)).unwrap();

    world.write(".watchbill/policy.toml", &policy.replace("= 0", "= 60"));
    world.json(&["init", "--trust-policy"]);
    approval::owner_is_back(&estate, &window).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            let question = ["consult", &agent.thread, "--lane", "reasoning", "--question", "Is it done?"];
            let mut asker = world.command(crate::world::program());
            let said = asker.args(question).env("CLAUDE_CODE_SESSION_ID", &agent.thread).output().unwrap();
            assert_has(String::from_utf8_lossy(&said.stderr), "model.example");
        });
        let is_advice = |it: &Approval| it.kind == ApprovalKind::Advice;
        let card =
            wait_for("its card", || approval::open_approvals(&estate).unwrap().into_iter().find(is_advice));
        let owner = Client::of_window(world.layout(), Ok(&window));
        owner.grant_advice(card.id, card.digest).unwrap();
        let taken = owner.take_advice_requests().unwrap().remove(0);
        owner.finish_advice(taken.id, Err(CallFailure::Down)).unwrap_err();
    });

    let project = project::projects(&estate).unwrap().remove(0);
    let spare = worktree::add_worktree(&estate, &project, "spare", &project.root).unwrap();
    fs::write(spare.join("notes.txt"), "Unsaved\n").unwrap();
    worktree::remove_worktree(&estate, &window, &project, &spare).unwrap();
    // On a stage no harness is started.
    let stage = Estate::open(Layout { is_stage: true, ..world.layout() }).unwrap();
    let new = NewSession {
        harness: watchbill_harness::claude::ID,
        role: None,
        model: None,
        prompt: None,
        worktree: None,
    };
    let _launched = world.agent(&launching::launch(&stage, &window, &project, &new).unwrap().thread_id);
    look(world);
}

/// The world's estate as SQL, as if it had been made in `HOME`.
fn dump(world: &World) -> String {
    let copy = World::bare("copy");
    fs::create_dir(copy.layout().estate).unwrap();
    world.json(&["backup", copy.layout().database().to_str().unwrap()]);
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
    search::rebuild_search(&copy.estate()).unwrap();

    let shadows = names(&db, "SELECT name FROM pragma_table_list WHERE type = 'shadow' ORDER BY 1");
    let schema = "SELECT sql || ';' FROM sqlite_schema WHERE sql NOT NULL AND name NOT LIKE 'sqlite%'
                  AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow')";
    let mut lines = vec![
        "PRAGMA journal_mode = WAL;".to_owned(),
        "BEGIN;".to_owned(),
        "PRAGMA defer_foreign_keys = ON;".to_owned(),
    ];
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
    fs::create_dir(world.layout().estate).unwrap();
    let db = database(&world);
    db.execute_batch(sql).unwrap();
    let stored = tables(&db).into_iter().map(|it| (number(&db, &format!("SELECT count(*) FROM {it}")), it));
    let stored: Vec<_> = stored.collect();
    assert!(stored.iter().all(|(rows, _)| *rows > 0), "{stored:?}");

    let estate = world.estate();
    let project = project::projects(&estate).unwrap().remove(0);
    let (id, sessions) = (&project.id, registry::sessions(&estate, &project.id).unwrap());
    for (table, read) in [
        ("sessions", sessions.len()),
        ("ledger", ledger::entries(&estate, id).unwrap().len()),
        ("records", record::records(&estate, id).unwrap().len()),
        ("approvals", approval::approvals(&estate, id).unwrap().len()),
        ("lanes", lane::lanes(&estate, None).unwrap().len()),
        ("leases", lease::leases(&estate, None).unwrap().len()),
        ("handoffs", handoff::handoffs(&estate, None).unwrap().len()),
        ("tasks", task::tasks(&estate, None).unwrap().len()),
        ("messages", message::messages(&estate, None).unwrap().len()),
    ] {
        assert!(stored.contains(&(read as i64, table.to_owned())), "{read} of {table} in {stored:?}");
    }
    let main = sight::session(&estate, "greet-receiver").unwrap();
    assert!(events::activity(&estate, &main.id).unwrap().iter().any(|it| it.text.as_str() == "Got a prompt"));
    assert!(completion::check_run(&estate, &main.id, "unit").unwrap().is_some());
    assert_has(peer::consult(&estate, main.id.as_str()).unwrap().in_words().as_str(), "Add a backoff");
    assert_eq!(goal::current(&estate, &project).unwrap().text.trim(), "Greet every shopper");
    assert!(task::detail(&estate, id, "T-1").unwrap().task.audit().is_some());
    assert_eq!(spending::report(&estate, id, 36_500, false).unwrap().total.total, 420);
    assert_eq!(approval::standing_grants(&estate).unwrap().len(), 1);
    assert_eq!(advice::advice_settings(&estate).unwrap().adviser.unwrap().model, "small");
    let hits = search::find(&estate, &Search { text: "backoff".into(), ..Search::default() }).unwrap().hits;
    let goals = search::find(&estate, &Search { text: "shopper".into(), ..Search::default() }).unwrap().hits;
    assert!(
        HitKind::ALL.iter().all(|kind| hits.iter().chain(&goals).any(|hit| hit.kind == *kind)),
        "{hits:?}"
    );
    // These two have no listing of their own.
    for doc in names(&db, "SELECT doc FROM launches") {
        serde_json::from_str::<watchbill_core::model::launch::Launch>(&doc).unwrap();
    }
    for doc in names(&db, "SELECT doc FROM inquiries") {
        serde_json::from_str::<watchbill_core::model::advice::AdviceRequest>(&doc).unwrap();
    }
    peer::overlaps(&estate).unwrap();
    assert_eq!(number(&db, "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}
