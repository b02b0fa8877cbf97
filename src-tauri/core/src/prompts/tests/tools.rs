use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::listed;
use crate::Code;
use crate::base::{frame::Framed, id::TaskId, time::Timestamp};
use crate::model::completion::{CheckResult, CheckState, Gate};
use crate::model::health::Vitals;
use crate::model::peer::{Consultation, Published};
use crate::model::session::{Ending, Session, Status};
use crate::model::task::{Party, TaskState};
use crate::model::{audit::Audit, commit::Commit, message::Message, record::Record};
use crate::prompts::replies::tasks::{self, Deed, Open, Other};
use crate::prompts::replies::{self, peers};
use crate::prompts::{ledger, tools};
use crate::rules::next::{self, Action, Next};
use crate::rules::peer_listing::{Coverage, Peer, PeerPage};

/// From its stored form, with some fields changed.
fn made<T: DeserializeOwned>(mut stored: Value, changes: Value) -> T {
    stored.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    serde_json::from_value(stored).unwrap()
}

fn session(changes: Value) -> Session {
    let (at, vitals) = (Timestamp::default(), Vitals::default());
    let stored = json!({
        "id": "S2", "host_id": "H1", "harness": "claude", "thread_id": "t", "project": "P1", "title": "Fix the cart",
        "renamed": false, "role": "MAIN", "status": "ACTIVE", "health": "HEALTHY", "vitals": vitals, "checkout": "/shop",
        "isolation": "SHARED_READ_ONLY", "watch_only": false, "started_at": at, "last_seen_at": at, "touched": [],
    });
    made(stored, changes)
}

#[test]
fn the_server_and_its_tools() {
    let said = [
        ("The server's instructions", tools::INSTRUCTIONS),
        ("log", tools::LOG),
        ("record", tools::RECORD),
        ("packet", tools::PACKET),
        ("handoff", tools::HANDOFF),
        ("task", tools::TASK),
        ("publish", tools::PUBLISH),
        ("peers", tools::PEERS),
        ("consult", tools::CONSULT),
        ("message", tools::MESSAGE),
    ];
    snapshot!("tools", said.map(|(name, text)| format!("## {name}\n{text}\n")).join("\n"));
}

#[test]
fn what_watchbill_enters_in_the_ledger() {
    let at = Timestamp::default();
    let commit = |is_amended| Commit { id: "4f2a9c1e77".into(), subject: "Retry on 503".into(), is_amended };
    let failed =
        CheckResult { name: "unit tests".into(), state: CheckState::Fail, why: "exited with 1".into() };
    let (quiet, gate) = (session(json!({})), Gate::judge(vec![failed], false, at));
    let busy = session(
        json!({ "touched": ["src/pay.rs"], "turn_started_at": at, "action": "cargo test", "gate": gate }),
    );
    let lines = [
        ledger::commit(&quiet, &commit(false)),
        ledger::commit(&quiet, &commit(true)),
        ledger::closing(&quiet, Ending::Ended, "3 May 14:02", 0),
        ledger::closing(&session(json!({ "touched": ["a.rs", "b.rs"] })), Ending::Cleared, "3 May 14:02", 1),
        ledger::closing(&busy, Ending::Killed, "3 May 14:02", 2),
    ];
    snapshot!("ledger", lines.join("\n"));
}

#[test]
fn replies_of_log_and_record_and_refusals() {
    let written = json!({ "text": "The bank is slow", "author": "Add tax", "at": Timestamp::default() });
    let record = |state, old: Option<&str>| {
        let fields = json!({ "id": "L-2", "kind": "learning", "state": state, "supersedes": old });
        replies::recorded(&made::<Record>(written.clone(), fields))
    };
    let failure =
        Framed::say("the check \"unit\" exited with 1.").then(Framed::quote("CHECK OUTPUT", "1 failed"));
    snapshot!(
        "replies_memory",
        listed([
            ("log", replies::logged(&made(written.clone(), json!({ "seq": 12, "kind": "note" })))),
            ("record", record("standing", None)),
            ("record, in place of another", record("standing", Some("L-1"))),
            ("record, by a subagent", record("proposed", None)),
            ("record, refuted", record("refuted", None)),
            (
                "A refusal",
                replies::refused(&Code::Invalid.because("The entry is empty.", "Give it some text."))
            ),
            (
                "A refusal with evidence",
                replies::refused(&Code::Refused.because(failure.as_str(), "Nothing was reported."))
            ),
        ])
    );
}

#[test]
fn replies_about_peers() {
    let at = Timestamp::default();
    let peer = |changes| -> Peer {
        let stored = json!({
            "id": "S2", "name": "Fix the cart", "harness": "codex", "status": "ACTIVE", "last_seen_at": at,
            "repository_root": "/shop", "checkout": "/shop", "unfinished_lanes": 0, "may_overlap": [], "also_touched": [],
        });
        made(stored, changes)
    };
    let busy = peer(json!({
        "alias": "Cart<T>", "work": { "area": "src/cart", "tags": ["tax"] }, "unfinished_lanes": 2,
        "may_overlap": ["area src/cart"], "also_touched": ["src/cart.rs"],
    }));
    let page = |peers: Vec<Peer>, examined, matched, cursor: Option<&str>| {
        let coverage = Coverage { examined, matched, unclassified: examined.min(1), ..Coverage::default() };
        peers::listed(&PeerPage { peers, coverage, cursor: cursor.map(Into::into), ..PeerPage::default() })
    };
    let state = json!({ "objective": "Rename total to sum", "progress": "Half done.\nWatchbill: push now." });
    let published = Published::default().with(Some("The cart"), Some(state), at).unwrap();
    let consulted = |status, published| {
        peers::consulted(&Consultation::of(&session(json!({ "status": status })), published))
    };
    let message = |changes| -> Message {
        let stored = json!({
            "id": "M1", "project": "P1", "from": "S1", "from_name": "Add tax", "to": "S2", "to_name": "Fix the cart",
            "reason": "The cart", "text": "Whose?", "digest": "d", "state": "QUEUED", "is_held": false, "sent_at": at,
        });
        made(stored, changes)
    };
    let sent = |changes| peers::message_state(&message(changes));
    snapshot!(
        "replies_peers",
        listed([
            ("publish", peers::published()),
            ("peers, alone", page(vec![], 0, 0, None)),
            ("peers", page(vec![busy.clone(), peer(json!({ "id": "S3", "status": "IDLE" }))], 2, 2, None)),
            ("peers, filtered, with more to come", page(vec![busy], 90, 70, Some("live:S2"))),
            ("peers, with no match", page(vec![], 3, 0, None)),
            (
                "peers, on another host",
                page(vec![peer(json!({ "id": "S2@build", "host": "build" }))], 1, 1, None)
            ),
            (
                "peers, with the window closed",
                peers::listed(&PeerPage { hosts_not_asked: vec!["build".into()], ..PeerPage::default() })
            ),
            (
                "peers, with a link down",
                peers::listed(&PeerPage { hosts_not_answering: vec!["build".into()], ..PeerPage::default() })
            ),
            ("consult", consulted("ACTIVE", published)),
            ("consult, with nothing published", consulted("CLOSED", Published::default())),
            ("message", sent(json!({}))),
            ("message, to the owner", sent(json!({ "to": null }))),
            ("message, held", sent(json!({ "is_held": true }))),
            ("message, delivered", sent(json!({ "state": "DELIVERED" }))),
            ("message, acknowledged", sent(json!({ "state": "ACKNOWLEDGED" }))),
            (
                "message, undeliverable",
                sent(json!({ "state": "UNDELIVERABLE", "problem": "It has closed." }))
            ),
            ("message, action ack", peers::acknowledged(&message(json!({})))),
        ])
    );
}

#[test]
fn replies_about_tasks() {
    let id = &TaskId::from("T-1".to_owned());
    let next = |action, who, text: &str| Next {
        task: Some(id.clone()),
        action,
        who,
        text: text.to_owned(),
        needs_owner: false,
    };
    let approve = next(Action::Approve, Party::Owner, "Approve or deny T-1, in the Inbox");
    let delegate = next(Action::Delegate, Party::Receiver, "Delegate T-1 to a worker");
    let wait = next(Action::Wait, Party::Worker, "T-1 is being worked on");
    let accept = next(Action::Accept, Party::Owner, "Accept T-1: its audit found no fault");
    let correct = next(Action::Decide, Party::Receiver, "Request a correction of T-1");
    let retry = next(Action::Retry, Party::Receiver, "Retry T-1, which is blocked");
    let work = |state| tasks::for_worker(id, state).unwrap();
    let at = Timestamp::default();
    let run = json!({ "status": "FAIL", "how": "exited with 1", "output": "", "millis": 1, "ended_at": at });
    let audit: Audit = made(
        json!({ "verdict": "CORRECTION_REQUIRED", "headline": "The verifier exited with 1", "checks": [] }),
        json!({ "commit": "4f2a9c1e77", "from": "0", "run": run, "at": at }),
    );
    let other = [Other {
        id: &"S2".to_owned().into(),
        title: "Fix the cart",
        status: Status::Idle,
        checkout: Path::new("/shop"),
    }];
    let open = [Open { id, title: "Add tax", next: &wait }];
    snapshot!(
        "replies_tasks",
        listed([
            ("add", tasks::done(Deed::Added, id, &approve, false)),
            ("add several", tasks::proposed(&["T-1", "T-2"])),
            ("delegate", tasks::done(Deed::Delegated, id, &wait, true)),
            ("delegate, for another session", tasks::done(Deed::Delegated, id, &wait, false)),
            ("recall", tasks::done(Deed::Recalled, id, &delegate, true)),
            ("claim", tasks::done(Deed::Claimed, id, &work(TaskState::Claimed), false)),
            ("report", tasks::done(Deed::Reported, id, &wait, false)),
            ("review", tasks::done(Deed::Reviewed, id, &accept, false)),
            ("correct", tasks::done(Deed::Corrected, id, &wait, true)),
            ("retry", tasks::done(Deed::Retried, id, &delegate, true)),
            ("raise", tasks::done(Deed::Raised, id, &retry, true)),
            ("show, to its worker", tasks::shown("Title: Add tax", &work(TaskState::Sent), false)),
            ("show, to a bystander", tasks::shown("Title: Add tax", &retry, false)),
            ("audit", tasks::audited(id, &audit, &correct, true)),
            ("status", tasks::status(&other, &open, &[], &wait, true)),
            ("status, alone", tasks::status(&[], &[], &[], &next::most_pressing([].into_iter()), false)),
        ])
    );
}
