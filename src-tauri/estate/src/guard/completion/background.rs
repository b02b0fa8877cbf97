//! Checks that run after a stop, in a process of their own, and report when done.

use std::time::{Duration, Instant};

use watchbill_core::base::id::SessionId;
use watchbill_core::model::completion::{CheckResult, CheckState, Gate, GateState};
use watchbill_core::model::{notice::Notice, process::Process, session::Session};
use watchbill_core::{Result, prompts};

use super::runs;
use crate::db::store::{Keep, Tx};
use crate::projects::{policy, project};
use crate::sys::{content, process};
use crate::{Estate, Layout, sessions::registry};

/// Each check has its own limit. This only bounds them all together.
const ALL_CHECKS: Duration = Duration::from_secs(24 * 3600);

pub(super) fn waiting(name: &str) -> CheckResult {
    CheckResult { name: name.to_owned(), state: CheckState::Running, why: "runs after the stop".to_owned() }
}

/// Call it in the transaction that stores the gate: the new process waits for that to commit. It takes over all that
/// an earlier one has yet to report.
pub(super) fn launch(layout: &Layout, session: &Session, gate: &mut Gate) {
    gate.runner = process::detach(layout, &["background-checks", session.id.as_str()]);
}

/// Checks whose process has gone will never report.
pub(crate) fn settle(estate: &Estate, seen: &Session) -> Result<()> {
    let Some(gate) = seen.gate.as_ref().filter(|gate| pending(gate).next().is_some()) else { return Ok(()) };
    if gate.runner.is_some_and(process::is_alive) {
        return Ok(());
    }
    let lost = |name: &String| CheckResult {
        name: name.clone(),
        state: CheckState::Unknown,
        why: "its process ended".to_owned(),
    };
    estate.db.write(Keep::Fact, |tx| report(tx, &seen.id, gate.runner, pending(gate).map(lost).collect()))
}

pub(crate) fn run_background_checks(estate: &Estate, id: &SessionId) -> Result<()> {
    let session = estate.db.write(Keep::Activity, |tx| registry::load(tx, id))?;
    let is_mine = |gate: &&Gate| gate.runner.is_some_and(|runner| runner.pid == std::process::id());
    let Some(gate) = session.gate.as_ref().filter(is_mine) else { return Ok(()) };
    let (project, policy) =
        (project::get(estate, &session.project)?, policy::trusted(&estate.db, &session.project)?);
    let checkout = super::checkout_of(&session).clone();
    let session = Session { checkout, ..session.clone() };
    let mut content = content::of(&project, &session.checkout);
    let mut results = Vec::new();
    for check in policy.checks.iter().filter(|check| pending(gate).any(|name| *name == check.name.0)) {
        results.push(runs::run_check(
            estate,
            &project,
            &session,
            check,
            &mut content,
            Instant::now() + ALL_CHECKS,
        )?);
    }
    estate.db.write(Keep::Fact, |tx| report(tx, id, gate.runner, results))?;
    estate.outdate_copies(&project.id);
    Ok(())
}

fn pending(gate: &Gate) -> impl Iterator<Item = &String> {
    gate.checks.iter().filter(|check| check.state == CheckState::Running).map(|check| &check.name)
}

fn report(tx: &Tx, id: &SessionId, runner: Option<Process>, results: Vec<CheckResult>) -> Result<()> {
    let mut session = registry::load(tx, id)?;
    let is_awaited = |gate: &Gate| gate.runner == runner && pending(gate).next().is_some();
    let Some(gate) = session.gate.clone().filter(is_awaited) else { return Ok(()) };
    // One that has no result has left the policy.
    let checks = gate.checks.iter().filter_map(|said| match said.state {
        CheckState::Running => results.iter().find(|result| result.name == said.name),
        _ => Some(said),
    });
    let gate = gate.with(checks.cloned().collect(), gate.state == GateState::NotEarned);
    session.gate = Some(Gate { at: tx.now, ..gate }).filter(|gate| !gate.checks.is_empty());
    if !results.is_empty() {
        let verdict = Gate::judge(results, false, tx.now);
        if let Some(run) = super::first_failure(tx, &session, &verdict)? {
            let failure = prompts::completion::failure(prompts::completion::AFTER_STOP, &run);
            let wakes = may_be_woken(tx, &session)?;
            session.tracking.check_wakes += u32::from(wakes);
            session.tell(Notice { wakes, ..failure.into() });
        }
        super::declare(tx, &session, &verdict)?;
    }
    registry::record(tx, &session, "")
}

/// Each try at a mend runs the check again, so the tries are counted. A worker's checkout may be under audit by now.
fn may_be_woken(tx: &Tx, session: &Session) -> Result<bool> {
    let (project, policy) = (project::load(tx, &session.project)?, policy::trusted(tx, &session.project)?);
    Ok(session.tracking.check_wakes < policy.completion.max_blocks.0
        && session.tracking.assignment.is_none()
        && super::may_be_sent_back(&project, session))
}
