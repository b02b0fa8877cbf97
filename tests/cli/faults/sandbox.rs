//! The commands that only read, from a sandbox like Codex's: a read-only estate, and no other process in sight.
#![cfg(target_os = "linux")]

use std::process::Output;

use serde_json::Value;

use super::database;
use crate::storage::fixture::full_world;
use crate::world::{World, assert_has, program, text, usage};

/// As the session with that thread, or else as the owner.
fn sandboxed(world: &World, thread: Option<&str>, args: &[&str]) -> Output {
    let inside = r#"mount --bind -o ro "$WATCHBILL_HOME" "$WATCHBILL_HOME" && exec "$@""#;
    let mut command = world.command("unshare");
    command.args(["--map-root-user", "--mount", "--pid", "--fork", "--mount-proc", "sh", "-c", inside, "sh"]);
    command.envs(thread.map(|it| ("CLAUDE_CODE_SESSION_ID", it))).arg(program()).args(args).output().unwrap()
}

#[test]
fn every_command_that_only_reads_works_with_or_without_the_log() {
    let world = full_world();
    let agent = world.agent("a");
    let id = text(&world.session("a")["id"]);
    let handoff = text(&world.json(&["handoff", "draft", "--from", &id])["id"]);
    world.json(&["log", "only in the log"]);
    // Each of these gives a reader something to note.
    drop(world.agent("killed"));
    agent.append_to_transcript(&usage("later", 10, 1));
    world.write(".watchbill/GOAL.md", "A newer goal\n");
    world.write(".watchbill/policy.toml", "# Changed again\n");

    // A write can empty the log, and the next then leaves something in it.
    while world.layout().database().with_extension("db-wal").metadata().unwrap().len() == 0 {
        world.json(&["retention", "90"]);
    }

    for step in ["as Watchbill leaves it", "with no index", "with no log"] {
        match step {
            "with no index" => {
                drop(world.sh("test -s $WATCHBILL_HOME/estate.db-wal && rm $WATCHBILL_HOME/estate.db-shm"))
            }
            "with no log" => {
                database(&world).execute_batch("SELECT * FROM named").unwrap();
                world.sh("test ! -e $WATCHBILL_HOME/estate.db-wal");
            }
            _ => {}
        }
        let read = |thread, line: &str| {
            let done = sandboxed(&world, thread, &line.split(' ').collect::<Vec<_>>());
            assert!(done.status.success(), "{line}, {step}: {done:?}");
            String::from_utf8(done.stdout).unwrap()
        };
        let own = [format!("handoff show {handoff}"), format!("consult {id}")];
        let lines = "status,sessions,lanes,leases,worktrees,spend,approvals,peers,eval,check ls,record list,task list,\
                     task show T-1,handoff list,backups,retention";
        lines.split(',').chain(own.iter().map(String::as_str)).for_each(|line| drop(read(Some("a"), line)));
        assert_has(read(Some("a"), "packet --full"), "A newer goal");
        assert_has(read(Some("a"), "ledger"), "only in the log");
        assert_has(read(Some("a"), "doctor"), "sandbox");
        ["away", "messages", "search backoff"].into_iter().for_each(|line| drop(read(None, line)));
        assert_has(read(None, "export"), "only in the log");

        let refusal: Value =
            serde_json::from_slice(&sandboxed(&world, Some("a"), &["log", "x", "--json"]).stdout).unwrap();
        assert_has(text(&refusal["error"]["hint"]), "MCP tools");
    }
    assert_ne!(world.session("a")["status"], "CLOSED");
}

#[test]
fn doctor_fails_an_estate_that_is_read_only_for_the_owner_too() {
    let world = World::new();
    let done = sandboxed(&world, None, &["doctor"]);
    assert_eq!(done.status.code(), Some(1));
    assert_has(String::from_utf8_lossy(&done.stdout), "can't be opened for writing");
}
