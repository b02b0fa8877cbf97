//! Repositories with submodules, encrypted files, a sparse checkout or another repository inside.

use std::env;

use serde_json::json;
use watchbill_core::model::task::Landing;
use watchbill_estate::{projects::project, sys::window::Window, work::task};

use super::{add, at_work, remove};
use crate::crew::{FIX, TASK, check, stock, stocked};
use crate::world::{World, assert_has, in_sealed_home, text, wait_for};

/// `vendor/lib` holds `deep`. Both remotes are then taken away.
const LIBRARIES: &str = "set -e; git() { command git -c protocol.file.allow=always \"$@\"; }
for name in deep lib; do git init -q ../$name; echo $name > ../$name/a; git -C ../$name add a; git -C ../$name commit -qm One; done
(cd ../lib; git submodule -q add ../deep deep; git commit -qm Deep)
git submodule -q add ../lib vendor/lib; git submodule -q update --init --recursive; git commit -qm Library
mkdir ../away; mv ../lib ../deep ../away";

fn task_that_also(test: &str) -> String {
    TASK.replace("sh tests/run.sh", &format!("sh tests/run.sh && {test}")).replace("\"src/**\"", "\"**\"")
}

/// From making the worktree, through an audit and a merge with a target that has moved, to removing it and bringing it
/// back. Gives the paths that the merge changed.
fn carry_through(world: &World, task: &str, work: &str) -> String {
    for tool in ["git-crypt", "sed", "basename", "uname"] {
        world.sh(&format!("ln -s \"$(command -v {tool})\" '{}'", env::var("PATH").unwrap()));
    }
    let mut crew = at_work(world, task);
    crew.sh(&format!("{FIX}\n{work}"));
    let audit = crew.finish();
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit:#}");

    let before = world.sh("echo more >> README.md && git commit -qam More && git rev-parse HEAD");
    let (estate, window) = (world.estate(), Window::open(&world.layout()).unwrap());
    let project = project::projects(&estate).unwrap().remove(0).id;
    task::accept_task(&estate, &window, &project, &crew.id, None).unwrap();
    task::integrate_task(&estate, &window, &project, &crew.id, Landing::Merge).unwrap();
    drop(window);
    let landing = wait_for("the merge", || {
        Some(crew.show()["task"]["integration"].take())
            .filter(|it| it["state"] == "DONE" || it["state"] == "FAILED")
    });
    assert_eq!(landing["state"], "DONE", "{landing}");

    let (checkout, look) = (
        crew.checkout.clone(),
        format!("cd '{}' && cat src/greet.sh && git status -s src", crew.checkout.display()),
    );
    let left = world.sh(&look);
    drop(crew);
    let saved = remove(world, &checkout).unwrap().saved.unwrap();
    assert!(!checkout.exists());
    world.json(&["rewind", &saved.to_string(), "--yes"]);
    assert_eq!(world.sh(&look), left);
    world.sh(&format!("git diff --name-only {before} main"))
}

#[test]
fn nested_submodules_come_from_the_local_copy_while_their_remotes_are_away() {
    in_sealed_home("nested_submodules_come_from", |world| {
        stock(world);
        world.sh(LIBRARIES);
        let has_both = "grep -q lib vendor/lib/a && grep -q deep vendor/lib/deep/a";
        let work = format!("{has_both}\ntest $(git -C vendor/lib remote get-url origin) = ~/code/lib");
        assert_eq!(carry_through(world, &task_that_also(has_both), &work), "src/greet.sh");
    });
}

#[test]
fn work_left_in_a_submodule_or_a_nested_repository_is_a_finding() {
    for (work, finding) in [
        ("echo two >> vendor/lib/a", "In vendor/lib, uncommitted work was left in the submodule: a"),
        ("touch vendor/lib/deep/new", "In vendor/lib/deep, uncommitted work"),
        ("git -C vendor/lib commit -q --allow-empty -m Mine", "that only this worktree has"),
        (
            "cd vendor/lib/deep; git switch -qc side; git commit -q --allow-empty -m Mine; git switch -q --detach HEAD~",
            "In vendor/lib/deep, the submodule has a commit",
        ),
        ("git init -q src/tool; touch src/tool/main.c", "In src/tool, there is a repository of its own"),
    ] {
        let world = stocked();
        world.sh(LIBRARIES);
        let mut crew = at_work(&world, &task_that_also("true"));
        crew.sh(&format!("{FIX}\n{work}"));
        let audit = crew.finish();
        assert_eq!(audit["verdict"], "CORRECTION_REQUIRED", "{work}: {audit:#}");
        assert_has(text(&check(&audit, "checkout")["found"]), finding);
    }
}

#[test]
fn a_submodule_may_move_to_a_commit_that_its_remote_has() {
    let world = stocked();
    world.sh(LIBRARIES);
    world.sh("mv ../away/lib ..; cd ../lib; echo newer > a; git commit -qam Two");
    let mut crew = at_work(&world, &task_that_also("grep -q newer vendor/lib/a"));
    crew.sh(&format!("{FIX}\ncd vendor/lib; git fetch -q; git checkout -q $(git -C ~/code/lib rev-parse HEAD); mv ~/code/lib ~/code/away"));
    let audit = crew.finish();
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit:#}");
}

#[test]
fn a_submodules_commit_that_cannot_be_had_is_named_with_the_fix() {
    let world = stocked();
    world.sh(LIBRARIES);
    world.sh("git update-index --cacheinfo 160000,$(git rev-parse HEAD),vendor/lib && git commit -qm Astray");
    let refusal = add(&world, "login").unwrap_err();
    assert_has(refusal.message, "No copy of the submodule vendor/lib");
    assert_eq!((world.list("worktrees").len(), world.sh("git branch --list login")), (1, String::new()));
}

#[test]
fn encrypted_files_are_readable_in_every_checkout_and_stay_encrypted_in_commits() {
    in_sealed_home("encrypted_files_are_readable", |world| {
        stock(world);
        world.sh("git-crypt init && echo '*.vault filter=git-crypt diff=git-crypt' > .gitattributes \
             && echo plain > src/a.vault && git add -A && git commit -qm Vault");
        let task = task_that_also("grep -q plain src/a.vault && grep -q newer src/b.vault");
        let changed = carry_through(world, &task, "grep -q plain src/a.vault; echo newer > src/b.vault");
        assert_eq!(changed, "src/b.vault\nsrc/greet.sh");
        assert_eq!(world.sh("git cat-file blob main:src/b.vault | head -c 9 | tail -c 8"), "GITCRYPT");
        assert_eq!(world.read("src/b.vault"), "newer\n");
    });
}

#[test]
fn a_sparse_checkout_is_inherited_by_a_worktree_and_audited_whole() {
    in_sealed_home("a_sparse_checkout_is_inherited", |world| {
        world.write("web/page", "page\n");
        stock(world);
        world.sh("git sparse-checkout set --sparse-index src tests docs");
        let task = task_that_also("test -e web/page && test -e notes/new");
        let changed = carry_through(world, &task, "test ! -e web; mkdir notes; echo new > notes/new");
        assert_eq!(changed, "notes/new\nsrc/greet.sh");
        assert!(!world.repo.join("web").exists());
    });
}

#[test]
fn an_empty_repository_inside_a_checkout_is_in_nobodys_way() {
    in_sealed_home("an_empty_repository_inside", |world| {
        stock(world);
        world.sh("git init -q spare");
        assert_eq!(carry_through(world, TASK, "git init -q src/spare"), "src/greet.sh");
    });
}

#[test]
fn a_moved_project_keeps_its_worktrees_with_their_submodules_keys_and_set_up() {
    let mut world = World::with_policy("[worktrees]\nsetup = 'touch uv.lock'\n");
    world.sh(LIBRARIES);
    world.sh("git-crypt init && echo 'vault filter=git-crypt' > .gitattributes && echo plain > vault && git add -A && git commit -qm Vault");
    let path = add(&world, "t-7").unwrap();
    world.sh("git branch -m t-7 renamed && mkdir ~/far && mv ../shop ~/far/store");
    world.repo = world.home.join("far/store");
    world.json(&["init"]);
    assert_eq!(
        world.sh(&format!(
            "cd '{}' && touch vault && git status -s && cat vault vendor/lib/deep/a",
            path.display()
        )),
        "plain\ndeep"
    );
    assert_eq!(world.list("worktrees")[1]["path"], json!(path));
}
