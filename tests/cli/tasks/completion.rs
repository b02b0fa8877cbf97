//! A worker's completion gate.

use crate::crew::{Crew, FIX, TASK, stock};
use crate::world::{World, assert_has};

#[test]
fn a_report_is_not_earned_until_the_policys_check_passes() {
    let world = World::with_policy("[[checks]]\nname = \"no draft\"\nrun = \"test ! -e src/draft.sh\"\n");
    stock(&world);
    let mut crew = Crew::at_work(&world, "worker", TASK);
    crew.worker.edit("src/draft.sh", "echo later\n");
    assert_has(crew.report("FINISHED")["error"].to_string(), "can't report success");

    crew.sh(&format!("rm src/draft.sh && {FIX}"));
    assert_eq!(crew.report("FINISHED")["state"], "REPORTED");
}
