//! The demo's scripted agents play their part in what the owner decides.

use watchbill_core::{
    approval::ApprovalKind,
    handoff::{HandoffState, Heir},
    lease::WayOut,
    session::Harness,
};
use watchbill_estate::{Estate, registry::Actor, stage::demo::Demo, window::Window};

use crate::world::{in_sealed_home, wait_for};

#[test]
fn the_demo_has_a_rotation_that_completes_and_a_collision_with_a_way_out() {
    in_sealed_home("the_demo_has_a_rotation", |_| {
        let demo = Demo::new().unwrap();
        let (estate, window) =
            (Estate::open(demo.site().clone()).unwrap(), Window::open(demo.site()).unwrap());
        demo.begin().unwrap();
        let card = |kind: ApprovalKind| {
            wait_for(&format!("a card for a {kind}"), || {
                estate.settle().unwrap();
                estate.open_approvals().unwrap().into_iter().find(|card| card.kind == kind)
            })
        };

        let id = card(ApprovalKind::Rotation).subject.unwrap().into();
        let handoff = || estate.handoff(&Actor::Owner, &id).unwrap();
        let heir = Heir::Launch { harness: Harness::Claude, model: None };
        // Its source is at work, so the draft can change, or a write be in flight, as the button is pressed.
        wait_for("an approval", || {
            estate.approve_rotation(&window, &id, &handoff().snapshot.digest, &heir).ok()
        });
        wait_for("the successor to take over", || (handoff().state == HandoffState::Complete).then_some(()));
        assert_eq!(estate.session(handoff().successor.unwrap().as_str()).unwrap().role, "QA");

        let collision = card(ApprovalKind::Lease);
        estate.resolve_collision(&window, &collision.id, WayOut::Worktree).unwrap();
        let project = estate.project(&collision.project).unwrap();
        let written = wait_for("the second writer's file", || {
            estate.worktrees(&project).unwrap().into_iter().find(|it| it.path.join("src/receipt.rs").exists())
        });
        assert_ne!(written.path, project.root);
        assert!(!demo.site().estate.join("faults.jsonl").exists());
    });
}
