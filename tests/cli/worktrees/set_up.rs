//! Every worktree is set up once, wherever it came from, and what that leaves is nobody's work.

use std::path::{Path, PathBuf};
use std::{env, fs, os::unix::process::CommandExt, process::Stdio};

use serde_json::Value;
use watchbill_estate::{projects::project, work::worktree};

use super::{add, at_work, remove};
use crate::crew::{FIX, TASK, stock};
use crate::world::{Agent, World, assert_has, assert_lacks, context, text, wait_for};

/// The set-up counts its runs in `~/runs`, and waits for `~/go`.
fn waiting_world(rest: &str) -> World {
    let world = World::new();
    let home = world.home.display();
    let setup = format!("echo run >> {home}/runs; until test -e {home}/go; do sleep 0.02; done; {rest}");
    world.write(
        ".watchbill/policy.toml",
        &format!("[worktrees]\nsetup = '{setup}'\n[[checks]]\nname = 'tests'\nrun = 'test -e .venv'\n"),
    );
    world.json(&["init", "--trust-policy"]);
    world
}

fn runs(world: &World) -> usize {
    fs::read_to_string(world.home.join("runs")).unwrap_or_default().lines().count()
}

fn agent_in(world: &World, thread: &str, folder: &str) -> Agent {
    let mut agent = world.process(thread);
    agent.cwd = world.repo.join(folder);
    agent.start("startup");
    agent
}

#[test]
fn what_a_set_up_makes_is_never_the_workers_change_even_if_git_does_not_ignore_it() {
    let world = World::with_policy(
        "[worktrees]\nsetup = '''mkdir -p .venv node_modules/a src/shop.egg-info made
        touch .venv/pyvenv.cfg node_modules/a/b src/shop.egg-info/PKG-INFO uv.lock 'made/[a] b'
        echo newer >> package-lock.json'''\n",
    );
    world.sh("echo {} | tee package.json > package-lock.json");
    stock(&world);
    let mut crew = at_work(&world, &TASK.replace("\"tests/**\"", "\"made/**\""));
    crew.sh(&format!(
        "{FIX}; touch .venv/more made/mine; echo again > uv.lock; git add -A; git commit -qm Work"
    ));
    assert_eq!(crew.sh("git show --name-only --format="), "made/mine\npackage-lock.json\nsrc/greet.sh");
    let audit = crew.finish();
    assert_eq!(audit["verdict"], "ELIGIBLE", "{audit:#}");
    assert_eq!(
        world.sh(&format!("git diff --name-only main {}", text(&audit["commit"]))),
        "made/mine\nsrc/greet.sh"
    );

    assert_eq!(world.sh("touch uv.lock && git status -s"), "?? uv.lock");
    let checkout = crew.checkout.clone();
    drop(crew);
    remove(&world, &checkout).unwrap();
    assert_lacks(world.read(".git/config"), "watchbill");
}

#[test]
fn a_workers_own_change_to_a_file_that_the_set_up_rewrote_is_its_work() {
    let world = World::with_policy("[worktrees]\nsetup = 'echo newer >> README.md'\n");
    stock(&world);
    let mut crew = at_work(&world, TASK);
    crew.sh(&format!("{FIX}; echo mine >> README.md; mkdir docs/__pycache__; touch docs/__pycache__/a.pyc"));
    let headline = text(&crew.finish()["headline"]);
    assert_has(&headline, "README.md");
    assert_lacks(&headline, "more");
}

#[test]
fn a_harnesss_own_worktree_is_set_up_once_and_no_hook_waits_for_it() {
    let world = waiting_world("mkdir .venv; touch .venv/pyvenv.cfg uv.lock");
    world.sh("git worktree add -q .claude/worktrees/login");
    let mut agent = world.agent("a");
    agent.prompt("Work in a worktree");
    agent.cwd = world.repo.join(".claude/worktrees/login");
    wait_for("word of the set-up", || context(&agent.look()).contains("are being installed").then_some(()));
    let _second = agent_in(&world, "b", ".claude/worktrees/login");
    assert_eq!(agent.edit("mine.py", "mine"), Value::Null);
    assert_eq!(agent.stop(), Value::Null);
    assert_eq!(world.session("a")["gate"]["state"], "UNKNOWN");

    agent.prompt("Go on");
    world.sh("touch ~/go");
    wait_for("word of its end", || context(&agent.look()).contains("is set up now").then_some(()));
    assert_eq!(world.sh("git -C .claude/worktrees/login status -s"), "?? mine.py");
    agent.look();
    run_adoption(&world, &agent.cwd);
    assert_eq!(runs(&world), 1);
}

/// As a hook would start it, but waited for.
fn run_adoption(world: &World, checkout: &Path) {
    let project = project::projects(&world.estate()).unwrap().remove(0).id;
    world.text(&["adopt-worktree", project.as_str(), checkout.to_str().unwrap()]);
}

#[test]
fn a_set_up_that_fails_in_a_harnesss_worktree_is_told_and_not_repeated() {
    let world = waiting_world("echo no $((1+1)) left; exit 3");
    world.sh("touch ~/go && git worktree add -q ../login");
    let mut agent = agent_in(&world, "a", "../login");
    wait_for("word of the failure", || agent.prompt("Work").contains("| no 2 left").then_some(()));
    run_adoption(&world, &world.repo.with_file_name("login"));
    assert_eq!(runs(&world), 1);
}

#[test]
fn neither_the_main_checkout_nor_a_worktree_that_was_set_up_by_hand_is_touched() {
    let world = waiting_world("true");
    world.sh(
        "touch ~/go && git worktree add -q ../mine && mkdir ../mine/.venv && touch ../mine/.venv/pyvenv.cfg",
    );
    run_adoption(&world, &world.repo.with_file_name("mine"));
    run_adoption(&world, &world.repo);
    assert_eq!(runs(&world), 0);
}

fn ready(home: &Path) -> PathBuf {
    let estate = watchbill_estate::Estate::open(watchbill_estate::Layout::scratch(home)).unwrap();
    worktree::ready_worktree(&estate, &project::projects(&estate).unwrap()[0], "t-1", "main~").unwrap()
}

#[test]
fn a_worktree_whose_making_was_killed_is_finished_and_no_second_is_made() {
    if let Some(home) = env::var_os("MAKE_IN") {
        return drop(ready(home.as_ref()));
    }
    for is_killed_checking_out in [true, false] {
        let world = waiting_world("touch made");
        let home = world.home.display();
        world.sh(&format!(
            "git config filter.slow.smudge 'touch {home}/began; until test -e {home}/checked; do sleep 0.02; done; cat' \
             && echo 'b filter=slow' > .gitattributes && echo whole | tee a b > c && git add a b c .gitattributes \
             && git commit -qm Slow && git commit -q --allow-empty -m Later"
        ));
        if !is_killed_checking_out {
            world.sh("touch ~/checked");
        }
        let mut maker = world.command(env::current_exe().unwrap().to_str().unwrap());
        maker.arg("a_worktree_whose_making_was_killed").env("MAKE_IN", &world.home);
        let mut maker = maker.process_group(0).stdout(Stdio::null()).spawn().unwrap();
        let sign = world.home.join(if is_killed_checking_out { "began" } else { "runs" });
        wait_for("it to get that far", || sign.exists().then_some(()));
        world.sh(&format!("kill -s KILL -- -{}", maker.id()));
        maker.wait().unwrap();

        world.sh("touch ~/checked ~/go");
        let (path, runs_then) = (ready(&world.home), runs(&world));
        let look =
            format!("cd '{}' && cat a b c made && git status -sb && git log -1 --format=%s", path.display());
        assert_eq!(world.sh(&look), "whole\nwhole\nwhole\n## t-1\nSlow");
        fs::write(path.join("a"), "work").unwrap();
        assert_eq!((ready(&world.home), runs(&world)), (path.clone(), runs_then));
        assert_eq!((world.read(path.join("a")), world.list("worktrees").len()), ("work".to_owned(), 2));
    }
}

#[test]
fn worktrees_lie_outside_the_project_and_apart_from_its_namesakes() {
    let mut world = World::new();
    let first = add(&world, "login").unwrap();
    world.sh("git clone -q . ~/other/shop");
    world.repo = world.home.join("other/shop");
    world.json(&["init"]);
    let estate = world.estate();
    let other = project::projects(&estate).unwrap().remove(1);
    let second = worktree::add_worktree(&estate, &other, "login", &world.repo).unwrap();
    assert!(first != second && [&first, &second].iter().all(|it| it.starts_with(world.layout().worktrees())));

    let mut agent = agent_in(&world, "a", second.to_str().unwrap());
    agent.prompt("Work");
    assert_eq!(agent.edit("notes.txt", "mine"), Value::Null);
    assert_eq!(agent.shell(&format!("echo more >> {}/notes.txt", second.display())), Value::Null);
    assert_eq!(world.session("a")["project"], other.id.as_str());
    fs::write(first.join("draft"), "the owner's").unwrap();
    assert_ne!(agent.shell(&format!("rm -rf {}", world.layout().worktrees().display())), Value::Null);
}

#[test]
fn worktrees_old_and_new_outlast_forgetting_and_keep_their_task_numbers() {
    let world = World::new();
    let new = add(&world, "t-7").unwrap();
    world.sh("git branch -m t-7 renamed && git worktree add -q --detach .watchbill/wt/t-4");
    let old = world.repo.join(".watchbill/wt/t-4");
    let estate = world.estate();
    let project = project::projects(&estate).unwrap().remove(0);
    assert_eq!(worktree::ready_worktree(&estate, &project, "t-4", "main").unwrap(), old);
    world.json(&["forget", "--yes"]);
    world.json(&["init"]);
    stock(&world);
    world.write(world.home.join("task.toml"), TASK);
    assert_eq!(world.json(&["task", "add", world.home.join("task.toml").to_str().unwrap()])["id"], "T-8");
    for path in [old, new] {
        let doctor =
            world.command(crate::world::program()).current_dir(&path).arg("doctor").output().unwrap();
        assert_lacks(String::from_utf8_lossy(&doctor.stdout), "in no connected project");
        let saved = remove(&world, &path).unwrap().saved.unwrap();
        world.json(&["rewind", &saved.to_string(), "--yes"]);
        assert_eq!(world.read(path.join("README.md")), "shop\n");
    }
}
