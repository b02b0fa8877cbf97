//! One row that can't be decoded, among others that can.

use serde_json::{Value, json};
use watchbill_core::model::search::Search;
use watchbill_estate::sessions::{harnesses, launch, registry};
use watchbill_estate::work::{task, worktree};
use watchbill_estate::{guard::approval, projects::project, sys::faults, sys::window::Window, views::search};

use super::{PUSH, database};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::leases::{assert_refused, writer};
use crate::storage::fixture::full_world;
use crate::world::{World, assert_has, decision, program, text};

/// JSON of another shape, and what is not JSON at all.
const DAMAGE: [&str; 2] = ["json_set(doc, '$.id', 7, '$.checkout', 7)", "substr(doc, 1, length(doc) - 9)"];

fn damage(world: &World, table: &str, how: &str, which: &str) {
    let changed = database(world).execute(&format!("UPDATE {table} SET doc = {how} WHERE {which}"), ());
    assert_eq!(changed.unwrap(), 1, "{table}");
}

fn doctor_on_rows(world: &World) -> Value {
    let mut report: Value = serde_json::from_slice(&world.run(&["doctor", "--json"]).stdout).unwrap();
    report["checks"].as_array_mut().unwrap().iter_mut().find(|it| it["name"] == "rows").unwrap().take()
}

const READS: &[&[&str]] = &[
    &["sessions"],
    &["approvals"],
    &["task", "list"],
    &["lanes"],
    &["handoff", "list"],
    &["messages"],
    &["leases"],
    &["record", "list"],
    &["ledger"],
    &["peers"],
    &["status"],
    &["packet", "--full"],
    &["spend"],
    &["away"],
    &["worktrees"],
    &["search", "backoff"],
];

#[test]
fn every_list_shows_the_rest_and_the_row_is_left_as_it_is_and_reported() {
    let world = full_world();
    assert_eq!(doctor_on_rows(&world)["status"], "PASS");
    let lengths = || READS.iter().map(|args| world.json(args).as_array().map(Vec::len)).collect::<Vec<_>>();
    let (before, db) = (lengths(), database(&world));
    let tables = [
        ("projects", "id = 'bad', key = '/bad'"),
        ("sessions", "id = 'bad', thread = 'bad', live = 1"),
        ("approvals", "id = 'bad', state = 'WAITING'"),
        ("tasks", "id = 'T-9', open = 1, busy = 1"),
        ("lanes", "id = 'bad', open = 1, banked = NULL"),
        ("handoffs", "id = 'bad', active = NULL"),
        ("messages", "id = 'bad'"),
        ("leases", "checkout = '/bad'"),
        ("records", "id = 'D-9'"),
        ("launches", "id = 'bad', open = 1"),
    ];
    for how in DAMAGE {
        for (table, key) in tables {
            db.execute_batch(&format!(
                "CREATE TEMP TABLE bad_{table} AS SELECT * FROM {table} LIMIT 1;
                 UPDATE bad_{table} SET {key}, doc = {how}; INSERT INTO {table} SELECT * FROM bad_{table}"
            ))
            .unwrap();
        }
        assert_eq!(lengths(), before, "{how}");
        let estate = world.estate();
        assert_eq!(project::projects(&estate).unwrap().len(), 1);
        assert!(!registry::recent_sessions(&estate).unwrap().is_empty() && approval::inbox(&estate).is_ok());
        launch::settle_launches(&estate).unwrap();
        harnesses::harnesses(&estate).unwrap();
        assert_has(world.agent("new").opening.clone(), "WATCHBILL PACKET");
        db.execute("DELETE FROM sessions WHERE thread = 'new'", ()).unwrap();

        let rows = doctor_on_rows(&world);
        assert_eq!(rows["status"], "FAIL");
        assert_has(text(&rows["detail"]), "The row bad of the table sessions");
        assert_has(text(&rows["detail"]), "10 rows");
        assert!(faults::recent(&world.layout()).iter().any(|it| it.message.contains("table sessions")));
        for (table, _) in tables {
            let untouched = format!("DELETE FROM {table} WHERE doc IN (SELECT doc FROM bad_{table})");
            assert_eq!(db.execute(&untouched, ()).unwrap(), 1, "{table}");
            db.execute_batch(&format!("DROP TABLE bad_{table}")).unwrap();
        }
    }
}

#[test]
fn a_row_that_others_name_hides_none_of_them() {
    let world = full_world();
    damage(&world, "sessions", DAMAGE[1], "thread = 'greet'");
    database(&world)
        .execute_batch("UPDATE records SET doc = 'x'; UPDATE ledger SET at = 'x' WHERE seq = 1")
        .unwrap();
    database(&world).execute("UPDATE named SET doc = 'x' WHERE name = 'adviser'", ()).unwrap();
    READS.iter().for_each(|args| drop(world.json(args)));
    assert_has(text(&world.json(&["task", "list"])[0]["next"]["text"]), "watchbill doctor");
    let search = Search { text: "backoff".into(), ..Search::default() };
    assert!(!search::find(&world.estate(), &search).unwrap().hits.is_empty());
}

#[test]
fn a_project_can_be_forgotten_with_its_unreadable_rows() {
    let world = full_world();
    database(&world)
        .execute_batch(
            "UPDATE tasks SET doc = 'x'; UPDATE leases SET doc = 'x'; UPDATE approvals SET doc = 'x'",
        )
        .unwrap();
    world.json(&["forget", "--yes"]);
    world.json(&["init"]);
    assert_eq!(world.agent("a").edit("a.txt", "a"), Value::Null);
}

#[test]
fn a_lease_or_a_holder_that_cannot_be_read_lets_no_second_writer_in() {
    for (table, which) in [("leases", "true"), ("sessions", "thread = 'a'")] {
        for how in DAMAGE {
            let world = World::new();
            let _holder = writer(&world, "a", "a.txt");
            damage(&world, table, how, which);
            let mut second = world.agent("b");
            assert_has(&second.opening, "can't be read");
            assert_refused(second.edit("a.txt", "b"), "can't be read");
            assert_eq!(second.shell("ls"), Value::Null);
        }
    }
}

#[test]
fn a_worker_that_cannot_be_read_is_not_the_owner_and_keeps_its_scope_and_its_worktree() {
    for how in DAMAGE {
        let world = stocked();
        let mut crew = Crew::at_work(&world, "work", TASK);
        damage(&world, "sessions", how, "thread = 'work'");
        assert_eq!(crew.worker.json(&["retention", "1"])["error"]["code"], "owner_only");
        assert_eq!(decision(&crew.worker.edit("README.md", "outside its scope")), "deny");
        assert_eq!(decision(&crew.worker.shell(PUSH)), "deny");
        assert_eq!(world.json(&["retention"]), json!({ "activity_days": 90 }));
        assert_eq!(crew.show()["state"], "CLAIMED");

        let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
        let project = project::projects(&estate).unwrap().remove(0);
        assert_has(
            worktree::remove_worktree(&estate, &window, &project, &crew.checkout).unwrap_err().message,
            "can't be read",
        );
    }
}

#[test]
fn a_policy_that_cannot_be_read_still_refuses() {
    for broken in ["x'ff00'", "'[[rules'"] {
        let world =
            World::with_policy("[[rules]]\nprogram = \"make\"\nverdict = \"deny\"\nreason = \"No.\"\n");
        let mut agent = world.agent("a");
        database(&world).execute(&format!("UPDATE projects SET policy = {broken}"), ()).unwrap();
        assert_eq!(decision(&agent.shell("make")), "deny");
        assert_eq!(doctor_on_rows(&world)["status"], "FAIL");
        world.sh(&format!("git init -q ../bank && cd ../bank && '{0}' init && '{0}' sessions", program()));
    }
}

#[test]
fn a_task_that_cannot_be_read_lets_no_other_into_its_scope() {
    let world = stocked();
    let _first = Crew::at_work(&world, "one", TASK);
    damage(&world, "tasks", DAMAGE[0], "id = 'T-1'");
    let second = Crew::new(&world, "two", TASK);
    let worker = text(&world.session("two")["id"]);
    assert_eq!(world.refusal(&["task", "delegate", &second.id, "--to", &worker])["code"], "row_unreadable");
}

#[test]
fn a_lane_that_cannot_be_read_still_counts_against_the_limit() {
    let world = World::with_policy("[lanes]\nmax_at_once = 1\n");
    let mut agent = world.agent("a");
    let mut spawn = |call: &str| {
        let input = json!({ "description": "Look", "prompt": "Look", "subagent_type": "Explore" });
        agent.hook("PreToolUse", json!({ "tool_name": "Agent", "tool_use_id": call, "tool_input": input }))
    };
    assert_eq!(spawn("one"), Value::Null);
    damage(&world, "lanes", DAMAGE[0], "true");
    assert_eq!(decision(&spawn("two")), "deny");
}

#[test]
fn a_task_that_cannot_be_read_is_not_taken_for_done() {
    let world = stocked();
    let add = |task: &str| {
        world.write("../task.toml", task);
        world.json(&["task", "add", "../task.toml"])
    };
    add(TASK);
    damage(&world, "tasks", DAMAGE[1], "id = 'T-1'");
    let status = world.json(&["status"]);
    assert_eq!(status["standing"], "BLOCKED");
    assert_has(status["uncertain"].to_string(), "T-1");

    let mut crew = Crew::at_work(&world, "work", TASK);
    add(TASK);
    assert_eq!(add(&format!("{TASK}depends_on = [\"T-3\"]"))["state"], "PENDING");
    damage(&world, "tasks", DAMAGE[0], "id = 'T-3'");
    crew.sh(FIX);
    crew.finish();
    // Accepting any task releases those that wait for nothing more.
    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    task::accept_task(&estate, &window, &project::projects(&estate).unwrap()[0].id, &crew.id, None).unwrap();
    assert_eq!(world.json(&["task", "show", "T-4"])["state"], "PENDING");
}
