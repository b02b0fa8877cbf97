//! The same command gets another verdict as the repository, the folder or the policy differs.

use watchbill_gate::ProjectRule;
use watchbill_gate::Verdict::{Allow, Ask, Deny};

use crate::fixture::Fixture;

pub fn after(script: &str) -> Fixture {
    let fixture = Fixture::new();
    fixture.prepare(script);
    fixture
}

#[test]
fn a_clean_tree_can_be_reset() {
    let fixture = after("git add -A; git commit -qm Save");
    fixture.expect(Allow, ["git reset --hard", "git checkout -f feature", "git clean -fd", "rm -rf src"]);
    fixture.expect(
        Ask,
        [
            "git clean -fdx",
            "rm -rf .git",
            "git stash pop && git reset --hard",
            "git reset HEAD~1 && git restore .",
            "mv ~/Documents . && git clean -fd",
        ],
    );
}

#[test]
fn commits_may_be_dropped_once_a_remote_has_them() {
    let fixture = after("git commit -qam Save");
    let commands =
        ["git reset --hard HEAD~1", "git branch -D feature", "git switch feature && git reset --hard HEAD^"];
    fixture.expect(Ask, commands);
    fixture.prepare(
        "git init -q --bare ~/remote; git remote add origin ~/remote; git push -q origin main feature",
    );
    fixture.expect(Allow, commands);
}

#[test]
fn two_branches_do_not_vouch_for_each_other() {
    let fixture = after("git branch twin feature");
    fixture.expect(Allow, ["git branch -D twin"]);
    fixture.expect(Ask, ["git branch -D twin feature", "git branch -D twin && git branch -D feature"]);
}

#[test]
fn staged_changes_are_lost_only_to_commands_that_touch_the_index() {
    let fixture = after("git add src");
    fixture.expect(Allow, ["git restore .", "git checkout -- src"]);
    fixture.expect(
        Ask,
        [
            "git reset --hard",
            "git checkout HEAD -- src",
            "git checkout main src",
            "git restore -SW .",
            "git reset && git checkout .",
        ],
    );
}

#[test]
fn a_branch_named_like_a_changed_folder_can_be_checked_out() {
    after("git branch src").expect(Allow, ["git checkout src"]);
}

#[test]
fn ignored_files_are_spared_unless_they_can_be_rebuilt() {
    let fixture = after(
        "printf 'data/\\nconfig.yml\\n' >> .git/info/exclude; mkdir data docs/__pycache__
         touch data/rows.csv config.yml docs/__pycache__/a.pyc package.json",
    );
    fixture.expect(Ask, ["rm -rf data", "rm config.yml"]);
    fixture.expect(Allow, ["rm -rf docs", "rm package.json", "rm data/rows.csv"]);
}

#[test]
fn a_source_folder_called_build_is_not_taken_for_output() {
    after("mkdir build; touch build/a; git add build; git commit -qm Build; touch build/new.rs")
        .expect(Ask, ["rm -rf build"]);
}

#[test]
fn links_are_followed_where_the_command_would_follow_them() {
    let fixture = after(
        "ln -s ~/Documents papers; ln -s ~ house
         mv ~/.claude/settings.json ~/Documents/claude.json
         ln -s ~/Documents/claude.json ~/.claude/settings.json
         ln -s ~/code/other-project other",
    );
    fixture.expect(Allow, ["rm -rf other", "rm house", "rm -rf house"]);
    fixture.expect(Ask, ["rm -rf other/", "rm -rf other/*"]);
    fixture.expect(Deny, ["rm -rf house/", "echo > papers/claude.json", "rm house/.claude/settings.json"]);
}

#[test]
fn a_clone_or_worktree_can_go_until_it_holds_work() {
    let fixture = after("git clone -q . ~/code/copy; git worktree add -q ~/code/tree merged");
    let commands = [
        "rm -rf ../copy",
        "git worktree remove -f tree",
        "git worktree remove --force ../tree",
        "rm -rf ../tree",
    ];
    fixture.expect(Allow, commands);
    fixture.prepare(
        "touch ../tree/new.rs; cd ../copy
         git -c user.name=T -c user.email=t@example.com commit -q --allow-empty -m New",
    );
    fixture.expect(Ask, commands);
}

#[test]
fn odd_names_and_a_repository_with_no_commit_are_understood() {
    let mut fixture =
        after("mkdir -p ~/'caf é [1]/app/[id]'; cd ~/caf*; git init -q; touch 'app/[id]/page.tsx'");
    fixture.place.cwd = fixture.place.home.join("caf é [1]");
    fixture.expect(Ask, ["rm -rf *", "rm -rf app/[id]", "rm -rf 'app/[id]'/*", "git clean -fd"]);
    fixture.expect(Allow, ["git reset --hard", "rm -rf dist"]);
}

#[test]
fn a_repository_that_git_cannot_read_is_asked_about() {
    let fixture = after("echo broken > .git/index");
    fixture.expect(Ask, ["rm -rf docs", "git checkout -- README.md"]);
    assert!(fixture.check("rm -rf docs").reason.contains("could not tell"));
    fixture.expect(Allow, ["git checkout feature", "rm scratch.py", "rm -rf no-such-folder"]);
}

#[test]
fn a_doubtful_folder_sends_the_agent_back_for_an_absolute_path() {
    let mut fixture = Fixture::new();
    fixture.place.cwd_is_certain = false;
    for command in
        ["rm -rf docs", "git reset --hard", "cd src && rm -rf .", "rm -rf \"$PWD\"/docs", "rm .env"]
    {
        let judgement = fixture.check(command);
        assert_eq!(
            (judgement.verdict, judgement.rule.as_deref()),
            (Deny, Some("shell.relative-path")),
            "{command}"
        );
    }
    fixture.expect(Ask, ["git push -f", "git -C ~/code/shop reset --hard", "rm -rf ~/code/shop/src"]);
    fixture.expect(
        Allow,
        ["cd ~/code/shop && rm -rf docs", "git checkout feature", "rm a.txt", "rm -rf node_modules"],
    );
}

#[test]
fn a_project_rule_can_only_tighten() {
    let rule = |program: &str, args: &[&str], verdict| ProjectRule {
        program: program.into(),
        args: args.iter().map(|&argument| argument.into()).collect(),
        verdict,
        reason: "It deploys.".into(),
        safer: None,
    };
    let mut fixture = Fixture::new();
    fixture.place.project_rules = vec![
        rule("make", &["deploy"], Ask),
        rule("./ship.sh", &["--env", "prod"], Deny),
        rule("git", &["push"], Allow),
    ];
    fixture.expect(Ask, ["sudo make -j2 deploy", "git push -f"]);
    fixture.expect(Deny, ["./ship.sh --env prod", "bin/ship.sh --env=prod"]);
    fixture.expect(Allow, ["make test", "echo make deploy", "./ship.sh --env test"]);
}

#[test]
fn the_owner_is_told_what_is_at_stake() {
    let judgement = Fixture::new().check("git reset --hard");
    assert_eq!(judgement.reason, "It throws away uncommitted changes. At stake: changes to src/main.rs.");
    assert_eq!(judgement.act.as_deref(), Some("hard reset"));
}

#[test]
fn a_file_too_large_to_save_is_held_unless_it_can_be_brought_back() {
    let mut fixture = after(
        "for file in rows.csv kept.bin target/debug/shop; do head -c 101 /dev/zero > $file; done
         head -c 100 /dev/zero > fits.csv; ln -s rows.csv link; touch Cargo.toml; git add kept.bin; git commit -qm Keep",
    );
    fixture.place.largest_saved = 100;
    fixture
        .expect(Ask, ["rm rows.csv", "sort a > rows.csv", "mv notes.txt rows.csv", "truncate -s 1 rows.csv"]);
    assert!(fixture.check("unlink rows.csv").reason.ends_with("git has no copy. At stake: rows.csv."));
    fixture.expect(
        Allow,
        ["rm fits.csv", "rm kept.bin", "rm target/debug/shop", "rm link", "mv rows.csv old.csv"],
    );
}
