//! Markup, escape sequences and shell syntax stay text, in a title, a branch, a path, an entry and a report.

use std::fs;

use serde_json::json;
use watchbill_core::base::text::is_unseen;
use watchbill_estate::sessions::launch;

use super::holder::{Button, Programs, Terminals};
use crate::crew::{Crew, FIX, TASK, stock, stocked};
use crate::handoffs::draft;
use crate::world::{World, assert_has, assert_lacks, program, text, wait_for};

/// Whatever ran one of these would leave a file named `ran` in the home folder.
const WORDS: &str = "--x $(cd;touch ran) `cd;touch ran` #(cd;touch ran) '\" <img src=x> ![a](b) \
                     \u{1b}[2J\u{9b}2J\u{202e}\r\nFORGED ;";

const FOLDER: &str = "$(cd;touch ran) #(cd;touch ran) <img> \u{1b}[2J\nFORGED ;";
const BRANCH: &str = "-x$(cd;touch${IFS}ran)<img>\u{9b}\u{202e};";

fn hostile_world() -> World {
    let world = World::bare(FOLDER);
    let named = world.command("git").args(["symbolic-ref", "HEAD", &format!("refs/heads/{BRANCH}")]).status();
    assert!(named.unwrap().success());
    stock(&world);
    world.json(&["init"]);
    world
}

#[track_caller]
fn assert_plain(what: &str, shown: &str) {
    assert!(!shown.chars().any(|it| it != '\n' && is_unseen(it)), "{what}: {shown:?}");
    assert!(!shown.lines().any(|line| line.trim_start().starts_with("FORGED")), "{what}: {shown}");
}

#[test]
fn hostile_text_stays_text_in_the_terminal_in_git_and_in_the_copies() {
    let Some(programs) = Programs::unless_holder() else { return };
    let world = hostile_world();
    let title = json!(WORDS).to_string();
    world.sh("git worktree add -q -b work ../work");
    let task = TASK.replace("\"Greet politely\"", &title);
    let mut crew = Crew::in_checkout(&world, "work", &task, world.home.join("code/work"));
    crew.begin();
    world.text(&["rename", "--", "work-receiver", WORDS]);
    crew.receiver.prompt("Work");
    crew.receiver.edit(FOLDER, "A file");
    crew.receiver.json(&["log", &format!("An entry {WORDS}"), "--evidence", FOLDER]);
    crew.receiver.json(&["record", "learning", &format!("A record {WORDS}")]);
    crew.receiver.json(&["message", "owner", &format!("A question {WORDS}"), "--reason", FOLDER]);
    crew.receiver.shell(&format!("git push --force # {FOLDER}"));
    let lane = json!({ "agent_id": "x", "agent_type": WORDS, "last_assistant_message": WORDS });
    crew.receiver.hook("SubagentStop", lane);
    let handoff = draft(&world, "work-receiver").id;
    world.json(&["handoff", "seal", handoff.as_str()]);
    crew.sh(FIX);
    let summary = format!("A report {WORDS}");
    crew.worker.json(&["task", "report", "T-1", "--result", "FINISHED", "--summary", &summary]);
    crew.worker.stop();
    assert_eq!(crew.verdict()["verdict"], "ELIGIBLE");

    let show_handoff = format!("handoff show {handoff}");
    let commands = "init,sessions,ledger,packet,packet --full,status,leases,worktrees,lanes,spend,approvals,messages,\
                    peers,record list,handoff list,task list,task show T-1,task audit T-1,search img,doctor,eval";
    let mut shown = String::new();
    for command in commands.split(',').chain([&*show_handoff]) {
        for form in [None, Some("--json")] {
            let output = world.command(program()).args(command.split(' ')).args(form).output().unwrap();
            assert!(!output.stdout.is_empty(), "{command}: {output:?}");
            let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert_plain(command, &said);
            shown += &said;
        }
    }
    assert_has(shown, "A report --x $(cd;touch ran)");

    // The verdict keeps its turn going once.
    crew.receiver.stop();
    crew.receiver.stop();
    world.sh("git add -A && git commit -qm Meanwhile");
    let mut window = programs.open(&world).unwrap();
    window.press(&Button::Accept).and_then(|()| window.press(&Button::Integrate)).unwrap();
    let task =
        wait_for("the integration", || Some(crew.show()["task"].take()).filter(|it| it["runner"].is_null()));
    assert_eq!(task["integration"]["state"], "DONE", "{}", task["integration"]);
    assert_eq!(world.sh("git symbolic-ref HEAD"), format!("refs/heads/{BRANCH}"));
    assert_eq!(world.sh("git log -1 --format=%s"), format!("Merge T-1: {}", text(&task["spec"]["title"])));
    assert_plain("git log", &world.sh("git log --format=%B"));

    for copy in ["COORD.md", "COORD-AGENTS.md", "briefs/00001.md", &format!("handoffs/{handoff}.md")] {
        let content = world.read(format!(".watchbill/{copy}"));
        assert_has(&content, "$(cd;touch ran)");
        // Markdown reads nothing in an indented block.
        let marked_up =
            content.lines().filter(|line| !line.starts_with("    ")).collect::<Vec<_>>().join("\n");
        assert!(!content.chars().any(|it| it != '\n' && is_unseen(it)), "{content:?}");
        assert_plain(copy, &marked_up);
        assert_lacks(&marked_up, "<img");
        assert_lacks(&marked_up, "![a]");
    }
    assert!(!world.home.join("ran").exists());
}

#[test]
fn a_failing_verifiers_output_is_quoted_in_the_terminal() {
    let world = stocked();
    let task = TASK.replace("sh tests/run.sh", "cat ~/said; false");
    world.write(world.home.join("said"), &format!("A failure {WORDS}\n"));
    let mut crew = Crew::at_work(&world, "work", &task);
    crew.sh(FIX);
    assert_ne!(crew.finish()["verdict"], "ELIGIBLE");
    for command in ["show", "audit"] {
        let shown = world.text(&["task", command, "T-1"]);
        assert_has(&shown, "\n  > FORGED");
        assert_plain(command, &shown);
    }
}

#[test]
fn a_launch_from_a_hostile_folder_runs_nothing_but_the_harness() {
    let Some(programs) = Programs::unless_holder() else { return };
    let world = hostile_world();
    let (_terminals, _source) = (Terminals(&world), world.agent("a"));
    world.text(&["rename", "--", "a", WORDS]);
    let seen = draft(&world, "a");
    programs.open(&world).unwrap().press(&Button::Rotate(seen.id, seen.snapshot.digest)).unwrap();
    wait_for("the harness", || fs::metadata(world.home.join("starts")).ok());
    assert_eq!(launch::launches(&world.estate()).unwrap()[0].checkout, world.repo);
    assert!(!world.home.join("ran").exists());
}
