use serde_json::json;
use watchbill_core::model::overlap::OverlapKind;
use watchbill_estate::peers::peer;

use super::{id, publish_work};
use crate::world::{World, assert_has, assert_lacks, context};

#[test]
fn a_possible_overlap_is_told_to_both_once_in_one_line() {
    let world = World::new();
    let (mut one, mut other, mut apart) = (world.agent("a"), world.agent("b"), world.agent("c"));
    publish_work(&mut one, "Login", json!({ "area": "src/auth" }));
    publish_work(&mut apart, "Bylines", json!({ "area": "src/authors" }));
    for _ in 0..2 {
        publish_work(&mut other, "Tokens", json!({ "area": "SRC/auth/token" }));
    }
    let ids = [id(&world, &other), id(&world, &one)];
    for (agent, peer) in [&mut one, &mut other].into_iter().zip(ids) {
        let told = context(&agent.look());
        assert_eq!(told.lines().count(), 1, "{told}");
        assert_has(told, &format!("possible overlap: session {peer}"));
        assert_eq!(context(&agent.look()), "");
    }
    assert_eq!(context(&apart.look()), "");
    assert_eq!(peer::overlaps(&world.estate()).unwrap().len(), 1);
}

#[test]
fn a_file_changed_in_two_worktrees_is_a_seen_overlap_while_both_live() {
    let world = World::new();
    world.sh("git worktree add -q ../qa");
    let (mut one, mut other) = (world.agent("a"), world.process("b"));
    other.cwd = world.home.join("code/qa");
    other.start("startup");
    for file in ["src/login.rs", "src/cart.rs"] {
        one.edit(file, "one");
        other.edit(file, "other");
        if file == "src/login.rs" {
            assert_has(one.prompt("Go on"), "has changed src/login.rs too, in another worktree");
        }
    }
    assert_lacks(one.prompt("Go on"), "overlap");
    assert_eq!(one.json(&["peers"])["peers"][0]["also_touched"], json!(["src/cart.rs", "src/login.rs"]));
    assert_eq!(peer::overlaps(&world.estate()).unwrap()[0].kind, OverlapKind::Seen);

    drop(other);
    assert_eq!(one.json(&["peers", "--closed"])["peers"][0]["also_touched"], json!([]));
    assert_eq!(peer::overlaps(&world.estate()).unwrap(), []);
}
