//! The queue's plan, against tasks whose workers, audits and landings end at random.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{from_value, json};
use watchbill_core::base::{id::TaskId, time::Timestamp};
use watchbill_core::model::audit::{AuditVerdict, CheckStatus};
use watchbill_core::model::task::{
    Integration, IntegrationState, Landing, Task, TaskDraft, TaskMove, TaskState,
};
use watchbill_core::model::{
    harness::Harness, health::Release, policy::Policy, process::Process, queue::QueueRun,
};
use watchbill_core::rules::next::{self, Action, Situation};
use watchbill_core::rules::queue::{self, Entry, Facts, Plan, Step, WorkerState};

const MAX_ATTEMPTS: u32 = 3;
const HARNESSES: [Harness; 2] = [Harness::new("one"), Harness::new("two")];

/// A task, with what the estate keeps beside it.
struct Simulated {
    task: Task,
    worker: WorkerState,
    lease_in_conflict: bool,
}

struct Day {
    tasks: Vec<Simulated>,
    run: QueueRun,
    paused: BTreeMap<Harness, String>,
    is_overspent: bool,
}

fn id(index: usize) -> TaskId {
    format!("T-{}", index + 1).into()
}

fn some_process() -> Option<Process> {
    from_value(json!({ "pid": 1, "started": 1 })).unwrap()
}

/// The bits of `parents` name earlier tasks.
fn written(index: usize, parents: u8) -> Simulated {
    let draft = TaskDraft {
        title: "Work".into(),
        outcome: "It works".into(),
        scope: vec!["src".into()],
        verifier: "true".into(),
        depends_on: (0..index).filter(|it| parents >> it & 1 == 1).map(|it| id(it).to_string()).collect(),
        ..TaskDraft::default()
    };
    let mut spec = draft.complete(&Policy::default()).unwrap();
    spec.harness = Some(HARNESSES[index % 2]);
    let at = Timestamp::default();
    let task = json!({
        "id": id(index), "project": "P", "state": "READY", "digest": "", "model": spec.model, "spec": spec,
        "frozen": [], "author": "owner", "created_at": at, "approved_at": at, "attempts": [],
    });
    Simulated { task: from_value(task).unwrap(), worker: WorkerState::Absent, lease_in_conflict: false }
}

impl Simulated {
    fn moves(&mut self, moves: &[TaskMove]) {
        moves.iter().for_each(|it| self.task.advance(*it).unwrap());
    }

    /// As the estate does. A move that the task refuses fails the test.
    fn take(&mut self, step: Step) {
        match step {
            Step::Start | Step::Audit => {
                assert_eq!(self.task.runner, None, "{} is begun twice", self.task.id);
                (self.task.runner, self.task.problem) = (some_process(), None);
            }
            Step::Remind | Step::Resume => {
                self.task.attempts.last_mut().unwrap().reminded_at = Some(Timestamp::default());
                self.worker = WorkerState::Busy;
            }
            Step::Recover => self.lease_in_conflict = false,
            Step::Correct => self.send_back(),
            Step::Retry => self.moves(&[TaskMove::Retry]),
            Step::Land(method) => {
                if self.task.state == TaskState::Audited {
                    self.task.accept(None, None).unwrap();
                }
                self.task.integration =
                    Some(Integration::new(IntegrationState::Merging, method, Timestamp::default()));
                self.task.runner = some_process();
            }
            Step::CloseWorker => self.worker = WorkerState::Absent,
        }
    }

    fn send_back(&mut self) {
        self.moves(&[TaskMove::Correct]);
        self.task.integration = None;
    }

    /// Whatever is under way comes to its end. A `luck` of 0 is the best one.
    fn go_on(&mut self, luck: u8) {
        if self.task.runner.take().is_some() {
            self.task.cut_short = if luck == 1 { self.task.cut_short + 1 } else { 0 };
            match (self.task.state, luck) {
                (TaskState::Accepted, 2) => self.send_back(),
                (TaskState::Accepted, _) => {
                    let integration = self.task.integration.as_mut().unwrap();
                    let has_failed = matches!(luck, 1 | 3);
                    integration.state =
                        if has_failed { IntegrationState::Failed } else { IntegrationState::Done };
                    integration.failed_verifier = luck == 3;
                }
                (_, 1) | (TaskState::Ready, 2) => self.task.problem = Some("It came to nothing".into()),
                (TaskState::Ready, _) => self.begin_attempt(),
                (_, 2) => self.audited(AuditVerdict::CorrectionRequired),
                (_, 3) => self.audited(AuditVerdict::OwnerDecisionRequired),
                _ => self.audited(AuditVerdict::Eligible),
            }
        } else if self.task.state.is_with_worker() {
            self.worker = if luck == 1 { WorkerState::Killed } else { WorkerState::Idle };
            match luck {
                2 => return,
                1 => self.moves(&[TaskMove::Block]),
                _ => self.moves(&[TaskMove::Finish]),
            }
            self.end_attempt();
            (self.lease_in_conflict, self.task.runner) = (luck == 1, some_process().filter(|_| luck != 1));
        }
    }

    fn begin_attempt(&mut self) {
        let attempt = json!({
            "number": self.task.attempts.len() + 1, "former_workers": [], "checkout": "/", "base": "", "epoch": 1,
            "instructions": [], "delivery": "ACKNOWLEDGED", "was_woken": true, "began_at": Timestamp::default(),
            "usage": { "models": [], "passed_hard_limit": false }, "effects": [],
        });
        self.task.attempts.push(from_value(attempt).unwrap());
        self.moves(&[TaskMove::Deliver, TaskMove::Claim]);
        self.worker = WorkerState::Busy;
    }

    fn end_attempt(&mut self) {
        if let Some(attempt) = self.task.attempts.last_mut() {
            (attempt.ended_at, attempt.usage.release) = (Some(Timestamp::default()), Some(Release::Verified));
        }
    }

    fn audited(&mut self, verdict: AuditVerdict) {
        let at = Timestamp::default();
        let run =
            json!({ "status": CheckStatus::Pass, "how": "", "output": "", "millis": 0, "ended_at": at });
        let audit = json!({ "verdict": verdict, "headline": "", "checks": [], "commit": "", "from": "", "run": run, "at": at });
        self.task.attempts.last_mut().unwrap().audit = from_value(audit).unwrap();
        self.moves(&[TaskMove::Audit]);
    }

    fn stop(&mut self) {
        self.moves(&[TaskMove::Stop]);
        (self.task.runner, self.task.integration, self.lease_in_conflict) = (None, None, false);
        self.end_attempt();
    }

    fn has_a_worker(&self) -> bool {
        self.task.state.is_with_worker() || self.task.state == TaskState::Ready && self.task.runner.is_some()
    }
}

impl Day {
    fn new(parents: &[u8], max_workers: u32, landing: Option<Landing>) -> Self {
        Self {
            tasks: parents.iter().enumerate().map(|(index, parents)| written(index, *parents)).collect(),
            run: QueueRun { max_workers, landing, ..QueueRun::new(HARNESSES[0], Timestamp::default()) },
            paused: BTreeMap::new(),
            is_overspent: false,
        }
    }

    fn lacking(&self, task: &Task) -> Vec<TaskId> {
        let is_lacked =
            |it: &&Simulated| task.spec.depends_on.contains(&it.task.id) && !it.task.is_integrated();
        self.tasks.iter().filter(is_lacked).map(|it| it.task.id.clone()).collect()
    }

    fn plan(&self) -> Plan {
        let open = || self.tasks.iter().filter(|it| !it.task.is_closed());
        let entries = open().map(|it| Entry {
            task: &it.task,
            worker: it.worker,
            has_spare_worker: it.worker == WorkerState::Idle,
            lease_in_conflict: it.lease_in_conflict,
            has_open_parents: !self.lacking(&it.task).is_empty(),
            max_attempts: MAX_ATTEMPTS,
        });
        queue::plan(&Facts {
            run: &self.run,
            entries: &entries.collect::<Vec<_>>(),
            lacking: &open().map(|it| (it.task.id.clone(), self.lacking(&it.task))).collect(),
            paused: &self.paused,
            overspent: self.is_overspent.then_some("It is spent"),
        })
    }

    /// Takes the plan's steps, and checks every promise of the queue's on the way.
    fn turn(&mut self) -> bool {
        let plan = self.plan();
        for (at, place) in plan.places.iter().enumerate() {
            assert!(plan.places[at..].iter().all(|later| !place.waits_for.contains(&later.id)), "{plan:?}");
        }
        for (id, step) in &plan.steps {
            let index = self.tasks.iter().position(|it| it.task.id == *id).unwrap();
            let task = &self.tasks[index].task;
            if *step == Step::Start {
                assert_eq!(self.lacking(task), [], "{id} starts before its parents have landed");
                assert!(!self.is_overspent && !self.paused.contains_key(&task.spec.harness.unwrap()));
                assert!(task.attempts.len() < MAX_ATTEMPTS as usize);
            }
            assert!(!matches!(step, Step::Land(_)) || self.run.landing.is_some(), "{id} lands unasked");
            self.tasks[index].take(*step);
        }
        assert!(self.tasks.iter().filter(|it| it.has_a_worker()).count() <= self.run.max_workers as usize);
        for Simulated { task, lease_in_conflict, .. } in self.tasks.iter().filter(|it| !it.task.is_closed()) {
            assert_eq!(
                task.after(TaskMove::Stop),
                Ok(TaskState::Stopped),
                "{id} can't be closed",
                id = task.id
            );
            let situation = Situation {
                worker: None,
                has_live_receiver: false,
                lease_in_conflict: *lease_in_conflict,
                is_stale: false,
                others: &[],
                budget: MAX_ATTEMPTS,
                queued: None,
            };
            assert_ne!(next::of(task, &situation).action, Action::Nothing, "{} has no way on", task.id);
        }
        plan.is_at_rest
    }

    /// With no more bad luck, it comes to rest.
    fn finish(&mut self) {
        (self.paused, self.is_overspent) = (BTreeMap::new(), false);
        for _ in 0..200 {
            if self.turn() {
                return;
            }
            self.tasks.iter_mut().for_each(|it| it.go_on(0));
        }
        panic!("the queue never comes to rest: {:?}", self.plan());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::with_cases(200) })]

    #[test]
    fn limits_hold_no_task_starts_before_its_parents_land_and_every_task_can_be_closed(
        parents in prop::collection::vec((any::<u8>(), any::<u8>()).prop_map(|(one, two)| one & two), 1..=8),
        max_workers in 1..4_u32,
        may_land in prop::bool::weighted(0.8),
        events in prop::collection::vec((0..8_usize, 0..40_u8), 0..200),
    ) {
        let mut day = Day::new(&parents, max_workers, may_land.then_some(Landing::Merge));
        for (index, event) in events {
            let task = &mut day.tasks[index % parents.len()];
            match event {
                0 => day.is_overspent ^= true,
                1 => drop(day.paused.insert(HARNESSES[index % 2], String::new())),
                2 | 3 => day.paused.clear(),
                4 if index == 0 && !task.task.is_closed() => task.stop(),
                4..=27 => task.go_on(event % 8),
                _ => drop(day.turn()),
            }
        }
        day.finish();
    }

    #[test]
    fn with_no_bad_luck_every_task_lands_at_its_first_attempt(
        parents in prop::collection::vec(any::<u8>(), 1..=8),
        max_workers in 1..4_u32,
    ) {
        let mut day = Day::new(&parents, max_workers, Some(Landing::Squash));
        day.finish();
        prop_assert!(day.tasks.iter().all(|it| it.task.is_integrated() && it.task.attempts.len() == 1));
    }
}
