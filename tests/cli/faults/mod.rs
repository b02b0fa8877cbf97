//! What goes wrong around Watchbill: kills, a failing machine, moved folders, huge input and hostile text.

pub mod clock;
mod drill;
mod folders;
mod holder;
mod limits;
mod machine;
mod rows;
mod sandbox;
mod text;

use std::process::Child;

use rusqlite::Connection;
use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process, waitid};
use serde_json::Value;

use crate::world::{Agent, World, bash, decision};

const PUSH: &str = "git push --force";

fn database(world: &World) -> Connection {
    Connection::open(world.layout().database()).unwrap()
}

#[track_caller]
fn assert_intact(world: &World) {
    let found: String = database(world).query_row("PRAGMA integrity_check", (), |row| row.get(0)).unwrap();
    assert_eq!(found, "ok");
}

/// Ordinary work goes on, and a force push gets `verdict`.
#[track_caller]
fn assert_guards(agent: &mut Agent, verdict: &str) {
    assert_eq!(agent.shell("ls"), Value::Null);
    assert_eq!(decision(&agent.hook("PostToolUse", bash("ls"))), "");
    assert_eq!(decision(&agent.shell(PUSH)), verdict);
}

/// Returns once the process has stopped, or false if it had ended.
fn freeze(child: &Child) -> bool {
    let id = Pid::from_child(child);
    kill_process(id, Signal::STOP).unwrap();
    let either = WaitIdOptions::STOPPED | WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
    waitid(WaitId::Pid(id), either).unwrap().unwrap().stopped()
}

fn thaw(child: &Child) {
    kill_process(Pid::from_child(child), Signal::CONT).unwrap();
}
