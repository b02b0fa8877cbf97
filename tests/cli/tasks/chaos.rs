//! Random operations and crashes, with real processes. Then doing only the next action has to finish the task.

use std::{collections::BTreeSet, fs};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use watchbill_estate::{flows::identify, sessions::registry::Actor, sys::window::Window, work::task};

use super::{accept, replace_worker};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::world::{text, wait_for};

const SEEDS: u64 = 12;
const STEPS: usize = 30;

struct Run<'a> {
    crew: Crew<'a>,
    dice: u64,
    /// Makes each worker's name, note and edit a new one.
    count: u32,
    trail: Vec<String>,
}

impl Run<'_> {
    fn roll(&mut self, sides: usize) -> usize {
        self.dice = self.dice.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.dice >> 33) as usize % sides
    }

    fn fresh(&mut self) -> String {
        self.count += 1;
        format!("new{}", self.count)
    }

    /// Most of these are refused in most states, which is part of the test.
    fn disturb(&mut self) {
        let (choice, fresh, world) = (self.roll(14), self.fresh(), self.crew.world);
        self.trail.push(format!("disturbance {choice}"));
        let crew = &mut self.crew;
        match choice {
            0 | 1 => {
                replace_worker(crew, &fresh);
                crew.worker.start("startup");
            }
            2 => crew.receiver = world.agent(&fresh),
            3 => drop(crew.worker.stop()),
            4 => drop(crew.report("FINISHED")),
            5 => drop(crew.report("FAILED")),
            6 => drop(crew.sh(&format!("echo 'echo {fresh}' > src/greet.sh"))),
            7 => drop(crew.sh("git add -A && git commit -q --allow-empty -m Meddle")),
            8 => drop(world.run(&["task", "correct", "T-1", "--note", &fresh])),
            9 => drop(world.run(&["task", "retry", "T-1"])),
            10 => drop(world.run(&["task", "recall", "T-1"])),
            11 => drop(world.run(&["task", "delegate", "T-1", "--to", &crew.worker.thread])),
            12 => self.try_to_accept(None),
            _ => self.try_to_accept(Some("It will do")),
        }
    }

    /// What is accepted is checked against git and the checkout, and not against Watchbill's word for it.
    fn try_to_accept(&self, waiver: Option<&str>) {
        self.crew.show();
        let Ok(task) = accept(self.crew.world, "T-1", waiver) else { return };
        let audit = task.attempts.last().unwrap().audit.as_ref().unwrap();
        assert_eq!(audit.commit, task.report().unwrap().commit, "{:?}", self.trail);
        if task.waiver.is_some() {
            return assert_eq!(task.waiver.as_deref(), waiver);
        }
        assert_eq!(audit.verdict.as_str(), "ELIGIBLE", "{:?}", self.trail);
        let differences = format!("git diff {}; sh tests/run.sh || echo fails", audit.commit);
        assert_eq!(self.crew.sh(&differences), "", "{:?}", self.trail);
    }

    /// The verifier waits while there is a file `hold`, so an audit can be killed in the middle.
    fn end_audit(&mut self, runner: &Value, by_kill: bool) {
        let hold = self.crew.world.home.join("hold");
        if by_kill {
            self.trail.push("audit killed".to_owned());
            // One whose checkout could not be made has not waited, and may be gone.
            kill_process(Pid::from_raw(runner["pid"].as_i64().unwrap() as i32).unwrap(), Signal::KILL).ok();
        }
        fs::remove_file(&hold).unwrap();
        wait_for("the audit's end", || self.crew.show()["task"]["runner"].is_null().then_some(()));
        fs::write(hold, "").unwrap();
    }

    fn follow(&mut self, may_crash: bool) {
        let (fresh, world, task) = (self.fresh(), self.crew.world, self.crew.show());
        let (action, state) = (text(&task["next"]["action"]), text(&task["state"]));
        self.trail.push(format!("{state}: {action}"));
        let crew = &mut self.crew;
        match (action.as_str(), state.as_str()) {
            ("settle_lease" | "audit", _) => drop(world.json(&["recover"])),
            ("decide", _) => drop(world.json(&["task", "correct", "T-1", "--note", &fresh])),
            ("accept", _) => self.try_to_accept(None),
            ("retry", _) => {
                let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
                let owner = identify::caller(&estate, Actor::Owner, &world.repo).unwrap();
                task::retry_task(&estate, Some(&window), &owner, "T-1", Some(&fresh)).unwrap();
            }
            ("delegate", _) => {
                crew.worker.stop();
                crew.sh("git add -A && git commit -q --allow-empty -m Tidy");
                crew.delegate();
            }
            ("wait", _) if !task["task"]["runner"].is_null() => {
                let by_kill = may_crash && self.roll(2) == 0;
                self.end_audit(&task["task"]["runner"], by_kill);
            }
            ("prompt", _) | ("wait", "READY") => drop(crew.worker.prompt("Go on")),
            ("wait", "SENT") => drop(crew.worker.json(&["task", "claim", "T-1", "--digest", &crew.digest])),
            ("wait", "CLAIMED") => drop(crew.worker.shell("ls")),
            ("wait", "RUNNING") => {
                crew.sh(FIX);
                crew.claim_success();
            }
            ("wait", "REPORTED" | "AUDITED") => drop(crew.worker.stop()),
            _ => panic!("no way forward: {:?}", self.trail),
        }
    }
}

#[test]
fn nothing_is_accepted_without_a_current_audit_and_there_is_always_a_way_forward() {
    let mut seen = BTreeSet::new();
    for seed in 0..SEEDS {
        let world = stocked();
        let hold = world.home.join("hold");
        fs::write(&hold, "").unwrap();
        // It holds only an audit, and not the try before a first attempt.
        let held = format!(
            "while [ -e {} ] && ls $WATCHBILL_HOME/runs/*-T-1; do sleep 0.02; done; sh tests/run.sh",
            hold.display()
        );
        let crew = Crew::new(&world, "a", &TASK.replace("sh tests/run.sh", &held));
        let mut run = Run { crew, dice: seed, count: 0, trail: vec![format!("seed {seed}")] };
        for step in 0.. {
            let status = world.json(&["status"]);
            if status["tasks"][0]["state"] == "ACCEPTED" {
                let last = run.trail.last().unwrap();
                assert!(["AUDITED: accept", "disturbance 12", "disturbance 13"].contains(&last.as_str()));
                assert_eq!(status["leases"], serde_json::json!([]), "{:?}", run.trail);
                break;
            }
            assert!(step < STEPS + 25, "no way forward: {:?}", run.trail);
            let odds = if status["tasks"][0]["state"] == "AUDITED" { 7 } else { 4 };
            if step < STEPS && run.roll(10) < odds { run.disturb() } else { run.follow(step < STEPS) }
        }
        seen.extend(run.trail);
    }
    for case in
        ["audit killed", "REPORTED: audit", "AUDITED: audit", "BLOCKED: settle_lease", "AUDITED: decide"]
    {
        assert!(seen.contains(case), "no seed came to {case}");
    }
}
