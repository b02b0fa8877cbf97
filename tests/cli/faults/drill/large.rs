//! Hooks that fire while a large estate is copied. It has 100 events for each of the drill's kills.

use std::time::{Duration, Instant};
use std::{fs, path::Path, thread};

use rusqlite::Connection;
use serde_json::Value;

use super::{kills, migration::FIRST};
use crate::faults::{assert_intact, database};
use crate::world::{Agent, World, assert_has, bash, program, text};

fn fill(db: &Connection) {
    let sql = "WITH RECURSIVE steps (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM steps WHERE n < ?)
               INSERT INTO events (at, topic, project, session, text)
               SELECT strftime('%Y-%m-%dT%H:%M:%fZ'), 'sessions', id, 's' || (n / 100), 'cargo test step_' || n
               FROM steps, projects";
    db.execute(sql, [kills() as i64 * 100]).unwrap();
    db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
}

/// Fires hooks for as long as a command runs. Returns its answer, and the hooks' commands that were confirmed.
fn during(world: &World, agent: &Agent, what: &str, args: &[&str]) -> (Value, Vec<String>) {
    let (mut confirmed, mut times, started) = (Vec::new(), Vec::<Duration>::new(), Instant::now());
    let answer = thread::scope(|scope| {
        let running = scope.spawn(|| world.json(args));
        while times.is_empty() || !running.is_finished() {
            let (said, mut hook) = (format!("echo {what} {} end", times.len()), world.command(program()));
            hook.args(["hook", "claude"]);
            let began = Instant::now();
            let output = world.feed(hook, agent.event("PreToolUse", bash(&said)).to_string().as_bytes());
            times.push(began.elapsed());
            assert!(output.status.success(), "{output:?}");
            assert!(!String::from_utf8_lossy(&output.stdout).contains("permissionDecision"), "{output:?}");
            match output.stderr.is_empty() {
                true => confirmed.push(said),
                false => assert_has(String::from_utf8_lossy(&output.stderr), "is locked"),
            }
            thread::sleep(Duration::from_millis(20));
        }
        running.join().unwrap()
    });
    times.sort();
    println!(
        "Large estate, {what}: {:.1?} for {} MB; {} hooks, {} unrecorded, median {:.0?}, longest {:.1?}",
        started.elapsed(),
        world.layout().database().metadata().unwrap().len() / 1_000_000,
        times.len(),
        times.len() - confirmed.len(),
        times[times.len() / 2],
        times[times.len() - 1],
    );
    (answer, confirmed)
}

fn assert_kept(confirmed: &[String], files: &[&Path]) {
    let sql = "SELECT ifnull(group_concat(text), '') FROM events WHERE text LIKE '%echo % end%'";
    let read = |file| Connection::open(file).unwrap().query_row(sql, (), |row| row.get::<_, String>(0));
    let stored: String = files.iter().map(|file| read(file).unwrap()).collect();
    confirmed.iter().for_each(|said| assert_has(&stored, said));
}

#[test]
fn hooks_go_on_through_a_backup_a_restore_and_a_migration_and_lose_nothing_confirmed() {
    let world = World::new();
    let (agent, path) = (world.agent("a"), world.layout().database());
    fill(&database(&world));
    let (backup, confirmed) = during(&world, &agent, "backup", &["backup"]);
    assert_kept(&confirmed, &[&path]);
    let (restored, confirmed) = during(&world, &agent, "restore", &["restore", &text(&backup["path"])]);
    assert_kept(&confirmed, &[&path, Path::new(&text(&restored["kept"]))]);
    assert_intact(&world);

    let first = world.home.join("first.db");
    let old = Connection::open(&first).unwrap();
    old.execute_batch(&format!("PRAGMA journal_mode = WAL; {FIRST} PRAGMA user_version = 1")).unwrap();
    old.execute("ATTACH ? AS new", [path.to_str()]).unwrap();
    old.execute_batch("INSERT INTO projects SELECT id, key, doc, policy FROM new.projects; DETACH new")
        .unwrap();
    fill(&old);
    drop(old);
    for side in ["db-wal", "db-shm"] {
        fs::remove_file(path.with_extension(side)).ok();
    }
    fs::rename(first, &path).unwrap();
    let (_, confirmed) = during(&world, &agent, "migration", &["sessions"]);
    assert_kept(&confirmed, &[&path]);
    assert_eq!(world.column("backups", "kind"), ["before-migration", "before-restore", "manual"]);
    assert_intact(&world);
}
