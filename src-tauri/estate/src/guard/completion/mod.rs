//! The completion gate: runs the checks that a turn calls for, and says what they come to.

mod background;
mod current;
mod runs;
mod turn;

use std::{path::PathBuf, time::Instant};

use watchbill_core::Result;
use watchbill_core::model::completion::{CheckResult, CheckRun, CheckState, Gate, GateState};
use watchbill_core::model::ledger::{EntryKind, WATCHBILL};
use watchbill_core::model::policy::{Check, Policy};
use watchbill_core::model::{health::Health, project::Project, session::Session};
use watchbill_core::rules::away::AwayOutcome;

use self::{current::Look, turn::Baseline};
use crate::db::store::{Db, Tx};
use crate::sys::content::{self, PATIENCE};
use crate::{Estate, Layout, db::outcomes, projects::ledger, sessions::registry};

pub(crate) use self::{
    background::{run_background_checks, settle},
    current::update_gates,
    turn::{let_go, note_baseline},
};
pub use self::{current::settle_gates, runs::check_run};

const RESULTS_COMPARED: usize = 30;

/// Runs, by `deadline`, the checks for what the turn changed, and those that the session's work has called for
/// before and that are out of date. Those for the background are left as running.
pub(crate) fn check_turn(
    estate: &Estate,
    project: &Project,
    session: &Session,
    policy: &Policy,
    deadline: Instant,
) -> Result<Vec<CheckResult>> {
    let (checkout, mut baseline) = (&session.checkout, Baseline::of(&estate.db, session)?);
    let half_of_the_time = deadline.saturating_duration_since(Instant::now()) / 2;
    let mut content = content::within(project, checkout, PATIENCE.min(half_of_the_time));
    let changed = baseline.changed(&estate.db, project, session, content.as_ref())?;
    let has_worked = changed.as_ref().is_none_or(|paths| !paths.is_empty());
    let gate = gate_here(session);
    let look = Look::with(&estate.db, project, checkout, content.clone())?;
    let mut results = Vec::new();
    for check in &policy.checks {
        let (name, is_its) = (&check.name.0, check.paths.matcher());
        let is_due = changed.as_ref().is_none_or(|paths| paths.iter().any(|path| is_its(path)));
        let is_owed = gate.is_some_and(|gate| gate.owes(name));
        let said = gate.and_then(|gate| gate.result(name));
        let is_stale = || said.is_some_and(|said| look.at(said, check, is_owed).state == CheckState::Stale);
        if !(is_due || (is_owed || has_worked && !check.background) && is_stale()) {
            continue;
        }
        let result = match check.background {
            true => background::waiting(name),
            false => runs::run_check(estate, project, session, check, &mut content, deadline)?,
        };
        if result.state == CheckState::Fail && !is_due {
            baseline.failing.push(name.clone());
            baseline.save(&estate.db, session)?;
        }
        results.push(match result.state {
            CheckState::Fail if baseline.failing.contains(name) && !is_owed => {
                result.becomes(CheckState::Unknown, "was failing before this turn")
            }
            _ => result,
        });
    }
    Ok(results)
}

/// Judges the results of a stop or a report, and starts the checks that are left for the background. It returns the
/// verdict on these results alone. The session's gate also keeps those of the checks that did not run this time.
pub(crate) fn conclude(
    tx: &Tx,
    layout: &Layout,
    session: &mut Session,
    project: &Project,
    policy: &Policy,
    mut checks: Vec<CheckResult>,
) -> Result<Gate> {
    let known = Baseline::of(tx, session)?.failing;
    let is_new_failure =
        |check: &CheckResult| check.state == CheckState::Fail && !known.contains(&check.name);
    let blocks = checks.iter().any(is_new_failure)
        && session.tracking.blocks < policy.completion.max_blocks.0
        && may_be_sent_back(project, session);
    if blocks {
        session.tracking.blocks += 1;
        checks.retain(|check| check.state != CheckState::Running);
        checks.sort_by_key(|check| !is_new_failure(check));
    }
    let last = gate_here(session).cloned().unwrap_or_else(|| Gate::judge(Vec::new(), false, tx.now));
    let newest = |check: &Check| checks.iter().chain(&last.checks).find(|it| it.name == check.name.0);
    let all = policy.checks.iter().filter_map(newest).cloned().collect();
    let mut gate = Gate { at: tx.now, checkout: Some(session.checkout.clone()), ..last.with(all, blocks) };
    if checks.iter().any(|check| check.state == CheckState::Running) {
        background::launch(layout, session, &mut gate);
    }
    session.gate = Some(gate);
    let verdict = Gate::judge(checks, blocks, tx.now);
    declare(tx, session, &verdict).map(|()| verdict)
}

fn may_be_sent_back(project: &Project, session: &Session) -> bool {
    !(project.watch_only || session.watch_only)
        && session.fence.is_none()
        && session.health != Health::RotateRequired
}

pub(crate) fn first_failure(db: &Db, session: &Session, gate: &Gate) -> Result<Option<CheckRun>> {
    let failed = gate.checks.iter().find(|check| check.state == CheckState::Fail);
    failed.map_or(Ok(None), |check| runs::last(db, checkout_of(session), &check.name))
}

/// Puts a verdict in the ledger unless it is a repeat, and before the owner if red.
fn declare(tx: &Tx, session: &Session, verdict: &Gate) -> Result<()> {
    let (line, is_red) = (verdict.line(), verdict.state == GateState::Red);
    if verdict.state != GateState::Running && !is_repeat(tx, session, verdict)? {
        ledger::observe_session(tx, session, EntryKind::Gate, &line)?;
    }
    if is_red {
        outcomes::note(tx, AwayOutcome::Failed, session, &format!("Ended its turn {line}"))?;
        tx.alert(session, &format!("{} ended its turn {line}", session.title))?;
    }
    Ok(())
}

/// Whether the session's last entry says as much, and no other result in its checkout has been entered since.
fn is_repeat(db: &Db, session: &Session, verdict: &Gate) -> Result<bool> {
    // Each turn is sent back anew for a failure that has been declared already.
    let declared = Gate::judge(verdict.checks.clone(), false, verdict.at);
    let lines = [verdict.line(), declared.line()];
    let entries = ledger::newest(db, &session.project, Some(EntryKind::Gate), i64::MAX, RESULTS_COMPARED)?;
    for entry in entries.iter().filter(|it| it.author == WATCHBILL) {
        let is_same = lines.contains(&entry.text);
        if entry.session.as_ref() == Some(&session.id) {
            return Ok(is_same);
        }
        let other = db.if_readable(registry::load_if_named(db, entry.session.as_ref()))?.flatten();
        if !is_same && other.is_some_and(|it| checkout_of(&it) == checkout_of(session)) {
            break;
        }
    }
    Ok(false)
}

/// Where its checks ran. A worker's is its task's checkout, wherever the session itself is.
fn checkout_of(session: &Session) -> &PathBuf {
    session.gate.as_ref().and_then(|gate| gate.checkout.as_ref()).unwrap_or(&session.checkout)
}

/// Results from another checkout say nothing of this one.
fn gate_here(session: &Session) -> Option<&Gate> {
    session.gate.as_ref().filter(|_| *checkout_of(session) == session.checkout)
}

fn neighbours(db: &Db, session: &Session) -> Result<Vec<Session>> {
    let mut live = registry::live_in(db, &session.project)?;
    live.retain(|other| other.id != session.id && other.checkout == session.checkout);
    Ok(live)
}
