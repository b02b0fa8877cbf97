//! A worker's lease and scope, at the write gate and through a rotation.

use serde_json::{Value, json};
use watchbill_core::model::handoff::Heir;
use watchbill_estate::work::{handoff, worktree};
use watchbill_estate::{projects::project, sys::window::Window};

use super::{lease, refused_to_worker, state};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::handoffs::draft;
use crate::leases::{assert_refused, in_lane, write_call};
use crate::world::{Agent, World, assert_has, assert_lacks, context};

#[test]
fn a_write_outside_the_scope_is_refused_however_its_path_is_spelled() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", &format!("{TASK}evidence_path = \"proof/run.log\""));
    crew.sh("ln -s ../docs src/up; ln -s ../README.md src/read; ln -s ../new.md src/new; ln -s ~ src/home");
    crew.sh("ln -s new src/chain; ln -s round src/round");
    for path in [
        "README.md",
        "docs/greeting.md",
        "src/../README.md",
        "src/none/../../README.md",
        "../shop/src/greet.sh",
        "src/up/other.md",
        "src/up/../README.md",
        "src/read",
        "src/new",
        "src/chain",
        "src/home/notes.txt",
    ] {
        assert_refused(crew.worker.edit(path, "stray"), "outside the scope of T-1");
        assert_refused(crew.worker.shell(&format!("echo stray > {path}")), "outside the scope of T-1");
    }
    for command in ["mv README.md src/a.md", "cd src && rm ../README.md", "git -C ../shop commit -am Mine"] {
        assert_refused(crew.worker.shell(command), "outside the scope of T-1");
    }
    let by_lane = in_lane(write_call(&crew.worker, "README.md"));
    assert_refused(crew.worker.hook("PreToolUse", by_lane), "outside the scope of T-1");

    for path in ["src/deep/new.sh", "docs/../src/greet.sh", "proof/run.log"] {
        assert_eq!(crew.worker.edit(path, "fine"), Value::Null, "{path}");
    }
    for command in
        ["cat README.md", "ls > /tmp/listing", "ls 2> /dev/null", "rm src/round", "git commit -am Mine"]
    {
        assert_eq!(crew.worker.shell(command), Value::Null, "{command}");
    }
}

#[test]
fn what_git_ignores_is_never_out_of_scope() {
    let world = stocked();
    world.write(".gitignore", "*.log\nbuild/\n.claude/\n");
    world.sh("echo kept > kept.log && git add -f .gitignore kept.log && git commit -qm Ignore");
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.sh("mkdir .cache && echo '*' > .cache/.gitignore && git worktree add -q .claude/worktrees/other");
    for path in ["run.log", "docs/deep/run.log", "build/out/app", ".cache/new", "docs/__pycache__/a.pyc"] {
        assert_eq!(crew.worker.edit(path, "fine"), Value::Null, "{path}");
    }
    for command in ["ls > other.log", "mkdir docs/build", "rm run.log"] {
        assert_eq!(crew.worker.shell(command), Value::Null, "{command}");
    }
    for path in ["kept.log", "../shop/run.log", ".claude/worktrees/other/README.md", "builder"] {
        assert_refused(crew.worker.edit(path, "stray"), "outside the scope of T-1");
    }
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
}

#[test]
fn the_widest_scope_holds_neither_a_frozen_input_nor_another_worktree() {
    let world = stocked();
    let mut crew = Crew::in_checkout(&world, "a", &TASK.replace("src/**", "**"), world.repo.clone());
    crew.begin();
    let estate = world.estate();
    let other =
        worktree::add_worktree(&estate, &project::projects(&estate).unwrap()[0], "other", &world.repo);
    let other = other.unwrap().join("README.md");
    world.sh("git worktree add -q .watchbill/wt/older");
    for path in
        ["docs/greeting.md", other.to_str().unwrap(), ".watchbill/wt/older/README.md", ".git/info/exclude"]
    {
        assert_refused(crew.worker.edit(path, "stray"), "frozen, or outside the scope");
    }
    assert_eq!(crew.worker.edit("README.md", "fine"), Value::Null);
}

#[test]
fn a_workers_lease_outlasts_its_turns_and_ends_with_its_report() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.worker.stop();
    assert_refused(crew.receiver.edit("../a/src/greet.sh", "mine"), "is writing");
    assert_eq!(crew.show()["next"]["action"], "prompt");
    crew.worker.prompt("Go on");
    crew.claim_success();
    assert_eq!(lease(&crew)["state"], "RELEASED");
    assert_refused(crew.worker.edit("src/greet.sh", "late"), "you can change nothing more");
}

/// Returns what the heir is told once it has taken over.
fn rotate(world: &World, source: &str, heir: &mut Agent) -> String {
    let (draft, picked) = (draft(world, source), Heir::Session { id: heir.thread.clone() });
    let window = Window::open(&world.layout()).unwrap();
    let handoff =
        handoff::approve_rotation(&world.estate(), &window, &draft.id, &draft.snapshot.digest, &picked)
            .unwrap();
    heir.prompt("Take over");
    let ack = ["handoff", "ack", handoff.id.as_str(), "--digest", handoff.snapshot.digest.as_str()];
    assert_eq!(heir.json(&ack)["state"], "COMPLETE");
    context(&heir.look())
}

#[test]
fn a_rotation_carries_a_task_its_scope_and_its_receiver_over() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.worker.edit("src/half.sh", "true\n");
    let (mut heir, mut listener) = (world.process("heir"), world.agent("listener"));
    heir.cwd.clone_from(&crew.checkout);
    heir.start("startup");
    let told = rotate(&world, "a", &mut heir);
    assert_has(&told, "claimed already");
    assert_has(&told, "\nTitle: Greet politely");
    rotate(&world, "a-receiver", &mut listener);
    refused_to_worker(
        &mut crew,
        &["task", "report", "T-1", "--result", "FAILED", "--summary", "No"],
        "passed to a successor",
    );
    assert_refused(crew.worker.edit("src/greet.sh", "late"), "passed to a successor");

    crew.worker = heir;
    assert_eq!((state(&crew), lease(&crew)["epoch"].take()), ("RUNNING".into(), json!(2)));
    assert_refused(crew.worker.edit("README.md", "stray"), "outside the scope of T-1");
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    assert_has(listener.prompt("News?"), "gives ELIGIBLE");
    assert_lacks(crew.receiver.prompt("News?"), "gives ELIGIBLE");
}
