//! A rewind among several checkouts, and after their repository has been deleted.

use super::{at_work, newest, rewind};
use crate::world::{World, assert_has, assert_lacks, decision, text};

/// A worktree with a commit, a staged file and an untracked one, and the point that holds them.
fn worktree(world: &mut World, place: &str) -> String {
    world.sh(&format!(
        "git worktree add -q {place} && cd {place} && echo a > a && git add a && git commit -qm A
        echo b > b && git add b && echo c > c"
    ));
    inside(world, place, |world| {
        let mut agent = world.agent(place.rsplit('/').next().unwrap());
        agent.prompt("Go on");
        agent.stop();
        newest(world)
    })
}

fn inside<T>(world: &mut World, place: &str, work: impl FnOnce(&World) -> T) -> T {
    let place = world.repo.join(place).canonicalize().unwrap();
    let main = std::mem::replace(&mut world.repo, place);
    let outcome = work(world);
    world.repo = main;
    outcome
}

#[test]
fn a_point_of_another_checkout_is_refused_unless_that_one_is_gone() {
    let mut world = World::new();
    let (main, other) = (newest(&world), worktree(&mut world, "../two"));
    world.sh("echo later > later");
    let refusal = inside(&mut world, "../two", |world| world.refusal(&["rewind", &main, "--yes"]));
    assert_has(text(&refusal["message"]), "another checkout, ~/code/shop");
    assert_has(text(&world.refusal(&["rewind", &other, "--yes"])["hint"]), "Run this in ~/code/two");
    world.sh("test -e later && rm -rf ../two");
    assert_has(world.text(&["rewind", &other, "--yes"]), "back in ~/code/two");
    assert_eq!(world.sh("git -C ../two status --short"), "A  b\n?? c");
}

#[test]
fn worktrees_are_joined_again_to_a_repository_that_was_made_again() {
    let mut world = World::new();
    let trees = ["../two", ".watchbill/wt/three"].map(|place| (place, worktree(&mut world, place)));
    let (_agent, main) = at_work(&world);
    let look = "git status -sb && git log --format=%H && git rev-parse --git-common-dir";
    let before = trees.clone().map(|(place, _)| inside(&mut world, place, |world| world.sh(look)));
    world.sh("rm -rf .git");
    for (place, point) in &trees {
        let refusal = inside(&mut world, place, |world| world.refusal(&["rewind", point, "--yes"]));
        assert_has(text(&refusal["hint"]), "Rewind there first");
    }
    let said = world.text(&["rewind", &main, "--yes"]);
    for ((place, point), before) in trees.iter().zip(before) {
        assert_has(&said, &format!("run `watchbill rewind {point}` there"));
        inside(&mut world, place, |world| {
            rewind(world, point, &[]);
            assert_eq!(world.sh(look), before);
        });
    }
    // Its own link can go too.
    world.sh("rm ../two/.git");
    rewind(&world, &trees[0].1, &[]);
    assert_eq!(world.sh("git -C ../two status --short"), "A  b\n?? c");
    assert_eq!(world.sh("git worktree prune && git worktree list | grep -c '\\['"), "3");
}

#[test]
fn a_repository_is_made_again_with_its_settings_and_promises_no_branch_that_needs_a_fetch() {
    let world = World::new();
    world.sh("git init -q --bare ../origin && git remote add origin ../origin
        git commit -q --allow-empty -m Pushed && git push -qu origin main
        git config user.email me@example.com && echo private >> .git/info/exclude && echo key > private");
    let (_agent, point) = at_work(&world);
    let look = "git config --local --list | sort && cat .git/info/exclude";
    let (settings, before) = (world.sh(look), super::state(&world));
    world.sh("rm -rf .git");
    assert_has(world.text(&["approvals"]), "Nothing has needed approval");
    for how in ["--dry-run", "--yes", "--dry-run"] {
        let said = world.text(&["rewind", &point, how]);
        assert_lacks(&said, "Sets the branch");
        assert_eq!(said.matches("Run `git fetch`").count(), 1, "{said}");
    }
    assert_eq!(world.sh(look), settings);
    world.sh("git fetch -q");
    assert_has(world.text(&["rewind", &point, "--yes"]), "Sets the branch main");
    assert_eq!(super::state(&world), before);
}

#[test]
fn a_question_in_the_terminal_holds_up_no_rewind_and_a_running_call_does() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    world.sh("echo later > later");
    assert_eq!(decision(&agent.shell("git reset --hard")), "ask");
    assert_eq!(rewind(&world, &point, &[])["deleted"][0], "later");
    agent.shell("make");
    assert_has(text(&world.refusal(&["rewind", &point, "--yes"])["message"]), "is writing");
}
