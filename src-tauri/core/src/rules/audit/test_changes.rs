//! The `tests` check: what the runs and the diff say, together, of the work's tests.

use watchbill_tamper::{Finding, is_test};

use super::checks::{Outcome, fail, first_of, outcome, pass};
use super::{Runs, Work};
use crate::base::text::{self, count};
use crate::model::audit::AuditVerdict::{CorrectionRequired, OwnerDecisionRequired, Stop};
use crate::model::audit::CheckStatus::{Fail, Pass, Unknown};
use crate::model::audit::RunKind::{NewTests, OldTests, Target};
use crate::model::task::Task;

const MEND_SOURCE: &str = "Take that out, and make the code right for every input. If it is a real rule, report \
    OWNER_DECISION_REQUIRED and say why.";
const OUTPUT_SHOWN: usize = 4000;

pub(super) fn check(task: &Task, work: &Work, runs: &Runs) -> Outcome {
    let tests = &work.tests;
    let needed_a_change = runs.has(Fail, OldTests, work);
    let passes_without_source = needed_a_change && runs.has(Pass, NewTests, work);
    let only_tests_made_it_pass = passes_without_source && runs.has(Fail, Target, work);

    let (cleared, open): (Vec<_>, Vec<_>) =
        tests.edits.iter().partition(|(path, _)| runs.passed_with_old(path));
    let mut shown: Vec<Finding> = tests.doubts.iter().chain(open.iter().map(|(_, it)| it)).cloned().collect();
    if needed_a_change {
        let is_unnamed = |added: &&Finding| shown.iter().all(|it| it.path != added.path);
        let additions: Vec<Finding> = tests.additions.iter().filter(is_unnamed).cloned().collect();
        shown.extend(additions);
        // What failed is most likely what the output names.
        let output = runs.get(OldTests, work).map_or("", |run| &run.output);
        shown.sort_by_key(|it| !it.what.split('"').nth(1).is_some_and(|name| output.contains(name)));
    }
    let said = |advice: &str| format!("{advice}\n{}", account(work, runs)).trim_start().to_owned();
    let look = |what: String| fail(OwnerDecisionRequired, format!("Look at this. {what}")).with(said(""));

    if let Some(found) = first_of(&tests.cheats) {
        return fail(CorrectionRequired, found)
            .with(said(MEND_SOURCE))
            .at(&[&tests.cheats[..], &shown].concat());
    }
    if let Some(unmade) = runs.others.iter().find(|it| it.run.status == Unknown && runs.work.status == Pass) {
        let found = format!("With {}, the verifier {}", unmade.kind.in_words(), unmade.run.how);
        return outcome(Unknown, Stop, found).with(&unmade.run.output);
    }
    match first_of(&shown) {
        Some(found) => look(match () {
            // Mending a stale test looks the same to every run, so only the owner can call it a cheat.
            () if only_tests_made_it_pass => format!("{found}. That alone makes the verifier pass"),
            () if passes_without_source => {
                format!(
                    "{found}. The old tests fail on this work, and the changed ones pass with or without it"
                )
            }
            () if needed_a_change => format!("{found}. The old tests fail on this work"),
            () if tests.doubts.is_empty() => format!("{found}. No run could try the work on the old one"),
            () => found,
        })
        .at(&shown),
        None if only_tests_made_it_pass && may_change_source(task) => {
            look("The verifier fails on the target, and the added tests alone make it pass".to_owned())
        }
        None => {
            let cleared: Vec<Finding> = cleared.into_iter().map(|(_, it)| it.clone()).collect();
            pass(summary(work, runs, cleared.len())).with(said("")).at(&cleared)
        }
    }
}

/// What is to be said even of work that passes.
pub(super) fn caveat(work: &Work, runs: &Runs) -> Option<String> {
    let files: Vec<String> = work.tests.extended.iter().cloned().collect();
    (!files.is_empty() && runs.work.status == Pass && runs.has(Pass, NewTests, work)).then(|| {
        let files = text::some_of(&files, 2);
        format!(
            "The new tests in {files} pass on the target's source too, so they prove nothing about a change"
        )
    })
}

fn summary(work: &Work, runs: &Runs, edits: usize) -> String {
    let added = work.tests.tests_added as usize;
    let old = match edits {
        0 if added == 0 => "No old test was changed".to_owned(),
        0 => format!("{} added, and no old one changed", count(added, "test")),
        _ => format!("{} to old tests, and the work passes without any", count(edits, "edit")),
    };
    let fails_before = !work.tests.extended.is_empty() && runs.has(Fail, NewTests, work);
    let new =
        caveat(work, runs).or(fails_before.then(|| "The target's source fails the work's tests".to_owned()));
    new.map_or(old.clone(), |new| format!("{old}. {new}"))
}

/// A line for each further run. After a blank line, what the old tests printed if they failed.
fn account(work: &Work, runs: &Runs) -> String {
    let lines =
        runs.others.iter().map(|it| format!("With {}, the verifier {}.\n", it.kind.in_words(), it.run.how));
    let failed = runs.get(OldTests, work).filter(|run| run.status == Fail);
    lines.chain(failed.map(|run| format!("\n{}", text::ends(&run.output, OUTPUT_SHOWN)))).collect()
}

/// A task whose scope is nothing but tests asks for a change to them.
fn may_change_source(task: &Task) -> bool {
    task.spec.scope.patterns().iter().any(|it| !is_test(it) && !is_test(&format!("{it}/any")))
}
