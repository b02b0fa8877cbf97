//! A process killed while it brings an estate of the first format up to date.

use std::{fs, process::Stdio};

use rusqlite::Connection;

use super::{Aim, Dice, kills, was_killed};
use crate::faults::{assert_intact, database};
use crate::world::{World, assert_has, program};

pub const FIRST: &str =
    include_str!("../../../../src-tauri/estate/src/db/open/migrations/1-control-room.sql");
const ENTRIES: usize = 300;

/// Its format's number, and all that it declares.
fn shape(db: &Connection) -> (i64, String) {
    let sql = "SELECT user_version, (SELECT group_concat(sql ORDER BY name) FROM sqlite_schema) FROM pragma_user_version";
    db.query_row(sql, (), |row| Ok((row.get(0)?, row.get(1)?))).unwrap()
}

#[test]
fn a_killed_migration_leaves_the_old_format_or_the_new_and_every_entry() {
    let world = World::new();
    let (path, template) = (world.layout().database(), world.home.join("first.db"));
    let old = Connection::open(&template).unwrap();
    old.execute_batch(&format!("PRAGMA journal_mode = WAL; {FIRST} PRAGMA user_version = 1")).unwrap();
    old.execute("ATTACH ? AS new", [path.to_str()]).unwrap();
    old.execute_batch(&format!(
        "INSERT INTO projects SELECT id, key, doc, policy FROM new.projects; DETACH new;
         WITH RECURSIVE count (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM count WHERE n < {ENTRIES})
         INSERT INTO ledger (project, seq, at, kind, text, author)
         SELECT id, n, strftime('%FT%TZ'), 'note', 'Entry number' || n || 'x', 'owner' FROM projects, count"
    ))
    .unwrap();
    let (before, after) = (shape(&old), shape(&database(&world)));
    drop(old);

    let (mut dice, mut aim) = (Dice::new(10), Aim::millis(200));
    let (mut killed, mut left_old) = (0, 0);
    while killed < kills().div_ceil(50) {
        for side in ["db-wal", "db-shm"] {
            fs::remove_file(path.with_extension(side)).ok();
        }
        fs::copy(&template, &path).unwrap();
        let child = world.command(program()).arg("sessions").stdout(Stdio::null()).spawn().unwrap();
        let output = aim.shoot(&mut dice, child);
        let found = shape(&database(&world));
        assert!(found == after || found == before && was_killed(&output), "{output:?} left {found:?}");
        killed += u64::from(was_killed(&output));
        left_old += u64::from(found == before);

        let texts: Vec<String> = (1..=ENTRIES).map(|number| format!("Entry number{number}x")).collect();
        assert_eq!(world.column("ledger", "text"), texts);
        assert_has(world.text(&["search", "number7x"]), "number7x");
        assert_eq!(shape(&database(&world)), after);
        assert_intact(&world);
    }
    println!("Migrations: {killed} killed, {left_old} of them before the commit");
}
