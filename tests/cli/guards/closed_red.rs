//! A check's last word outlives the session that heard it.

use crate::world::{World, assert_has, text};

#[test]
fn work_that_a_closed_session_left_red_is_not_said_to_be_done() {
    let policy = "[[checks]]\nname = \"unit\"\nrun = \"! grep todo pay.txt\"\n[completion]\nmax_blocks = 0\n";
    let world = World::with_policy(policy);
    let mut agent = world.agent("a");
    agent.prompt("Work");
    agent.edit("pay.txt", "todo\n");
    agent.stop();
    drop(agent);
    for change in ["true", "git add -A && git commit -qm Broken"] {
        world.sh(change);
        let status = world.json(&["status"]);
        assert_eq!(status["standing"], "BLOCKED", "{change}");
        assert_has(status["read_back"].to_string(), "unit");
    }
    world.write("pay.txt", "done\n");
    assert_has(text(&world.json(&["status"])["next"]["text"]), "not known to pass the checks");
}
