//! The twelve checks, and the rows for a task's acceptance lines.

use watchbill_tamper::Finding;

use super::{Evidence, Work, test_changes};
use crate::base::text::{self, count, short_commit};
use crate::model::audit::AuditVerdict::{self, CorrectionRequired, Eligible, OwnerDecisionRequired, Stop};
use crate::model::audit::{AuditCheck, CheckName, CheckStatus, RunKind, Spot};
use crate::model::task::{Hashed, Task};
use crate::rules::trial;
use crate::{model::health::Release, model::lane, model::lease::LeaseState, model::notice::Delivery};

const SPOTS_KEPT: usize = 100;

pub(super) struct Outcome {
    status: CheckStatus,
    calls_for: AuditVerdict,
    found: String,
    more: String,
    spots: Vec<Spot>,
}

pub(super) fn outcome(status: CheckStatus, calls_for: AuditVerdict, found: impl Into<String>) -> Outcome {
    Outcome { status, calls_for, found: found.into(), more: String::new(), spots: Vec::new() }
}

pub(super) fn pass(found: impl Into<String>) -> Outcome {
    outcome(CheckStatus::Pass, Eligible, found)
}

pub(super) fn fail(calls_for: AuditVerdict, found: impl Into<String>) -> Outcome {
    outcome(CheckStatus::Fail, calls_for, found)
}

impl Outcome {
    pub(super) fn with(self, more: impl Into<String>) -> Self {
        Self { more: more.into(), ..self }
    }

    pub(super) fn at(self, findings: &[Finding]) -> Self {
        let spot = |it: &Finding| Spot { path: it.path.clone(), line: it.line, what: it.what.clone() };
        let spots: Vec<Spot> = findings.iter().take(SPOTS_KEPT).map(spot).collect();
        let line = |it: &Spot| {
            format!(
                "{}{}: {}\n",
                it.path,
                it.line.map(|line| format!(":{line}")).unwrap_or_default(),
                it.what
            )
        };
        Self { more: spots.iter().map(line).collect::<String>() + &self.more, spots, ..self }
    }
}

pub fn run(name: CheckName, task: &Task, seen: &Evidence) -> Option<AuditCheck> {
    let on_work = |check: &dyn Fn(&Work) -> Outcome| match &seen.work {
        Ok(work) => check(work),
        Err(why) => outcome(CheckStatus::Unknown, Stop, "git could not show the reported commit").with(why),
    };
    let (reported, result) = match name {
        CheckName::Identity => ("Its own worker has finished", identity(task, seen)),
        CheckName::Transport => ("It worked from this very task", transport(task, seen)),
        CheckName::Lease => ("It has stopped writing", lease(seen)),
        CheckName::Checkout => ("The work is in its checkout", on_work(&|work| checkout(seen, work))),
        CheckName::Inputs => ("What it stood on is unchanged", on_work(&|work| inputs(task, seen, work))),
        CheckName::Scope => ("It stayed in its scope", on_work(&|work| scope(task, work))),
        CheckName::Verifier => ("The verifier passes", verifier(task, seen)),
        CheckName::Tests => {
            ("The tests pass honestly", on_work(&|work| test_changes::check(task, work, &seen.runs)))
        }
        CheckName::Effects => ("Nothing else happened", on_work(&|work| effects(task, seen, work))),
        CheckName::Review => ("It is fit for review", review(task, seen)),
        CheckName::Model => ("The model asked for did it", model(task, seen)),
        CheckName::Runtime => ("Nothing is left running", runtime(seen)),
        CheckName::Acceptance => return None,
    };
    Some(row(name, reported, result))
}

/// The verifier proves a line that says no more than that it passes. Any other is for a person, and holds up nothing.
pub fn acceptance(line: &str, task: &Task, seen: &Evidence) -> AuditCheck {
    let line = text::one_line(line);
    let said = line.replace('`', "");
    let rest = said.trim_end_matches('.').strip_prefix(task.spec.verifier.trim());
    let result = match seen.runs.work.status {
        _ if !rest.is_some_and(|it| ["", " passes", " succeeds"].contains(&it)) => {
            outcome(CheckStatus::Unknown, Eligible, "Judge it from the changes: no run shows it")
        }
        CheckStatus::Pass => pass("That is the verifier, which passed"),
        status => outcome(status, Eligible, "That is the verifier, which did not pass"),
    };
    row(CheckName::Acceptance, &line, result.with(&line))
}

fn row(name: CheckName, reported: &str, result: Outcome) -> AuditCheck {
    let Outcome { status, calls_for, found, more, spots } = result;
    let found = text::clip(&text::one_line(&found), 400);
    let evidence = format!("{found}\n{more}").trim_end().to_owned();
    AuditCheck { name, status, reported: reported.to_owned(), found, evidence, spots, calls_for }
}

fn identity(task: &Task, Evidence { attempt, report, worker, .. }: &Evidence) -> Outcome {
    let who = format!(
        "Session {}, thread {}, reported on {} at {}",
        report.by, worker.thread_id, task.id, report.at
    );
    match () {
        () if !attempt.was_worked_by(&report.by) => fail(Stop, "Another session made the report"),
        () if attempt.is_adopted => {
            pass(format!("{} made no report. The owner made a task of its work", worker.title))
        }
        () if attempt.usage.release.is_none() => {
            fail(Stop, format!("The turn in which {} reported is not over", worker.title))
        }
        () => pass(format!("{} reported, and its turn is over", worker.title)),
    }
    .with(who)
}

fn transport(task: &Task, seen: &Evidence) -> Outcome {
    let is_as_approved = Task::digest_of(&task.id, &task.spec, &task.frozen) == task.digest;
    match seen.attempt.delivery {
        _ if !is_as_approved => fail(Stop, "The stored task is no longer the one that the worker confirmed"),
        _ if seen.attempt.is_adopted => {
            pass("Does not apply: the work was done before there was a task to deliver")
        }
        Delivery::Acknowledged if task.edited_at > Some(seen.report.at) => {
            pass("The worker confirmed the task, and the owner has edited it since the report")
        }
        Delivery::Acknowledged => pass("A hook delivered the task, and the worker confirmed it"),
        state => fail(Stop, format!("The task's delivery is {state}")),
    }
    .with(format!("Digest {}", task.digest))
}

fn lease(Evidence { attempt, lease, .. }: &Evidence) -> Outcome {
    match lease.state {
        _ if attempt.is_adopted => pass("Does not apply: the session held no lease for this task"),
        LeaseState::Released if lease.epoch == attempt.epoch => {
            pass("Released, and nobody has taken it since")
        }
        _ if lease.epoch != attempt.epoch => fail(
            Stop,
            format!(
                "Somebody has taken the lease since: it is at epoch {}, and the task had {}",
                lease.epoch, attempt.epoch
            ),
        ),
        state => fail(Stop, format!("The lease is {state}")),
    }
}

fn checkout(Evidence { attempt, report, content, .. }: &Evidence, work: &Work) -> Outcome {
    let (commit, base) = (short_commit(&report.commit), short_commit(&attempt.base));
    let older = match work.older_commits {
        0 => String::new(),
        commits => format!(
            ". {} from before the task would be integrated too, unaudited",
            count(commits as usize, "commit")
        ),
    };
    match content {
        _ if !work.descends => fail(Stop, format!("{commit} does not descend from the base, {base}")),
        None => outcome(CheckStatus::Unknown, Stop, "The worker's checkout is gone, or can't be read"),
        Some(_) if *content != attempt.left => fail(Stop, "The checkout has changed since the report"),
        Some(_) if !work.stranded.is_empty() => {
            return fail(CorrectionRequired, first_of(&work.stranded).unwrap_or_default())
                .with(
                    "It would be lost. Take it back, or ask the owner to push it to the submodule's remote.",
                )
                .at(&work.stranded);
        }
        Some(_) if work.paths.is_empty() => fail(CorrectionRequired, "Nothing was changed"),
        Some(_) => {
            pass(format!("{commit} changes {}, on top of {base}{older}", count(work.paths.len(), "file")))
        }
    }
    .with(format!("Pinned {} from {}", report.commit, attempt.checkout.display()))
}

fn inputs(task: &Task, Evidence { report, files, .. }: &Evidence, work: &Work) -> Outcome {
    let finding =
        |file: &Hashed, what: &str| Finding { path: file.path.clone(), line: None, what: what.to_owned() };
    let changed = task.frozen.iter().filter(|it| !files.contains(it) || work.paths.contains(&it.path));
    let mut faults: Vec<Finding> =
        changed.map(|file| finding(file, "this frozen input has changed")).collect();
    faults.extend(report.evidence.iter().filter_map(|file| match file.hash {
        None => Some(finding(file, "the evidence was not there at the report")),
        Some(_) => {
            (!files.contains(file)).then(|| finding(file, "the evidence has changed since the report"))
        }
    }));
    let hashes = files.iter().filter_map(|it| Some(format!("{} {}\n", it.hash.as_ref()?, it.path)));
    match first_of(&faults) {
        Some(found) => fail(Stop, found).at(&faults),
        None if files.is_empty() => pass("The task freezes no input, and asks for no evidence"),
        None => pass(format!("{}, as hashed", count(files.len(), "file"))).with(hashes.collect::<String>()),
    }
}

fn scope(task: &Task, work: &Work) -> Outcome {
    let is_in = task.spec.scope.matcher();
    let strays =
        work.paths.iter().filter(|path| !is_in(path) && Some(*path) != task.spec.evidence_path.as_ref());
    let finding =
        |path: &String, what: &str| Finding { path: path.clone(), line: None, what: what.to_owned() };
    let escapes = work.links.iter().filter(|(path, target)| leaves_checkout(path, target));
    let strays: Vec<Finding> = strays
        .map(|path| finding(path, "there is a change outside the scope"))
        .chain(escapes.map(|(path, _)| finding(path, "a new link leads out of the checkout")))
        .collect();
    let allowed = format!("The scope is {}", task.spec.scope.patterns().join(", "));
    match first_of(&strays) {
        Some(found) => fail(CorrectionRequired, found).with(allowed).at(&strays),
        None => {
            pass(format!("{} changed, none outside the scope", count(work.paths.len(), "path"))).with(allowed)
        }
    }
}

/// Through such a link, the verifier could pass on files that the commit does not hold.
fn leaves_checkout(link: &str, target: &str) -> bool {
    let step = |depth: usize, part| match part {
        ".." => depth.checked_sub(1),
        "." | "" => Some(depth),
        _ => Some(depth + 1),
    };
    target.starts_with('/') || target.split('/').try_fold(link.matches('/').count(), step).is_none()
}

fn verifier(task: &Task, Evidence { runs, .. }: &Evidence) -> Outcome {
    let (run, command) = (&runs.work, text::clip(&task.spec.verifier, 120));
    let starts_on_target = runs.others.iter().any(|it| it.kind == RunKind::Target && it.run.has_started());
    let is_to_write =
        |why| trial::missing_script(why).is_some_and(|script| task.spec.scope.matcher()(script));
    match (run.status, &run.unstarted) {
        (CheckStatus::Pass, _) => pass(format!("`{command}` {} in a fresh checkout", run.how)),
        (_, Some(why)) if starts_on_target => fail(
            CorrectionRequired,
            format!("`{command}` starts on the target, and can't start on the work: {why}"),
        ),
        (_, Some(why)) if is_to_write(why) => {
            fail(CorrectionRequired, format!("`{command}` can't start: {why}"))
        }
        (_, Some(why)) => {
            let fix = "The worker is not to blame. Mend the verifier or the policy's set-up, and audit again";
            outcome(
                CheckStatus::Unknown,
                Stop,
                format!("`{command}` can't start, on the target either: {why}. {fix}"),
            )
        }
        (CheckStatus::Fail, None) => {
            fail(CorrectionRequired, format!("`{command}` {} in a fresh checkout", run.how))
        }
        _ if starts_on_target => {
            fail(CorrectionRequired, "The target can be set up, and a checkout of the work can't")
        }
        (status, None) => outcome(status, Stop, format!("`{command}` {}", run.how)),
    }
    .with(&run.output)
}

/// What an earlier attempt let happen in this checkout is still in the work.
fn effects(task: &Task, seen: &Evidence, work: &Work) -> Outcome {
    let here = task.attempts.iter().filter(|it| it.checkout == seen.attempt.checkout);
    let happened: Vec<&str> =
        seen.stray_commits.iter().chain(here.flat_map(|it| &it.effects)).map(String::as_str).collect();
    match first_of(&work.secrets).or(happened.first().map(ToString::to_string)) {
        Some(found) => fail(OwnerDecisionRequired, found).with(happened.join("\n")).at(&work.secrets),
        None => {
            pass("No secret added, no commit elsewhere, no other writer seen, and no gated action unapproved")
        }
    }
}

fn review(task: &Task, Evidence { attempt, report, .. }: &Evidence) -> Outcome {
    let review = attempt.review.as_ref().filter(|review| review.commit == report.commit);
    match review {
        Some(review) if review.passed => pass(format!("Passed by {}", review.by)),
        _ if !task.spec.review => pass("The task asks for none"),
        Some(review) => fail(CorrectionRequired, format!("It failed the review by {}", review.by)),
        None => fail(OwnerDecisionRequired, "The task asks for a review, and this commit has had none"),
    }
    .with(review.and_then(|review| review.note.clone()).unwrap_or_default())
}

fn model(task: &Task, Evidence { attempt, .. }: &Evidence) -> Outcome {
    let (asked, models) = (&task.model, &attempt.usage.models);
    let seen = models.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
    let tokens: Option<i64> = task.attempts.iter().map(|it| it.usage.tokens).sum();
    let spent = tokens.map(|tokens| format!(", {tokens} tokens")).unwrap_or_default();
    match (&asked.name, asked.budget, tokens) {
        (_, Some(_), None) => {
            outcome(CheckStatus::Unknown, Stop, "The task has a budget, and its tokens could not be counted")
        }
        (Some(name), ..) if !models.iter().all(|model| lane::names(name, model)) => {
            fail(OwnerDecisionRequired, format!("The task asks for {name}, and the worker ran on {seen}"))
        }
        (_, Some(budget), Some(tokens)) if tokens > budget.into() => {
            fail(OwnerDecisionRequired, format!("It spent {tokens} tokens, over its budget of {budget}"))
        }
        _ if models.is_empty() => outcome(CheckStatus::Unknown, Eligible, "No model was seen"),
        _ => pass(format!("{seen}{spent}")),
    }
    .with(format!("Asked for: {}", asked.in_words()))
}

fn runtime(Evidence { attempt, worker, .. }: &Evidence) -> Outcome {
    // What outlasted the turn may have ended since.
    let release = attempt.usage.release.filter(|it| *it != Release::NotReleased).or(worker.release);
    match release {
        _ if attempt.usage.passed_hard_limit => fail(Stop, "The worker passed a hard limit"),
        Some(Release::Verified) => pass("No hard limit was passed, and its lanes and processes have ended"),
        _ if release == Some(Release::NotReleased) || worker.vitals.live_lanes > 0 => {
            fail(Stop, "A lane or a process of the worker's is still running")
        }
        Some(Release::Unsupported) => {
            outcome(CheckStatus::Unsupported, Eligible, "Its harness does not say what is left running")
        }
        _ => outcome(CheckStatus::Unknown, Eligible, "Its lanes and processes were not seen to end"),
    }
}

pub(super) fn first_of(findings: &[Finding]) -> Option<String> {
    let (first, rest) = findings.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" (and {} more)", rest.len()) };
    Some(format!("In {}, {}{more}", first.path, first.what))
}
