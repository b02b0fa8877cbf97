//! A second writer's card: when it leaves, and the worktree that it offers.

use std::{path::PathBuf, thread};

use serde_json::Value;
use watchbill_core::model::approval::Approval;
use watchbill_core::{Code, Result};
use watchbill_estate::{flows::collision::give_worktree, sys::window::Window};

use crate::approvals::{card, press};
use crate::leases::{assert_refused, writer};
use crate::world::{World, assert_has, assert_lacks, bash, context, text};

fn give(world: &World, window: &Window, card: &Approval) -> Result<Approval> {
    give_worktree(&world.estate(), window, &card.id)
}

fn given(world: &World) -> PathBuf {
    let mut paths = world.column("worktrees", "path");
    assert_eq!(paths.len(), 2, "{paths:?}");
    paths.remove(1).into()
}

#[test]
fn the_card_leaves_and_the_session_is_told_once_when_the_other_writer_has_ended() {
    for ending in ["stop", "kill", "stop, with the card dismissed"] {
        let world = World::new();
        let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
        assert_refused(second.edit("a.txt", "b"), "you will be told when it is free");
        // Other work of its own does not end its wait.
        assert_eq!(second.edit("b.txt", "b"), Value::Null);
        assert_eq!(world.column("approvals", "state"), ["WAITING"]);
        let is_dismissed = ending.ends_with("dismissed");
        if is_dismissed {
            press(&world, &Window::open(&world.layout()).unwrap(), false, None);
        }
        if ending == "kill" {
            drop(holder)
        } else {
            drop(holder.stop())
        }
        assert_eq!(world.column("approvals", "state"), [if is_dismissed { "DENIED" } else { "WITHDRAWN" }]);
        assert_has(context(&second.look()), "the other writer is done with a.txt");
        assert_lacks(second.look().to_string(), "other writer");
    }
}

#[test]
fn a_card_turns_to_the_writer_that_is_still_in_the_way() {
    let world = World::new();
    let (_one, mut two, mut third) =
        (writer(&world, "a", "a.txt"), writer(&world, "b", "b.txt"), world.agent("c"));
    third.edit("a.txt", "c");
    third.edit("b.txt", "c");
    two.stop();
    assert_has(context(&third.look()), "done with b.txt");
    assert_eq!(card(&world).subject, Some(text(&world.session("a")["id"])));
    assert_has(card(&world).summary, "a.txt");
    drop(third);
    assert_eq!(world.column("approvals", "state"), ["WITHDRAWN"]);
}

#[test]
fn a_worktree_is_given_once_however_often_it_is_asked_for() {
    let world = World::new();
    let window = Window::open(&world.layout()).unwrap();
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), world.agent("b"));
    second.edit("a.txt", "b");
    let first = card(&world);
    let presses = thread::scope(|scope| {
        [(); 3].map(|()| scope.spawn(|| give(&world, &window, &first))).map(|it| it.join().unwrap())
    });
    assert_eq!(
        presses.into_iter().filter_map(Result::err).map(|it| it.code).collect::<Vec<_>>(),
        [Code::Stale; 2]
    );
    let path = given(&world);
    assert_has(context(&second.look()), path.to_str().unwrap());

    // It has not gone there, so it is sent there.
    assert_refused(second.edit("b.txt", "late"), path.to_str().unwrap());

    // It lies inside the main checkout, and has a lease of its own.
    second.cwd = path.clone();
    assert_eq!(second.edit("a.txt", "b"), Value::Null);
    assert_refused(second.edit("../../../a.txt", "b"), "outside it");
    assert_refused(holder.edit(path.join("a.txt").to_str().unwrap(), "a"), "AGENT-2 is writing");
    assert_eq!(world.sh("git status --porcelain"), "?? a.txt");
}

#[test]
fn a_session_whose_harness_cannot_move_is_listed_in_its_worktree_and_guarded_in_both() {
    let world = World::new();
    let _holder = writer(&world, "a", "a.txt");
    let mut second = world.process("b");
    second.harness = "codex";
    second.start("startup");
    second.shell("echo b > a.txt");
    give(&world, &Window::open(&world.layout()).unwrap(), &card(&world)).unwrap();
    let path = given(&world);
    assert_eq!(second.really(&world, &format!("echo b > '{}/b.txt'", path.display())), Value::Null);
    let listed = world.session("b");
    assert_eq!(
        (text(&listed["checkout"]), text(&listed["touched"][0])),
        (path.display().to_string(), "b.txt".into())
    );

    world.write("notes", "The owner's");
    second.really(&world, "find . -maxdepth 1 -name notes | perl -lne unlink");
    assert!(world.column("approvals", "kind").contains(&"loss".to_owned()));
}

#[test]
fn a_worktree_takes_along_what_is_its_sessions_alone_and_says_what_was_left() {
    let world = World::new();
    world.sh(
        "for name in edited gone mixed half; do echo $name > $name; done; git add -A; git commit -qm Stock",
    );
    let window = Window::open(&world.layout()).unwrap();
    let (mut holder, mut second) = (writer(&world, "a", "a.txt"), writer(&world, "b", "new/a *b.txt"));
    world.write("mixed", "The owner's\n");
    world.write("notes", "The owner's\n");
    second.edit("edited", "by b");
    for command in [
        "echo and b >> mixed",
        "rm gone",
        "echo run > tool && chmod +x tool && ln -s tool link && git add tool",
        "echo staged > half && git add half && echo later > half",
    ] {
        assert_eq!(second.really(&world, command), Value::Null, "{command}");
    }
    second.edit("a.txt", "b");
    holder.shell("make");
    second.shell("make");
    assert_has(give(&world, &window, &card(&world)).unwrap_err().message, "in the middle of a call");
    second.hook("PostToolUse", bash("make"));

    let words = give(&world, &window, &card(&world)).unwrap().words.unwrap();
    assert_has(&words, "Left behind, as not its work alone: half");
    let told = context(&second.look());
    assert_has(told.lines().find(|it| it.contains("stayed in the old checkout")).unwrap(), "mixed");
    assert_lacks(words + &told, "notes");
    let there = |script: &str| world.sh(&format!("cd '{}' && {script}", given(&world).display()));
    assert_eq!(there("cat edited new/*; test -x tool && test ! -e gone && readlink link"), "by bbtool");
    assert_eq!(there("git status --porcelain | wc -l; cat mixed half"), "5\nmixed\nhalf");
    assert_eq!(world.sh("git status --porcelain"), "MM half\n M mixed\n?? a.txt\n?? notes");
    let id = crate::world::text(&world.session("b")["id"]).into();
    let owner = watchbill_estate::api::Client::of_window(world.layout(), Ok(&window));
    let shown = owner.session_changes(id, watchbill_core::model::review::Span::Session).unwrap().changes;
    assert_eq!(shown.diff.matches("\n+by b\n").count(), 1);
    assert_eq!(world.read("mixed"), "The owner's\nand b\n");

    // The move is not taken for a loss that the holder's running call has caused, and the work is still the session's own.
    holder.hook("PostToolUse", bash("make"));
    assert_eq!(world.column("approvals", "kind").iter().filter(|it| *it == "loss").count(), 0);
    second.cwd = given(&world);
    assert_eq!(second.shell("git restore edited"), Value::Null);
}
