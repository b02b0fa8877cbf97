//! What a session alone made, it may discard unasked. Anyone else's work still gets a card.

use serde_json::Value;
use watchbill_core::model::approval::ApprovalState;

use super::at_work;
use crate::world::{World, assert_has, decision, reason};

#[test]
fn a_session_discards_its_own_work_unasked_and_that_can_be_undone() {
    for (work, discard) in [
        ("mkdir try && seq 5 > try/a", "rm -rf try"),
        ("seq 5 >> README.md", "git checkout -- README.md"),
        ("seq 5 >> README.md && git commit -qam One && seq 3 >> README.md", "git reset -q --hard"),
        ("seq 5 > a && git add a && git commit -qm A", "git reset -q --hard HEAD~1"),
        (
            "git switch -qc try && seq 5 > a && git add a && git commit -qm A && git switch -q main",
            "git branch -qD try",
        ),
        ("seq 5 >> README.md && git stash -q", "git stash drop -q"),
        ("echo KEY=1 > .env.test", "rm .env.test"),
    ] {
        let world = World::new();
        let mut agent = world.agent("a");
        for step in work.split(" && ") {
            agent.really(&world, step);
        }
        let before = super::state(&world);
        assert_eq!(agent.really(&world, discard), Value::Null, "{discard}");
        world.in_window(|owner| {
            let inbox = owner.inbox().unwrap();
            let request = inbox.history[0].clone();
            assert_eq!((request.state, inbox.open.len()), (ApprovalState::Excused, 0), "{discard}");
            owner.undo(request.id, request.saved.unwrap().snapshot).unwrap();
        });
        assert_eq!(super::state(&world), before, "{discard}");
    }
}

#[test]
fn work_that_has_anyone_elses_in_it_is_asked_about() {
    for (work, discard) in [
        ("seq 5 >> src/main.rs", "git checkout -- src/main.rs"),
        ("mkdir try && mv notes.txt try/", "rm -rf try"),
        (
            "git switch -qc try && git add notes.txt && git commit -qm Notes notes.txt && git switch -q main",
            "git branch -D try",
        ),
        ("git stash -q && git stash pop -q", "git checkout -- src/main.rs"),
        ("git commit -q --amend -m Reworded -o", "git reset -q --keep HEAD~1 && git reset --hard"),
        ("mkdir try && seq 5 > try/a", "rm -rf try && git push --force"),
    ] {
        let world = World::new();
        let (mut agent, _) = at_work(&world);
        for step in work.split(" && ") {
            agent.really(&world, step);
        }
        assert_eq!(decision(&agent.shell(discard)), "ask", "{discard}");
    }
}

#[test]
fn another_sessions_work_or_the_owners_later_edit_is_asked_about_and_named_first() {
    let world = World::with_policy("[approvals]\nwait_seconds = 0\n");
    let (mut agent, mut other) = (world.agent("a"), world.agent("b"));
    agent.really(&world, "mkdir try && seq 5 | tee try/a try/z");
    agent.stop();
    assert_has(reason(&other.shell("rm -rf try")), "allow this command (deleting files)? ");
    other.stop();
    world.sh("echo mine >> try/z");
    assert_eq!(decision(&agent.shell("rm -rf try")), "ask");
    let loss = world.in_window(|owner| owner.inbox().unwrap().history.remove(0).loss.unwrap());
    assert_eq!(loss.files.iter().map(|it| it.path.as_str()).collect::<Vec<_>>(), ["try/z", "try/a"]);
}

#[test]
fn what_changed_while_two_calls_ran_is_neithers() {
    let world = World::new();
    let (mut agent, mut other) = (world.agent("a"), world.agent("b"));
    other.shell("make");
    agent.really(
        &world,
        "python3 -c 'import os; os.mkdir(\"try\"); print(1, file=open(\"tr\" + chr(121) + \"/a\", \"w\"))'",
    );
    other.stop();
    assert_eq!(decision(&agent.shell("rm -rf try")), "ask");
}

#[test]
fn a_lease_push_over_the_owners_own_commit_passes_and_its_old_tip_is_kept() {
    let world = World::new();
    let old = world.sh("git init -q --bare ../hub && git remote add origin ../hub && git push -qu origin main
        git switch -qc fix && git commit -q --allow-empty -m First && git push -qu origin fix && git rev-parse HEAD");
    world.sh("git commit -q --amend --allow-empty -m Second");
    assert_eq!(world.agent("a").really(&world, "git push -q --force-with-lease"), Value::Null);
    let request = world.in_window(|owner| owner.inbox()).unwrap().history.remove(0);
    assert_eq!(request.state, ApprovalState::Excused);
    world.sh("git reflog expire --expire=now --all && git prune && git -C ../hub prune");
    world.sh(&request.saved.unwrap().commands[0]);
    assert_eq!(world.sh("git -C ../hub rev-parse fix"), old);
}

#[test]
fn a_temporary_repository_is_the_sessions_own_only_if_it_is_newer() {
    let (world, folder) = (World::new(), tempfile::tempdir().unwrap());
    let make = |name| format!("git init -q {0}/{name} && echo x > {0}/{name}/a", folder.path().display());
    let clean = |name| format!("git -C {}/{name} clean -qfd", folder.path().display());
    world.sh(&make("older"));
    let mut agent = world.agent("a");
    // A file's time of birth is coarser than the clock.
    std::thread::sleep(std::time::Duration::from_millis(20));
    agent.really(&world, &make("newer"));
    assert_eq!(agent.really(&world, &clean("newer")), Value::Null);
    assert_eq!(decision(&agent.shell(&clean("older"))), "ask");
}
