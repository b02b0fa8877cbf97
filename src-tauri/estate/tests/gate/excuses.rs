//! Commands that a rule is about, and that pass and are recorded all the same.

use std::time::{Duration, SystemTime};

use watchbill_gate::Verdict::{Allow, Ask, Deny};

use crate::{fixture::Fixture, states::after};

#[track_caller]
fn excuse(fixture: &Fixture, command: &str) -> String {
    let judgement = fixture.check(command);
    assert_eq!(judgement.verdict, Allow, "{command}: {}", judgement.reason);
    assert!(judgement.rule.is_some() && judgement.act.is_some(), "{command}");
    judgement.excuse.unwrap()
}

#[test]
fn anything_goes_in_a_repository_that_the_command_makes() {
    let fixture = Fixture::new();
    for command in [
        "git clone . ~/try && cd ~/try && git reset --hard HEAD~1 && git clean -fdx",
        "cd ~ && git clone -q --depth 1 https://example.com/lib.git && git -C lib filter-repo --path a",
        "cd $(mktemp -d)\ngit init -b main\ngit commit --allow-empty -m A\ngit reset --hard HEAD~1",
    ] {
        assert_eq!(excuse(&fixture, command), "It works in a repository that the same command makes.");
    }
    fixture.expect(
        Ask,
        [
            "git init && git reset --hard",
            "git init ../other-project && git -C ../other-project clean -fd",
            "git clone a ~/try; cd ~/try; git reset --hard",
            "git clone . ~/try && git -C ~/try push -f",
            "git clone . ~/try && git -C ~/try reset --hard && git reset --hard",
            "git init ~/try && mv notes.txt ~/try && git -C ~/try clean -fd",
            "ln -s \"$PWD\" ~/try && git init ~/try && git -C ~/try reset --hard",
        ],
    );
    fixture.expect(Deny, ["git init ~/try && git -C ~/try reset --hard && rm -rf ~"]);
}

#[test]
fn a_temporary_repository_is_the_sessions_own_if_it_is_newer() {
    let mut fixture = after(
        "git clone -q . ../../../try; echo more >> ../../../try/README.md
         git clone -q . ~/copy; echo more >> ~/copy/README.md
         git worktree add -q ../../../tree merged; echo more >> ../../../tree/README.md",
    );
    let commands = ["git -C ~/../try reset --hard", "rm -rf ~/../try"];
    fixture.expect(Ask, commands);
    fixture.place.session_began = Some(SystemTime::now());
    fixture.expect(Ask, commands);
    fixture.place.session_began = Some(SystemTime::now() - Duration::from_secs(600));
    for command in commands {
        assert!(
            excuse(&fixture, command).ends_with("/try, a temporary repository made during this session.")
        );
    }
    fixture.expect(Ask, ["git reset --hard", "git -C ~/copy reset --hard", "git -C ~/../tree reset --hard"]);
}

#[test]
fn a_branch_may_go_once_the_command_has_kept_its_commits() {
    let fixture = after("git commit -qam Save");
    for command in [
        "git branch spare feature && git branch -D feature",
        "git tag old/feature feature; git branch -f feature main",
        "git branch spare && git reset --hard HEAD~1",
        "git push origin feature && git branch -D feature",
        "git merge --squash feature && git commit -m Feature && git branch -D feature",
    ] {
        assert_eq!(excuse(&fixture, command), "An earlier part of the command keeps its commits elsewhere.");
    }
    fixture.expect(
        Ask,
        [
            "git branch spare && git branch -D feature",
            "git branch merged feature; git branch -D feature",
            "git branch --list spare feature; git branch -D feature",
            "git branch spare feature && git branch -D feature spare",
            "git branch spare feature && git branch -D feature && git branch -D spare",
            "git tag spare feature && git tag -d spare && git branch -D feature",
            "git merge --squash feature && git branch -D feature",
            "git switch merged && git commit -m A && git switch main && git branch -D merged",
        ],
    );
}

#[test]
fn a_branch_that_was_squashed_or_rebased_may_go() {
    let fixture = after(
        "git commit -qam Save; seq 20 > list; git add list; git commit -qm List
         git checkout -qb two; echo 21 >> list; git commit -qam One; echo 22 >> list; git commit -qam Two
         git checkout -qb three; echo 23 >> list; git commit -qam Three
         git checkout -q main; seq 0 20 > list; git commit -qam Zero
         git merge -q --squash two; git commit -qm Squashed; git cherry-pick feature
         echo later > list; git commit -qam Later",
    );
    fixture.expect(Ask, ["git branch -D three", "git branch -D feature three"]);
    fixture.prepare("git branch -D three");
    assert_eq!(
        excuse(&fixture, "git branch -D two feature"),
        "Its changes are already in main, squashed or rebased."
    );
    fixture.prepare("git checkout -q merged");
    fixture.expect(Allow, ["git branch -D two"]);
    fixture.expect(Ask, ["git branch -D two main"]);
}

/// `feature`, `shared` and `release/1` are pushed. A colleague wrote the last commit of `shared`.
fn with_remote() -> Fixture {
    after(
        "git commit -qam Save; git init -q --bare ~/remote; git remote add origin ~/remote
         git checkout -qb shared feature; git commit -q --allow-empty -m Theirs --author 'Ann <ann@example.com>'
         git branch release/1 feature; git push -qu origin main feature shared release/1; git checkout -q feature",
    )
}

#[test]
fn a_forced_fast_forward_passes_where_a_stale_view_can_do_no_harm() {
    let fixture = with_remote();
    fixture.prepare("git commit -q --allow-empty -m More");
    for command in
        ["git push -f", "git push origin +feature", "git commit -m A && git push --force origin HEAD"]
    {
        assert_eq!(
            excuse(&fixture, command),
            "It only adds commits to origin/feature, as that was last seen."
        );
    }
    excuse(&fixture, "git push --force-with-lease origin main shared");
    fixture.expect(
        Ask,
        [
            "git push -f origin main",
            "git push -f origin shared",
            "git push -f origin release/1",
            "git push -f origin merged",
            "git push -f --all",
            "git push -f origin feature :shared",
            "git reset HEAD~2 && git push -f",
            "git fetch && git push --force-with-lease origin main",
        ],
    );
}

#[test]
fn a_lease_may_replace_only_the_owners_commits_on_an_unprotected_branch() {
    let fixture = with_remote();
    let own = "It replaces only the owner's own commits on origin/feature, under a lease.";
    assert_eq!(
        excuse(&fixture, "git fetch origin main && git rebase origin/main && git push --force-with-lease"),
        own
    );
    fixture.prepare("git commit -q --amend -m Reworded");
    assert_eq!(excuse(&fixture, "git push --force-with-lease"), own);
    assert_eq!(excuse(&fixture, "git push --force-with-lease=feature:origin/feature origin feature"), own);
    excuse(&fixture, "git push --force-with-lease origin HEAD:brand-new");
    fixture.expect(
        Ask,
        [
            "git push --force",
            "git push --force-with-lease --force",
            "git push --force-with-lease origin +feature",
            "git push --force-with-lease=feature:main origin feature",
            "git push --force-with-lease origin HEAD:main",
            "git push --force-with-lease origin HEAD:release/1",
            "git push --force-with-lease origin HEAD:shared",
            "git pull --rebase && git push --force-with-lease",
            "git switch shared && git push --force-with-lease",
            "git push --force-with-lease && git push origin :shared",
            "git push --force-with-lease && rm -rf \"$DIR\"",
        ],
    );
    fixture.prepare("git remote set-head origin feature");
    fixture.expect(Ask, ["git push --force-with-lease"]);
}
