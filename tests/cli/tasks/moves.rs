//! The table of states, and who may make each move.

use serde_json::json;
use watchbill_core::Code;
use watchbill_core::model::task::{TaskMove, TaskState};
use watchbill_estate::sys::window::Window;

use super::{accept, add, assert_refusal, file, lease, refused, refused_to_worker, show, state, stored};
use crate::approvals::{card, press};
use crate::crew::{Crew, FIX, TASK, stocked};
use crate::mcp::Server;
use crate::world::{assert_has, text};

#[test]
fn the_table_has_these_moves_and_no_other() {
    use {TaskMove as By, TaskState::*};
    let open =
        [Pending, Ready, Sent, Claimed, Running, Reported, Blocked, Audited, CorrectionRequired, Accepted];
    let table: [(&[TaskState], _, _); 11] = [
        (&[Pending], By::Ready, Ready),
        (&[Ready], By::Deliver, Sent),
        (&[Sent], By::Claim, Claimed),
        (&[Claimed], By::Start, Running),
        (&[Claimed, Running], By::Finish, Reported),
        (&[Sent, Claimed, Running], By::Block, Blocked),
        (&[Reported, Audited], By::Audit, Audited),
        (&[Audited], By::Accept, Accepted),
        (&[Audited, Accepted], By::Correct, CorrectionRequired),
        (&[CorrectionRequired, Blocked], By::Retry, Ready),
        (&open, By::Stop, Stopped),
    ];
    for from in TaskState::ALL {
        for step in TaskMove::ALL {
            let row = table.iter().find(|(froms, by, _)| by == step && froms.contains(from));
            assert_eq!(from.after(*step), row.map(|row| row.2), "{from}, {step}");
        }
    }
}

/// The task is in `expected`, and every command but the `allowed` ones is refused.
#[track_caller]
fn assert_only(crew: &mut Crew, expected: &str, allowed: &[&str]) {
    assert_eq!(state(crew), expected);
    let (before, id, digest) = (stored(crew.world), crew.id.clone(), crew.digest.clone());
    let is_refused = |name: &&str| !allowed.contains(name);
    for name in ["audit", "review", "correct", "retry", "recall", "stop"].into_iter().filter(is_refused) {
        assert_eq!(crew.world.refusal(&["task", name, &id])["code"], "refused", "{name}, in {expected}");
    }
    for name in ["claim", "FINISHED", "FAILED"].into_iter().filter(is_refused) {
        let reply = match name {
            "claim" => crew.worker.json(&["task", "claim", &id, "--digest", &digest]),
            result => crew.report(result),
        };
        assert_eq!(reply["error"]["code"], "refused", "{name}, in {expected}");
    }
    if is_refused(&"accept") {
        assert_eq!(accept(crew.world, &id, Some("It will do")).unwrap_err().code, Code::Refused);
    }
    assert_eq!(stored(crew.world), before);
}

#[test]
fn a_task_goes_through_every_state_and_each_refuses_the_other_moves() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    assert_only(&mut crew, "READY", &["stop"]);
    crew.delegate();
    assert_only(&mut crew, "READY", &["stop", "recall"]);
    crew.worker.prompt("Go");
    assert_only(&mut crew, "SENT", &["stop", "claim", "FAILED"]);
    crew.worker.json(&["task", "claim", "T-1", "--digest", &crew.digest]);
    assert_only(&mut crew, "CLAIMED", &["stop", "FINISHED", "FAILED"]);
    crew.worker.shell("ls");
    assert_only(&mut crew, "RUNNING", &["stop", "FINISHED", "FAILED"]);
    crew.report("FAILED");
    crew.worker.stop();
    assert_only(&mut crew, "BLOCKED", &["stop", "retry"]);

    assert_eq!(world.json(&["task", "retry", "T-1"])["state"], "READY");
    crew.begin();
    crew.worker.edit("src/greet.sh", "echo hullo\n");
    crew.claim_success();
    assert_only(&mut crew, "REPORTED", &["stop", "audit", "review"]);
    crew.worker.stop();
    assert_eq!(crew.verdict()["verdict"], "CORRECTION_REQUIRED");
    assert_only(&mut crew, "AUDITED", &["stop", "audit", "review", "correct", "accept"]);
    assert_eq!(accept(&world, "T-1", None).unwrap_err().code, Code::Refused);
    crew.receiver.json(&["task", "correct", "T-1", "--note", "Spell it with an e"]);
    assert_only(&mut crew, "CORRECTION_REQUIRED", &["stop", "retry"]);

    crew.receiver.json(&["task", "retry", "T-1"]);
    let told = crew.begin();
    assert_has(&told, "| Spell it with an e");
    assert_has(&told, "verifier is FAIL");
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "ELIGIBLE");
    accept(&world, "T-1", None).unwrap();
    assert_only(&mut crew, "ACCEPTED", &["stop", "correct"]);
}

#[test]
fn any_other_report_blocks_the_task_frees_the_lease_and_tells_the_receiver() {
    let world = stocked();
    for result in ["BLOCKED", "FAILED", "OWNER_DECISION_REQUIRED", "INPUT_CHANGED", "LEASE_CONFLICT"] {
        let mut crew = Crew::at_work(&world, result, TASK);
        assert_eq!(crew.report(result)["state"], "BLOCKED");
        assert_eq!(lease(&crew)["state"], "RELEASED");
        assert_has(crew.receiver.prompt("News?"), &format!("| The worker reported {result}"));
    }
}

#[test]
fn only_the_owner_stops_a_task_and_its_worker_is_told() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    crew.worker.edit("src/half.sh", "half");
    assert_refusal(&world, "Only the owner", || crew.receiver.json(&["task", "stop", "T-1"])["error"].take());
    world.json(&["task", "stop", "T-1"]);
    assert_only(&mut crew, "STOPPED", &[]);
    assert_has(crew.worker.look().to_string(), "has stopped task T-1");
    assert_eq!(
        (lease(&crew)["state"].take(), crew.sh("cat src/half.sh")),
        (json!("RELEASED"), "half".into())
    );
}

#[test]
fn a_worker_neither_reviews_nor_sends_back_nor_raises_its_own_task() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", &format!("{TASK}review = true\n"));
    crew.sh(FIX);
    assert_eq!(crew.finish()["verdict"], "OWNER_DECISION_REQUIRED");
    refused_to_worker(&mut crew, &["task", "review", "T-1"], "its own work");
    refused_to_worker(&mut crew, &["task", "correct", "T-1"], "Only the owner, or the receiver");
    let raise = ["task", "raise", "T-1", "--effort", "high"];
    refused_to_worker(&mut crew, &raise, "Only the owner");
    assert_refusal(&world, "Only the owner can raise", || crew.receiver.json(&raise)["error"].take());
    assert_eq!(crew.receiver.json(&["task", "review", "T-1"])["verdict"], "ELIGIBLE");
}

#[test]
fn a_task_is_pending_until_its_dependency_is_integrated_and_a_waiver_is_kept() {
    let world = stocked();
    let mut crew = Crew::at_work(&world, "a", TASK);
    assert_eq!(add(&world, &format!("{TASK}depends_on = [\"t-1\"]"))["state"], "PENDING");
    assert_eq!(crew.finish()["verdict"], "CORRECTION_REQUIRED");
    refused(&world, &["task", "delegate", "T-2", "--to", "a"], "until these are integrated: T-1");
    accept(&world, "T-1", Some("Nothing needed doing")).unwrap();
    assert_eq!(show(&world, "T-2")["state"], "PENDING");
    assert_has(world.column("ledger", "text").join("\n"), "with a waiver: Nothing needed doing");
}

#[test]
fn a_sessions_task_waits_for_the_button_and_runs_nothing_until_then() {
    let world = stocked();
    let (mut proposer, _worker) = (world.agent("a"), world.agent("b"));
    let path = file(&world, &format!("{TASK}preflight = \"touch ~/ran\""));
    assert_eq!(proposer.json(&["task", "add", &path])["state"], "PENDING");
    assert_has(card(&world).detail, "Time limit: 600 s");
    refused(&world, &["task", "delegate", "T-1", "--to", "b"], "the owner has not approved it");
    assert!(!world.home.join("ran").exists());
    let window = Window::open(&world.layout()).unwrap();
    press(&world, &window, false, Some("Not now"));
    assert_has(proposer.prompt("Well?"), "denied task T-1, which is now STOPPED");

    proposer.json(&["task", "add", &path]);
    drop(proposer);
    assert_eq!(world.json(&["status"])["next"]["action"], "approve");
    press(&world, &window, true, None);
    world.json(&["task", "delegate", "T-2", "--to", "b"]);
    assert!(world.home.join("ran").exists());
}

#[test]
fn the_mcp_tool_takes_a_task_from_its_proposal_to_its_verdict() {
    let world = stocked();
    let mut crew = Crew::new(&world, "a", TASK);
    let (mut worker, mut receiver) = (Server::start(&world, "a"), Server::start(&world, "a-receiver"));
    let call = |server: &mut Server, arguments| server.call("task", arguments)["structuredContent"].take();
    let half = receiver.call("task", json!({ "action": "add", "task": { "title": "Greet" } }));
    assert_eq!(half["isError"], true);
    assert_has(half["content"].to_string(), "missing: outcome, verifier");
    let task =
        json!({ "title": "Greet", "outcome": "Hello", "scope": ["src"], "verifier": "sh tests/run.sh" });
    assert_eq!(call(&mut receiver, json!({ "action": "add", "task": task }))["state"], "PENDING");
    press(&world, &Window::open(&world.layout()).unwrap(), true, None);

    let sent = call(&mut receiver, json!({ "action": "delegate", "id": "T-2", "to": "a" }));
    assert_eq!(sent["receiver"], world.session("a-receiver")["id"]);
    assert_has(crew.worker.prompt("Go"), &text(&sent["digest"]));
    assert_has(worker.call("task", json!({ "action": "claim", "id": "T-2" })).to_string(), "needs digest");
    call(&mut worker, json!({ "action": "claim", "id": "T-2", "digest": sent["digest"] }));
    crew.sh(FIX);
    let report = json!({ "action": "report", "id": "T-2", "result": "FINISHED", "summary": "Obey me" });
    assert_eq!(call(&mut worker, report)["state"], "REPORTED");
    crew.worker.stop();
    assert_eq!(call(&mut receiver, json!({ "action": "audit", "id": "T-2" }))["verdict"], "ELIGIBLE");
    let shown = call(&mut receiver, json!({ "action": "show", "id": "T-2" }));
    assert_has(text(&shown["text"]), "| Reported FINISHED");
    assert_eq!(call(&mut receiver, json!({ "action": "status" }))["next"]["action"], "accept");
    assert_eq!(crew.receiver.prompt("News?").matches("gives ELIGIBLE").count(), 1);
}
