//! A task made of the work that a session has done on its own branch.

use serde_json::{Value, json};
use watchbill_core::model::task::Landing;

use super::writing::checked;
use super::{assert_refusal, refused, show};
use crate::crew::{Crew, FIX, check};
use crate::world::{Agent, World, assert_has, in_sealed_home, text, wait_for};

const ADOPT: [&str; 4] = ["task", "adopt", "a", "The greeting is hello"];

/// An idle session in the worktree and on the branch `a`, which no task has been written for.
fn on_own_branch(world: &World) -> Crew<'_> {
    world.sh("git worktree add -q -b a ../a");
    let checkout = world.home.join("code/a");
    let mut worker = world.process("a");
    worker.cwd.clone_from(&checkout);
    worker.start("startup");
    Crew { world, worker, receiver: world.agent("b"), checkout, id: "T-1".into(), digest: String::new() }
}

fn is_offered(world: &World, thread: &str) -> bool {
    let id = text(&world.session(thread)["id"]);
    world.in_window(|window| window.own_work(id.into()).unwrap().is_some())
}

fn close(worker: &mut Agent) {
    worker.hook("SessionEnd", json!({ "reason": "other" }));
}

fn changed(world: &World, audit: &Value) -> String {
    world.sh(&format!("git diff --name-only {} {}", text(&audit["from"]), text(&audit["commit"])))
}

#[test]
fn a_sessions_work_is_audited_from_where_it_left_the_target() {
    let world = checked();
    let mut crew = on_own_branch(&world);
    crew.sh(&format!("{FIX}; git commit -qam Hello; echo Noted > notes.md"));
    world.sh("echo More > later.md && git add later.md && git commit -qm Later");
    assert!(is_offered(&world, "a"));

    let task = world.json(&ADOPT);
    assert_eq!(json!([task["worker"], task["delivery"]]), json!([world.session("a")["id"], null]));
    let audit = crew.verdict();
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit}");
    assert_eq!(changed(&world, &audit), "notes.md\nsrc/greet.sh");
    for name in ["transport", "lease"] {
        assert_has(text(&check(&audit, name)["found"]), "Does not apply");
    }
    assert_eq!(crew.sh("git status --short"), "?? notes.md");
    assert_has(crew.worker.prompt("Well?"), "made task T-1 of your work");
    crew.worker.stop();
    assert!(!is_offered(&world, "a"));
    refused(&world, &ADOPT, "is that of T-1 already");
    super::accept(&world, "T-1", None).unwrap();
}

#[test]
fn a_sessions_work_lands_once_and_its_worktree_stays_its_own() {
    in_sealed_home("a_sessions_work_lands_once", |world| {
        crate::crew::stock(world);
        let crew = on_own_branch(world);
        crew.sh(&format!("{FIX}; git commit -qam Hello"));
        world.json(&[&ADOPT[..], &["--verifier", "sh tests/run.sh"]].concat());
        assert_eq!(crew.verdict()["verdict"], "ELIGIBLE");
        super::begin_landing(world, Landing::Squash);
        wait_for("it to land and be put away", || {
            let shown = crew.show();
            (shown["is_integrated"] == true && shown["task"]["has_leftovers"] == false).then_some(())
        });
        assert_eq!(world.sh("git show main:src/greet.sh"), "echo hello");
        assert_eq!(
            [crew.sh("git branch --show-current"), text(&world.session("a")["status"])],
            ["a", "IDLE"]
        );
        assert!(!is_offered(world, "a"));
    });
}

#[test]
fn a_correction_goes_to_that_session_and_all_of_its_work_is_audited_again() {
    let world = checked();
    let mut crew = on_own_branch(&world);
    crew.sh("echo Noted > notes.md; git add -A; git commit -qm Note; echo Half > half.md");
    crew.digest = text(&world.json(&ADOPT)["digest"]);
    assert_eq!(crew.verdict()["verdict"], "CORRECTION_REQUIRED");
    world.json(&["task", "correct", "T-1", "--note", "Spell it with two"]);
    world.json(&["task", "retry", "T-1"]);
    assert_has(crew.begin(), "Spell it with two");
    crew.sh(FIX);
    let audit = crew.finish();
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit}");
    assert_eq!(changed(&world, &audit), "half.md\nnotes.md\nsrc/greet.sh");
    assert_has(text(&check(&audit, "lease")["found"]), "Released");
}

#[test]
fn a_closed_sessions_branch_is_audited_even_if_its_worktree_is_gone() {
    let world = checked();
    let mut crew = on_own_branch(&world);
    crew.sh(&format!("{FIX}; git commit -qam Hello"));
    close(&mut crew.worker);
    world.sh("git worktree remove ../a");
    world.json(&ADOPT);
    let audit = crew.verdict();
    assert_eq!(json!([audit["verdict"], audit["commit"]]), json!(["ELIGIBLE", world.sh("git rev-parse a")]));
}

#[test]
fn a_branch_in_the_main_checkout_goes_into_the_trunk() {
    let world = checked();
    world.sh(&format!("git checkout -qb topic; {FIX}"));
    let _agent = world.agent("a");
    world.json(&ADOPT);
    assert_eq!(show(&world, "T-1")["task"]["target"], "main");
}

#[test]
fn there_is_no_task_without_work_that_is_a_sessions_own_and_at_rest() {
    let world = checked();
    let mut crew = on_own_branch(&world);
    world.write("mine.md", "On main");
    refused(&world, &["task", "adopt", "b", "It is done"], "has no branch of its own");
    refused(&world, &ADOPT, "has no work that main lacks");
    assert!(!is_offered(&world, "a") && !is_offered(&world, "b"));
    crew.sh(FIX);
    assert_refusal(&world, "Only the owner", || crew.worker.json(&ADOPT)["error"].take());
    refused(&world, &[&ADOPT[..], &["--target", "gone"]].concat(), "\"gone\"");
    crew.worker.prompt("Go on");
    refused(&world, &ADOPT, "in the middle of a turn");
}
