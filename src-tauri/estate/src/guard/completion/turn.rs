//! What a turn has changed.

use std::{collections::BTreeSet, time::Duration};

use serde::{Deserialize, Serialize};
use watchbill_core::Result;
use watchbill_core::model::completion::{CheckState, Content};
use watchbill_core::model::{policy::Policy, project::Project, session::Session};

use super::runs;
use crate::Estate;
use crate::db::store::{Db, Keep, Tx};
use crate::sys::{content, git};

/// The owner's prompt waits meanwhile.
const AT_A_PROMPT: Duration = Duration::from_secs(4);

/// How things stood as a turn began. It is kept until a stop is let through, so an interruption hides nothing.
#[derive(Serialize, Deserialize)]
pub struct Baseline {
    content: Content,
    /// The checks that were known to fail on that very content.
    pub failing: Vec<String>,
}

impl Baseline {
    /// If none was noted, all that differs from HEAD as the session last saw it is taken for the turn's.
    pub fn of(db: &Db, session: &Session) -> Result<Self> {
        Ok(db.get(&key(session))?.unwrap_or_else(|| Self::at(session.head.clone())))
    }

    pub fn save(&self, db: &Db, session: &Session) -> Result<()> {
        db.write(Keep::Activity, |tx| tx.set(&key(session), self))
    }

    fn at(commit: Option<String>) -> Self {
        Self { content: Content { commit, ..Content::default() }, failing: Vec::new() }
    }

    /// What the session was seen to write, and what else changed meanwhile that no other session was seen to.
    /// `None` if that can't be told, when anything may have.
    pub fn changed(
        &self,
        db: &Db,
        project: &Project,
        session: &Session,
        now: Option<&Content>,
    ) -> Result<Option<BTreeSet<String>>> {
        let changed = match project.is_git {
            true => now.and_then(|now| content::changed(&session.checkout, &self.content, now)),
            false => session
                .turn_started_at
                .map_or(Some(BTreeSet::new()), |began| content::written_since(&session.checkout, began)),
        };
        let Some(mut changed) = changed else { return Ok(None) };
        for other in super::neighbours(db, session)? {
            if other.tracking.last_write_at >= session.turn_started_at {
                changed.retain(|path| !other.touched.contains(path));
            }
        }
        changed.extend(session.tracking.unchecked.iter().cloned());
        Ok(Some(changed))
    }
}

pub(crate) fn note_baseline(
    estate: &Estate,
    project: &Project,
    session: &Session,
    policy: &Policy,
) -> Result<()> {
    if policy.checks.is_empty() || !project.is_git || estate.db.get::<Baseline>(&key(session))?.is_some() {
        return Ok(());
    }
    let baseline = match content::within(project, &session.checkout, AT_A_PROMPT) {
        Some(content) => {
            let mut failing = Vec::new();
            for check in &policy.checks {
                let run = runs::reusable(&estate.db, &session.checkout, check, Some(&content))?;
                failing.extend(
                    run.map(|run| run.result).filter(|it| it.state == CheckState::Fail).map(|it| it.name),
                );
            }
            Baseline { content, failing }
        }
        None => Baseline::at(git::head(&session.checkout).commit),
    };
    baseline.save(&estate.db, session)
}

/// The stop is let through, so the next turn starts from here.
pub(crate) fn let_go(tx: &Tx, session: &mut Session) -> Result<()> {
    (session.tracking.blocks, session.tracking.unchecked) = (0, BTreeSet::new());
    tx.unset(&key(session))
}

fn key(session: &Session) -> String {
    format!("baseline/{}", session.id)
}
