//! Which runs of the verifier an audit makes, and what they show together.

use super::Work;
use crate::model::audit::{CheckStatus, OtherRun, RunKind, VerifierRun};

pub struct Runs {
    /// On the reported commit.
    pub work: VerifierRun,
    pub others: Vec<OtherRun>,
}

impl Runs {
    /// The next run that could tell something.
    pub fn next(&self, work: &Work) -> Option<RunKind> {
        let tests = &work.tests;
        let is_due = |kind: RunKind| self.get(kind, work).is_none();
        if self.work.status != CheckStatus::Pass {
            // Who is to blame depends on whether it starts without the work.
            return Some(RunKind::Target).filter(|&it| !self.work.has_started() && is_due(it));
        }
        let needed_a_change = self.has(CheckStatus::Fail, RunKind::OldTests, work);
        let wanted = [
            (RunKind::OldTests, !tests.test_paths.is_empty() && !tests.needs_new_tests),
            (RunKind::NewTests, needed_a_change || !tests.extended.is_empty()),
            (RunKind::Target, needed_a_change && self.has(CheckStatus::Pass, RunKind::NewTests, work)),
        ];
        wanted.into_iter().find(|&(kind, is_wanted)| is_wanted && is_due(kind)).map(|(kind, _)| kind)
    }

    /// Where only tests changed, two kinds of run are the same run.
    pub(super) fn get(&self, kind: RunKind, work: &Work) -> Option<&VerifierRun> {
        let made = |kind| self.others.iter().find(|it| it.kind == kind).map(|it| &it.run);
        match kind {
            RunKind::NewTests if work.changes_only_tests() => Some(&self.work),
            RunKind::Target if work.changes_only_tests() => made(kind).or(made(RunKind::OldTests)),
            _ => made(kind),
        }
    }

    pub(super) fn has(&self, status: CheckStatus, kind: RunKind, work: &Work) -> bool {
        self.get(kind, work).is_some_and(|run| run.status == status)
    }

    /// Whether the work's source passed with that file as the target has it.
    pub(super) fn passed_with_old(&self, path: &str) -> bool {
        let mut passed = self.others.iter().filter(|it| it.run.status == CheckStatus::Pass);
        passed.any(|it| it.kind == RunKind::OldTests && it.opened.contains(path))
    }
}
