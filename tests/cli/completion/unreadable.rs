//! An answer from git that is slow, failed or not text is never taken for "nothing changed".

use serde_json::{Value, json};

use super::{UNIT, checked, gate};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::world::{Agent, World, assert_has, program, text};

/// Runs Watchbill with a git that does `instead` when its arguments hold `word`.
fn with_faulty_git(world: &World, word: &str, instead: &str, args: &[&str], input: &str) -> String {
    let git = world.sh("command -v git");
    let script = format!("#!/bin/sh\ncase \"$*\" in *{word}*) {instead};; esac\nexec {git} \"$@\"\n");
    world.write(world.home.join("faulty/git"), &script);
    world.sh("chmod +x ~/faulty/git");
    let mut command = world.command(program());
    command.args(args).env("PATH", format!("{}/faulty:/usr/bin:/bin", world.home.display()));
    String::from_utf8(world.feed(command, input.as_bytes()).stdout).unwrap()
}

fn hook(world: &World, agent: &Agent, event: &str, word: &str, instead: &str) -> String {
    let event = agent.event(event, json!({ "prompt": "Work" })).to_string();
    with_faulty_git(world, word, instead, &["hook", "claude"], &event)
}

fn after_a_green_turn() -> (World, Agent) {
    let (world, mut agent) = checked(UNIT, "paths = ['src']");
    agent.edit("src/a.txt", "good");
    agent.stop();
    (world, agent)
}

#[test]
fn a_broken_check_blocks_the_stop_when_git_is_slow_fails_or_says_nothing() {
    for (word, instead) in
        [("status", "sleep 5"), ("status", "exit 128"), ("status", "exit 0"), ("diff", "exit 128")]
    {
        let (world, mut agent) = after_a_green_turn();
        world.sh("git add -A && git commit -qm Good");
        agent.prompt("Work");
        world.sh("echo broken > src/a.txt && git commit -qam Unseen");
        assert_has(hook(&world, &agent, "Stop", word, instead), "while a check fails");
    }
}

#[test]
fn a_turns_commit_is_checked_although_git_did_not_answer_as_the_turn_began() {
    let (world, mut agent) = after_a_green_turn();
    hook(&world, &agent, "UserPromptSubmit", "status", "exit 128");
    world.sh("echo broken > src/a.txt && git add -A && git commit -qm Unseen");
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn a_pass_is_unknown_while_git_does_not_say_what_has_changed() {
    let (world, _agent) = after_a_green_turn();
    assert_has(with_faulty_git(&world, "status", "exit 128", &["sessions"], ""), "checks: unknown, unit");
    assert_eq!(gate(&world)["state"], "GREEN");
}

#[test]
fn a_change_to_a_file_whose_name_is_not_utf8_is_seen() {
    let (world, mut agent) = checked("! grep -r broken src", "");
    let write = |byte: &str, content: &str| {
        world.sh(&format!("mkdir -p src; echo {content} > src/$(printf 'caf\\{byte}')"))
    };
    write("350", "good");
    write("351", "good");
    assert_eq!(agent.stop(), Value::Null);
    assert_eq!(gate(&world)["state"], "GREEN");
    agent.prompt("Work");
    write("350", "broken");
    assert_eq!(gate(&world)["state"], "STALE");
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn a_pass_is_not_reused_after_a_write_to_a_file_that_git_ignores() {
    let (world, mut agent) = checked("grep -q good local.conf", "");
    world.write(".gitignore", "local.conf\n");
    agent.edit("local.conf", "good");
    assert_eq!(agent.stop(), Value::Null);
    agent.prompt("Work");
    agent.edit("local.conf", "broken");
    assert_eq!(agent.stop()["decision"], "block");
}

#[test]
fn an_audit_goes_stale_when_a_file_whose_name_is_not_utf8_changes() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "worker", TASK);
    crew.sh(&format!("{FIX}; echo one > src/$(printf 'caf\\351')"));
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    crew.sh("echo two > src/$(printf 'caf\\351')");
    assert_eq!(crew.show()["is_stale"], true);
}

#[test]
fn an_audit_passes_nothing_that_git_failed_to_tell_it() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "worker", TASK);
    world.sh("echo more >> README.md && git commit -qam Meanwhile");
    crew.sh(&format!("git merge -q main; {FIX}"));
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    for word in ["walk-reflogs", "merge-base", "status"] {
        let audit = with_faulty_git(&world, word, "exit 128", &["task", "audit", &crew.id, "--json"], "");
        let audit: Value = serde_json::from_str(&audit).unwrap();
        assert_eq!(text(&audit["verdict"]), "STOP", "{word}: {audit}");
        assert!(!audit.to_string().contains("does not descend"), "{word}: {audit}");
    }
}
