//! The audit's own process: verifiers that misbehave, staleness, and the verdict's delivery.

use watchbill_core::Code;
use watchbill_estate::{projects::project, sys::window::Window, work::task};

use super::faults;
use crate::crew::{Crew, FIX, TASK, check, stock, stocked};
use crate::world::{World, assert_has, assert_lacks, text, wait_for};

fn fixed<'a>(world: &'a World, verifier: &str) -> Crew<'a> {
    let crew = Crew::at_work(world, "work", &TASK.replace("\"sh tests/run.sh\"", verifier));
    crew.sh(FIX);
    crew
}

#[test]
fn a_verifier_that_hangs_is_ended_with_its_children() {
    let world = stocked();
    let audit =
        fixed(&world, "'sleep 600 & echo $! > ~/child; echo begun; wait'\ntimeout_seconds = 1").finish();
    assert_eq!(audit["verdict"], "CORRECTION_REQUIRED");
    assert_has(text(&check(&audit, "verifier")["found"]), "time");
    assert_has(text(&audit["run"]["output"]), "begun");
    wait_for("the child's end", || {
        world.sh("ps -o stat= -p $(cat ~/child) | grep -v Z; true").is_empty().then_some(())
    });
    assert_eq!(world.sh("git worktree list").lines().count(), 2);
}

#[test]
fn a_verifier_that_floods_is_ended_and_little_of_it_is_kept() {
    let world = stocked();
    let audit = fixed(&world, "'yes flood'").finish();
    assert_eq!(audit["verdict"], "CORRECTION_REQUIRED");
    assert_has(text(&check(&audit, "verifier")["found"]), "print");
    assert!(text(&check(&audit, "verifier")["evidence"]).len() < 20_000);
}

#[test]
fn a_failed_set_up_is_unknown_and_the_audit_can_be_run_again() {
    let world = World::with_policy("[worktrees]\nsetup = 'cat ~/toolchain'\n");
    stock(&world);
    world.sh("touch ~/toolchain");
    let mut crew = fixed(&world, "'sh tests/run.sh'");
    world.sh("rm ~/toolchain");
    let audit = crew.finish();
    assert_eq!([&audit["verdict"], &check(&audit, "verifier")["status"]], ["STOP", "UNKNOWN"]);
    assert_has(text(&check(&audit, "verifier")["evidence"]), "toolchain");
    world.sh("touch ~/toolchain");
    assert_eq!(crew.audit()["verdict"], "ELIGIBLE");
}

#[test]
fn an_audit_goes_stale_with_the_next_commit() {
    let world = stocked();
    let mut crew = fixed(&world, "'sh tests/run.sh'");
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    assert_eq!(crew.show()["is_stale"], false);
    crew.sh("echo 'echo bye' > src/greet.sh; git commit -qam Later");
    assert_eq!(crew.show()["is_stale"], true);
    assert_has(&world.in_window(|owner| owner.attention()).unwrap().tasks[0].next.text, "its audit is stale");

    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    let accept = || {
        task::accept_task(&estate, &window, &project::projects(&estate).unwrap()[0].id, &crew.id, None)
            .unwrap_err()
    };
    assert_eq!(accept().code, Code::Stale);
    assert_eq!(faults(&crew.audit()), ["checkout"]);
    assert_has(accept().message, "is STOP");
}

#[test]
fn the_receiver_gets_one_verdict_once_and_the_checkout_is_untouched() {
    let world = stocked();
    let mut crew = fixed(&world, "'sh tests/run.sh && touch built'");
    let head = crew.sh("git rev-parse HEAD");
    crew.claim_success();
    assert_eq!(crew.audit()["verdict"], "STOP");
    crew.worker.stop();
    assert_eq!(crew.verdict()["verdict"], "ELIGIBLE");

    let told = crew.receiver.prompt("Any news?");
    assert_eq!(told.matches("the audit of T-1").count(), 1, "{told}");
    assert_has(&told, "gives ELIGIBLE");
    assert_has(&told, "the work can close");
    crew.audit();
    assert_lacks(crew.receiver.prompt("And now?"), "ELIGIBLE");
    assert_lacks(crew.worker.prompt("And you?"), "the audit of");
    assert_eq!(crew.sh("git rev-parse HEAD; git status --short"), format!("{head}\n M src/greet.sh"));
}

#[test]
fn a_killed_audit_is_run_again_and_its_checkout_cleared_away() {
    let world = stocked();
    let mut crew =
        fixed(&world, "'grep -q helo src/greet.sh || test -e ~/begun || { touch ~/begun; sleep 600; }'");
    crew.claim_success();
    crew.worker.stop();
    wait_for("the verifier", || world.home.join("begun").exists().then_some(()));
    world.sh(&format!("kill -9 {}", crew.show()["task"]["runner"]["pid"]));
    wait_for("the loss to be seen", || {
        (crew.show()["task"]["problem"] == "The audit was cut short.").then_some(())
    });
    assert_eq!(crew.audit()["verdict"], "ELIGIBLE");
    assert_eq!(world.sh("git worktree list").lines().count(), 2);
}

#[test]
fn a_verifier_that_cannot_start_is_the_workers_fault_only_if_the_work_broke_it() {
    for (verifier, script, verdict, said) in [
        ("'no-such-runner'", "true", "STOP", "The worker is not to blame"),
        (
            "'src/check'",
            "rm src/check",
            "CORRECTION_REQUIRED",
            "starts on the target, and can't start on the work",
        ),
    ] {
        let world = stocked();
        world.sh("echo 'exit 1' > src/check; chmod +x src/check; git add -A; git commit -qm Check");
        // It was there when the task was given out.
        world.sh("mkdir ~/bin; cp src/check ~/bin/no-such-runner");
        let mut crew = fixed(&world, &verifier.replacen('\'', "'PATH=~/bin:$PATH; ", 1));
        crew.sh(&format!("rm -r ~/bin; {script}"));
        let audit = crew.finish();
        assert_eq!(audit["verdict"], verdict, "{}", audit["headline"]);
        assert_has(text(&check(&audit, "verifier")["found"]), said);
    }
}

#[test]
fn work_that_breaks_the_set_up_goes_back() {
    let world = World::with_policy("[worktrees]\nsetup = 'cat tests/there_test.sh'\n");
    stock(&world);
    let mut crew = fixed(&world, "'sh tests/run.sh'");
    crew.sh("rm tests/there_test.sh");
    assert_eq!(check(&crew.finish(), "verifier")["calls_for"], "CORRECTION_REQUIRED");
}

#[test]
fn each_acceptance_line_is_a_row_that_passes_only_if_a_run_proved_it() {
    let world = stocked();
    let mut crew =
        fixed(&world, "'sh tests/run.sh'\nacceptance = ['It sounds friendly', '`sh tests/run.sh` passes']");
    let audit = crew.finish();
    let rows = audit["checks"].as_array().unwrap().iter().filter(|it| it["name"] == "acceptance");
    let rows: Vec<String> =
        rows.map(|it| format!("{} {}", text(&it["status"]), text(&it["reported"]))).collect();
    assert_eq!(rows, ["UNKNOWN It sounds friendly", "PASS `sh tests/run.sh` passes"]);
    assert_eq!(audit["verdict"], "ELIGIBLE");
    assert_has(text(&audit["headline"]), "That leaves 1 acceptance line for you to judge.");
    assert_has(world.text(&["task", "audit", &crew.id]), "\"It sounds friendly\" Judge it from the changes");
}
