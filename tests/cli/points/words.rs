//! What `timeline` and `rewind` say of the things that no point holds.

use super::{at_work, newest};
use crate::world::{World, assert_has, assert_lacks, text};

#[test]
fn build_output_and_large_files_are_said_not_to_be_saved() {
    let world = World::bare("shop");
    world.write(".watchbill/policy.toml", "[undo]\nmax_megabytes = 1\n");
    world.sh("printf 'dist\\nnode_modules\\n' > .gitignore && touch package.json && git add -A && git commit -qm Start
        mkdir dist node_modules && echo 1 | tee dist/a node_modules/a && head -c 1200000 /dev/zero > film");
    world.json(&["init", "--trust-policy"]);
    let mut agent = world.agent("a");
    agent.prompt("Go on");
    let point = newest(&world);
    assert_has(world.text(&["timeline"]), "film: it is larger");
    assert_eq!(super::number(&world, "SELECT count(*) FROM versions WHERE kind = 1 AND size > 1000000"), 0);
    for command in ["rm -rf dist", "cp film sequel", "mkdir empty"] {
        agent.really(&world, command);
    }
    let timeline = world.text(&["timeline"]);
    assert_lacks(&timeline, "0 files");
    for words in ["build output", "1 file, too large to save", "1 folder"] {
        assert_has(&timeline, words);
    }
    for path in ["dist", "node_modules", "dist/a"] {
        assert_has(text(&world.refusal(&["rewind", &point, "--yes", path])["message"]), "is build output");
    }
    world.sh("rm film");
    assert_has(world.text(&["rewind", &point, "--yes", "film"]), "film: it was not saved then");
    assert_has(world.text(&["rewind", &point, "--yes"]), "dist: it is build output");
}

#[test]
fn a_rewind_says_what_it_deleted_and_whether_a_point_ever_was() {
    let world = World::new();
    let (mut agent, point) = at_work(&world);
    agent.really(&world, "echo a | tee one two");
    assert_has(world.text(&["rewind", &point, "--yes"]), "Deleted 2 files, to match");
    assert_lacks(text(&world.refusal(&["rewind", "999", "--yes"])["message"]), "thinned");
    super::age(&world, 30);
    assert_has(text(&world.refusal(&["rewind", "1", "--yes"])["message"]), "thinned");
}

#[test]
fn a_rewind_into_a_rebase_says_that_it_is_not_resumed() {
    let world = World::new();
    world.sh("git switch -qc idea && echo idea > README.md && git commit -qam Idea && git switch -q main
        echo main > README.md && git commit -qam Main && ! git rebase idea");
    world.agent("a").prompt("Go on");
    let point = newest(&world);
    world.sh("git rebase --abort");
    assert_has(
        world.text(&["rewind", &point, "--yes"]),
        "the rebase that was under way then: it is not resumed",
    );
}
