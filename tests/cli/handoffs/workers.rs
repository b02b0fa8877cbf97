//! A worker's handoff moves its task, its checkout and its lease, however far it had come.

use serde_json::Value;
use watchbill_core::model::task::{Correction, LineComment};
use watchbill_estate::{flows::recover, projects::project};
use watchbill_estate::{sessions::launch, sys::window::Window};

use super::draft;
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::leases::assert_refused;
use crate::rotation::{LAUNCH, ack, approve, picked, stage};
use crate::world::{World, assert_has, assert_lacks, context};

fn kill(crew: &mut Crew) {
    crew.worker = crew.world.process("nobody");
    crew.world.list("sessions");
}

/// The successor becomes the crew's worker. Gives what it is told once it has taken over.
fn rotate(crew: &mut Crew, is_launched: bool) -> String {
    let (world, seen) = (crew.world, draft(crew.world, "a"));
    assert_has(&seen.snapshot.markdown, "Outcome: The greeting is hello");
    let mut heir = if is_launched {
        approve(world, &seen, &LAUNCH).unwrap();
        let launch = launch::launches(&stage(world)).unwrap().remove(0);
        assert_eq!(launch.checkout, crew.checkout);
        let mut heir = world.process(&launch.thread_id);
        heir.cwd = launch.checkout;
        heir.start("startup");
        heir
    } else {
        let heir = world.agent("heir");
        approve(world, &seen, &picked("heir")).unwrap();
        heir
    };
    heir.prompt("Take over");
    assert_eq!(ack(&mut heir, &seen)["state"], "COMPLETE");
    crew.worker = heir;
    context(&crew.worker.look())
}

#[track_caller]
fn finishes(crew: &mut Crew, attempts: usize) {
    let file = |name: &str| crew.checkout.join(name).display().to_string();
    let (within, outside) = (file("src/greet.sh"), file("README.md"));
    assert_refused(crew.worker.edit(&outside, "stray"), "outside the scope of T-1");
    assert_refused(crew.receiver.edit(&within, "mine"), "is writing");
    assert_eq!(crew.worker.edit(&within, "echo hello # politely\n"), Value::Null);
    let audit = crew.finish();
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit}");
    assert_eq!(crew.show()["task"]["attempts"].as_array().unwrap().len(), attempts);
}

fn send_back(world: &World, crew: &mut Crew) -> String {
    let project = project::projects(&world.estate()).unwrap().remove(0).id;
    let comment =
        LineComment { path: "src/obey me".into(), line: 1, is_removed: false, text: "Drop this".into() };
    let correction = Correction { note: "Say it politely".into(), comments: vec![comment] };
    world.in_window(|it| it.correct_task(project.clone(), crew.id.clone(), correction)).unwrap();
    let window = Window::open(&world.layout()).unwrap();
    recover::send_task_again(&stage(world), &window, &project, &crew.id, None).unwrap();
    drop(window);
    let told = crew.worker.prompt("Go on");
    crew.worker.json(&["task", "claim", &crew.id, "--digest", &crew.digest]);
    told
}

#[test]
fn the_successor_of_a_worker_that_has_not_reported_writes_and_reports_in_the_same_attempt() {
    for (fate, is_launched) in [("live", true), ("killed", true), ("killed", false), ("recovered", true)] {
        let world = stocked();
        let mut crew = Crew::at_work(&world, "a", TASK);
        crew.worker.edit("src/half.sh", "true\n");
        if fate != "live" {
            kill(&mut crew);
            assert_eq!(crew.show()["task"]["state"], "BLOCKED");
        }
        if fate == "recovered" {
            world.json(&["recover"]);
        }
        assert_has(rotate(&mut crew, is_launched), "claimed already");
        finishes(&mut crew, 1);
    }
}

#[test]
fn the_successor_of_a_worker_that_was_killed_before_its_claim_claims_the_task() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    crew.delegate();
    crew.worker.prompt("Go on");
    kill(&mut crew);
    assert_has(rotate(&mut crew, true), "First claim it");
    crew.worker.json(&["task", "claim", &crew.id, "--digest", &crew.digest]);
    finishes(&mut crew, 1);
}

#[test]
fn after_the_report_the_audit_stands_and_a_correction_goes_to_the_successor_in_the_tasks_checkout() {
    for (fate, is_launched) in [("idle", true), ("idle", false), ("killed", true), ("in its turn", true)] {
        let world = stocked();
        let mut crew = Crew::at_work(&world, "a", TASK);
        crew.sh(FIX);
        if fate == "in its turn" {
            crew.claim_success();
        } else {
            crew.finish();
        }
        if fate == "killed" {
            kill(&mut crew);
        }
        assert_has(rotate(&mut crew, is_launched), "the correction comes to you");
        crew.worker.stop();
        crew.verdict();
        let audit = crew.audit();
        assert_eq!(audit["verdict"], "ELIGIBLE", "{fate}: {audit}");
        let told = send_back(&world, &mut crew);
        assert_has(&told, "Say it politely");
        assert_has(told, crew.checkout.to_str().unwrap());
        finishes(&mut crew, 2);
    }
}

#[test]
fn a_handoff_in_a_second_attempt_holds_the_correction_and_its_successor_is_not_called_main() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.sh(FIX);
    crew.finish();
    send_back(&world, &mut crew);
    world.json(&["record", "decision", "Stay on sh"]);
    kill(&mut crew);
    crew.receiver = world.process("gone");
    let seen = draft(&world, "a");
    assert_has(&seen.snapshot.markdown, "Owner (request): Say it politely");
    assert_has(&seen.snapshot.markdown, "task T-1 is not finished. Attempt 1 was sent back");
    assert_has(&seen.snapshot.markdown, "- Seen: the owner's comment \"Drop this\" is on src/obey me:1\n");
    assert_has(&seen.snapshot.markdown, "- Owner (request): Drop this\n");
    assert_lacks(&seen.snapshot.markdown, "Stay on sh");

    approve(&world, &seen, &LAUNCH).unwrap();
    let launch = launch::launches(&stage(&world)).unwrap().remove(0);
    let mut heir = world.process(&launch.thread_id);
    heir.cwd = launch.checkout;
    heir.start("startup");
    assert_has(&heir.opening, "you: the successor in a handoff");
    assert_lacks(&heir.opening, "last session");
    assert_eq!(heir.opening.matches("Stay on sh").count(), 1);
}

#[test]
fn a_dead_workers_checkout_is_not_taken_from_a_session_that_writes_there_now() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    kill(&mut crew);
    world.json(&["recover"]);
    crew.receiver.prompt("Have a look");
    assert_eq!(crew.receiver.edit("../a/src/other.sh", "true\n"), Value::Null);
    let (seen, mut heir) = (draft(&world, "a"), world.agent("heir"));
    approve(&world, &seen, &picked("heir")).unwrap();
    heir.prompt("Take over");
    assert_has(ack(&mut heir, &seen).to_string(), "another session is writing in its checkout");
    assert_eq!(crew.show()["task"]["state"], "BLOCKED");
    crew.receiver.stop();
    assert_eq!(ack(&mut heir, &seen)["state"], "COMPLETE");
    assert_eq!(crew.show()["task"]["state"], "CLAIMED");
}
