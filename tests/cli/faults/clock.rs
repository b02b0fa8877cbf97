//! A clock that jumps. The machine's own is left alone: every stored time is moved the other way.

use serde_json::Value;
use watchbill_estate::sys::window::Window;

use super::{PUSH, assert_guards, database};
use crate::approvals::press;
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::leases::{assert_refused, writer};
use crate::world::{World, decision, text};

/// Four years, so that a leap day stays a date.
const BACK: i32 = -4;
pub const FORWARD: i32 = 4;

pub fn set_clock(world: &World, years: i32) {
    let db = database(world);
    let columns = "SELECT t.name, c.name FROM pragma_table_list t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND c.name IN ('at', 'doc', 'tracking') AND c.type = 'TEXT'";
    let mut columns = db.prepare(columns).unwrap();
    let columns: Vec<(String, String)> =
        columns.query_map((), |row| Ok((row.get(0)?, row.get(1)?))).unwrap().map(Result::unwrap).collect();
    let mut changed = 0;
    // The test may have begun before midnight, and saved work expires in a week.
    for day in [-1, 0, 6, 7].map(|days| format!("date('now', '{days} days')")) {
        let (from, to) = (format!("{day} || 'T'"), format!("date({day}, '{} years') || 'T'", -years));
        for (table, column) in &columns {
            let sql = format!(
                "UPDATE {table} SET {column} = replace({column}, {from}, {to}) WHERE instr({column}, {from})"
            );
            changed += db.execute(&sql, ()).unwrap();
        }
    }
    assert!(changed > 0);
    let reading = format!("SELECT json_object('seen', strftime('%FT%TZ', 'now', '{} years'))", -years);
    let reading: String = db.query_row(&reading, (), |row| row.get(0)).unwrap();
    world.write(world.layout().estate.join("clock.json"), &reading);
}

#[test]
fn a_jump_either_way_closes_no_session_frees_no_lease_and_reorders_no_entry() {
    for years in [BACK, FORWARD] {
        let world = World::new();
        let (mut holder, mut other) = (writer(&world, "a", "a.txt"), world.agent("b"));
        world.json(&["log", "before"]);
        set_clock(&world, years);
        world.json(&["log", "after"]);
        assert_refused(other.edit("a.txt", "b"), "is writing in");
        assert_eq!(holder.edit("a.txt", "more"), Value::Null);
        assert_guards(&mut holder, "ask");
        assert_eq!(world.column("ledger", "text"), ["before", "after"]);
        assert!(world.read(".watchbill/COORD.md").ends_with("after\n"));
    }
}

#[test]
fn a_jump_either_way_ends_an_unused_approval() {
    for years in [BACK, FORWARD] {
        let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
        let (window, mut agent) = (Window::open(&world.layout()).unwrap(), world.agent("a"));
        agent.shell(PUSH);
        press(&world, &window, true, None);
        set_clock(&world, years);
        assert_eq!(decision(&agent.shell(PUSH)), "deny");
        assert_eq!(world.column("approvals", "state"), ["EXPIRED", "UNANSWERED"]);
    }
}

#[test]
fn a_clock_set_back_does_not_keep_the_hours_messages_used_up() {
    let world = World::new();
    let (mut sender, _recipient) = (world.agent("a"), world.agent("b"));
    let mut send = || sender.json(&["message", "b", "Hello", "--reason", "We share a file"])["state"].take();
    while send() == "QUEUED" {}
    set_clock(&world, BACK);
    assert_eq!(send(), "QUEUED");
}

#[test]
fn after_a_clock_is_set_back_a_check_still_counts() {
    let world = World::with_policy("[[checks]]\nname = 'unit tests'\nrun = 'false'\n");
    let mut agent = writer(&world, "a", "a.txt");
    set_clock(&world, BACK);
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn after_a_clock_is_set_back_an_audit_is_fresh_and_can_be_accepted() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", &TASK.replace("sh tests/run.sh", "echo >> ~/runs"));
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    world.json(&["task", "review", "T-1"]);
    set_clock(&world, BACK);
    let runs = || world.read(world.home.join("runs")).lines().count();
    let before = runs();
    assert_eq!(text(&crew.audit()["verdict"]), "ELIGIBLE");
    assert_eq!(runs(), before + 1);
    assert_eq!(crew.show()["is_stale"], false);
}
