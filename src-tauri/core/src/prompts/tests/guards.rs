use std::path::{Path, PathBuf};

use watchbill_gate::{Judgement, Verdict};

use super::{id, listed};
use crate::base::time::Timestamp;
use crate::model::completion::{CheckResult, CheckRun, CheckState, Gate, GateState};
use crate::model::session::{Fence, FenceKind};
use crate::model::{assignment::Assignment, health::Health, lane::Spawn, policy::Lanes, scope::Scope};
use crate::prompts::write_gate::{self, Target};
use crate::prompts::{completion, lane, notices};

#[test]
fn refused_writes() {
    let (root, worktree) = (Path::new("/code/shop"), Path::new("/code/shop-tax"));
    let guarded =
        |file: &str| write_gate::guard(&[root.join(file)], root, &[root.join(".claude")], false).unwrap();
    let fenced = |kind| write_gate::refused(&write_gate::by_rotation(&Fence { kind, handoff: id("H1") }));
    let worker = |has_reported, is_withdrawn| {
        let work = Assignment {
            task: id("T-1"),
            checkout: root.into(),
            scope: Scope::new(["src/**"].into_iter()).unwrap(),
            frozen: Vec::new(),
            evidence_path: None,
            gates: Vec::new(),
            awaits_start: false,
            has_reported,
            is_withdrawn,
            models: Default::default(),
            tokens_before: 0,
            by_model_before: Default::default(),
        };
        let file: PathBuf = root.join("README.md");
        write_gate::out_of_scope(
            &work,
            &[Target { resolved: &file, exists: true, is_scratch: false }],
            &[],
            &|_| false,
        )
        .unwrap()
    };
    let judgement = Judgement {
        verdict: Verdict::Deny,
        rule: None,
        reason: "It would delete the home folder.".into(),
        safer: None,
        act: None,
        excuse: None,
    };
    snapshot!(
        "refusals",
        listed([
            ("A command that no button allows", write_gate::forbidden(&judgement)),
            ("Past a hard limit", write_gate::past_hard_limit()),
            ("Watchbill's own files", guarded(".claude/settings.json")),
            ("The goal", guarded(".watchbill/GOAL.md")),
            ("A readable copy", guarded(".watchbill/COORD.md")),
            ("While it hands over", fenced(FenceKind::HandingOver)),
            ("After it has", fenced(FenceKind::Archived)),
            ("Before a successor has acknowledged", fenced(FenceKind::Inheriting)),
            ("Another session wrote meanwhile", write_gate::lost_lease()),
            ("A second writer", write_gate::second_writer("Add tax", "this checkout")),
            ("One that takes no place in line", write_gate::writer_ahead("Add tax", "src/cart.rs")),
            ("The owner is writing", write_gate::owner_is_writing()),
            ("Staging another's work", write_gate::stages_others_work("Add tax", "src/cart.rs")),
            ("The checkout is free", write_gate::freed("this checkout")),
            (
                "It is given a worktree",
                write_gate::given_worktree(worktree, &["a.rs".into()], &["b.rs".into()])
            ),
            ("A write outside that worktree", write_gate::outside_given_worktree(worktree)),
            ("A record can't be read", write_gate::unreadable("this checkout's writers")),
            ("A worker died there", write_gate::dead_workers_lease(&id("T-1"))),
            ("Outside a task's scope", worker(false, false)),
            ("After the report", worker(true, false)),
            ("After the task was taken away", worker(false, true)),
        ])
    );
}

#[test]
fn checks_lanes_and_faults() {
    let (at, fault) = (Timestamp::default(), crate::Code::Refused.because("The disk is full.", "Make room."));
    let result =
        CheckResult { name: "unit".into(), state: CheckState::Fail, why: "exited with status 1".into() };
    let output = "FAILED test_tax - assert 107 == 108".into();
    let run = CheckRun { result: result.clone(), command: "pytest".into(), output, at, proof: None };
    let gate = Gate {
        state: GateState::Red,
        checks: vec![result],
        at,
        runner: None,
        checkout: None,
        owed: Default::default(),
    };
    let policy: Lanes = serde_json::from_str(
        r#"{"models":["haiku"],"require_model":true,"max_at_once":2,"optional":["Explore"]}"#,
    )
    .unwrap();
    let lane = |model: Option<&str>, at_once| {
        let (description, brief) = (String::new(), String::new());
        let spawn =
            Spawn { call: None, kind: "Explore".into(), model: model.map(String::from), description, brief };
        lane::refusal(&spawn, &policy, at_once, Health::RotateRequired).unwrap()
    };
    snapshot!(
        "checks_lanes_and_faults",
        listed([
            ("A check fails as a turn ends", completion::failure(completion::AT_STOP, &run)),
            ("As a worker reports", completion::failure(completion::AT_REPORT, &run)),
            ("After the turn", completion::failure(completion::AFTER_STOP, &run)),
            ("The turn ends with it failing", notices::ended_failing(&gate)),
            ("A subagent on another model", lane(Some("opus"), 0)),
            ("One that names none", lane(None, 0)),
            ("One too many", lane(Some("haiku"), 2)),
            ("An optional one, near the limit", lane(Some("haiku"), 0)),
            ("To a refused one that has started", lane::refused_lane_is_you()),
            ("Its context is filling", notices::strain(Health::ALL[1], "near its limit (context 80%)")),
            (
                "It is past a hard limit",
                notices::strain(Health::RotateRequired, "past its limit (3 compactions)")
            ),
            ("Its turn is ended", notices::halted("it is past a hard limit")),
            ("The same, after a call that ran", notices::call_did_run()),
            ("Watchbill's own tool", notices::own_tool()),
            (
                "A fault stops a command",
                notices::stopped_by_fault("this command could not be checked.", &fault)
            ),
            ("A fault at a turn's end", notices::ended_unchecked(&fault)),
            ("A fault as it opens", notices::not_recorded(&fault)),
        ])
    );
}
