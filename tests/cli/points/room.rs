//! Points thin with age and under their budget, and `forget` frees them.

use serde_json::Value;

use super::{age, at_work, newest, number, rewind, set_back};
use crate::world::{World, assert_has, decision, wait_for};

#[test]
fn old_points_go_but_for_a_checkouts_newest_and_those_that_stay_are_whole() {
    let world = World::new();
    let (mut agent, _) = at_work(&world);
    agent.really(&world, "seq 5000 > a && git add a && git commit -qm A a");
    agent.really(&world, "seq 6000 > a");
    let (kept, state) = (newest(&world), super::state(&world));
    set_back(&world, 2);
    super::store(&world).execute("UPDATE points SET at = (SELECT min(at) FROM points)", ()).unwrap();
    agent.really(
        &world,
        "rm a && git reset -q HEAD~1 && git reflog expire --expire=now --all && git gc -q --prune=now",
    );
    world.text(&["upkeep"]);
    let points = world.list("timeline");
    assert_eq!((points.len(), points[0]["id"].to_string()), (2, kept.clone()));
    rewind(&world, &kept, &[]);
    assert_eq!(super::state(&world), state);

    agent.really(&world, "rm a");
    let chunks = number(&world, "SELECT count(*) FROM chunks");
    age(&world, 30);
    assert_eq!(world.list("timeline").len(), 1);
    assert!(number(&world, "SELECT count(*) FROM chunks") < chunks);
}

#[test]
fn the_store_is_brought_back_under_its_budget_by_itself() {
    let world = World::with_policy("[undo]\nbudget_megabytes = 4\n");
    let mut agent = world.agent("a");
    let room = || world.in_window(|owner| owner.storage()).unwrap().points.remove(0);
    let first = newest(&world).parse::<i64>().ok();
    while world.list("timeline")[0]["id"].as_i64() <= first && room().bytes < 20_000_000 {
        agent.really(&world, "head -c 900000 /dev/urandom > noise");
    }
    wait_for("the store to shrink", || Some(()).filter(|()| room().bytes <= room().budget));
    let (point, noise) = (newest(&world), world.sh("cksum noise"));
    world.sh("rm noise");
    rewind(&world, &point, &[]);
    assert_eq!(world.sh("cksum noise"), noise);
}

#[test]
fn equal_content_is_stored_once_across_files_and_worktrees() {
    let world = World::new();
    let mut agent = world.agent("a");
    agent.really(&world, "head -c 3000000 /dev/urandom > a && git worktree add -q ../side");
    let bytes = || number(&world, "SELECT sum(length(data)) FROM chunks");
    let once = bytes();
    agent.really(&world, "cp a b && cp a ../side/c");
    assert!(once > 3_000_000 && bytes() < once + 10_000);
    assert_eq!(number(&world, "SELECT count(*) FROM versions WHERE size = 3000000"), 3);
}

#[test]
fn a_file_that_is_too_large_or_has_no_room_is_listed_and_deleting_it_is_held() {
    for (policy, why) in [
        ("max_megabytes = 1", "larger than the policy's undo.max_megabytes"),
        ("budget_megabytes = 2", "undo.budget_megabytes"),
    ] {
        let world = World::with_policy(&format!("[undo]\n{policy}\n"));
        let mut agent = world.agent("a");
        let point = newest(&world);
        agent.really(&world, "head -c 1200000 /dev/zero > film && seq 9 > small");
        assert_has(world.text(&["timeline"]), "Not saved:\n  film: ");
        assert_has(world.text(&["timeline"]), why);
        assert_eq!(decision(&agent.shell("rm film")), "ask");
        assert_eq!(agent.really(&world, "rm small"), Value::Null);
        assert_has(rewind(&world, &point, &[])["skipped"].to_string(), "film: it can't be saved now");
        assert!(world.repo.join("film").exists());
    }
}

#[test]
fn forgetting_a_project_frees_its_points() {
    let world = World::new();
    assert_eq!(world.json(&["forget", "--yes"])["saved"].as_array().unwrap().len(), 1);
    assert_eq!(world.sh("ls ~/estate/points"), "");
}
