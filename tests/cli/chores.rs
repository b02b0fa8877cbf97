//! What Watchbill enters in the ledger for a session that never logs.

use serde_json::json;

use crate::world::{Agent, World, assert_has, bash, text};

/// The text of each entry of a kind, with `#` for its commit.
fn entered(world: &World, kind: &str) -> Vec<String> {
    let entries = world.list("ledger").into_iter().filter(|it| it["kind"] == kind);
    entries.map(|it| text(&it["text"]).replace(&text(&it["commit"])[..7], "#")).collect()
}

fn at_work(world: &World, thread: &str) -> Agent {
    let mut agent = world.agent(thread);
    agent.prompt("Work");
    agent
}

fn commit(subject: &str) -> String {
    format!("git commit -q --allow-empty -m '{subject}'")
}

#[test]
fn each_commit_is_entered_once_however_its_message_is_given() {
    let world = World::new();
    world.write("../message", "From a file\n");
    world.write("release.sh", "git add -A\ngit commit -qm 'From a script'\n");
    let mut agent = at_work(&world, "a");
    for command in [
        &format!("{} && {}", commit("One"), commit("Two")),
        "git commit -q --allow-empty -m \"$(cat <<'EOF'\nFrom a document\n\nWith a body\nEOF\n)\"",
        "git commit -q --allow-empty -F ../message",
        "sh release.sh",
        "echo more > more.txt && git add more.txt && git commit -q --amend --no-edit",
        "git revert --no-edit HEAD",
    ] {
        agent.really(&world, command);
        agent.hook("PostToolUse", bash(command));
    }
    agent.stop();
    assert_eq!(
        entered(&world, "ship"),
        [
            "MAIN committed #: One",
            "MAIN committed #: Two",
            "MAIN committed #: From a document",
            "MAIN committed #: From a file",
            "MAIN committed #: From a script",
            "MAIN amended a commit, now #: From a script",
            "MAIN committed #: Revert \"From a script\"",
        ]
    );
    let last = world.list("ledger").pop().unwrap();
    assert_eq!((&last["author"], &last["session"]), (&json!("watchbill"), &world.session("a")["id"]));
    assert_eq!(text(&last["commit"]), world.sh("git rev-parse HEAD").trim());
}

#[test]
fn the_owners_commits_and_pulled_ones_are_not_the_sessions() {
    let world = World::new();
    world.sh(&format!("git clone -q . ../theirs && cd ../theirs && {}", commit("Pulled")));
    let mut agent = at_work(&world, "a");
    agent.really(&world, &format!("git pull -q ../theirs && {}", commit("Mine")));
    world.sh(&commit("By the owner between calls"));
    for (command, runs) in [
        ("make test".to_owned(), "true".to_owned()),
        (format!("make test && {}", commit("Never made")), "true".to_owned()),
        (format!("make test && {}", commit("Made")), commit("Made")),
    ] {
        agent.shell(&command);
        world.sh(&format!("{} && {runs}", commit("By the owner meanwhile")));
        agent.hook("PostToolUse", bash(&command));
    }
    assert_eq!(entered(&world, "ship"), ["MAIN committed #: Mine", "MAIN committed #: Made"]);
}

#[test]
fn two_sessions_that_commit_at_once_get_each_its_own_and_neither_a_doubtful_one() {
    let world = World::new();
    world.write("../message", "Either\n");
    let mut agents = ["a", "b"].map(|thread| at_work(&world, thread));
    let unnamed = "git commit -q --allow-empty -F ../message".to_owned();
    for (commands, run) in [([commit("Fix"), commit("Fix the cart")], 2), ([unnamed.clone(), unnamed], 1)] {
        for (agent, command) in agents.iter_mut().zip(&commands) {
            assert_eq!(agent.shell(command), json!(null));
        }
        world.sh(&commands[..run].join(" && "));
        for (agent, command) in agents.iter_mut().zip(&commands) {
            agent.hook("PostToolUse", bash(command));
        }
    }
    assert_eq!(entered(&world, "ship"), ["MAIN committed #: Fix", "AGENT-2 committed #: Fix the cart"]);
}

#[test]
fn a_commit_is_entered_though_its_call_fails_or_its_session_is_killed_in_it() {
    let world = World::new();
    let mut agent = at_work(&world, "a");
    agent.edit("pay.txt", "half");
    for subject in ["Failed after", "Killed after"] {
        let command = format!("{} && make test", commit(subject));
        agent.shell(&command);
        world.sh(&commit(subject));
        if subject == "Failed after" {
            agent.hook("PostToolUseFailure", bash(&command));
        }
    }
    drop(agent);
    world.sh(&commit("By the owner afterwards"));
    assert_eq!(entered(&world, "ship"), ["MAIN committed #: Failed after", "MAIN committed #: Killed after"]);
    let closing = entered(&world, "cushion").concat();
    assert_has(&closing, "was killed mid-turn");
    assert_has(closing, "after touching pay.txt and making 2 commits");
}

#[test]
fn a_commit_in_a_new_worktree_is_entered_and_one_in_another_repository_is_not() {
    let world = World::new();
    let mut agent = at_work(&world, "a");
    agent.really(&world, &format!("git worktree add -q ../side && cd ../side && {}", commit("Aside")));
    agent.really(&world, &format!("git init -q ../scratch && cd ../scratch && {}", commit("Scratch")));
    assert_eq!(entered(&world, "ship"), ["MAIN committed #: Aside"]);
}

#[test]
fn a_secret_in_a_subject_is_masked_and_a_squashed_commit_fails_no_eval() {
    let world = World::new();
    let mut agent = at_work(&world, "a");
    agent.really(&world, &commit(&format!("Use ghp_{}", "a1B2".repeat(9))));
    agent.hook("SessionEnd", json!({ "reason": "other" }));
    assert_eq!(entered(&world, "ship"), ["MAIN committed #: Use [masked]"]);
    world.sh("git commit -q --amend --allow-empty -m Squashed");
    let report = world.json(&["eval"]);
    assert_eq!(report["ok"], true, "{report}");
}

#[test]
fn a_check_result_is_entered_when_it_changes_and_the_closing_line_names_what_still_fails() {
    let policy = "[[checks]]\nname = 'unit'\nrun = '! grep todo pay.txt'\n[completion]\nmax_blocks = 1\n";
    let world = World::with_policy(policy);
    let mut agent = world.agent("a");
    for content in ["done 1", "done 2", "todo 1", "todo 2", "todo 3"] {
        agent.prompt("Work");
        agent.edit("pay.txt", content);
        while agent.stop()["decision"] == "block" {}
    }
    assert_eq!(entered(&world, "gate"), ["green, unit", "not earned, unit", "red, unit"]);
    agent.hook("SessionEnd", json!({ "reason": "other" }));
    let closing = entered(&world, "cushion").concat();
    assert_has(&closing, "the previous MAIN ended between turns at ");
    assert_has(closing, ", after touching pay.txt; it left failing: unit");
}
