//! Checks that run after a stop, in a process of their own, and report when done.

use std::time::{Duration, Instant};

use watchbill_core::{
    Result,
    completion::{self, CheckResult, CheckState, Gate, GateState},
    id::SessionId,
    session::{Process, Session},
};

use crate::{
    Estate, Site, content, policy, process, registry,
    store::{Keep, Tx},
};

/// Each check has its own limit. This only bounds them all together.
const ALL_CHECKS: Duration = Duration::from_secs(24 * 3600);

/// Call it in the transaction that stores the gate: the new process waits for that to commit.
pub fn launch(site: &Site, session: &Session, gate: &mut Gate) {
    if gate.checks.iter().any(|check| check.state == CheckState::Running) {
        gate.runner = process::detach(site, &["background-checks", session.id.as_str()]);
    }
}

/// Checks whose process has gone will never report.
pub fn settle(estate: &Estate, seen: &Session) -> Result<()> {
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

impl Estate {
    pub fn run_background_checks(&self, id: &SessionId) -> Result<()> {
        let session = self.db.write(Keep::Activity, |tx| registry::load(tx, id))?;
        let is_mine = |gate: &&Gate| gate.runner.is_some_and(|runner| runner.pid == std::process::id());
        let Some(gate) = session.gate.as_ref().filter(is_mine) else { return Ok(()) };
        let (project, policy) =
            (self.project(&session.project)?, policy::trusted(&self.db, &session.project)?);
        let mut content = content::of(&project, &session.checkout);
        let mut results = Vec::new();
        for check in policy.checks.iter().filter(|check| pending(gate).any(|name| *name == check.name.0)) {
            results.push(
                self.run_check(&project, &session, check, &mut content, Instant::now() + ALL_CHECKS)?.result,
            );
        }
        self.db.write(Keep::Fact, |tx| report(tx, id, gate.runner, results))?;
        self.refresh_copies(&project);
        Ok(())
    }
}

fn pending(gate: &Gate) -> impl Iterator<Item = &String> {
    gate.checks.iter().filter(|check| check.state == CheckState::Running).map(|check| &check.name)
}

/// Of the results for a stop that a later one has replaced, only failures that the later one missed are told.
fn report(tx: &Tx, id: &SessionId, runner: Option<Process>, mut results: Vec<CheckResult>) -> Result<()> {
    let mut session = registry::load(tx, id)?;
    let gate = session.gate.clone().filter(|gate| gate.runner == runner && pending(gate).next().is_some());
    if gate.is_none() {
        let later = || session.gate.iter().flat_map(|gate| &gate.checks);
        results.retain(|it| it.state == CheckState::Fail && later().all(|check| check.name != it.name));
        if results.is_empty() {
            return Ok(());
        }
    }
    let background = Gate::judge(results, false, tx.now);
    if let Some(run) = super::first_failure(tx, &session, &background)? {
        session.tell(completion::failure("a background check failed after your last turn.", &run));
    }
    let Some(gate) = gate else {
        let unsettled = session.gate.take().filter(|later| later.state != GateState::Green);
        super::declare(tx, &mut session, background)?;
        session.gate = unsettled.or(session.gate.take());
        return registry::record(tx, &session, "");
    };
    let done = gate.checks.into_iter().filter(|check| check.state != CheckState::Running);
    super::declare(tx, &mut session, Gate::judge(done.chain(background.checks).collect(), false, tx.now))?;
    registry::record(tx, &session, "")
}
