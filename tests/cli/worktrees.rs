//! Making a worktree ready for work, and removing one without losing any.

mod commands;
mod repositories;
mod set_up;

use std::{env, fs, path::PathBuf};

use watchbill_core::{Code, Result};
use watchbill_estate::projects::project;
use watchbill_estate::work::worktree::{self, Removal};

use crate::crew::Crew;
use crate::leases::writer;
use crate::world::{World, assert_has};

/// `../NAME` leads to it from the main checkout.
fn add(world: &World, name: &str) -> Result<PathBuf> {
    let estate = world.estate();
    let path = worktree::add_worktree(&estate, &project::projects(&estate)?[0], name, &world.repo)?;
    std::os::unix::fs::symlink(&path, world.repo.with_file_name(name)).unwrap();
    Ok(path)
}

/// A worker with the task, in a worktree that Watchbill made.
fn at_work<'a>(world: &'a World, task: &str) -> Crew<'a> {
    let mut crew = Crew::in_checkout(world, "work", task, add(world, "work").unwrap());
    crew.begin();
    crew
}

fn remove(world: &World, path: &std::path::Path) -> Result<Removal> {
    world.in_window(|it| it.remove_worktree(it.projects()?.remove(0).id, path.to_owned()))
}

#[test]
fn a_new_worktree_gets_the_listed_ignored_files_and_then_its_set_up() {
    for list in [".env\nkeys/\nloose\n", "\u{feff}.env\r\nkeys/\r\nloose\r\n"] {
        let world = World::with_policy("[worktrees]\nsetup = \"cat .env keys/dev > ready\"\n");
        world.write(".worktreeinclude", list);
        world.sh("printf '.env\nkeys/\ncache\nready\n' > .gitignore && git add -A && git commit -qm Ignore");
        world.sh("mkdir keys && echo one > .env && echo two > keys/dev && touch cache loose");
        let path = add(&world, "login").unwrap();
        assert_eq!(world.read(path.join("ready")), "one\ntwo\n");
        assert!(!path.join("cache").exists() && !path.join("loose").exists());
        assert_eq!(world.sh("git -C ../login branch --show-current"), "login");
        assert_eq!(world.sh("git status --porcelain"), "?? loose");
    }
}

#[test]
fn a_failed_set_up_says_why_and_leaves_nothing_behind() {
    let world =
        World::with_policy("[worktrees]\nsetup = \"touch half; echo no $((1+1)) left >&2; exit 3\"\n");
    assert_has(add(&world, "login").unwrap_err().message, "no 2 left");
    assert_eq!(world.list("worktrees").len(), 1);
    assert_eq!(world.sh("git branch --list login"), "");
}

#[test]
fn a_bad_or_taken_name_and_a_repository_with_no_commit_are_refused() {
    let world = World::new();
    for name in ["", "../out", "-f", "a b", "$(touch x)"] {
        assert_eq!(add(&world, name).unwrap_err().code, Code::Invalid, "{name}");
    }
    assert_eq!(add(&world, "main").unwrap_err().code, Code::Refused);
    let empty = World::bare("empty");
    empty.json(&["init"]);
    assert_eq!(add(&empty, "login").unwrap_err().code, Code::Unsupported);
}

#[test]
fn removal_saves_every_kind_of_uncommitted_work() {
    let world = World::new();
    world.sh("printf '.env\nnode_modules/\ntarget/\n' > .gitignore && touch staged hidden && git add -A && git commit -qm More");
    let path = add(&world, "login").unwrap();
    world.sh("cd ../login && echo changed > README.md && echo secret > .env \
         && echo only-staged > staged && git add staged && : > staged \
         && git update-index --assume-unchanged hidden && echo quiet > hidden \
         && mkdir new node_modules && echo fresh > 'new/-a b' && echo 1 > node_modules/big && touch package.json \
         && mkdir -p src/target && echo aim > src/target/aim.py");
    let saved = remove(&world, &path).unwrap().saved.unwrap();
    assert!(!path.exists());
    assert_has(
        world.column("ledger", "text").concat(),
        &format!("`watchbill rewind {saved}` brings it back"),
    );
    let main =
        world.sh("git commit -q --allow-empty -m Later && git gc -q --prune=now && git rev-parse main");
    world.json(&["rewind", &saved.to_string(), "--yes"]);
    assert_eq!(
        world.sh("cd ../login && cat README.md .env hidden new/* src/target/* staged && git show :staged && test ! -e node_modules"),
        "changed\nsecret\nquiet\nfresh\naim\nonly-staged"
    );
    assert_eq!(
        world.sh("git -C ../login branch --show-current && git rev-parse main"),
        format!("login\n{main}")
    );
}

#[test]
fn a_worktree_with_a_file_that_cannot_be_saved_is_not_removed() {
    let world = World::with_policy("[undo]\nmax_megabytes = 1\n");
    let path = add(&world, "login").unwrap();
    world.sh("head -c 1000001 /dev/zero > ../login/film");
    assert_has(remove(&world, &path).unwrap_err().message, "film can't be saved");
    assert!(path.join("film").exists());
}

#[test]
fn removal_keeps_commits_on_a_branch_even_if_detached_or_the_folder_is_gone() {
    for (before, after) in
        [("", ""), ("git switch -q --detach;", ""), ("git switch -q --detach;", "rm -r $(pwd -P)")]
    {
        let world = World::new();
        let path = add(&world, "login").unwrap();
        world.sh(&format!("cd ../login || exit; {before} git commit -q --allow-empty -m Precious; {after}"));
        let Removal { branch, saved } = remove(&world, &path).unwrap();
        assert_eq!(world.sh(&format!("git log -1 --format=%s {}", branch.unwrap())), "Precious");
        assert_eq!((saved.is_some(), world.list("worktrees").len()), (after.is_empty(), 1));
    }
}

#[test]
fn removal_is_refused_for_the_main_checkout_and_while_a_worktree_is_in_use() {
    let world = World::new();
    let path = add(&world, "login").unwrap();
    let refusal = |path| remove(&world, path).unwrap_err().message;
    assert_has(refusal(&world.repo), "not a linked worktree");
    let mut visitor = writer(&world, "a", "../login/a.txt");
    assert_has(refusal(&path), "MAIN is in this worktree");
    visitor.cwd = path.clone();
    visitor.stop();
    assert_has(refusal(&path), "MAIN is in this worktree");
    drop(visitor);
    world.sh("git worktree add -q ../login/inner");
    assert_has(refusal(&path), "inner is in this worktree");
    remove(&world, &path.join("inner")).unwrap();
    remove(&world, &path).unwrap();
}

#[test]
fn submodules_are_checked_out_and_the_work_in_them_is_saved() {
    let world = World::new();
    // Git clones a local submodule only if the user's own settings allow it, so this runs again in such a home.
    world.sh("git config --global protocol.file.allow always");
    if env::var_os("IN_SEALED_HOME").is_none() {
        let mut again = world.command(env::current_exe().unwrap().to_str().unwrap());
        let output = again.arg("submodules_are_checked_out").env("IN_SEALED_HOME", "1").output().unwrap();
        return assert_has(String::from_utf8_lossy(&output.stdout), "ok. 1 passed");
    }
    world.sh("git clone -q . ../library && git submodule -q add \"$HOME/code/library\" lib && git commit -qm Library");
    let path = add(&world, "login").unwrap();
    assert_eq!(fs::read_to_string(path.join("lib/README.md")).unwrap(), "shop\n");
    world.sh("cd ../login/lib && git commit -q --allow-empty -m Precious && echo loose > notes");
    let saved = remove(&world, &path).unwrap().saved.unwrap();
    let rewind = |world: &World| world.json(&["rewind", &saved.to_string(), "--yes"]);
    assert_has(rewind(&world)["skipped"].to_string(), "Run `git fetch`, then rewind again");
    assert_eq!(world.sh("cd ../login/lib && cat notes && git fetch -q"), "loose");
    let mut world = world;
    world.repo = path;
    assert_eq!(rewind(&world)["skipped"], serde_json::json!([]));
    assert_eq!(world.sh("cd lib && git log -1 --format=%s && git status --short"), "Precious\n?? notes");
}
