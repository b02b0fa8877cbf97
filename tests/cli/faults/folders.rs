//! A project that is moved, copied or deleted, and a worktree that is removed by hand.

use serde_json::{Value, json};
use watchbill_estate::{admin::connect, projects::project, sys::faults};

use super::{PUSH, assert_guards};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::leases::{assert_refused, holders, writer};
use crate::world::{World, assert_has, program, text};

fn rename(world: &mut World, name: &str) {
    world.sh(&format!("mv ../shop ../{name}"));
    world.repo.set_file_name(name);
}

#[test]
fn a_moved_project_is_still_guarded_and_keeps_its_records_and_its_lease() {
    let mut world = World::new();
    let mut holder = writer(&world, "a", "a.txt");
    world.json(&["log", "before"]);
    rename(&mut world, "store");

    let mut newcomer = world.agent("b");
    assert_has(&newcomer.opening, "before");
    assert_refused(newcomer.edit("a.txt", "b"), "is writing in");
    assert_eq!(holders(&world), ["a"]);
    assert_eq!(world.session("a")["checkout"], json!(world.repo));
    holder.cwd.clone_from(&world.repo);
    holder.stop();
    assert_guards(&mut newcomer, "ask");
    world.json(&["log", "after"]);
    assert_has(world.read(".watchbill/COORD.md"), "after");
    assert_eq!(project::projects(&world.estate()).unwrap().len(), 1);
}

#[test]
fn the_worktrees_of_a_moved_project_work_again_after_init() {
    let mut world = World::new();
    world.sh("git worktree add -q .watchbill/wt/inside && git worktree add -q ../outside");
    world.json(&["log", "before"]);
    rename(&mut world, "store");
    world.json(&["init"]);
    for worktree in [".watchbill/wt/inside", "../outside"] {
        assert_has(world.sh(&format!("cd {worktree} && git status -s && '{}' ledger", program())), "before");
    }
}

#[test]
fn a_copy_of_a_project_is_not_taken_for_it() {
    let mut world = World::new();
    world.json(&["log", "before"]);
    world.sh("cp -a ../shop ../copy");
    world.repo.set_file_name("copy");
    assert_eq!(world.refusal(&["ledger"])["code"], "not_a_project");
    world.json(&["init"]);
    assert!(world.list("ledger").is_empty());
    world.repo.set_file_name("shop");
    assert_eq!(world.column("ledger", "text"), ["before"]);
}

#[test]
fn a_deleted_project_stays_deleted_and_troubles_no_other() {
    let mut world = stocked();
    world.sh(&format!("mkdir ../bank && cd ../bank && git init -q && '{}' init", program()));
    let Crew { worker, mut receiver, .. } = Crew::at_work(&world, "work", TASK);
    // The scripted agents' own processes stand in the folder, as a harness's does.
    world.sh("rm -rf ../work ../shop");
    drop(worker);
    assert_eq!(receiver.shell("ls"), Value::Null);
    assert_ne!(receiver.shell(PUSH), Value::Null);
    receiver.compact();
    receiver.stop();
    receiver.hook("SessionEnd", json!({}));
    assert!(!world.repo.exists());

    world.repo.set_file_name("bank");
    assert_guards(&mut world.agent("c"), "ask");
    assert_eq!(world.json(&["status"])["sessions"], json!([]));
    assert_has(String::from_utf8_lossy(&world.run(&["doctor"]).stdout), "shop is gone");
}

#[test]
fn a_worktree_removed_by_hand_blocks_only_its_own_task() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    crew.sh(FIX);
    world.sh("rm -rf ../work");
    assert_eq!(crew.worker.shell("ls"), Value::Null);
    assert_ne!(crew.worker.shell(PUSH), Value::Null);
    assert_has(text(&crew.report("FINISHED")["error"]["message"]), "code/work");
    crew.worker.stop();
    assert_guards(&mut crew.receiver, "ask");
    assert_eq!(world.list("worktrees")[1]["uncommitted"]["state"], "UNKNOWN");

    crew.worker = world.process("gone");
    assert_has(world.json(&["recover"])["recovered"].to_string(), "Its checkout is gone");
    assert_eq!(crew.show()["state"], "BLOCKED");
    assert!(!crew.checkout.exists());
}

#[test]
fn an_audit_of_a_worktree_removed_by_hand_is_not_eligible_and_its_commit_is_kept() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    crew.sh(FIX);
    crew.claim_success();
    world.sh("rm -rf ../work && git worktree prune");
    crew.worker.stop();
    assert_eq!(crew.verdict()["verdict"], "STOP");
    let commit = text(&crew.verdict()["commit"]);
    assert_eq!(world.sh(&format!("git gc -q --prune=now && git show {commit}:src/greet.sh")), "echo hello");
}

/// Connected from `first`, with `spare` and `trunk` beside it. The last is on the repository's own branch.
fn bare_repository() -> World {
    let mut world = World::bare("seed");
    world.sh("git commit -q --allow-empty -m Open && git clone -q --bare . ../shop.git && cd ../shop.git &&
              git worktree add -q ../first && git worktree add -q ../spare && git worktree add -q ../trunk main");
    world.repo.set_file_name("first");
    world.write(
        ".watchbill/policy.toml",
        "[[rules]]\nprogram = \"make\"\nverdict = \"deny\"\nreason = \"No.\"\n",
    );
    world.json(&["init", "--trust-policy"]);
    world.json(&["log", "before"]);
    world
}

#[test]
fn a_bare_repositorys_project_outlives_each_worktree_that_stands_in_for_it() {
    let mut world = bare_repository();
    world.sh("cd ../shop.git && git worktree remove --force ../first");
    world.repo.set_file_name("spare");
    assert_eq!(crate::world::decision(&world.agent("a").shell("make")), "deny");
    world.json(&["log", "after"]);
    assert_has(world.read("../trunk/.watchbill/COORD.md"), "before");
    assert_eq!(world.list("worktrees").len(), 2);
    assert!(world.list("approvals").is_empty());

    world.sh("rm -rf ../trunk");
    world.json(&["log", "last"]);
    assert_has(world.read(".watchbill/COORD.md"), "last");
    assert_eq!(project::projects(&world.estate()).unwrap()[0].root, world.repo);
    assert!(faults::recent(&world.layout()).is_empty());
}

#[test]
fn repair_mends_the_hooks_and_the_other_projects_when_a_folder_is_gone() {
    crate::world::in_sealed_home("repair_mends_the_hooks", |world| {
        world.sh(&format!("git init -q ../bank && cd ../bank && '{0}' init && '{0}' log kept", program()));
        std::fs::remove_dir_all(&world.repo).unwrap();
        let (hooks, copy) =
            (world.home.join(".claude/settings.json"), world.home.join("code/bank/.watchbill/COORD.md"));
        [&hooks, &copy].into_iter().for_each(|file| std::fs::remove_file(file).unwrap());
        connect::repair(&world.estate()).unwrap();
        assert_has(world.read(hooks), "hook claude");
        assert_has(world.read(copy), "kept");
        assert!(!world.repo.exists());
    });
}
