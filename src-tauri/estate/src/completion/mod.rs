//! The completion gate: finds what a turn changed, runs the checks for it, and keeps the results.

mod background;

use std::{collections::BTreeSet, path::Path, time::Instant};

use serde::{Deserialize, Serialize};
use watchbill_core::{
    Result,
    away::AwayOutcome,
    completion::{self, CheckResult, CheckRun, CheckState, Content, Gate, GateState},
    id::SessionId,
    ledger::EntryKind,
    policy::{Check, Policy},
    project::Project,
    secret,
    session::{Health, Session},
    time::Timestamp,
};

pub(crate) use self::background::settle;
use crate::{
    Estate, Site, content, ledger, registry, run,
    store::{Db, Keep, Tx},
};

/// How things stood as a turn began. It is kept until a stop is let through, so an interruption hides nothing.
#[derive(Serialize, Deserialize)]
struct Baseline {
    content: Content,
    /// The checks that were known to fail on that very content.
    failing: Vec<String>,
}

impl Estate {
    /// A check's last run in a session's checkout, with its output.
    pub fn check_run(&self, session: &SessionId, name: &str) -> Result<Option<CheckRun>> {
        last_run(&self.db, &registry::load(&self.db, session)?.checkout, name)
    }

    pub(crate) fn note_baseline(&self, project: &Project, session: &Session, policy: &Policy) -> Result<()> {
        if policy.checks.is_empty() || self.db.get::<Baseline>(&baseline_key(session))?.is_some() {
            return Ok(());
        }
        let Some(content) = content::of(project, &session.checkout) else { return Ok(()) };
        let mut failing = Vec::new();
        for check in &policy.checks {
            let run = reusable(&self.db, &session.checkout, check, Some(&content))?;
            failing.extend(
                run.map(|run| run.result).filter(|it| it.state == CheckState::Fail).map(|it| it.name),
            );
        }
        self.db.write(Keep::Activity, |tx| tx.set(&baseline_key(session), &Baseline { content, failing }))
    }

    /// Runs the checks for what the turn changed, by `deadline`. Those for the background are left as running.
    pub(crate) fn check_turn(
        &self,
        project: &Project,
        session: &Session,
        policy: &Policy,
        deadline: Instant,
    ) -> Result<Vec<CheckResult>> {
        if policy.checks.is_empty() {
            return Ok(Vec::new());
        }
        let baseline: Option<Baseline> = self.db.get(&baseline_key(session))?;
        let mut content = content::of(project, &session.checkout);
        let changed = self.changed_by(session, baseline.as_ref(), content.as_ref())?;
        let mut results = Vec::new();
        for check in policy.checks.iter().filter(|check| check.paths.match_any(changed.iter())) {
            let result = if check.background {
                CheckResult {
                    name: check.name.0.clone(),
                    state: CheckState::Running,
                    why: "runs after the stop".to_owned(),
                }
            } else {
                self.run_check(project, session, check, &mut content, deadline)?.result
            };
            let was_known = result.state == CheckState::Fail
                && baseline.iter().any(|it| it.failing.contains(&result.name));
            results.push(match was_known {
                true => CheckResult {
                    state: CheckState::Unknown,
                    why: "was failing before this turn".to_owned(),
                    ..result
                },
                false => result,
            });
        }
        Ok(results)
    }

    /// What the session was seen to write, and what else changed meanwhile that no other session was seen to.
    fn changed_by(
        &self,
        session: &Session,
        baseline: Option<&Baseline>,
        now: Option<&Content>,
    ) -> Result<BTreeSet<String>> {
        let mut changed = match (baseline, now) {
            (Some(baseline), Some(now)) => content::changed(&session.checkout, &baseline.content, now),
            (None, Some(now)) => now.dirty.keys().cloned().collect(),
            (_, None) => BTreeSet::new(),
        };
        for other in self.neighbours(session)? {
            if other.tracking.last_write_at >= session.turn_started_at {
                changed.retain(|path| !other.touched.contains(path));
            }
        }
        changed.extend(session.tracking.unchecked.iter().cloned());
        Ok(changed)
    }

    /// Reuses the last result while the content is unchanged. A check can itself leave files, so `content` is
    /// read again after a run.
    fn run_check(
        &self,
        project: &Project,
        session: &Session,
        check: &Check,
        content: &mut Option<Content>,
        deadline: Instant,
    ) -> Result<CheckRun> {
        if let Some(run) = reusable(&self.db, &session.checkout, check, content.as_ref())? {
            return Ok(run);
        }
        let started = crate::now();
        let limit = check.time_limit().min(deadline.saturating_duration_since(Instant::now()));
        let ran = run::within(run::shell_in(&session.checkout), &check.run.0, limit);
        let before = std::mem::replace(content, content::of(project, &session.checkout));
        let was_disturbed = self.was_disturbed(session, started, before != *content)?;
        let result = completion::judge_run(check, &ran.exit, &ran.output, was_disturbed);
        // If the files moved, a pass says nothing of them as they are now: the owner may have saved one. Nor does
        // a failure in the background, since its own session is free to work.
        let is_sound = match result.state {
            CheckState::Unknown => false,
            CheckState::Fail if !check.background => true,
            _ => before == *content,
        };
        let run = CheckRun {
            proof: content.as_ref().filter(|_| is_sound).map(|content| completion::proof(check, content)),
            command: secret::mask(&check.run.0),
            output: ran.output,
            at: started,
            result,
        };
        self.db.write(Keep::Activity, |tx| tx.set(&run_key(&session.checkout, &check.name.0), &run))?;
        Ok(run)
    }

    /// Whether a session wrote in the checkout since `started`, or was at work while its files changed.
    fn was_disturbed(&self, session: &Session, started: Timestamp, has_changed: bool) -> Result<bool> {
        // What is dated ahead is from before the clock was set back, and would spoil every run until it caught up.
        let is_since = |at: Timestamp| (started..=crate::now()).contains(&at);
        let is_at_work = |other: &Session| other.turn_started_at.is_some() || is_since(other.last_seen_at);
        let has_written = |other: &Session| other.tracking.last_write_at.is_some_and(is_since);
        Ok(has_written(&registry::load(&self.db, &session.id)?)
            || self
                .neighbours(session)?
                .iter()
                .any(|other| has_written(other) || has_changed && is_at_work(other)))
    }

    fn neighbours(&self, session: &Session) -> Result<Vec<Session>> {
        let mut live = registry::live_in(&self.db, &session.project)?;
        live.retain(|other| other.id != session.id && other.checkout == session.checkout);
        Ok(live)
    }
}

/// Judges the results of a stop or a report, and starts the checks that are left for the background.
pub(crate) fn conclude(
    tx: &Tx,
    site: &Site,
    session: &mut Session,
    project: &Project,
    policy: &Policy,
    checks: Vec<CheckResult>,
) -> Result<Gate> {
    let may_block = session.tracking.blocks < policy.completion.max_blocks.0
        && !(project.watch_only || session.watch_only)
        && session.fence.is_none()
        && session.health != Health::RotateRequired;
    let mut gate = Gate::judge(checks, may_block, tx.now);
    if gate.state == GateState::NotEarned {
        session.tracking.blocks += 1;
        gate.checks.retain(|check| check.state != CheckState::Running);
    }
    background::launch(site, session, &mut gate);
    declare(tx, session, gate.clone()).map(|()| gate)
}

/// Puts the gate's word on the session, in the ledger unless it only repeats good news, and before the owner if red.
fn declare(tx: &Tx, session: &mut Session, gate: Gate) -> Result<()> {
    let line = gate.line();
    let last = ledger::latest(tx, &session.project, EntryKind::Gate)?;
    let is_repeat = gate.state != GateState::Red && last.is_some_and(|last| last.text == line);
    if gate.state != GateState::Running && !is_repeat {
        ledger::observe_session(tx, session, EntryKind::Gate, &line)?;
    }
    if gate.state == GateState::Red {
        crate::away::note(tx, AwayOutcome::Failed, &*session, &format!("Ended its turn {line}"))?;
        tx.alert(session, &format!("{} ended its turn {line}", session.title))?;
    }
    session.gate = Some(gate);
    Ok(())
}

/// The stop is let through, so the next turn starts from here.
pub(crate) fn let_go(tx: &Tx, session: &mut Session) -> Result<()> {
    (session.tracking.blocks, session.tracking.unchecked) = (0, BTreeSet::new());
    tx.unset(&baseline_key(session))
}

pub(crate) fn first_failure(db: &Db, session: &Session, gate: &Gate) -> Result<Option<CheckRun>> {
    let failed = gate.checks.iter().find(|check| check.state == CheckState::Fail);
    failed.map_or(Ok(None), |check| last_run(db, &session.checkout, &check.name))
}

fn reusable(db: &Db, checkout: &Path, check: &Check, content: Option<&Content>) -> Result<Option<CheckRun>> {
    let proof = content.map(|content| completion::proof(check, content));
    Ok(last_run(db, checkout, &check.name.0)?.filter(|run| proof.is_some() && run.proof == proof))
}

fn last_run(db: &Db, checkout: &Path, name: &str) -> Result<Option<CheckRun>> {
    db.get(&run_key(checkout, name))
}

fn run_key(checkout: &Path, name: &str) -> String {
    format!("check/{}\n{name}", checkout.display())
}

fn baseline_key(session: &Session) -> String {
    format!("baseline/{}", session.id)
}
