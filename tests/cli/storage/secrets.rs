//! Secrets are in no file: neither as they are stored now, nor once an estate that held them in clear has been opened.

use std::fs;

use rusqlite::Connection;
use serde_json::json;
use watchbill_core::model::{grant::StandingGrant, search::Search};
use watchbill_estate::views::search;
use watchbill_estate::{flows::decide, guard::approval, projects::project, sys::faults, sys::window::Window};

use super::{database, number};
use crate::world::{World, assert_has, assert_lacks, bash, decision, program, reason, text, wait_for};
use crate::{approvals::card, handoffs::draft};

const FORMAT_5: &str = include_str!("../../fixtures/estate-5.sql");
/// Only its place says that it is a secret. The index keeps only what a word does not share with the one before.
const PLAIN: &str = "qqswordfish";
const GENERATED: &str = "zq7f3a9c01b7e4d2xk";

/// The estate's files and the readable copies that hold one of these, in any letter case.
pub fn files_with(world: &World, parts: &[&str]) -> String {
    let patterns: String = parts.iter().map(|it| format!(" -e '{it}'")).collect();
    world.sh(&format!("grep -rlai{patterns} $WATCHBILL_HOME .watchbill; test $? -lt 2"))
}

fn files_with_secrets(world: &World) -> String {
    files_with(world, &[&PLAIN[2..], &GENERATED[2..]])
}

#[test]
fn a_command_and_a_commits_subject_are_masked_wherever_they_go() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    world.sh(&format!("git commit -q --allow-empty -m 'Try mysql -p{GENERATED}'"));
    let window = Window::open(&world.layout()).unwrap();
    let mut agent = world.agent("a");
    assert_has(&agent.opening, "Try mysql -p[masked]");
    agent.prompt("Go on");
    let command = format!("DB_PASS={PLAIN} git push --force \"$(cat remote)\"");
    assert_eq!(decision(&agent.shell(&command)), "deny");
    assert_eq!(card(&world).detail, "DB_PASS=[masked] git push --force \"$(cat remote)\"");
    crate::approvals::press(&world, &window, true, None);
    agent.shell(&format!("mysql -p{PLAIN} -h db -e 'DROP TABLE users'"));
    let asked = card(&world);
    decide::approve_always(&world.estate(), &window, &asked.id, &asked.digest, &asked.permits).unwrap();
    assert_has(
        format!("{:?}", approval::standing_grants(&world.estate()).unwrap()),
        "mysql -p[masked] -h db",
    );
    drop(window);
    let command = format!("curl -u admin:{PLAIN} https://example.com");
    agent.shell(&command);
    agent.hook("PermissionRequest", bash(&command));
    let handoff = draft(&world, "a");
    world.json(&["handoff", "seal", handoff.id.as_str()]);
    agent.shell(&format!("mysql -p{PLAIN} shop"));
    drop(agent);
    assert_has(world.column("ledger", "text").concat(), "last seen: mysql -p[masked] shop");
    world.json(&["backup"]);
    assert_eq!(files_with_secrets(&world), "");
}

/// The first release's estate, in this world, as it would be had its commands held secrets. It has a backup.
fn format_5() -> World {
    let world = World::bare("shop");
    let estate = world.layout().estate;
    fs::create_dir_all(estate.join("backups")).unwrap();
    let command = format!("DB_PASS={PLAIN} git reset --hard");
    let sql = FORMAT_5
        .replace("/home/owner", world.home.to_str().unwrap())
        .replace("git reset --hard", &command)
        .replace("Add a policy", &format!("Try curl -u me:{GENERATED}"))
        .replace("Find the backoff", &format!("Find the backoff with `redis-cli -a {GENERATED}`"))
        .replace("Mind the backoff", &format!("Mind STRIPE_KEY={GENERATED}"))
        .replace("Cap the backoff", "Cap the backoff at token=15min")
        .replace(r#""action":null"#, &format!(r#""action":"mysql -p{PLAIN}""#))
        .replace(r#""effects":[]"#, &format!(r#""effects":["A gated command ran unapproved: {command}"]"#))
        .replace(r#""command":"true""#, &format!(r#""command":"{command}""#))
        .replace(r#""state":"DRAFT""#, r#""state":"SEALED""#)
        .replace(r#""sealed":null"#, r#""sealed":"2026-12-25T16:15:39.000Z""#)
        .replace("wait_seconds = 0\n", "wait_seconds = 0\n[[rules]]\nprogram = ''deploy''\nverdict = ''deny''\nreason = ''Never from here''\n");
    let db = database(&world);
    db.execute_batch(&sql).unwrap();
    let cushion = format!("the previous MAIN was killed; last seen: PGPASSWORD=''[masked]&{PLAIN}'' psql");
    db.execute_batch(&format!(
        "INSERT INTO ledger (id, project, seq, at, kind, text, author)
         SELECT 9, project, 5, at, 'cushion', '{cushion}', 'watchbill' FROM ledger WHERE id = 1;
         INSERT INTO search (rowid, words) VALUES (9, 'previous {PLAIN} psql §1');
         INSERT INTO named VALUES ('away/denied/x', json_object('text', 'Refused: {command}'));
         WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3000)
         INSERT INTO events (at, topic, text) SELECT strftime('%FT%TZ'), 'sessions', 'sshpass -p {PLAIN} ssh ' || i FROM n;
         DELETE FROM events WHERE seq BETWEEN 100 AND 1500;
         VACUUM INTO '{}/backups/20261225T000000.000Z-manual.db';
         DELETE FROM events WHERE seq BETWEEN 1500 AND 2000",
        estate.display()
    ))
    .unwrap();
    let fault =
        json!({ "at": "2026-12-25T16:15:39.000Z", "message": format!("`{command}` failed"), "hint": "" });
    fs::write(estate.join("faults.jsonl"), format!("{fault}\n")).unwrap();
    let id: String = db.query_row("SELECT id FROM projects", (), |row| row.get(0)).unwrap();
    let handoff: String = db.query_row("SELECT id FROM handoffs", (), |row| row.get(0)).unwrap();
    world.write(".watchbill/project-id", &format!("{id}\n"));
    world.write(".watchbill/COORD.md", &format!("# COORD, volume 1.\n\n- {}\n", cushion.replace("''", "'")));
    world.write(format!(".watchbill/handoffs/{handoff}.md"), &format!("- Seen: `{command}`\n"));
    world
}

#[test]
fn the_migration_leaves_no_secret_in_any_file_and_all_else_as_it_was() {
    let world = format_5();
    let kept = "SELECT concat((SELECT group_concat(digest || (doc -> 'saved') || (doc -> 'permits')) FROM approvals),
        (SELECT group_concat(doc ->> 'digest') FROM handoffs), (SELECT group_concat((doc ->> 'digest') || (doc -> 'spec')) FROM tasks),
        (SELECT policy FROM projects), (SELECT group_concat(doc ->> 'text') FROM records))";
    let kept = || database(&world).query_row(kept, (), |row| row.get::<_, String>(0)).unwrap();
    let before = kept();
    let granted = "SELECT doc FROM named WHERE name = 'standing_grants'";
    let granted: String = database(&world).query_row(granted, (), |row| row.get(0)).unwrap();
    let mut granted: Vec<StandingGrant> = serde_json::from_str(&granted).unwrap();
    granted
        .iter_mut()
        .for_each(|it| it.permit.is_confined = watchbill_gate::extent::is_confined(&it.permit.rule));
    assert_eq!(files_with_secrets(&world).lines().count(), 5);

    world.in_window(|it| it.projects()).unwrap();
    let estate = world.estate();
    assert_eq!(files_with_secrets(&world), "");
    assert_eq!(kept(), before);
    assert_eq!(approval::standing_grants(&estate).unwrap(), granted);
    let project = project::projects(&estate).unwrap().remove(0);
    assert_eq!(
        approval::approvals(&estate, &project.id).unwrap()[0].detail,
        "DB_PASS=[masked] git reset --hard"
    );
    assert_has(world.read(".watchbill/COORD.md"), "PGPASSWORD='[masked]' psql");
    let hits =
        |text: &str| search::find(&estate, &Search { text: text.into(), ..Search::default() }).unwrap().hits;
    assert_eq!((hits(PLAIN).len(), hits("psql").len(), hits("redis").len()), (0, 1, 1));
    assert_has(&faults::recent(&world.layout())[0].message, "DB_PASS=[masked]");

    // The first release can still go back to them.
    assert_eq!(world.column("backups", "kind"), ["before-migration", "manual"]);
    for path in world.column("backups", "path") {
        assert_eq!(number(&Connection::open(&path).unwrap(), "PRAGMA user_version"), 5);
        assert_eq!(world.json(&["restore", &path])["projects"], 1);
        assert_eq!(kept(), before);
    }
}

#[test]
fn an_old_backup_from_elsewhere_is_masked_as_it_is_restored() {
    let world = format_5();
    world.sh("mv $WATCHBILL_HOME/backups/*.db ~/old.db");
    world.json(&["restore", world.home.join("old.db").to_str().unwrap()]);
    assert_eq!(files_with_secrets(&world), "");
}

#[test]
fn a_row_or_a_backup_that_is_damaged_stops_neither_the_migration_nor_the_wiping() {
    let world = format_5();
    let damage = format!(
        "UPDATE lanes SET doc = '{{ mysql -p{GENERATED}'; UPDATE records SET doc = json_object('text', 'TOKEN={GENERATED}')"
    );
    database(&world).execute_batch(&damage).unwrap();
    database(&world)
        .execute_batch("UPDATE replies SET doc = '{'; UPDATE sessions SET tracking = '{' WHERE rowid = 3")
        .unwrap();
    fs::write(world.layout().estate.join("backups/20261226T000000.000Z-daily.db"), "rubbish").unwrap();
    assert_has(world.text(&["ledger"]), "The backoff is in");
    assert_eq!(files_with_secrets(&world), "");
    assert_has(world.read(world.layout().estate.join("faults.jsonl")), "20261226T000000.000Z-daily.db");
}

#[test]
fn a_hook_that_meets_the_migration_keeps_the_projects_rules_and_one_that_runs_it_has_the_rest_done() {
    let world = format_5();
    let (db, mut agent) = (database(&world), world.process("greet-receiver"));
    // All that a migration shows of itself until it commits.
    db.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_has(reason(&agent.shell("deploy")), "Never from here");
    assert_eq!(decision(&agent.shell("git push --force")), "deny");
    db.execute_batch("ROLLBACK").unwrap();
    assert_eq!(number(&db, "PRAGMA user_version"), 5);

    agent.prompt("Go on");
    wait_for("the wiping", || {
        (number(&db, "SELECT count(*) FROM named WHERE name = 'scrub_due'") == 0).then_some(())
    });
    wait_for("the upkeep's end", || {
        (text(&world.list("backups")[0]["kind"]) == "daily")
            .then(|| world.sh("flock $WATCHBILL_HOME/upkeep.lock true"))
    });
    assert_eq!(files_with_secrets(&world), "");
    assert_lacks(world.sh(&format!("{} export", program())), PLAIN);
}
