//! What happens by itself: the day's backup, pruning, and the backup before a migration.

use std::fs;

use rusqlite::Connection;
use watchbill_core::model::event::Topic;
use watchbill_estate::{admin::storage, db::events};

use super::{database, exported, number};
use crate::world::{World, assert_has, text, wait_for};

const LONG_AGO: &str = "2020-01-01T00:00:00.000Z";

#[test]
fn a_prompt_starts_the_days_backup_a_tool_call_does_not_and_seven_are_kept() {
    let world = World::new();
    let mut agent = world.agent("a");
    let manual = super::back_up(&world);
    world.sh(&format!("for n in 1 2 3 4 5 6 7; do cp {manual} $WATCHBILL_HOME/backups/2020010${{n}}T000000.000Z-daily.db; done"));
    let (file, overdue) = (world.layout().estate.join("upkeep.due"), format!("\"{LONG_AGO}\""));
    fs::write(&file, &overdue).unwrap();
    agent.shell("ls");
    agent.look();
    assert_eq!(fs::read_to_string(&file).unwrap(), overdue);

    agent.prompt("Go on");
    let days = wait_for("the day's backup", || {
        let days: Vec<_> = storage::backups(&world.layout()).iter().map(|it| it.at.to_string()).collect();
        (!days.contains(&LONG_AGO.to_owned())).then_some(days)
    });
    assert_eq!(days.len(), 8);
    world.text(&["upkeep"]);
    assert_eq!(world.column("backups", "kind").iter().filter(|kind| *kind == "daily").count(), 7);
    assert_has(text(&world.list("backups")[7]["at"]), "2020-01-02");
}

#[test]
fn old_activity_is_pruned_while_facts_stay_and_a_cursor_misses_nothing() {
    let world = super::fixture::full_world();
    let db = database(&world);
    let count = || number(&db, "SELECT count(*) FROM events");
    assert_eq!(world.refusal(&["retention", "0"])["code"], "invalid");
    assert_eq!(world.json(&["retention"])["activity_days"], 90);
    db.execute_batch(
        "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
         INSERT INTO events (at, topic, text) SELECT '', 'sessions', '' FROM n;
         UPDATE events SET at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', iif(seq % 2, '-10 days', '-100 days'))",
    )
    .unwrap();
    let recent = number(&db, "SELECT count(*) FROM events WHERE seq % 2");
    let facts = || exported(&world).into_iter().filter(|it| it["table"] != "events").collect::<Vec<_>>();
    let before = facts();
    world.text(&["upkeep"]);
    // Two more are the backup's own and the thinning's.
    assert_eq!(count(), recent + 2);
    assert_eq!(facts(), before);

    world.json(&["retention", "5"]);
    db.execute("UPDATE events SET at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-10 days')", ()).unwrap();
    let reader = world.estate();
    let mut cursor = events::cursor_at_end(&reader).unwrap();
    world.text(&["upkeep"]);
    assert_eq!(count(), 1);
    world.json(&["log", "after"]);
    assert!(events::follow(&reader, &mut cursor).unwrap().topics.contains(&Topic::Ledger));
}

#[test]
fn pruned_activity_is_in_neither_the_database_nor_its_log() {
    let world = World::new();
    let mut agent = world.agent("a");
    (0..30).for_each(|number| drop(agent.shell(&format!("echo zeppelin {number} {}", "x".repeat(250)))));
    agent.stop();
    let age = "PRAGMA secure_delete = ON; UPDATE events SET at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-100 days')";
    database(&world).execute_batch(age).unwrap();
    world.text(&["upkeep"]);
    assert_eq!(world.sh("cat $WATCHBILL_HOME/estate.db* | grep -ac zeppelin; true"), "0");
}

#[test]
fn a_migration_is_backed_up_first_or_does_not_happen() {
    let world = World::bare("shop");
    let estate = world.layout().estate;
    fs::create_dir(&estate).unwrap();
    let first = include_str!("../../../src-tauri/estate/src/db/open/migrations/1-control-room.sql");
    database(&world).execute_batch(&format!("{first} PRAGMA user_version = 1")).unwrap();
    fs::write(estate.join("backups"), "in the way").unwrap();
    assert_has(text(&world.refusal(&["init"])["message"]), "backups");
    assert_eq!(number(&database(&world), "PRAGMA user_version"), 1);

    fs::remove_file(estate.join("backups")).unwrap();
    world.json(&["init"]);
    assert_eq!(world.column("backups", "kind"), ["before-migration"]);
    let backup = world.column("backups", "path").remove(0);
    assert_eq!(world.json(&["restore", &backup])["projects"], 0);
    assert_eq!(number(&Connection::open(backup).unwrap(), "PRAGMA user_version"), 1);
    world.json(&["init"]);
}
