//! Backups, restoring, a damaged database, export, pruning, and removing a project's data.

mod disconnect;
mod earlier;
pub mod fixture;
mod forget;
mod secrets;
mod upkeep;

use std::{fs, os::unix::fs::PermissionsExt};

use rusqlite::Connection;
use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_core::model::event::Topic;
use watchbill_core::model::ledger::{Draft, EntryKind};
use watchbill_estate::sessions::{journal, registry};
use watchbill_estate::{db::events, projects::project, sys::window::Window};

use crate::approvals::press;
use crate::world::{World, assert_has, assert_lacks, decision, program, reason, text};

const PUSH: &str = "git push --force";

fn back_up(world: &World) -> String {
    text(&world.json(&["backup"])["path"])
}

pub fn database(world: &World) -> Connection {
    Connection::open(world.layout().database()).unwrap()
}

fn number(db: &Connection, sql: &str) -> i64 {
    db.query_row(sql, (), |row| row.get(0)).unwrap()
}

/// The export's rows, without its first line.
fn exported(world: &World) -> Vec<Value> {
    world.text(&["export"]).lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_restore_brings_back_the_backup_and_can_itself_be_undone() {
    let world = World::new();
    world.json(&["log", "before"]);
    let backup = back_up(&world);
    assert_eq!(fs::metadata(&backup).unwrap().permissions().mode() & 0o777, 0o600);
    let bytes = fs::read(&backup).unwrap();
    world.json(&["log", "after"]);

    let kept = text(&world.json(&["restore", &backup])["kept"]);
    assert_eq!(world.column("ledger", "text"), ["before"]);
    assert_lacks(world.read(".watchbill/COORD.md"), "after");
    assert_has(world.text(&["search", "before"]), "[before]");
    assert_eq!(fs::read(&backup).unwrap(), bytes);

    world.json(&["restore", &kept]);
    assert_eq!(world.column("ledger", "text"), ["before", "after"]);
    assert_eq!(world.column("backups", "kind"), ["before-restore", "before-restore", "manual"]);
    assert_eq!(world.sh("ls -A $WATCHBILL_HOME/backups | wc -l"), "3");
}

#[test]
fn a_restore_among_writers_loses_no_confirmed_entry_and_wakes_an_open_reader() {
    let world = World::new();
    let backup = back_up(&world);
    let reader = world.estate();
    (0..5).for_each(|_| drop(world.json(&["log", "early"])));
    let mut cursor = events::cursor_at_end(&reader).unwrap();
    let kept = std::thread::scope(|scope| {
        for writer in 0..3 {
            let world = &world;
            scope.spawn(move || (0..8).for_each(|n| drop(world.json(&["log", &format!("{writer}.{n}")]))));
        }
        text(&world.json(&["restore", &backup])["kept"])
    });
    let count = "SELECT count(*) FROM ledger WHERE text != 'early'";
    assert_eq!(number(&Connection::open(kept).unwrap(), count) + number(&database(&world), count), 24);
    assert!(events::follow(&reader, &mut cursor).unwrap().topics.contains(&Topic::Projects));
    assert_eq!(number(&database(&world), "SELECT integrity_check = 'ok' FROM pragma_integrity_check"), 1);
}

#[test]
fn a_restore_revives_no_yes_and_lowers_no_epoch() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    agent.shell(PUSH);
    press(&world, &window, true, None);
    let backup = back_up(&world);
    assert_eq!(decision(&agent.shell(PUSH)), "allow");
    agent.edit("a.txt", "a");
    let epoch = world.list("leases")[0]["epoch"].clone();

    world.json(&["restore", &backup]);
    assert_eq!(world.list("leases")[0]["epoch"], epoch);
    assert_eq!(decision(&agent.shell(PUSH)), "deny");
}

#[test]
fn a_bad_source_is_refused_and_changes_nothing() {
    let world = World::new();
    world.json(&["log", "kept"]);
    let bytes = fs::read(back_up(&world)).unwrap();
    let mut holed = bytes.clone();
    holed[8192..12288].fill(7);
    let files: [(&str, &[u8]); 5] =
        [("empty", b""), ("text", b"hello"), ("cut", &bytes[..9000]), ("holed", &holed), ("newer", &bytes)];
    for (name, content) in files {
        fs::write(world.repo.join(name), content).unwrap();
    }
    let edit = |name: &str, sql| Connection::open(world.repo.join(name)).unwrap().execute_batch(sql).unwrap();
    edit("newer", "PRAGMA user_version = 999");
    edit("other", "CREATE TABLE notes (text); PRAGMA user_version = 5");
    let before = exported(&world);
    for name in ["missing", ".", "empty", "text", "cut", "holed", "newer", "other"] {
        assert_has(text(&world.refusal(&["restore", name])["hint"]), "Nothing was changed");
    }
    assert_eq!(exported(&world), before);
    for command in ["backup", "export"] {
        assert_has(text(&world.refusal(&[command, "text"])["message"]), "exists already");
    }
    assert_eq!(world.read("text"), "hello");
}

#[test]
fn a_session_is_refused_each_of_them() {
    let world = World::new();
    let backup = back_up(&world);
    let mut agent = world.agent("a");
    for args in
        [&["backup"][..], &["restore", &backup], &["export", "x"], &["retention", "1"], &["forget", "--yes"]]
    {
        assert_eq!(agent.json(args)["error"]["code"], "owner_only", "{args:?}");
    }
    world.sh("cd $WATCHBILL_HOME && rm estate.db-* && yes rubbish | head -c 9000 > estate.db");
    assert_has(reason(&agent.shell("watchbill restore --empty")), "Watchbill's records");
    let mut in_session = world.command(program());
    let output = in_session.env("CLAUDE_CODE_SESSION_ID", "a").args(["restore", "--empty"]).output().unwrap();
    assert_has(String::from_utf8_lossy(&output.stderr), "Only the owner");
}

#[test]
fn a_database_that_cannot_be_opened_is_set_aside_until_the_owner_restores() {
    for damage in ["rm estate.db-* && yes rubbish | head -c 9000 > estate.db", ": > estate.db"] {
        let world = World::new();
        world.json(&["log", "before"]);
        let backup = back_up(&world);
        world.json(&["log", "since"]);
        let sum = world
            .sh(&format!("cd $WATCHBILL_HOME && echo >> estate.db-wal && {damage} && cksum < estate.db"));

        for _ in 0..2 {
            let error = world.refusal(&["log", "x"]);
            assert_has(text(&error["message"]), "set aside");
            assert_has(text(&error["hint"]), "watchbill restore");
        }
        assert_eq!(decision(&world.process("a").shell(PUSH)), "deny");
        assert_eq!(world.column("backups", "path"), [backup.as_str()]);

        let kept = text(&world.json(&["restore", &backup])["kept"]);
        assert_eq!(world.sh(&format!("cksum < {kept}/estate.db")), sum);
        assert_has(world.sh(&format!("cat {kept}/*-COORD.md")), "since");
        world.json(&["log", "after"]);
        assert_eq!(world.column("ledger", "text"), ["before", "after"]);
        assert_eq!(number(&database(&world), "SELECT journal_mode = 'wal' FROM pragma_journal_mode"), 1);
    }
}

#[test]
fn damage_deep_inside_spoils_no_backup_and_an_open_connection_follows_the_restore() {
    let world = World::new();
    let backup = back_up(&world);
    database(&world).execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    let page = number(&database(&world), "SELECT rootpage - 1 FROM sqlite_schema WHERE name = 'handoffs'");
    world.sh(&format!("yes | dd of=$WATCHBILL_HOME/estate.db bs=4096 seek={page} count=1 conv=notrunc"));
    let mut open = world.estate();
    let owner = registry::owner_of(&open, &project::projects(&open).unwrap()[0].id).unwrap();
    assert_has(text(&world.refusal(&["backup"])["hint"]), "watchbill restore");
    assert_eq!(world.list("backups").len(), 1);

    assert_has(text(&world.json(&["restore", &backup])["kept"]), "set-aside");
    let entry = || Draft::new(EntryKind::Note, "after", None).unwrap();
    assert_eq!(journal::log(&open, &owner, entry()).unwrap_err().code, Code::Stale);
    assert!(open.reopen_if_replaced().unwrap());
    journal::log(&open, &owner, entry()).unwrap();
    assert_eq!(world.column("ledger", "text"), ["after"]);
}

#[test]
fn a_newer_database_can_give_way_to_an_empty_one_and_is_kept() {
    let world = World::new();
    database(&world).execute_batch("PRAGMA user_version = 999").unwrap();
    let restored = world.json(&["restore", "--empty"]);
    assert_eq!(restored["projects"], 0);
    let kept = Connection::open(format!("{}/estate.db", text(&restored["kept"]))).unwrap();
    assert_eq!(number(&kept, "SELECT count(*) FROM projects"), 1);
    world.json(&["init"]);
}

#[test]
fn an_export_has_each_row_of_each_table_on_one_line() {
    let world = fixture::full_world();
    world.json(&["log", "one\u{2028}line"]);
    let (rows, db) = (exported(&world), database(&world));
    for table in fixture::tables(&db) {
        let found = rows.iter().filter(|it| it["table"] == table).count();
        assert_eq!(found as i64, number(&db, &format!("SELECT count(*) FROM {table}")), "{table}");
    }
    assert!(rows.iter().any(|it| it["row"]["doc"]["name"] == "shop"));
    assert_eq!(world.json(&["export", "all.jsonl"])["rows"], json!(rows.len()));
    assert_lacks(world.read("all.jsonl"), "\u{2028}");
}
