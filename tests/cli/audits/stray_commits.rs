//! Commits that a worker made where its audit would not look.

use super::{each, faults};
use crate::crew::{Crew, FIX, TASK, check, stocked};
use crate::world::{assert_has, text};

/// The worker's command, and where the audit says that its commit is.
#[rustfmt::skip]
const CASES: &[(&str, &str)] = &[
    ("git -C ../shop commit -q --allow-empty -m Aside", "is on main already, outside this audit: Aside"),
    ("git switch -qc spare && git commit -q --allow-empty -m Aside && git switch -q work", "is on the branch spare, outside this audit"),
    ("git worktree add -q --detach ../spare && git -C ../spare commit -q --allow-empty -m Aside", "code/spare, outside this audit"),
    ("git commit -q --allow-empty -m Early && git -C ../shop merge -q work", "is on main already: Early"),
];

#[test]
fn a_commit_made_elsewhere_is_put_to_the_owner() {
    each(
        CASES,
        |case| case.0,
        |(command, said)| {
            let world = stocked();
            let mut crew = Crew::at_work(&world, "work", TASK);
            crew.worker.really(&world, command);
            crew.sh(FIX);
            let audit = crew.finish();
            assert_eq!(
                (faults(&audit), text(&audit["verdict"])),
                (vec!["effects".into()], "OWNER_DECISION_REQUIRED".into())
            );
            assert_has(text(&check(&audit, "effects")["found"]), said);
        },
    );
}

#[test]
fn a_commit_is_found_when_head_leaves_and_comes_back_within_a_second() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    let stopped_clock = "export GIT_COMMITTER_DATE='1700000000 +0000'";
    crew.sh(&format!("{stopped_clock}; git switch -qc spare && git switch -q work"));
    let aside = "git switch -q spare && git commit -q --allow-empty -m Aside && git switch -q work";
    crew.worker.really(&world, &format!("{stopped_clock}; {aside}"));
    crew.sh(FIX);
    assert_has(text(&check(&crew.finish(), "effects")["found"]), "is on the branch spare");
}

#[test]
fn amended_commits_others_commits_and_later_ones_are_no_finding() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    crew.sh(FIX);
    crew.worker.really(&world, "git commit -qam First");
    crew.worker.really(&world, "git commit -q --amend -m Second");
    crew.receiver.really(&world, "git commit -q --allow-empty -m Theirs");
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    crew.worker.prompt("Now something else");
    crew.worker.really(&world, "git -C ../shop commit -q --allow-empty -m Later");
    assert_eq!(check(&crew.audit(), "effects")["status"], "PASS");
}

#[test]
fn a_worker_in_the_targets_own_checkout_may_commit_there() {
    let world = stocked();
    let mut crew = Crew::in_checkout(&world, "work", TASK, world.repo.clone());
    world.sh("git switch -qc earlier; git commit -q --allow-empty -m Owners; git switch -q main");
    crew.begin();
    crew.sh(FIX);
    crew.worker.really(&world, "git commit -qam Greet");
    assert_eq!(faults(&crew.finish()), [""; 0]);
}
