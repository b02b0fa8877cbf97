//! The window killed during an approval, a rotation, an audit and an integration.

use std::fs;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;
use watchbill_core::model::handoff::HandoffState;
use watchbill_estate::{sessions::launch, sessions::registry::Actor, work::handoff};

use super::{Aim, Dice, kills};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::faults::holder::{Button, Holder, Programs, Terminals};
use crate::faults::{PUSH, assert_intact};
use crate::leases::{holders, writer};
use crate::world::{World, decision, text, wait_for};
use crate::{approvals::card, handoffs::draft};

/// Returns whether the window had confirmed the press before it died.
fn kill_during(mut holder: Holder, button: &Button, aim: &mut Aim, dice: &mut Dice) -> bool {
    holder.begin(button);
    aim.pause(dice);
    holder.kill();
    let is_confirmed = holder.answer().map(Result::unwrap).is_some();
    aim.learn(!is_confirmed);
    is_confirmed
}

fn times_logged(world: &World, part: &str) -> usize {
    world.column("ledger", "text").iter().filter(|entry| entry.contains(part)).count()
}

#[test]
fn a_window_killed_during_an_approval_lets_through_only_what_was_approved_and_once() {
    let Some(programs) = Programs::unless_holder() else { return };
    let (world, mut dice, mut aim) = (World::new(), Dice::new(20), Aim::millis(8));
    let mut agent = world.agent("a");
    let (rounds, mut unconfirmed) = (kills().div_ceil(25), 0);
    for round in 0..rounds {
        let (holder, push) = (programs.open(&world).unwrap(), format!("{PUSH} origin b{round}"));
        agent.begin_shell(&push);
        let (card, choice) = (card(&world), dice.roll(4));
        let (button, pressed) = match choice {
            0 => (Button::Sweep, "ask"),
            1 => (Button::Decide(card.id.clone(), card.digest, false), "deny"),
            _ => (Button::Decide(card.id.clone(), card.digest, true), "allow"),
        };
        let is_confirmed = kill_during(holder, &button, &mut aim, &mut dice);
        unconfirmed += u64::from(!is_confirmed);

        let answer = decision(&agent.reply());
        assert!(answer == pressed || answer == "ask" && !is_confirmed, "{pressed} became {answer}");
        let kept = world.list("approvals").pop().unwrap();
        let state = match &*answer {
            "allow" => "USED",
            "deny" => "DENIED",
            _ => "HANDED_OVER",
        };
        assert_eq!([&kept["id"], &kept["state"]], [card.id.as_str(), state]);
        assert_eq!(decision(&agent.shell(&push)), "ask");
    }
    assert_intact(&world);
    println!("Approvals: {rounds} windows killed, {unconfirmed} before they confirmed");
}

#[test]
fn a_window_killed_during_a_rotation_starts_one_successor() {
    let Some(programs) = Programs::unless_holder() else { return };
    let (mut dice, mut aim) = (Dice::new(30), Aim::millis(150));
    let (rounds, mut unconfirmed) = (kills().div_ceil(100), 0);
    for _ in 0..rounds {
        let world = World::new();
        let (_terminals, _source) = (Terminals(&world), writer(&world, "a", "a.txt"));
        let seen = draft(&world, "a");
        let button = Button::Rotate(seen.id.clone(), seen.snapshot.digest.clone());
        let is_confirmed = kill_during(programs.open(&world).unwrap(), &button, &mut aim, &mut dice);
        unconfirmed += u64::from(!is_confirmed);

        let estate = world.estate();
        let handoff = || handoff::show(&estate, &Actor::Owner, &seen.id).unwrap();
        let was_approved = handoff().state == HandoffState::Approved;
        assert!(was_approved || !is_confirmed && handoff() == seen, "{:?}", handoff());
        assert_eq!(launch::launches(&estate).unwrap().len(), usize::from(was_approved));
        assert_eq!(holders(&world), ["a"]);

        // The owner opens the window again, and presses the same button.
        let mut holder = programs.open(&world).unwrap();
        assert_eq!(holder.press(&button).is_ok(), !was_approved);
        let starts = || fs::read_to_string(world.home.join("starts")).unwrap_or_default();
        wait_for("the successor's start", || {
            holder.press(&Button::Sweep).unwrap();
            assert_eq!(handoff().problem, None);
            starts().ends_with('\n').then_some(())
        });
        let mut heir = world.agent(&launch::launches(&estate).unwrap()[0].thread_id);
        heir.prompt("Take over");
        let ack = ["handoff", "ack", seen.id.as_str(), "--digest", seen.snapshot.digest.as_str()];
        assert_eq!(heir.json(&ack)["state"], "COMPLETE");
        holder.press(&Button::Sweep).unwrap();
        assert_eq!(starts().lines().count(), 1);
        assert_eq!(holders(&world), [heir.thread.as_str()]);
        assert_eq!(world.column("approvals", "state"), ["USED"]);
        assert_eq!(times_logged(&world, "took over from"), 1);
        assert_intact(&world);
    }
    println!("Rotations: {rounds} windows killed, {unconfirmed} before they confirmed");
}

/// Kills the process of the task's audit or integration, and says whether there was one.
fn kill_runner(crew: &Crew, aim: &mut Aim, dice: &mut Dice) -> bool {
    let task = crew.show()["task"].take();
    let Some(pid) = task["runner"]["pid"].as_i64() else { return false };
    aim.pause(dice);
    // It is no child of this process, so its id could have gone to another by now.
    let arguments = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
    let has_landed = arguments.contains(&text(&task["project"]))
        && kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL).is_ok();
    aim.learn(has_landed);
    has_landed
}

fn at_rest(crew: &Crew) -> Value {
    wait_for("the runner's end", || Some(crew.show()["task"].take()).filter(|task| task["runner"].is_null()))
}

#[test]
fn kills_during_an_audit_and_an_integration_accept_nothing_unasked_and_merge_once() {
    let Some(programs) = Programs::unless_holder() else { return };
    let (mut dice, mut presses, mut runs) = (Dice::new(40), [Aim::millis(40); 3], [Aim::millis(200); 2]);
    let (rounds, mut unconfirmed, mut audits, mut integrations) = (kills().div_ceil(100), 0, 0, 0);
    for _ in 0..rounds {
        let world = stocked();
        let mut crew = Crew::at_work(&world, "work", TASK);
        let mut kill_window = |button, aim: &mut Aim, dice: &mut Dice| {
            let is_confirmed = kill_during(programs.open(&world).unwrap(), &button, aim, dice);
            unconfirmed += u64::from(!is_confirmed);
            is_confirmed
        };
        crew.sh(FIX);
        crew.claim_success();
        crew.worker.stop();
        kill_window(Button::Audit, &mut presses[0], &mut dice);
        audits += u64::from(kill_runner(&crew, &mut runs[0], &mut dice));
        assert_ne!(at_rest(&crew)["state"], "ACCEPTED");
        assert_eq!(crew.audit()["verdict"], "ELIGIBLE");
        assert_eq!(times_logged(&world, "The audit of T-1"), 1);
        assert_eq!(crew.receiver.prompt("Any news?").matches("the audit of T-1").count(), 1);

        let is_confirmed = kill_window(Button::Accept, &mut presses[1], &mut dice);
        if crew.show()["state"] != "ACCEPTED" {
            assert!(!is_confirmed);
            programs.open(&world).unwrap().press(&Button::Accept).unwrap();
        }

        let before = world.sh("git commit -q --allow-empty -m Meanwhile && git rev-parse main");
        let is_confirmed = kill_window(Button::Integrate, &mut presses[2], &mut dice);
        if crew.show()["task"]["integration"].is_null() {
            assert!(!is_confirmed);
            assert_eq!(world.sh("git rev-parse main"), before);
            programs.open(&world).unwrap().press(&Button::Integrate).unwrap();
        }
        integrations += u64::from(kill_runner(&crew, &mut runs[1], &mut dice));
        if at_rest(&crew)["integration"]["state"] != "DONE" {
            programs.open(&world).unwrap().press(&Button::Integrate).unwrap();
        }
        let integration = at_rest(&crew)["integration"].take();
        assert_eq!(integration["commit"], world.sh("git rev-parse main"), "{integration}");
        assert_eq!(world.sh("git rev-parse main^; git status --short"), before);
        assert_eq!(world.read("src/greet.sh"), "echo hello\n");
        assert_eq!(times_logged(&world, "T-1 was integrated"), 1);
        assert_eq!(crew.receiver.edit("notes.txt", "The lease is free"), Value::Null);
        assert_intact(&world);
    }
    println!(
        "Tasks: {} windows killed, {unconfirmed} before they confirmed; {audits} audits and {integrations} integrations killed",
        3 * rounds
    );
}
