use std::path::Path;

use serde_json::json;

use super::{listed, tasks};
use crate::base::{frame::OwnerMark, id::Digest, time::Timestamp};
use crate::model::advice::{Advice, AdviceRequest, AdviceStage, Adviser, KeySource};
use crate::model::checkpoint::{Todo, TodoState};
use crate::model::completion::{CheckResult, CheckRun, CheckState, Gate};
use crate::model::handoff::{
    Crossing, Gist, Handoff, HandoffState, OwnersTurn, Proposal, SectionName, Snapshot, Undone, WorkPack,
};
use crate::model::project::{Head, Observed, TreeState};
use crate::model::{health::Vitals, session::Session};
use crate::prompts::handoff::{self, FIRST_PROMPT, SUMMARY_QUESTION};
use crate::prompts::handoff_draft;
use crate::prompts::handoff_draft::{Facts, compose};

fn gist() -> Gist {
    let request = "Make `retry` return Vec<String>.\n\tNever touch the production database.";
    Gist {
        owners: vec![
            OwnersTurn::Request(request.into()),
            OwnersTurn::Answer { question: "How many tries?".into(), words: "Five".into() },
            OwnersTurn::Denial { call: "git push --force".into(), words: "Rebase instead".into() },
        ],
        plan: Some(Proposal { text: "1. Add a backoff\n2. Cap it".into(), is_approved: Some(true) }),
        failures: vec![("./demo.sh".into(), "Exit code 1\nconnection refused".into())],
        last_words: Some("The backoff is in, but the cap is still wrong.".into()),
        ending: "This failed: ./demo.sh\nIt said: The backoff is in, but the cap is still wrong.\n".into(),
    }
}

/// Of a session that was killed, as the owner sees it, or of a live worker, as it sees its own.
fn drafted(is_for_owner: bool) -> Handoff {
    let ending = is_for_owner.then_some("killed");
    let stored = json!({
        "id": "S2", "host_id": "H1", "harness": "claude", "thread_id": "t", "project": "P1", "title": "Fix the cart",
        "renamed": false, "role": "MAIN", "status": "ACTIVE", "health": "HEALTHY", "vitals": Vitals::default(),
        "checkout": "/shop", "isolation": "SHARED_READ_ONLY", "watch_only": false, "started_at": Timestamp::default(),
        "last_seen_at": Timestamp::default(), "ending": ending, "touched": ["src/retry.rs"],
    });
    let mut session: Session = serde_json::from_value(stored).unwrap();
    let todo = |text: &str, state| Todo { id: None, text: text.into(), state };
    session.tracking.plan.todos =
        vec![todo("Add a backoff", TodoState::Done), todo("Cap it", TodoState::InProgress)];
    let (at, result) = (
        Timestamp::default(),
        CheckResult { name: "unit".into(), state: CheckState::Fail, why: "exited with 101".into() },
    );
    let head = Head { branch: Some("main".into()), commit: Some("4be1c09d".into()) };
    let undone = Undone { path: "src/retry.rs".into(), lines: "-let delay = 1;\n+let delay = 5;\n".into() };
    let (command, output) = ("cargo test".to_owned(), "caps_the_delay ... FAILED\n11 failed".to_owned());
    let facts = Facts {
        session: &session,
        checkout: Path::new("/shop"),
        gate: Some(Gate::judge(vec![result.clone()], false, at)),
        checks: vec![("unit".into(), command.clone())],
        failing: vec![CheckRun { result, command, output, at, proof: None }],
        tree: Observed::Known(TreeState {
            head,
            subject: Some("Add a backoff".into()),
            dirty: vec!["src/retry.rs".into()],
        }),
        has_goal: true,
        commits: vec!["4be1c09 Add a backoff".into()],
        tasks: Vec::from_iter((!is_for_owner).then(|| tasks::written("Totals include tax"))),
        inherited: Vec::new(),
        entries: Vec::new(),
        records: Vec::new(),
        approvals: Vec::new(),
        lanes: Vec::new(),
        private: is_for_owner.then(|| (gist(), vec![undone])),
    };
    Handoff {
        id: "H1".to_owned().into(),
        project: session.project.clone(),
        source: session.id.clone(),
        source_title: session.title.clone(),
        checkout: "/shop".into(),
        state: HandoffState::Draft,
        snapshot: compose(&facts, None),
        pinned: None,
        heir: None,
        launch: None,
        successor: None,
        drift: Vec::new(),
        problem: None,
        steps: Default::default(),
        crossing: None,
    }
}

#[test]
fn a_successor() {
    let mut sent = Handoff { drift: vec!["these files have changed: README.md".into()], ..drafted(true) };
    let (text, model) = ("Only the cap is left.".into(), "small".into());
    let summary = Advice {
        text,
        model,
        peer: "S2".to_owned().into(),
        digest: Digest::of(""),
        tokens: None,
        is_cut: false,
    };
    for section in &mut sent.snapshot.sections {
        match section.name {
            SectionName::Acceptance => section.owner = "No shopper is charged twice.".into(),
            SectionName::Progress => section.claims.push(handoff_draft::summary(&summary)),
            _ => {}
        }
    }
    sent.snapshot = Snapshot::of(&sent.source_title, sent.snapshot.sections);
    let task = tasks::written("Totals include tax");
    let (left, drift) = (vec!["files that git ignores: .env".into()], sent.drift.clone());
    let pack = Some(WorkPack { left, drift, ..WorkPack::default() });
    let moved = Handoff {
        checkout: "/worktrees/main-3fa2c1".into(),
        state: HandoffState::Acknowledged,
        snapshot: Snapshot::of("Fix the cart", Vec::new()),
        drift: Vec::new(),
        crossing: Some(Crossing { is_arrival: true, pack, ..Crossing::default() }),
        ..sent.clone()
    };
    let texts = listed([
        ("The handoff", sent.delivery().signed(&OwnerMark::of(&"S3".to_owned().into()))),
        ("In its place, if it is too large for a hook", sent.announcement()),
        ("It acknowledges", sent.acknowledged()),
        ("An empty one, from another host", moved.delivery()),
        ("It acknowledges while that host can't be reached", moved.acknowledged()),
        ("It takes over a task that has its report", handoff::reported_task(&task)),
        ("The owner cancels first", handoff::cancelled(true)),
        ("To the receiver of a dead worker's task", handoff::resumed_task(&task)),
    ]);
    snapshot!(
        "handoff_successor",
        format!("## The prompt that it is started with\n{FIRST_PROMPT}\n\n{texts}")
    );
}

#[test]
fn a_source() {
    let draft = drafted(false);
    let empty =
        |state| Handoff { state, snapshot: Snapshot::of("Fix the cart", Vec::new()), ..draft.clone() };
    let texts = listed([
        ("A worker asks for its draft", draft.shown()),
        ("It adds to it", draft.added()),
        ("It asks for one that is sealed", empty(HandoffState::Sealed).shown()),
        ("It asks for one that is approved", empty(HandoffState::Approved).shown()),
        ("It asks for one that is cancelled", empty(HandoffState::Cancelled).shown()),
        ("The owner cancels", handoff::cancelled(false)),
        ("Its successor has taken over", handoff::taken_over()),
    ]);
    snapshot!("handoff_source", texts);
}

#[test]
fn the_model_that_sums_up() {
    let inquiry = AdviceRequest {
        id: "A1".to_owned().into(),
        stage: AdviceStage::Sent,
        project: "P1".to_owned().into(),
        asker: None,
        waiter: None,
        peer: "S2".to_owned().into(),
        snapshot_digest: Digest::of(""),
        snapshot: drafted(true).for_summary(&gist()),
        question: SUMMARY_QUESTION.into(),
        adviser: Adviser {
            endpoint: "http://localhost/v1".into(),
            model: "small".into(),
            key: KeySource::None,
        },
        is_uncounted: true,
        is_summary: true,
    };
    let request = inquiry.request();
    let said = |nth: usize| request["messages"][nth]["content"].as_str().unwrap();
    snapshot!("handoff_summary", format!("## System\n{}\n\n## User\n{}", said(0), said(1)));
}
