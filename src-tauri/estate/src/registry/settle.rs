//! What no hook announces, which whichever door next looks has to find.

use watchbill_core::{
    Code, Result,
    health::Release,
    project::Project,
    session::{Ending, Session, Sign},
};
use watchbill_harness::adapter;

use super::life::{close, end_turn};
use crate::{
    Estate, completion, faults,
    process::{self, Presence},
    store::{Keep, Tx},
};

impl Estate {
    /// Notices what no hook announces: a killed session, an interrupted turn, a request that nobody waits on.
    pub fn settle(&self) -> Result<()> {
        self.settle_old_pins(false);
        self.settle_among(super::live(&self.db)?)
    }

    /// The same, for a door that looks again and again: the sessions of a crowd take turns.
    pub fn settle_in_turn(&self, turn: u32) -> Result<()> {
        self.settle_old_pins(true);
        self.settle_among(super::live_in_turn(&self.db, turn)?)
    }

    fn settle_among(&self, sessions: Vec<Session>) -> Result<()> {
        // From a sandbox. The next door that can write finds the same.
        if self.db.is_read_only() {
            return Ok(());
        }
        self.start_upkeep_if_due();
        sessions.into_iter().try_for_each(|seen| self.apart(self.settle_session(seen)))?;
        self.apart(self.settle_tasks())?;
        self.apart(self.settle_saved())?;
        self.apart(self.settle_approvals())
    }

    /// For one of many things: a failure that is its own is kept as a fault, so that the others go on.
    pub(crate) fn apart(&self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error)
                if matches!(error.code, Code::Unreadable | Code::Policy | Code::NotFound | Code::Io) =>
            {
                faults::record_once(&self.site.estate, &error);
                Ok(())
            }
            outcome => outcome,
        }
    }

    fn settle_session(&self, seen: Session) -> Result<()> {
        let presence = seen.process.map(process::presence);
        if presence == Some(Presence::Gone) {
            self.unless_heard_from(&seen, |tx, session| close(tx, session, Ending::Killed))?;
            self.refresh_copies(&self.project(&seen.project)?);
            return Ok(());
        }
        if let Some(sign) = (adapter(seen.harness).unannounced)(&self.site.user, &seen) {
            self.unless_heard_from(&seen, |tx, session| match sign {
                Sign::TurnOver => end_turn(tx, session, "Interrupted", Release::Unknown),
                sign => {
                    session.observe(sign, tx.now);
                    super::record(tx, session, "")
                }
            })?;
        }
        // A look from inside a sandbox says nothing of the sessions outside it.
        let is_unvouched = || {
            seen.process
                .is_none_or(|it| presence == Some(Presence::OutOfSight) && !process::is_from_outside(it))
        };
        if seen.has_gone_quiet(crate::now()) && is_unvouched() {
            self.unless_heard_from(&seen, |tx, session| {
                session.observe(Sign::Quiet, tx.now);
                super::record(tx, session, "Long quiet, and no process shows whether it still runs")
            })?;
        }
        self.read_late_usage(&seen)?;
        completion::settle(self, &seen)?;
        if seen.tracking.rotation_due {
            self.offer_rotation(&seen.id)?;
        }
        Ok(())
    }

    /// [`Self::pick_up_edits`] in every project.
    pub fn pick_up_all_edits(&self) -> Result<()> {
        let pick_up = |project| self.rehomed(project).and_then(|it| self.pick_up_edits(&it));
        self.projects()?.into_iter().filter(|it| !it.disconnected).try_for_each(|it| self.apart(pick_up(it)))
    }

    /// Picks up what people have changed in a project's `GOAL.md` and `policy.toml`.
    pub fn pick_up_edits(&self, project: &Project) -> Result<()> {
        if !project.disconnected && project.root.is_dir() {
            self.goal(project)?;
            self.offer_policy(project)?;
        }
        Ok(())
    }

    /// What was seen without the write lock holds only if no hook has come since.
    fn unless_heard_from(
        &self,
        seen: &Session,
        change: impl FnOnce(&Tx, &mut Session) -> Result<()>,
    ) -> Result<()> {
        self.db.write(Keep::Fact, |tx| {
            let mut session = super::load(tx, &seen.id)?;
            let is_as_seen = session.status == seen.status && session.last_seen_at == seen.last_seen_at;
            if is_as_seen { change(tx, &mut session) } else { Ok(()) }
        })
    }
}
