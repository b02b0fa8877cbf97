use super::{id, listed};
use crate::base::{id::Digest, time::Timestamp};
use crate::model::audit::{Audit, AuditCheck, AuditVerdict, CheckName, CheckStatus, VerifierRun};
use crate::model::task::{Attempt, CatchUp, Correction, Hashed, LineComment, Task, TaskDraft, TaskState};
use crate::model::{lease::Epoch, notice::Delivery, policy::Policy};
use crate::prompts::task;
use crate::rules::recovery::{self, Failure};

pub(super) fn written(outcome: &str) -> Task {
    let draft = TaskDraft {
        title: "Add tax".into(),
        outcome: outcome.into(),
        acceptance: vec!["Totals round half up".into()],
        scope: vec!["src/**".into()],
        verifier: "cargo test".into(),
        ..TaskDraft::default()
    };
    let spec = draft.complete(&Policy::default()).unwrap();
    Task {
        id: id("T-1"),
        project: id("P1"),
        state: TaskState::Ready,
        digest: Digest::of(""),
        model: spec.model.clone(),
        spec,
        frozen: Vec::new(),
        target: None,
        author: "owner".into(),
        proposer: None,
        created_at: Timestamp::default(),
        edited_at: None,
        approved_at: None,
        worktree: None,
        attempts: Vec::new(),
        runner: None,
        cut_short: 0,
        problem: None,
        waiver: None,
        pull_request: None,
        integration: None,
        has_leftovers: false,
    }
}

fn attempt(number: u32) -> Attempt {
    Attempt {
        epoch: Epoch(number),
        instructions: vec![Hashed { path: "AGENTS.md".into(), hash: Some(Digest::of("")) }],
        ..Attempt::new(number, "/code/shop-t-1".into(), String::new(), Timestamp::default())
    }
}

fn failed_audit() -> Audit {
    let (status, verdict, at) = (CheckStatus::Fail, AuditVerdict::CorrectionRequired, Timestamp::default());
    let found = "`cargo test` exited with status 101.".to_owned();
    let check = AuditCheck {
        name: CheckName::Verifier,
        status,
        reported: String::new(),
        found: found.clone(),
        evidence: "test total_with_tax ... FAILED".into(),
        spots: Vec::new(),
        calls_for: verdict,
    };
    Audit {
        verdict,
        headline: "The verifier fails.".into(),
        checks: vec![check],
        commit: "1a2b3c4d5e6f".into(),
        from: String::new(),
        content: None,
        run: VerifierRun {
            status,
            how: found,
            output: String::new(),
            millis: 0,
            ended_at: at,
            unstarted: None,
        },
        other_runs: Vec::new(),
        at,
    }
}

#[test]
fn tasks() {
    let fresh = written("Cart::lines returns Vec<Line>, with tax.");
    let audit = failed_audit();
    let comment =
        LineComment { path: "src/cart.rs".into(), line: 12, is_removed: false, text: "Use cents.".into() };
    let first = Attempt {
        blocker: Some(recovery::blocker(
            &fresh,
            &attempt(1),
            Failure::Audited(String::new(), audit.in_words()),
        )),
        correction: Some(Correction { note: "Keep f64 out of it.".into(), comments: vec![comment] }),
        owners_note: "Keep f64 out of it.".into(),
        ..attempt(1)
    };
    let again = Task { attempts: vec![first], ..fresh.clone() };
    let conflicted = |is_begun| {
        let catch_up = Some(CatchUp { is_begun, conflicts: vec!["src/cart.rs".into()] });
        let attempts = vec![Attempt { catch_up, ..attempt(1) }];
        Task { attempts, target: Some("main".into()), ..fresh.clone() }.prompt(&attempt(2))
    };
    let death = recovery::blocker(&fresh, &attempt(1), Failure::WorkerDied);
    let mut guided = fresh.clone();
    (guided.spec.method, guided.spec.method_text) =
        (Some("how.md".into()), Some("Write the test first.".into()));
    let claimed = Attempt { delivery: Delivery::Acknowledged, ..attempt(1) };
    let shown = listed([
        ("A task", fresh.prompt(&attempt(1))),
        ("A task that was sent back", again.prompt(&attempt(2))),
        ("One that conflicts with its target", conflicted(true)),
        ("The same, where the merge could not be begun", conflicted(false)),
        ("The queue, to a worker that has not reported", task::reminder(&fresh.id)),
        ("The queue, once a usage limit has reset", task::limit_has_reset(&fresh.id)),
        ("One that is too large for a hook", written(&"Add tax. ".repeat(2000)).notice(&attempt(1)).text),
        ("It is edited, and now has a method", guided.edited(&claimed).text),
        ("It is edited, and too large", written(&"Add tax. ".repeat(2000)).edited(&claimed).text),
        ("It is made of a session's work", fresh.adopted(&attempt(1))),
        ("It is stopped", fresh.stopped()),
        ("It is taken away", task::withdrawn(&fresh.id)),
        ("To the session that proposed it", fresh.decision("approved")),
        ("To its receiver: the audit", fresh.verdict_for_receiver(&audit, false)),
        ("To its receiver: it is blocked", fresh.blocked_for_receiver(&death)),
    ]);
    snapshot!("tasks", format!("## A launched worker's prompt\n{}\n\n{shown}", task::LAUNCH));
}
