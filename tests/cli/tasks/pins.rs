//! A pinned report outlives `git gc`, and no push can publish it.

use crate::crew::{Crew, FIX, TASK, stocked};
use crate::world::{World, assert_lacks, text};

/// Rewrites `main` as well, so that nothing else keeps the pin's history.
fn assert_private_and_kept(world: &World, commit: &str) {
    world.sh("git init -q --bare ~/mirror && git push -q --mirror ~/mirror");
    assert_lacks(world.sh("git -C ~/mirror cat-file --batch-check --batch-all-objects"), commit);
    assert_lacks(world.sh("git rev-list --all"), commit);
    world.sh("git update-ref refs/heads/main $(git commit-tree -m Again $(git mktree </dev/null)) && git read-tree main
        git reflog expire --expire=now --all && git gc -q --aggressive --prune=now && git fsck");
    assert_eq!(
        world.sh(&format!("git rev-list --objects --quiet {commit} && git show {commit}:draft")),
        "private"
    );
}

#[test]
fn a_workers_uncommitted_files_survive_gc_and_are_not_mirrored() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "work", TASK);
    crew.sh(&format!("{FIX}; git commit -qam Fix; echo private > draft"));
    let commit = text(&crew.report("BLOCKED")["commit"]);
    world.sh("git worktree remove --force ../work && git branch -D work");
    assert_private_and_kept(&world, &commit);
}

#[test]
fn the_refs_that_format_5_left_go_and_their_work_stays() {
    for then in ["true", "git pack-refs --all"] {
        let world = stocked();
        let pins = world.sh(&format!(
            "export GIT_INDEX_FILE=~/index && echo private > draft && git add -A && rm draft
             for attempt in 1 2; do
               git update-ref refs/watchbill/T-1/$attempt $(git commit-tree -p HEAD -m $attempt $(git write-tree))
             done && {then} && git rev-parse refs/watchbill/T-1/1 refs/watchbill/T-1/2"
        ));
        world.list("sessions");
        assert_eq!(world.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main");
        pins.lines().for_each(|commit| assert_private_and_kept(&world, commit));
    }
}
