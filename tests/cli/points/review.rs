//! One session's own changes, for the owner to review.

use watchbill_core::base::id::SessionId;
use watchbill_core::model::review::{SessionChanges, Span};

use super::store;
use crate::world::{Agent, World, assert_has, assert_lacks, bash, text};

fn id(world: &World, thread: &str) -> SessionId {
    text(&world.session(thread)["id"]).into()
}

fn review(world: &World, thread: &str, span: Span) -> SessionChanges {
    let id = id(world, thread);
    world.in_window(|window| window.session_changes(id, span)).unwrap()
}

/// The files' names, and the lines added and removed.
fn lines(world: &World, thread: &str, span: Span) -> Vec<String> {
    let shown = |line: &str| match line.rsplit_once(" b/") {
        Some((_, name)) if line.starts_with("diff ") => Some(name.to_owned()),
        _ => (line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---"))
            .then(|| line.to_owned()),
    };
    review(world, thread, span).changes.diff.lines().filter_map(shown).collect()
}

fn counts(world: &World, thread: &str) -> Option<[u32; 3]> {
    let (id, all) = (id(world, thread), world.in_window(|window| window.lines_changed()).unwrap());
    all.into_iter().find(|it| it.session == id).map(|it| [it.files, it.added, it.removed])
}

fn turn(world: &World, agent: &mut Agent, command: &str) {
    agent.prompt("Go on");
    agent.really(world, command);
    agent.stop();
}

fn stocked() -> World {
    let world = World::new();
    world.sh("seq 9 > list && printf '*.log\\n' > .gitignore && echo 1 > kept.log && git add -A && git add -f kept.log && git commit -qm More");
    world
}

#[test]
fn sessions_that_share_a_file_each_see_their_own_lines_numbered_as_it_now_stands() {
    let world = stocked();
    let [mut a, mut b, _idle] = ["a", "b", "idle"].map(|thread| world.agent(thread));
    turn(&world, &mut a, "sed -i s/2/two/ list && echo noise > build.log && echo 2 > kept.log");
    assert_eq!(counts(&world, "a"), Some([2, 2, 2]));
    turn(&world, &mut b, "sed -i s/3/three/ list && echo b > b.txt");
    world.sh("echo mine > owner.txt");
    turn(&world, &mut a, "sed -i s/8/eight/ list");
    turn(&world, &mut b, "sed -i '1i top' list");
    turn(&world, &mut a, "echo more >> build.log");

    assert_eq!(
        lines(&world, "a", Span::Session),
        ["kept.log", "-1", "+2", "list", "-2", "+two", "-8", "+eight"]
    );
    assert_eq!(lines(&world, "b", Span::Session), ["b.txt", "+b", "list", "+top", "-3", "+three"]);
    assert_eq!(lines(&world, "a", Span::Turn), ["list", "-8", "+eight"]);
    let last = review(&world, "a", Span::Turn);
    assert_has(&last.changes.diff, "@@ -6,5 +6,5 @@");
    assert_eq!((last.is_own, last.caveats), (true, Vec::new()));
    assert_eq!(["a", "b", "idle"].map(|it| counts(&world, it)), [Some([2, 3, 3]), Some([2, 3, 1]), None]);
    assert_eq!(review(&world, "idle", Span::Session).changes.files, 0);
}

#[test]
fn what_cannot_be_told_apart_is_named() {
    let world = stocked();
    let [mut a, mut b] = ["a", "b"].map(|thread| world.agent(thread));
    let caveats = || review(&world, "a", Span::Session).caveats.join("\n");
    turn(&world, &mut a, "sed -i s/2/two/ list");
    world.sh("sed -i s/two/deux/ list");
    assert_eq!(lines(&world, "a", Span::Session), ["list", "-2", "+two"]);
    assert_has(caveats(), "shown as it left them, in list.");

    turn(&world, &mut a, "sed -i s/9/nine/ list");
    assert_eq!(caveats(), "Someone else's edits lie within its own lines, and are shown too, in list.");

    b.prompt("Go on");
    b.shell("make");
    turn(&world, &mut a, "python3 -c 'open(\"both\", \"w\")'");
    b.hook("PostToolUse", bash("make"));
    assert_has(caveats(), "may have made the changes to both.");
}

#[test]
fn what_it_commits_or_moves_is_its_own_and_what_git_brings_in_is_not() {
    let world = stocked();
    world.sh("git switch -qc theirs && echo t > theirs.txt && git add theirs.txt && git commit -qm Theirs && git switch -q main");
    let mut a = world.agent("a");
    turn(&world, &mut a, "echo a > a.txt && git add a.txt && git commit -qm Mine");
    turn(&world, &mut a, "git merge -q --no-edit theirs");
    turn(&world, &mut a, "echo t > try && mv list numbers");
    turn(&world, &mut a, "rm try");
    assert_eq!(lines(&world, "a", Span::Session), ["a.txt", "+a", "numbers"]);
    assert_has(review(&world, "a", Span::Session).changes.diff, "rename from list\n");
    assert_eq!(counts(&world, "a"), Some([2, 1, 0]));
}

#[test]
fn a_plain_folder_has_a_review_too_with_secrets_masked() {
    let world = World::bare("notes");
    world.sh("mv .git ../aside && echo old > plan.md");
    world.json(&["init"]);
    let (mut a, token) = (world.agent("a"), format!("ghp_{}", "a1B2".repeat(9)));
    a.prompt("Go on");
    a.edit("plan.md", &format!("{token}\n"));
    let diff = review(&world, "a", Span::Turn).changes.diff;
    assert_has(&diff, "\n-old\n+");
    assert_lacks(&diff, &token);
}

#[test]
fn thinned_points_still_tell_whose_a_file_is_and_with_none_left_git_is_asked() {
    let world = stocked();
    let [mut a, mut b] = ["a", "b"].map(|thread| world.agent(thread));
    turn(&world, &mut a, "echo a > a.txt");
    turn(&world, &mut b, "echo b > b.txt");
    turn(&world, &mut b, "echo b >> b.txt");
    let thin = "DELETE FROM points WHERE session NOT NULL AND id < (SELECT max(id) FROM points)";
    store(&world).execute(thin, ()).unwrap();
    assert_eq!(lines(&world, "a", Span::Session), ["a.txt", "+a"]);
    assert_has(review(&world, "a", Span::Session).caveats.join("\n"), "have been thinned");

    store(&world).execute("DELETE FROM points WHERE session IS NULL", ()).unwrap();
    let by_git = review(&world, "a", Span::Turn);
    assert!(!by_git.is_own);
    assert_has(by_git.caveats.join("\n"), "whoever changed it");
    assert_has(&by_git.changes.diff, "b.txt");
    assert_eq!(counts(&world, "a"), None);
}
