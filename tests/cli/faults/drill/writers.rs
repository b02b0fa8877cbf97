//! Commands and hooks killed while others write.

use std::process::{Output, Stdio};
use std::{collections::BTreeSet, fs, io::Write, thread, time::Instant};

use serde_json::{Value, json};

use super::{Aim, Dice, kills, was_killed};
use crate::faults::{PUSH, assert_intact, database};
use crate::world::{Agent, World, bash, decision, program};

const WRITERS: u64 = 4;
/// Everything is checked after this many kills of each writer's.
const BATCH: u64 = 250;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Entry,
    Record,
    Lane,
    Command,
    Push,
}

const MIX: [Work; 8] =
    [Work::Entry, Work::Entry, Work::Entry, Work::Entry, Work::Record, Work::Lane, Work::Command, Work::Push];

/// Each text carries its own name and a length that follows from it, so that a torn one shows.
fn words(name: &str) -> String {
    format!("drill {name} {} end", "ab".repeat(1 + name.bytes().map(usize::from).sum::<usize>() % 40))
}

fn name_in(text: &str) -> Option<String> {
    let said = &text[text.find("drill ")?..];
    let name = said.split(' ').nth(1).unwrap();
    assert_eq!(said, words(name), "torn");
    Some(name.to_owned())
}

struct Writer<'a> {
    world: &'a World,
    agent: Agent,
    dice: Dice,
    aims: [Aim; 5],
    runs: u64,
    killed: Vec<(Work, String)>,
    confirmed: Vec<(Work, String)>,
}

impl Writer<'_> {
    fn run(&mut self, work: Work, name: &str, may_kill: bool) -> Output {
        let (mut command, text) = (self.world.command(program()), words(name));
        let event = match work {
            Work::Entry | Work::Record => None,
            Work::Lane => Some((
                "SubagentStop",
                json!({ "agent_id": name, "agent_type": "Explore", "last_assistant_message": text }),
            )),
            Work::Command => Some(("PreToolUse", bash(&format!("echo {text}")))),
            Work::Push => Some(("PreToolUse", bash(&format!("{PUSH} origin {name}")))),
        };
        match work {
            Work::Entry => command.args(["log", &text, "--json"]),
            Work::Record => command.args(["record", "finding", &text, "--json"]),
            _ => command.args(["hook", "claude"]),
        };
        command.env("CLAUDE_CODE_SESSION_ID", &self.agent.thread);
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let input = event.map(|(name, fields)| self.agent.event(name, fields).to_string());
        child.stdin.take().unwrap().write_all(input.unwrap_or_default().as_bytes()).ok();
        match may_kill {
            true => self.aims[work as usize].shoot(&mut self.dice, child),
            false => child.wait_with_output().unwrap(),
        }
    }

    fn step(&mut self) {
        self.runs += 1;
        let (work, name) = (MIX[self.dice.roll(8) as usize], format!("{}n{}", self.agent.thread, self.runs));
        let mut output = self.run(work, &name, true);
        if was_killed(&output) {
            self.killed.push((work, name.clone()));
            // A harness can deliver a lane's end again.
            if work == Work::Lane {
                output = self.run(work, &name, false);
            }
        }
        let said: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
        if work == Work::Push && !was_killed(&output) {
            assert!(["ask", "deny"].contains(&&*decision(&said)), "{output:?}");
        }
        if output.status.success() && output.stderr.is_empty() {
            self.confirmed.push((work, name));
        } else if !was_killed(&output) {
            // On a crowded machine a writer can give up waiting, and it then says so.
            assert!(format!("{output:?}").contains("is locked"), "{output:?}");
        }
        // As a reader finds it at any moment.
        let copy = self.world.read(".watchbill/COORD.md");
        assert!(copy.ends_with('\n') && copy.lines().skip(2).all(|line| name_in(line).is_some()), "{copy}");
    }
}

fn stored(world: &World, sql: &str) -> Vec<String> {
    let db = database(world);
    let mut rows = db.prepare(sql).unwrap();
    rows.query_map((), |row| row.get::<_, String>(0))
        .unwrap()
        .filter_map(|it| name_in(&it.unwrap()))
        .collect()
}

/// The names in a list's volumes, oldest first.
fn copied(world: &World, stem: &str) -> Vec<String> {
    let read = |name: String| fs::read_to_string(world.repo.join(".watchbill").join(name)).ok();
    let volumes = (1..).map_while(|number| read(format!("{stem}-{number:03}.md")));
    let text: String = volumes.chain(read(format!("{stem}.md"))).collect();
    text.lines().filter_map(name_in).collect()
}

/// Returns how many killed writes were stored all the same.
fn check(world: &World, writers: &[Writer], batch: u64) -> usize {
    assert_intact(world);
    // The next write brings up to date what a killed one did not live to copy.
    world.json(&["log", &words(&format!("batch{batch}"))]);
    let entries = stored(world, "SELECT text FROM ledger ORDER BY seq");
    let lanes = stored(world, "SELECT doc ->> 'result' FROM lanes WHERE banked NOT NULL ORDER BY banked");
    assert_eq!(copied(world, "COORD"), entries);
    assert_eq!(copied(world, "COORD-AGENTS"), lanes);
    assert_eq!(stored(world, "SELECT text FROM events WHERE topic = 'ledger' ORDER BY seq"), entries);
    let number = |sql| database(world).query_row(sql, (), |row| row.get::<_, i64>(0)).unwrap();
    assert_eq!(number("SELECT max(seq) - count(*) FROM ledger"), 0);
    assert_eq!(number("SELECT count(*) FROM approvals WHERE state IN ('APPROVED', 'USED')"), 0);

    let mut late = 0;
    for (work, names) in [
        (Work::Entry, entries),
        (Work::Lane, lanes),
        (Work::Record, stored(world, "SELECT doc ->> 'text' FROM records")),
        (Work::Command, stored(world, "SELECT text FROM events WHERE text LIKE '%echo drill %'")),
    ] {
        let once: BTreeSet<&String> = names.iter().collect();
        assert_eq!(once.len(), names.len(), "stored twice");
        for writer in writers {
            for (_, name) in writer.confirmed.iter().filter(|it| it.0 == work) {
                assert!(once.contains(name), "{name} was confirmed, and is lost");
            }
            let killed = writer.killed.iter().filter(|it| it.0 == work && work != Work::Lane);
            late += killed.filter(|it| once.contains(&it.1)).count();
        }
    }
    late
}

#[test]
fn killed_writers_lose_nothing_confirmed_and_tear_or_repeat_nothing() {
    let world = World::new();
    let writer = |number| Writer {
        world: &world,
        agent: world.agent(&format!("w{number}")),
        dice: Dice::new(number),
        aims: [Aim::millis(60); 5],
        runs: 0,
        killed: Vec::new(),
        confirmed: Vec::new(),
    };
    let mut writers: Vec<Writer> = (0..WRITERS).map(writer).collect();
    let (share, mut late) = (kills().div_ceil(WRITERS), 0);
    for batch in 1..=share.div_ceil(BATCH) {
        let started = Instant::now();
        thread::scope(|scope| {
            for writer in &mut writers {
                scope.spawn(move || {
                    let goal = share.min(batch * BATCH) as usize;
                    while writer.killed.len() < goal || writer.confirmed.is_empty() {
                        writer.step();
                    }
                });
            }
        });
        late = check(&world, &writers, batch);
        println!(
            "Writers: checked after {} kills, {:.0?} on",
            WRITERS * share.min(batch * BATCH),
            started.elapsed()
        );
    }
    let sum = |count: fn(&Writer) -> usize| writers.iter().map(count).sum::<usize>();
    println!(
        "Writers: {} runs, {} killed ({late} after their commit), {} confirmed",
        sum(|it| it.runs as usize),
        sum(|it| it.killed.len()),
        sum(|it| it.confirmed.len()),
    );
}
