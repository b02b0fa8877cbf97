//! Here an approved command is really run, in the test's own scratch repository.

mod faults;
mod format_5;
mod picks;
mod random;

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::Value;
use watchbill_core::model::approval::{Approval, ApprovalState};
use watchbill_core::model::loss::{FileStanding, Keeper, Loss, SavedState};
use watchbill_core::{Code, Result};
use watchbill_estate::guard::{approval, undo};
use watchbill_estate::{api::Client, db::events, flows::decide, sessions::sight, sys::window::Window};

use crate::approvals::{card, press};
use crate::points::age;
use crate::world::{Agent, World, assert_has, decision, reason, wait_for};

const RESET: &str = "git reset --hard";

struct Shop {
    agent: Agent,
    window: Window,
    world: World,
}

impl Shop {
    fn with_policy(policy: &str) -> Self {
        let world = World::with_policy(policy);
        world.sh("echo .watchbill >> .git/info/exclude");
        Self { window: Window::open(&world.layout()).unwrap(), agent: world.agent("a"), world }
    }

    fn new() -> Self {
        Self::with_policy("[undo]\n")
    }

    /// Approves a command and runs it, and returns the loss that its card showed.
    fn run(&mut self, command: &str) -> Loss {
        self.agent.begin_shell(command);
        let shown = card(&self.world).loss.unwrap();
        press(&self.world, &self.window, true, None);
        let reply = self.agent.reply();
        assert_eq!(decision(&reply), "allow", "{command}: {reply}");
        self.world.sh(command);
        self.agent.stop();
        shown
    }

    fn last(&self) -> Approval {
        approval::inbox(&self.world.estate()).unwrap().history.remove(0)
    }

    fn undo(&self) -> Result<Approval> {
        let request = self.last();
        Client::of_window(self.world.layout(), Ok(&self.window))
            .undo(request.id, request.saved.unwrap().snapshot)
    }

    fn state(&self) -> String {
        crate::points::state(&self.world)
    }

    /// Even after git has thrown away all that it no longer needs.
    fn undoes(&mut self, command: &str) -> Loss {
        let before = self.state();
        let loss = self.run(command);
        self.world.sh("git reflog expire --expire-unreachable=now HEAD refs/heads/main && git prune");
        let after = self.state();
        assert_ne!(after, before, "{command} changed nothing");
        for expected in [&before, &after, &before] {
            self.undo().unwrap();
            assert_eq!(self.state(), *expected, "{command}");
        }
        self.world.sh("git fsck --no-dangling");
        loss
    }

    fn undoes_stash(&mut self, command: &str) -> usize {
        let before = self.state();
        let loss = self.run(command);
        self.world.sh("git prune");
        self.undo().unwrap();
        assert_eq!(self.state(), before);
        loss.commits.len()
    }
}

#[test]
fn the_card_counts_every_part_of_a_command_and_measuring_and_saving_change_nothing() {
    let mut shop = Shop::new();
    shop.world.sh(r"git switch -qc idea && git commit -q --allow-empty -m 'Try an idea' && git switch -q main
        printf 'one\ntwo\n' > README.md && mkdir notes node_modules && seq 5 > notes/a && seq 9 > node_modules/b
        echo node_modules >> .git/info/exclude");
    let repository = "find .git -type f | sort | xargs cksum";
    let before = shop.world.sh(repository);
    shop.agent.begin_shell("git reset --hard && git clean -fd && git branch -D idea && git prune");
    let loss = card(&shop.world).loss.unwrap();
    let files: Vec<_> = loss.files.iter().map(|it| (it.path.as_str(), it.standing, it.lines)).collect();
    assert_eq!(
        files,
        [("README.md", FileStanding::Changed, Some(3)), ("notes/a", FileStanding::Untracked, Some(5))]
    );
    assert_eq!((loss.file_count, loss.untracked_count, loss.lines), (2, 1, 8));
    assert_eq!((loss.commits[0].name.as_str(), loss.commits[0].count), ("idea", 1));
    assert_eq!(loss.commits[0].subjects, ["Try an idea"]);
    assert_eq!(loss.unmeasured, ["erasing recovery data"]);

    press(&shop.world, &shop.window, true, None);
    assert_eq!(decision(&shop.agent.reply()), "allow");
    assert_eq!(shop.last().saved.unwrap().state, SavedState::Kept);
    assert_eq!(shop.world.sh(repository), before);
    assert_eq!(shop.world.sh("find ~/estate/points -perm /077"), "");
}

#[test]
fn commits_of_a_branch_a_reset_or_the_stash_come_back() {
    let mut shop = Shop::new();
    shop.world.sh(
        "git switch -qc idea && seq 3 > idea && git add idea && git commit -qm Idea && git switch -q main",
    );
    assert_eq!(shop.undoes("git branch -D idea").commits[0].keeper, Keeper::Branch);

    shop.world.sh("seq 4 > new && git rm -q README.md && git add new && git commit -qm New && echo 5 >> new");
    assert_eq!(shop.undoes("git reset --hard HEAD~1").commits[0].subjects, ["New"]);

    shop.world.sh("git stash -qm first && echo x > loose && git stash -qum second");
    assert_eq!(shop.undoes_stash("git stash drop"), 1);
    assert_eq!(shop.undoes_stash("git stash clear"), 2);
}

#[test]
fn work_in_a_submodule_a_worktree_or_a_clone_comes_back() {
    let mut shop = Shop::new();
    shop.world.sh("git clone -q . ../part && git -c protocol.file.allow=always submodule add -q ../part part
        git commit -qm Part && echo staged > part/README.md && git -C part add . && echo loose > part/loose");
    shop.undoes("git submodule deinit -f part");
    assert_eq!(shop.world.sh("git -C part status --short"), "M  README.md\n?? loose");

    shop.world.sh("git worktree add -q ../side && echo work > ../side/work && git -C ../side add work");
    shop.run("git worktree remove --force ../side");
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("git -C ../side status --short"), "A  work");

    shop.world.sh("git -C ../part commit -q --allow-empty -m Unpushed");
    assert_eq!(shop.run("rm -rf ../part").commits[0].subjects, ["Unpushed"]);
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("cd ../part && git fsck && git log -1 --format=%s"), "Unpushed");
}

#[test]
fn a_force_push_shows_what_only_the_remote_has_and_its_command_puts_that_back() {
    let mut shop = Shop::new();
    let old = shop.world.sh("git init -q --bare ../hub && git remote add origin ../hub
        git commit -q --allow-empty -m Theirs && git push -qu origin main && git rev-parse HEAD");
    shop.world.sh("git commit -q --amend --allow-empty -m Mine");
    let loss = shop.run("git push --force");
    let lost = &loss.commits[0];
    assert_eq!(
        (lost.name.as_str(), &lost.subjects[..], &lost.tip),
        ("origin/main", &["Theirs".into()][..], &old)
    );
    assert!(lost.as_of.is_some() && loss.saves_tip && !loss.saves_work && loss.unmeasured.is_empty());
    assert_eq!(shop.undo().unwrap_err().code, Code::NotFound);

    shop.world.sh("git reflog expire --expire=now --all && git prune && git -C ../hub prune");
    shop.world.sh(&shop.last().saved.unwrap().commands[0]);
    assert_eq!(shop.world.sh("git -C ../hub rev-parse main"), old);
}

#[test]
fn undo_keeps_later_work_follows_no_link_and_acts_once() {
    let mut shop = Shop::new();
    shop.world.sh("mkdir notes ../elsewhere && echo old > notes/a && echo old > draft");
    shop.run("git clean -fd");
    shop.world
        .sh("ln -s ../elsewhere notes && mkdir draft && echo later > draft/b && echo later > README.md");
    let (later, request) = (shop.state(), shop.last());
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("cat notes/a draft README.md; ls ../elsewhere"), "old\nold\nlater");
    let again = undo::undo(&shop.world.estate(), &shop.window, &request.id, &request.saved.unwrap().snapshot);
    assert_eq!(again.unwrap_err().code, Code::Stale);
    shop.undo().unwrap();
    assert_eq!(shop.state(), later);
}

#[test]
fn undo_waits_for_a_running_call_and_a_failed_one_changes_nothing() {
    let mut shop = Shop::new();
    shop.world.write("README.md", "mine");
    shop.run(RESET);
    shop.agent.shell("make");
    assert_has(shop.undo().unwrap_err().message, "shop | MAIN is writing in");
    shop.agent.stop();

    shop.world.write(".git/index.lock", "");
    assert_has(shop.undo().unwrap_err().message, "index.lock");
    assert_eq!(shop.world.read("README.md"), "shop\n");
    shop.world.sh("rm .git/index.lock");
    shop.undo().unwrap();
    assert_eq!(shop.world.read("README.md"), "mine");
    assert_has(shop.agent.prompt("Go on"), "the owner has put part of your checkout back");
    assert_eq!(shop.agent.edit("other", "more"), Value::Null);
}

#[test]
fn what_is_past_the_limit_is_listed_beforehand_and_the_rest_is_saved() {
    let mut shop = Shop::with_policy("[undo]\nmax_megabytes = 1\n");
    shop.world.sh("head -c 1000001 /dev/zero > film && echo small > note");
    assert_eq!(shop.run("git clean -f").unsaved, ["film: past the limit of 1 MB"]);
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("ls"), "README.md\nnote");

    shop.world.sh("rm note && head -c 1000001 /dev/zero > film");
    assert!(!shop.run("git clean -f").saves_work);
    assert_eq!(shop.last().saved, None);
}

#[test]
fn a_standing_grant_saves_the_work_too_and_does_not_cover_what_cannot_be_saved() {
    let mut shop = Shop::with_policy("[undo]\nmax_megabytes = 1\n[approvals]\nwait_seconds = 0\n");
    shop.world.write("README.md", "mine");
    shop.agent.shell("git reset -q --hard");
    let asked = card(&shop.world);
    decide::approve_always(&shop.world.estate(), &shop.window, &asked.id, &asked.digest, &asked.permits)
        .unwrap();
    assert_eq!(shop.agent.shell(RESET), Value::Null);
    shop.world.sh(RESET);
    shop.agent.stop();
    shop.undo().unwrap();
    assert_eq!(shop.world.read("README.md"), "mine");

    shop.world.sh("head -c 1000001 /dev/zero > README.md");
    assert_eq!(decision(&shop.agent.shell(RESET)), "deny");
}

#[test]
fn saved_work_is_deleted_when_it_expires() {
    let mut shop = Shop::with_policy("[undo]\nkeep_days = 2\n");
    shop.world.write("README.md", "mine");
    shop.run(RESET);
    let request = shop.last();
    assert_eq!(request.saved.unwrap().expires_at.since(request.asked_at).as_secs() / 3600, 48);
    age(&shop.world, 1);
    assert_eq!(shop.last().saved.unwrap().state, SavedState::Kept);

    age(&shop.world, 2);
    assert_has(shop.undo().unwrap_err().message, "expired");
    assert_eq!(
        (shop.last().saved.unwrap().state, shop.world.list("timeline").len()),
        (SavedState::Expired, 1)
    );
    assert_eq!(shop.world.read("README.md"), "shop\n");
}

#[test]
fn undo_puts_back_all_that_the_command_did_and_nothing_that_came_after() {
    let mut shop = Shop::new();
    shop.world.sh("echo mine > README.md && echo notes > notes && echo 'rm notes; echo x > made' > ../tidy");
    shop.run("git reset -q --hard && cat ../tidy | xargs -0 env sh -c");
    shop.world.sh("echo later > later");
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("ls && cat README.md"), "README.md\nlater\nnotes\nmine");
}

#[test]
fn many_small_files_are_all_counted_and_saved_once() {
    let mut shop = Shop::new();
    let mut sizes = Vec::new();
    for _ in 0..2 {
        shop.world.sh("mkdir data && cd data && seq 9000 | split -l 1 -a 4");
        let loss = shop.run("git clean -qfd");
        assert_eq!((loss.file_count, loss.unmeasured.len()), (9000, 0));
        sizes.push(crate::points::number(&shop.world, "SELECT count(*) FROM chunks"));
    }
    assert_eq!(sizes[0], sizes[1]);
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("cat data/* | wc -l"), "9000");
}

#[test]
fn an_old_request_can_be_reached_and_undone() {
    let mut shop = Shop::new();
    shop.world.write("README.md", "mine");
    shop.run(RESET);
    let (request, database) =
        (shop.last(), rusqlite::Connection::open(shop.world.layout().database()).unwrap());
    let more = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
        INSERT INTO approvals SELECT i, project, state, digest, json_set(doc, '$.id', i || '') FROM n, approvals";
    database.execute(more, ()).unwrap();
    let owner = Client::of_window(shop.world.layout(), Ok(&shop.window));
    let older = owner.older_requests(owner.inbox().unwrap().history.pop().unwrap().id).unwrap();
    assert_eq!(older, std::slice::from_ref(&request));
    owner.undo(request.id, request.saved.unwrap().snapshot).unwrap();
    assert_eq!(shop.world.read("README.md"), "mine");
}

#[test]
fn a_loss_that_has_grown_by_the_click_is_asked_about_again() {
    let mut shop = Shop::new();
    shop.world.write("README.md", "one\n");
    shop.agent.begin_shell(RESET);
    let first = card(&shop.world);
    shop.world.write("README.md", "one\ntwo\n");
    press(&shop.world, &shop.window, true, None);
    let second = wait_for("another card", || Some(card(&shop.world)).filter(|it| it.id != first.id));
    assert!(second.loss.is_some_and(|loss| loss.has_grown && loss.lines == 3));

    shop.world.write("README.md", "less\n");
    press(&shop.world, &shop.window, true, None);
    assert_eq!(decision(&shop.agent.reply()), "allow");
    assert_eq!(shop.world.column("approvals", "state"), ["OUTGROWN", "USED"]);
}

#[test]
fn a_late_approval_covers_only_the_loss_that_it_was_given_for() {
    let mut shop = Shop::with_policy("[approvals]\nwait_seconds = 0\n");
    shop.world.write("a", "one\n");
    shop.agent.shell("git clean -f");
    press(&shop.world, &shop.window, true, None);
    shop.world.sh("mv a b");
    assert_eq!(decision(&shop.agent.shell("git clean -f")), "deny");
    press(&shop.world, &shop.window, true, None);
    assert_eq!(decision(&shop.agent.shell("git clean -f")), "allow");
    assert_eq!(shop.world.column("approvals", "state"), ["OUTGROWN", "USED"]);
    assert!(shop.last().saved.is_some());
}

#[test]
fn the_harnesss_prompt_gets_a_command_only_once_the_work_is_saved() {
    let world = World::new();
    let mut agent = world.agent("a");
    world.write("README.md", "mine\n");
    let blocker = world.layout().estate.join("points");
    fs::remove_dir_all(&blocker).unwrap();
    fs::write(&blocker, "").unwrap();
    let refused = agent.shell(RESET);
    assert_eq!(decision(&refused), "deny");
    assert_has(reason(&refused), "could not be saved first");
    assert_eq!(approval::inbox(&world.estate()).unwrap().history[0].state, ApprovalState::NotSaved);

    fs::remove_file(&blocker).unwrap();
    let asked = agent.shell(RESET);
    assert_eq!(decision(&asked), "ask");
    assert_has(reason(&asked), "It would lose 1 file (2 lines). The work is saved");
    assert_eq!(blocker.metadata().unwrap().permissions().mode() & 0o777, 0o700);
}

#[test]
fn the_card_says_that_a_merge_under_way_is_not_saved() {
    let mut shop = Shop::new();
    shop.world
        .sh("git switch -qc idea && echo idea > README.md && git commit -qam Idea && git switch -q main
        echo main > README.md && git commit -qam Main && ! git merge idea");
    assert_eq!(shop.run(RESET).unsaved, ["the merge under way: Undo does not resume it"]);
    shop.world.write("README.md", "mine\n");
    assert!(shop.run(RESET).unsaved.is_empty());
}

#[test]
fn saving_is_a_row_of_the_sessions_activity_and_no_row_is_blank() {
    let mut shop = Shop::new();
    shop.world.sh("git init -q --bare ../hub && git remote add origin ../hub && git push -qu origin main
        git commit -q --amend -m Mine");
    shop.run("git push --force");
    shop.agent.shell(" ");
    let estate = shop.world.estate();
    let activity = events::activity(&estate, &sight::session(&estate, "a").unwrap().id).unwrap();
    let rows: Vec<&str> = activity.iter().map(|row| row.text.as_str()).collect();
    assert!(rows.contains(&"Saved what the command would destroy"), "{rows:?}");
    assert!(rows.iter().all(|row| !row.trim().is_empty()), "{rows:?}");
}

#[test]
fn work_in_a_folder_that_is_named_like_output_is_counted_and_saved() {
    let mut shop = Shop::new();
    shop.world.sh("mkdir -p src/cache src/build && seq 3 > src/cache/lru.py && seq 2 > src/build/run.csv
        echo build/ >> .git/info/exclude");
    assert_eq!(shop.undoes("rm -rf src").file_count, 2);
}

#[test]
fn undoing_a_clean_leaves_alone_what_the_clean_left() {
    let mut shop = Shop::new();
    // As in a project that has just been connected, git tracks nothing in `.watchbill`.
    shop.world.sh(
        "git rm -q --cached .watchbill/policy.toml && git commit -qm Untrack && echo .env > .git/info/exclude
        git worktree add -q .watchbill/wt/login && echo before > .watchbill/wt/login/work.rs
        mkdir notes && echo mine > notes/a && echo before > notes/.env",
    );
    let lost: Vec<_> = shop.run("git clean -fd").files.into_iter().map(|file| file.path).collect();
    assert_eq!(lost, [".watchbill/policy.toml", "notes/a"]);
    shop.world.sh("echo after | tee .watchbill/wt/login/work.rs notes/.env");
    shop.undo().unwrap();
    assert_eq!(shop.world.sh("cat notes/a notes/.env .watchbill/wt/login/work.rs"), "mine\nafter\nafter");
}

/// As Claude Code's `ExitWorktree` does it: announced from inside the worktree.
#[test]
fn a_worktree_that_goes_with_its_commits_comes_back_whole() {
    for (how, command) in [
        ("-b side", "git worktree remove --force TREE && git branch -D side"),
        ("-b side", "git -C MAIN worktree remove --force TREE && git -C MAIN branch -D side"),
        ("--detach", "git worktree remove --force TREE"),
    ] {
        let mut shop = Shop::new();
        let tree = shop.world.repo.join(".claude/worktrees/side");
        let inside = |script: &str| format!("cd '{}' && {script}", tree.display());
        shop.world.sh(&format!("git worktree add -q {how} .claude/worktrees/side"));
        shop.world.sh(&inside(
            "seq 3 > done && git add done && git commit -qm Done && seq 2 > draft && seq 4 >> done",
        ));
        let look = inside("git status -sb && git log --format=%H && cat done draft");
        let before = shop.world.sh(&look);

        shop.agent.cwd.clone_from(&tree);
        let loss = shop.run(&command.replace("TREE", tree.to_str().unwrap()).replace("MAIN", "~/code/shop"));
        assert_eq!((loss.file_count, loss.commits[0].count), (2, 1), "{loss:?}");
        assert!(loss.unmeasured.is_empty() && loss.unsaved.is_empty(), "{loss:?}");
        shop.world.sh("git reflog expire --expire=now --all && git gc -q --prune=now");
        for is_back in [true, false, true] {
            shop.undo().unwrap();
            assert_eq!(tree.exists().then(|| shop.world.sh(&look)), is_back.then(|| before.clone()), "{how}");
        }
    }
}
