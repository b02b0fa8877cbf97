//! Retries, a dead worker, `recover` and `status`.

use serde_json::{Value, json};
use watchbill_core::Code;
use watchbill_estate::{flows::recover, projects::project, sys::window::Window};

use super::{accept, assert_refusal, lease, refused, replace_worker, state};
use crate::crew::{Crew, FIX, TASK, stock, stocked};
use crate::leases::assert_refused;
use crate::world::{World, assert_has, text};

fn blocker(crew: &Crew) -> Value {
    crew.show()["task"]["attempts"].as_array_mut().unwrap().pop().unwrap()["blocker"].take()
}

fn fail_the_audit(crew: &mut Crew) -> Value {
    crew.begin();
    crew.sh("echo 'echo hullo' > src/greet.sh");
    assert_eq!(crew.finish()["verdict"], "CORRECTION_REQUIRED");
    crew.world.json(&["task", "correct", "T-1"]);
    blocker(crew)
}

#[test]
fn a_failure_that_comes_again_is_retried_only_once_something_has_changed() {
    let world = World::with_policy("[tasks]\nmax_attempts = 9\n");
    stock(&world);
    let noisy = TASK.replace("sh tests/run.sh", "date +%T.%N; pwd; sh tests/run.sh");
    let mut crew = Crew::new(&world, "a", &noisy);
    let first = fail_the_audit(&mut crew);
    world.json(&["task", "retry", "T-1"]);
    let second = fail_the_audit(&mut crew);
    assert_eq!((&second["fingerprint"], &second["repeats"]), (&first["fingerprint"], &json!(1)));
    assert_has(text(&crew.show()["next"]["text"]), "with something new");
    refused(&world, &["task", "retry", "T-1"], "failed as attempt 1 did, and nothing has changed");

    let with_note = ["task", "retry", "T-1", "--note", "Read docs/greeting.md"];
    world.json(&with_note);
    fail_the_audit(&mut crew);
    refused(&world, &with_note, "failed as attempt 2 did");
    crew.sh("echo hint > src/hint && git add -A && git commit -qm Hint");
    world.json(&["task", "retry", "T-1"]);
    crew.begin();
}

#[test]
fn after_three_attempts_only_the_owners_button_retries() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    let retry = ["task", "retry", "T-1"];
    for (number, result) in ["BLOCKED", "FAILED", "LEASE_CONFLICT"].into_iter().enumerate() {
        assert!(number == 0 || crew.receiver.json(&retry)["state"] == "READY");
        crew.begin();
        crew.report(result);
        crew.worker.stop();
    }
    assert_refusal(&world, "3 attempts, so the owner decides", || crew.receiver.json(&retry)["error"].take());
    assert_eq!(crew.show()["next"]["who"], "owner");
    assert_eq!(crew.show()["next"]["needs_owner"], true);
    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    recover::send_task_again(&estate, &window, &project::projects(&estate).unwrap()[0].id, "T-1", None)
        .unwrap();
    assert_has(crew.worker.prompt("Go"), "this is attempt 4");
}

#[test]
fn a_dead_workers_lease_stops_everything_there_until_recover_has_kept_its_work() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", &format!("{TASK}rollback = \"Drop the branch\""));
    crew.worker.edit("src/half.sh", "true\n");
    replace_worker(&mut crew, "a");
    assert_eq!((state(&crew), lease(&crew)["state"].take()), ("BLOCKED".into(), json!("CONFLICT")));
    let record = blocker(&crew);
    assert_eq!((&record["attempt"], &record["rollback"]), (&json!(1), &json!("Drop the branch")));
    assert_has(text(&record["resume_at"]), crew.checkout.to_str().unwrap());
    assert_has(crew.receiver.prompt("News?"), "T-1 is BLOCKED");
    assert_eq!(world.json(&["status"])["next"]["action"], "settle_lease");

    crew.worker.start("resume");
    assert_refused(crew.worker.edit("src/half.sh", "back again"), "CONFLICT");
    assert_refused(crew.receiver.edit("../a/src/half.sh", "mine"), "CONFLICT");
    crew.worker.stop();
    refused(&world, &["task", "retry", "T-1"], "`watchbill recover`");
    super::add(&world, TASK);
    refused(&world, &["task", "delegate", "T-2", "--to", "a"], "CONFLICT");

    let recovered = world.json(&["recover"]);
    let said = text(&recovered["recovered"][0]);
    let commit = &said.split_once("kept as ").unwrap().1[..40];
    assert_eq!(world.sh(&format!("git gc -q --prune=now && git show {commit}:src/half.sh")), "true");
    assert_eq!(recovered["next"]["action"], "retry");
    assert_eq!(world.json(&["recover"])["recovered"], json!([]));
    world.json(&["task", "retry", "T-1"]);
    crew.begin();
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
}

#[test]
fn recover_settles_a_lease_whose_checkout_is_broken() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    replace_worker(&mut crew, "b");
    crew.sh("echo 'gitdir: nowhere' > .git");
    assert_has(world.json(&["recover"])["recovered"].to_string(), "only in its checkout");
    assert_eq!(lease(&crew)["state"], "RELEASED");
}

#[test]
fn a_worker_that_dies_after_its_report_is_audited_all_the_same() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.sh(FIX);
    crew.claim_success();
    replace_worker(&mut crew, "b");
    assert_eq!(crew.verdict()["verdict"], "ELIGIBLE");
}

#[test]
fn a_stale_audit_is_not_accepted_even_by_waiver_and_recover_runs_it_again() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.sh(FIX);
    crew.finish();
    crew.sh("echo later > src/later.sh");
    assert_eq!(accept(&world, "T-1", Some("It will do")).unwrap_err().code, Code::Stale);
    assert_eq!(world.json(&["status"])["next"]["action"], "audit");
    world.json(&["recover"]);
    assert_eq!(crew.verdict()["verdict"], "STOP");
}

#[test]
fn status_says_who_works_for_whom_what_is_known_and_what_comes_next() {
    let world = stocked();
    let assert_stands = |standing: &str, next: &str| {
        let status = world.json(&["status"]);
        assert_eq!((&status["standing"], &status["next"]["action"]), (&json!(standing), &json!(next)));
        status
    };
    assert_stands("DONE", "nothing");
    let mut crew = Crew::new(&world, "a", TASK);
    assert_stands("READY", "delegate");
    crew.begin();
    let (status, worker) = (assert_stands("RUNNING", "wait"), world.session("a"));
    let identity = status["sessions"].as_array().unwrap().iter().find(|it| it["task"] == "T-1").unwrap();
    for field in ["id", "thread_id", "host_id", "checkout"] {
        assert_eq!(identity[field], worker[field]);
    }
    assert_eq!(status["tasks"][0]["receiver"], world.session("a-receiver")["id"]);
    assert_eq!(status["leases"][0]["holds"][0]["session"], worker["id"]);
    assert_has(status["read_back"].to_string(), "T-1: its worker echoed the digest");
    crew.claim_success();
    assert_has(assert_stands("AWAITING_AUDIT", "wait")["uncertain"].to_string(), "only a claim");
    crew.worker.stop();
    crew.verdict();
    let next = &assert_stands("AWAITING_OWNER", "decide")["next"];
    assert_eq!(next["who"], "receiver");
    assert_eq!(next["needs_owner"], false);
    world.json(&["task", "correct", "T-1"]);
    drop(crew);
    assert_stands("BLOCKED", "retry");
    assert_has(world.text(&["status"]), "Next, for the owner: Retry T-1");
}
