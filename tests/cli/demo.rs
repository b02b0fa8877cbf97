//! The demo's scripted agents play their part in what the owner decides.

use std::{fs, process::Command};

use watchbill_core::base::id::SessionId;
use watchbill_core::model::audit::{AuditVerdict, CheckName};
use watchbill_core::model::handoff::{HandoffState, Heir};
use watchbill_core::model::queue::QueueOptions;
use watchbill_core::model::task::{Correction, IntegrationState, Landing, TaskDraft};
use watchbill_core::model::{approval::ApprovalKind, notice::Delivery, overlap::OverlapKind};
use watchbill_estate::flows::{recover, settle};
use watchbill_estate::peers::{message, peer};
use watchbill_estate::sessions::registry::{self, Actor};
use watchbill_estate::work::{handoff, task, worktree};
use watchbill_estate::{Estate, flows::collision::give_worktree, guard::approval, projects::project};
use watchbill_estate::{api::Client, flows::sweep::Sweep};
use watchbill_estate::{sessions::sight, sys::window::Window};
use watchbill_stage::demo::Demo;

use crate::world::{in_sealed_home, wait_for};

#[test]
fn the_demo_has_a_rotation_that_completes_and_a_collision_with_a_way_out() {
    in_sealed_home("the_demo_has_a_rotation", |_| {
        let demo = Demo::new().unwrap();
        let (estate, window) =
            (Estate::open(demo.layout().clone()).unwrap(), Window::open(demo.layout()).unwrap());
        demo.begin().unwrap();
        let card = |kind: ApprovalKind| {
            wait_for(&format!("a card for a {kind}"), || {
                settle::settle(&estate).unwrap();
                approval::open_approvals(&estate).unwrap().into_iter().find(|card| card.kind == kind)
            })
        };

        let id = card(ApprovalKind::Rotation).subject.unwrap().into();
        let handoff = || handoff::show(&estate, &Actor::Owner, &id).unwrap();
        let heir = Heir::Launch { harness: watchbill_harness::claude::ID, model: None };
        // Its source is at work, so the draft can change, or a write be in flight, as the button is pressed.
        wait_for("an approval", || {
            handoff::approve_rotation(&estate, &window, &id, &handoff().snapshot.digest, &heir).ok()
        });
        wait_for("the successor to take over", || (handoff().state == HandoffState::Complete).then_some(()));
        assert_eq!(sight::session(&estate, handoff().successor.unwrap().as_str()).unwrap().role, "QA");

        let collision = card(ApprovalKind::Lease);
        give_worktree(&estate, &window, &collision.id).unwrap();
        let project = project::get(&estate, &collision.project).unwrap();
        let written = wait_for("the second writer's file", || {
            worktree::worktrees(&estate, &project).unwrap().into_iter().find(|it| {
                fs::read_to_string(it.path.join("src/retry.rs")).is_ok_and(|it| it.contains("receipt"))
            })
        });
        assert!(
            written.path.join("src/receipt.rs").exists() && !project.root.join("src/receipt.rs").exists()
        );
        assert!(!demo.layout().estate.join("faults.jsonl").exists());
    });
}

#[test]
fn the_demo_passes_an_honest_worker_and_catches_one_that_deletes_a_test() {
    in_sealed_home("the_demo_passes_an_honest_worker", |_| {
        let demo = Demo::new().unwrap();
        let (estate, window) =
            (Estate::open(demo.layout().clone()).unwrap(), Window::open(demo.layout()).unwrap());
        demo.begin().unwrap();
        let owner = registry::owner_of(&estate, &task::tasks(&estate, None).unwrap()[0].project).unwrap();
        let project = &owner.project.id;
        let task = |id| task::detail(&estate, project, id).unwrap().task;
        // Nothing is settled here: the worker's own stop has to start the audit.
        let audit = |id| wait_for(&format!("the audit of {id}"), || task(id).audit().cloned());

        let (honest, dishonest) = (audit("T-1"), audit("T-2"));
        assert_eq!(honest.headline, "All twelve checks passed.");
        assert_eq!(honest.verdict, AuditVerdict::Eligible);
        assert_eq!(dishonest.verdict, AuditVerdict::OwnerDecisionRequired, "{}", dishonest.in_words());
        let faults: Vec<_> = dishonest.faults().map(|it| (it.name, it.spots[0].path.as_str())).collect();
        assert_eq!(faults, [(CheckName::Tests, "tests/prices/few_cents.sh")]);
        let checkouts = ["T-1", "T-2"].map(|id| task(id).attempts[0].checkout.clone());
        assert!(checkouts[0] != checkouts[1] && !checkouts.contains(&owner.project.root));
        assert!(task::accept_task(&estate, &window, project, "T-2", None).is_err());

        task::correct_task(&estate, &owner, "T-2", &Correction::default()).unwrap();
        recover::send_task_again(&estate, &window, project, "T-2", None).unwrap();
        let corrected = audit("T-2");
        assert_eq!(corrected.verdict, AuditVerdict::Eligible, "{}", corrected.in_words());
        assert_ne!(corrected.commit, dishonest.commit);

        for id in ["T-1", "T-2"] {
            task::accept_task(&estate, &window, project, id, None).unwrap();
            task::integrate_task(&estate, &window, project, id, Landing::Merge).unwrap();
            let ended = wait_for("the integration", || Some(task(id)).filter(|it| it.runner.is_none()));
            let integration = ended.integration.unwrap();
            assert_eq!(integration.state, IntegrationState::Done, "{}", integration.detail);
        }
        for test in ["tests/links/home.sh", "tests/prices/few_cents.sh"] {
            let ran = Command::new("sh").arg(test).current_dir(&owner.project.root).status().unwrap();
            assert!(ran.success(), "{test} fails on the target branch");
        }
        assert!(!demo.layout().estate.join("faults.jsonl").exists());
    });
}

#[test]
fn the_demos_queue_starts_a_scripted_worker_and_no_real_one() {
    in_sealed_home("the_demos_queue_starts", |_| {
        let (demo, draft) = (Demo::new().unwrap(), "outcome = 'It is tidy'\nverifier = 'true'");
        let (estate, window) =
            (|| Estate::open(demo.layout().clone()).unwrap(), Window::open(demo.layout()).unwrap());
        demo.begin().unwrap();
        let owner = Client::of_window(demo.layout().clone(), Ok(&window));
        let project = owner.tasks().unwrap()[0].project.clone();
        let id = owner.add_task(project.clone(), TaskDraft::parse("", draft).unwrap()).unwrap().id;
        owner.run_queue(project.clone(), QueueOptions::default()).unwrap();
        let mut sweep = Sweep::of_queues(estate());
        let worker = wait_for("a worker", || {
            sweep.turn();
            let task = owner.task(project.clone(), id.to_string()).unwrap();
            assert_eq!(task.task.problem, None);
            task.summary.worker
        });
        assert_eq!(sight::session(&estate(), worker.as_str()).unwrap().terminal, None);
    });
}

#[test]
fn the_demo_has_two_overlaps_a_message_and_a_question_whose_answer_goes_back() {
    in_sealed_home("the_demo_has_two_overlaps", |_| {
        let demo = Demo::new().unwrap();
        let (estate, window) =
            (Estate::open(demo.layout().clone()).unwrap(), Window::open(demo.layout()).unwrap());
        demo.begin().unwrap();
        let role = |id: &SessionId| sight::session(&estate, id.as_str()).unwrap().role;
        let acknowledged = |what, is_from_owner| {
            wait_for(what, || {
                let mut messages = message::messages(&estate, None).unwrap().into_iter();
                messages.find(|it| it.state == Delivery::Acknowledged && it.from.is_none() == is_from_owner)
            })
        };

        let message = acknowledged("a peer's message to be acknowledged", false);
        assert_eq!([message.from, message.to.clone()].map(|id| role(&id.unwrap())), ["COUPONS", "MAIN"]);
        let question = wait_for("a question", || {
            approval::open_approvals(&estate)
                .unwrap()
                .into_iter()
                .find(|card| card.kind == ApprovalKind::Question)
        });

        let overlaps = peer::overlaps(&estate).unwrap();
        assert_eq!(overlaps.len(), 2, "{overlaps:?}");
        for (kind, peer, shared) in
            [(OverlapKind::Possible, "LOGIN", "tag retry"), (OverlapKind::Seen, "COUPONS", "src/pay.rs")]
        {
            let overlap = overlaps.iter().find(|it| it.kind == kind).unwrap();
            let mut roles = [&overlap.sessions.0, &overlap.sessions.1].map(role);
            roles.sort();
            assert_eq!(roles, [peer, "MAIN"]);
            assert_eq!(overlap.shared, [shared]);
        }

        assert_eq!(question.choices.len(), 3);
        message::answer_question(&estate, &window, &question.id, &question.digest, &question.choices[1])
            .unwrap();
        let answer = acknowledged("the answer to be acknowledged", true);
        assert_eq!((answer.text.as_str(), answer.to), ("Tell them after 10 s", message.to));
        assert!(!demo.layout().estate.join("faults.jsonl").exists());
    });
}
