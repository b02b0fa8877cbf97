//! A full disk, a read-only estate, frozen processes, a reused process id, and a second window.

use std::process::{Child, Command, Stdio};
use std::{fs::File, thread, time::Duration};

use serde_json::{Value, json};

use super::holder::{Button, Programs};
use super::{PUSH, assert_guards, assert_intact, database, freeze, thaw};
use crate::approvals::card;
use crate::leases::{holders, writer};
use crate::world::{World, assert_has, bash, decision, program, reason, wait_for};

/// Under `hampered`, hooks still answer and a command says why it stored nothing. Afterwards all is as it was.
fn assert_fails_safe(world: &World, hampered: impl Fn(&[&str]) -> Command, code: &str) {
    let agent = world.process("a");
    let hook = |name, fields| {
        let output =
            world.feed(hampered(&["hook", "claude"]), agent.event(name, fields).to_string().as_bytes());
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()
    };
    assert_eq!(hook("PreToolUse", bash("ls")), Value::Null);
    assert_eq!(decision(&hook("PreToolUse", bash(PUSH))), "deny");
    assert_eq!(decision(&hook("PreToolUse", bash("rm -rf ~"))), "deny");
    for name in ["SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"] {
        assert_eq!(hook(name, json!({}))["decision"], Value::Null);
    }
    let refusal = hampered(&["log", "during", "--json"]).output().unwrap();
    assert_eq!(refusal.status.code(), Some(1), "{refusal:?}");
    assert_has(String::from_utf8_lossy(&refusal.stdout), code);
}

fn assert_recovers(world: &World) {
    world.json(&["log", "after"]);
    assert_eq!(world.column("ledger", "text"), ["before", "after"]);
    assert_intact(world);
}

#[test]
fn with_no_room_for_a_single_byte_hooks_answer_and_nothing_is_lost() {
    let world = World::new();
    world.json(&["log", "before"]);
    let cramped = |args: &[&str]| {
        let mut shell = world.command("sh");
        shell.args(["-c", "ulimit -f 0; exec \"$@\"", "sh", program()]).args(args);
        shell
    };
    assert_fails_safe(&world, cramped, "estate_full");
    assert_recovers(&world);
}

#[test]
fn in_a_read_only_estate_hooks_answer_and_nothing_is_lost() {
    let world = World::new();
    world.json(&["log", "before"]);
    world.sh("chmod -R a-w $WATCHBILL_HOME");
    // Root heeds a file's mode only once it has given up its privileges.
    let is_root = rustix::process::geteuid().is_root();
    let unprivileged = |args: &[&str]| {
        let mut command = world.command(if is_root { "setpriv" } else { program() });
        if is_root {
            command.args(["--bounding-set=-all", "--inh-caps=-all", program()]);
        }
        command.args(args);
        command
    };
    assert_fails_safe(&world, unprivileged, "estate_read_only");
    world.sh("chmod -R u+w $WATCHBILL_HOME");
    assert_recovers(&world);
}

/// It is ended even if the test fails while it is frozen.
struct Frozen(Child);

impl Drop for Frozen {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

/// Runs `watchbill log` a moment at a time, and leaves it frozen once it is seen to hold a lock.
fn frozen_writer(world: &World, is_held: impl Fn() -> bool) -> Frozen {
    wait_for("a writer that holds the lock", || {
        let mut log = world.command(program());
        let writer = Frozen(log.args(["log", "frozen"]).stdout(Stdio::null()).spawn().unwrap());
        while freeze(&writer.0) {
            if is_held() {
                return Some(writer);
            }
            thaw(&writer.0);
            thread::sleep(Duration::from_micros(50));
        }
        None
    })
}

#[test]
fn a_writer_frozen_in_its_transaction_holds_up_no_hook_for_good_and_can_finish() {
    let world = World::new();
    let mut agent = world.agent("a");
    // While this stays open, no writer takes the locks that only the first connection needs.
    let probe = database(&world);
    probe.execute_batch("PRAGMA busy_timeout = 0; BEGIN IMMEDIATE; ROLLBACK").unwrap();
    let mut frozen = frozen_writer(&world, || probe.execute_batch("BEGIN IMMEDIATE; ROLLBACK").is_err());
    assert_eq!(agent.shell("ls"), Value::Null);
    assert_has(reason(&agent.shell(PUSH)), "is locked");

    thaw(&frozen.0);
    assert!(frozen.0.wait().unwrap().success());
    assert_eq!(world.column("ledger", "text").last().unwrap(), "frozen");
    assert_guards(&mut agent, "ask");
    assert_intact(&world);
}

#[test]
fn a_writer_frozen_over_the_copies_holds_up_nobody_and_puts_back_no_old_text() {
    let world = World::new();
    let mut agent = world.agent("a");
    let lock = File::open(world.layout().estate.join("copies.lock")).unwrap();
    let mut frozen = frozen_writer(&world, || lock.try_lock().map(|()| lock.unlock().unwrap()).is_err());
    assert_eq!(agent.hook("SessionEnd", json!({})), Value::Null);
    world.json(&["log", "meanwhile"]);
    assert!(world.read(".watchbill/COORD.md").ends_with("meanwhile\n"));

    thaw(&frozen.0);
    assert!(frozen.0.wait().unwrap().success());
    assert!(world.read(".watchbill/COORD.md").ends_with("meanwhile\n"));
}

#[test]
fn a_frozen_window_counts_as_closed_and_its_late_yes_as_nothing() {
    let Some(programs) = Programs::unless_holder() else { return };
    let world = World::new();
    let (mut window, mut agent) = (programs.open(&world).unwrap(), world.agent("a"));
    agent.begin_shell(PUSH);
    let shown = card(&world);
    assert!(freeze(&window.process));
    assert_eq!(decision(&agent.reply()), "ask");
    assert_guards(&mut agent, "ask");

    thaw(&window.process);
    assert_has(window.press(&Button::Decide(shown.id, shown.digest, true)).unwrap_err(), "already settled");
    agent.begin_shell(PUSH);
    let fresh = card(&world);
    window.press(&Button::Decide(fresh.id, fresh.digest, true)).unwrap();
    assert_eq!(decision(&agent.reply()), "allow");
}

#[test]
fn a_second_window_is_refused_until_the_first_has_gone() {
    let Some(programs) = Programs::unless_holder() else { return };
    let world = World::new();
    let (mut first, mut agent) = (programs.open(&world).unwrap(), world.agent("a"));
    agent.begin_shell(PUSH);
    let shown = card(&world);
    assert_has(programs.open(&world).err().unwrap(), "already open");
    first.press(&Button::Decide(shown.id, shown.digest, true)).unwrap();
    assert_eq!(decision(&agent.reply()), "allow");
    drop(first);
    programs.open(&world).unwrap();
}

/// An id can't be made to come round, so the stored process is made an earlier one with a live process's id.
#[test]
fn a_process_that_has_a_dead_sessions_id_is_not_that_session() {
    for earlier in [
        "'$.process.started', (doc ->> '$.process.started') + 60",
        "'$.process.boot', ((doc ->> '$.process.boot') + 1) % 4294967296",
    ] {
        let world = World::new();
        let mut stranger = writer(&world, "a", "a.txt");
        database(&world).execute(&format!("UPDATE sessions SET doc = json_set(doc, {earlier})"), ()).unwrap();
        assert_eq!(stranger.json(&["log", "Whose is this?"])["author"], "owner", "{earlier}");
        let _next = writer(&world, "b", "b.txt");
        assert_eq!(world.session("a")["status"], "CLOSED");
        assert_eq!(holders(&world), ["b"]);
    }
}
