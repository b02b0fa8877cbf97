//! Keeps a session's results true after its stop. Anyone can change the checkout or the policy, and no hook says so.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{cell::OnceCell, collections::btree_map::Entry};

use watchbill_core::model::completion::{CheckResult, CheckState, Content, Gate, GateState};
use watchbill_core::model::policy::{Check, Policy};
use watchbill_core::model::project::{FOLDER, Project};
use watchbill_core::model::session::Session;
use watchbill_core::rules::completion::{Drift, LatestResult};
use watchbill_core::{Result, rules};

use super::runs;
use crate::db::store::{Db, Keep};
use crate::projects::{policy, project};
use crate::{Estate, db::open, sessions::registry, sys::content};

/// Brings these sessions' gates up to date, and stores nothing. Git is asked once for each checkout.
pub(crate) fn update_gates<'a>(
    estate: &Estate,
    project: &Project,
    sessions: impl IntoIterator<Item = &'a mut Session>,
) -> Result<()> {
    let (policy, mut looks) = (policy::trusted(&estate.db, &project.id)?, BTreeMap::new());
    for session in sessions {
        // Format 5 named no checkout. A session that had closed by then keeps its last word.
        let own = || session.is_live().then(|| session.checkout.clone());
        let Some(checkout) = session.gate.as_ref().and_then(|gate| gate.checkout.clone().or_else(own)) else {
            continue;
        };
        let look = match looks.entry(checkout.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(Look::new(&estate.db, project, &checkout)?),
        };
        session.gate = look.gate(session, &policy);
    }
    Ok(())
}

/// Stores what has changed for the live sessions, or for all that the window shows.
pub fn settle_gates(estate: &Estate, with_closed: bool) -> Result<()> {
    let mut by_project = BTreeMap::<_, Vec<Session>>::new();
    let shown = if with_closed { registry::recent_sessions(estate)? } else { registry::live(&estate.db)? };
    for session in shown.into_iter().filter(|session| session.gate.is_some()) {
        by_project.entry(session.project.clone()).or_default().push(session);
    }
    for project in project::projects(estate)?.iter().filter(|project| !project.disconnected) {
        let Some(seen) = by_project.get(&project.id) else { continue };
        open::apart(estate, store_gates(estate, project, seen))?;
    }
    Ok(())
}

fn store_gates(estate: &Estate, project: &Project, seen: &[Session]) -> Result<()> {
    let mut updated = seen.to_vec();
    update_gates(estate, project, &mut updated)?;
    for (seen, updated) in seen.iter().zip(updated).filter(|(seen, it)| seen.gate != it.gate) {
        estate.db.write(Keep::Activity, |tx| match registry::load(tx, &seen.id)? {
            session if session.gate != seen.gate => Ok(()),
            session => registry::record(tx, &Session { gate: updated.gate, ..session }, ""),
        })?;
    }
    Ok(())
}

/// One look at a checkout, beside its checks' latest runs.
pub struct Look<'a> {
    project: &'a Project,
    checkout: PathBuf,
    latest: BTreeMap<String, LatestResult>,
    /// Read when first needed.
    content: OnceCell<Option<Content>>,
}

impl<'a> Look<'a> {
    fn new(db: &Db, project: &'a Project, checkout: &Path) -> Result<Self> {
        let latest = runs::latest(db, &project.id, checkout)?;
        Ok(Self { project, checkout: checkout.to_owned(), latest, content: OnceCell::new() })
    }

    /// For a caller that has just read the content.
    pub fn with(db: &Db, project: &'a Project, checkout: &Path, content: Option<Content>) -> Result<Self> {
        Ok(Self { content: content.into(), ..Self::new(db, project, checkout)? })
    }

    /// What is true now of a result.
    pub fn at(&self, said: &CheckResult, check: &Check, is_owed: bool) -> CheckResult {
        match (self.latest.get(&said.name), said.state) {
            (_, CheckState::Running) | (None, CheckState::Unknown | CheckState::Stale) => said.clone(),
            (Some(latest), _) => {
                rules::completion::as_of_now(said, check, latest, &self.drift(check, latest), is_owed)
            }
            (None, _) => said.becomes(CheckState::Stale, "what it ran on is not known"),
        }
    }

    /// `None` once the policy has none of its checks.
    fn gate(&self, session: &Session, policy: &Policy) -> Option<Gate> {
        let gate = session.gate.as_ref()?;
        let now = |said: &CheckResult| {
            let check = policy.checks.iter().find(|check| check.name.0 == said.name)?;
            if !session.is_live() {
                // A closed session takes no credit or blame for later runs, so git is not asked about it for ever.
                let has_run_since = self.latest.get(&said.name).is_some_and(|it| it.ended_at > gate.at);
                match said.state {
                    CheckState::Pass | CheckState::Fail if has_run_since => {
                        return Some(said.becomes(CheckState::Stale, "has run on later work since"));
                    }
                    _ if has_run_since || said.state == CheckState::Stale => return Some(said.clone()),
                    _ => {}
                }
            }
            let now = self.at(said, check, gate.owes(&said.name));
            // A failure stands while its session works on it, since that turn's stop will settle it.
            let is_being_mended = said.state == CheckState::Fail && session.turn_started_at.is_some();
            Some(if is_being_mended && now.state != CheckState::Pass { said.clone() } else { now })
        };
        let checks: Vec<_> = gate.checks.iter().filter_map(now).collect();
        (!checks.is_empty()).then(|| gate.with(checks, gate.state == GateState::NotEarned))
    }

    fn drift(&self, check: &Check, latest: &LatestResult) -> Drift {
        if !self.checkout.is_dir() {
            return Drift::Gone;
        }
        let Some(changed) = self.changed_since(latest) else { return Drift::Unknown };
        let is_its = check.paths.matcher();
        let its: Vec<_> =
            changed.into_iter().filter(|path| is_its(path) && !Path::new(path).starts_with(FOLDER)).collect();
        if its.is_empty() { Drift::Same } else { Drift::Changed(its) }
    }

    fn changed_since(&self, latest: &LatestResult) -> Option<BTreeSet<String>> {
        if !self.project.is_git {
            return content::written_since(&self.checkout, latest.ended_at);
        }
        let then = latest.content.as_ref()?;
        let now = self.content.get_or_init(|| content::of(self.project, &self.checkout));
        content::rewritten(&self.checkout, then, now.as_ref()?)
    }
}
