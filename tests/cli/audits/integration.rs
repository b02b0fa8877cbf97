//! The owner's Integrate button.

use serde_json::Value;
use watchbill_core::model::task::Landing;
use watchbill_estate::{projects::project, sys::window::Window, work::task};

use crate::crew::{Crew, FIX, TASK, stock};
use crate::world::{World, assert_has, in_sealed_home, text, wait_for};

/// The verifier also runs `~/meanwhile`, if there is one.
fn task(world: &World) -> String {
    let meanwhile = format!("HOME={}; if test -e ~/meanwhile; then . ~/meanwhile; fi", world.home.display());
    TASK.replace("sh tests/run.sh", &format!("sh tests/run.sh || exit; {meanwhile}"))
}

fn accept(crew: &mut Crew) {
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    let (estate, window) = (crew.world.estate(), Window::open(&crew.world.layout()).unwrap());
    task::accept_task(&estate, &window, &project::projects(&estate).unwrap()[0].id, &crew.id, None).unwrap();
}

fn accepted(world: &World) -> Crew<'_> {
    stock(world);
    let mut crew = Crew::at_work(world, "work", &task(world));
    accept(&mut crew);
    crew
}

fn press(crew: &Crew) -> watchbill_core::Result<()> {
    let (estate, window) = (crew.world.estate(), Window::open(&crew.world.layout())?);
    task::integrate_task(&estate, &window, &project::projects(&estate)?[0].id, &crew.id, Landing::Merge)
        .map(drop)
}

fn once_it_is(crew: &Crew, states: &[&str]) -> Value {
    wait_for("the integration", || {
        Some(crew.show()["task"]["integration"].take()).filter(|it| states.contains(&&*text(&it["state"])))
    })
}

#[track_caller]
fn assert_integrates(crew: &Crew) {
    press(crew).unwrap();
    let outcome = once_it_is(crew, &["DONE", "FAILED"]);
    assert_eq!(outcome["commit"], crew.world.sh("git rev-parse main"), "{outcome}");
    assert_eq!(crew.world.sh("git show main:src/greet.sh"), "echo hello");
}

#[track_caller]
fn assert_changes_nothing(crew: &Crew, why: &str) {
    let look = || crew.world.sh("git rev-parse main; git status --short; git diff; git worktree list");
    let before = look();
    press(crew).unwrap();
    assert_has(text(&once_it_is(crew, &["DONE", "FAILED"])["detail"]), why);
    assert_eq!(look(), before);
}

#[test]
fn accepted_work_is_integrated_once_beside_unrelated_edits() {
    in_sealed_home("accepted_work_is_integrated_once", |world| {
        let crew = accepted(world);
        world.write("README.md", "mine\n");
        assert_integrates(&crew);
        assert_eq!([world.read("src/greet.sh"), world.read("README.md")], ["echo hello\n", "mine\n"]);
        assert_has(world.column("ledger", "text").join("\n"), "T-1 was integrated into main");
        assert_has(press(&crew).unwrap_err().hint, "integrated once");
    });
}

#[test]
fn work_left_in_the_targets_own_checkout_becomes_its_commit() {
    in_sealed_home("work_left_in_the_targets_own", |world| {
        stock(world);
        let mut crew = Crew::in_checkout(world, "work", &task(world), world.repo.clone());
        crew.begin();
        accept(&mut crew);
        assert_integrates(&crew);
        assert_eq!(world.sh("git status --short"), "");
    });
}

#[test]
fn whatever_is_in_the_way_leaves_the_target_as_it_was() {
    in_sealed_home("whatever_is_in_the_way", |world| {
        let crew = accepted(world);
        world.write("src/greet.sh", "echo mine\n");
        assert_changes_nothing(&crew, "uncommitted work that is in the way");
        world.sh("git commit -qam Mine");
        world
            .sh("git revert --no-edit HEAD; echo false > tests/new_test.sh; git add -A; git commit -qm Test");
        assert_eq!(crew.show()["task"]["integration"]["failed_verifier"], false);
        assert_changes_nothing(&crew, "the verifier exited with 1");
        assert_eq!(crew.show()["task"]["integration"]["failed_verifier"], true);
        world.sh("git revert --no-edit HEAD");
        assert_integrates(&crew);
    });
}

#[test]
fn a_target_that_moves_meanwhile_is_merged_and_verified_again() {
    in_sealed_home("a_target_that_moves_meanwhile", |world| {
        let crew = accepted(world);
        let moves = "test -e later || { cd ~/code/shop; echo > later; git add later; git commit -qm Later; }";
        world.write(world.home.join("meanwhile"), &format!("git rev-parse HEAD >> ~/verified\n{moves}\n"));
        assert_integrates(&crew);
        let verified = world.read(world.home.join("verified"));
        assert_eq!(verified.lines().skip(1).collect::<Vec<_>>(), [world.sh("git rev-parse main")]);
        assert!(world.repo.join("later").exists());
    });
}

#[test]
fn integration_waits_for_a_writer_and_moves_no_branch_but_the_target() {
    in_sealed_home("integration_waits_for_a_writer", |world| {
        let mut crew = accepted(world);
        let before = world.sh("git rev-parse main");
        crew.receiver.prompt("Take notes");
        crew.receiver.edit("notes.txt", "notes\n");
        press(&crew).unwrap();
        assert_has(text(&once_it_is(&crew, &["WAITING"])["detail"]), "is writing in");
        world.sh("git switch -qc notes");
        crew.receiver.stop();
        assert_eq!(once_it_is(&crew, &["DONE", "FAILED"])["commit"], world.sh("git rev-parse main"));
        assert_eq!(world.sh("git rev-parse notes"), before);
    });
}
