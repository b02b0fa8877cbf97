//! What no hook announces, which whichever door next looks has to find.

use watchbill_core::Result;
use watchbill_core::model::session::{Ending, Session, StatusEvent};
use watchbill_core::model::{health::Release, project::Project};
use watchbill_core::rules::away::AwaySummary;
use watchbill_harness::adapter;

use crate::db::store::{Keep, Tx};
use crate::flows::life::{close, end_turn};
use crate::flows::{commits, moved, upkeep};
use crate::guard::{approval, completion, lease, trust, undo};
use crate::projects::{goal, identity, project};
use crate::sessions::{health, registry, wake};
use crate::sys::process::{self, Presence};
use crate::views::{away, copies};
use crate::work::{handoff, task};
use crate::{Estate, db::open, sys::window::Window};

/// Notices what no hook announces: a killed session, an interrupted turn, a request that nobody waits on.
pub fn settle(estate: &Estate) -> Result<()> {
    task::settle_old_pins(estate, false);
    settle_among(estate, registry::live(&estate.db)?)
}

/// The same, for a door that looks again and again: the sessions of a crowd take turns.
pub(crate) fn settle_in_turn(estate: &Estate, turn: u32) -> Result<()> {
    task::settle_old_pins(estate, true);
    settle_among(estate, registry::live_in_turn(&estate.db, turn)?)
}

fn settle_among(estate: &Estate, sessions: Vec<Session>) -> Result<()> {
    // From a sandbox. The next door that can write finds the same.
    if estate.db.is_read_only() {
        return Ok(());
    }
    upkeep::start_upkeep_if_due(estate);
    sessions.into_iter().try_for_each(|seen| open::apart(estate, settle_session(estate, seen)))?;
    open::apart(estate, task::settle_tasks(estate))?;
    open::apart(estate, lease::settle_waiters(estate, || task::checkouts_under_audit(&estate.db)))?;
    open::apart(estate, undo::take_up_folders(estate))?;
    copies::refresh_outdated(estate);
    wake::start_those_due(estate);
    open::apart(estate, approval::settle_approvals(estate))
}

fn settle_session(estate: &Estate, seen: Session) -> Result<()> {
    let presence = seen.process.map(process::presence);
    if presence == Some(Presence::Gone) {
        commits::record_unended(estate, &seen);
        unless_heard_from(estate, &seen, |tx, session| close(tx, session, Ending::Killed))?;
        copies::refresh_copies(estate, &project::get(estate, &seen.project)?);
        return Ok(());
    }
    if let Some(sign) = (adapter(seen.harness).unannounced)(&estate.layout.user, &seen) {
        unless_heard_from(estate, &seen, |tx, session| match sign {
            StatusEvent::TurnOver => {
                session.note_interruption();
                end_turn(tx, session, "Interrupted", Release::Unknown)
            }
            sign => {
                session.observe(sign, tx.now);
                registry::record(tx, session, "")
            }
        })?;
    }
    // A look from inside a sandbox says nothing of the sessions outside it.
    let is_unvouched = || {
        seen.process.is_none_or(|it| presence == Some(Presence::OutOfSight) && !process::is_from_outside(it))
    };
    if seen.has_gone_quiet(crate::now()) && is_unvouched() {
        unless_heard_from(estate, &seen, |tx, session| {
            session.observe(StatusEvent::Quiet, tx.now);
            registry::record(tx, session, "Long quiet, and no process shows whether it still runs")
        })?;
    }
    wake::look_again(estate, &seen);
    health::read_late_usage(estate, &seen)?;
    completion::settle(estate, &seen)?;
    if seen.tracking.rotation_due {
        handoff::offer_rotation(estate, &seen.id)?;
    }
    Ok(())
}

/// [`Self::pick_up_edits`] in every project, and changes to its remotes.
pub(crate) fn pick_up_all_edits(estate: &Estate) -> Result<()> {
    let pick_up = |project| {
        let project = moved::rehomed(estate, project)?;
        identity::keep_current(estate, &project)?;
        pick_up_edits(estate, &project)
    };
    project::projects(estate)?
        .into_iter()
        .filter(|it| !it.disconnected)
        .try_for_each(|it| open::apart(estate, pick_up(it)))
}

/// Picks up what people have changed in a project's `GOAL.md` and `policy.toml`.
pub(crate) fn pick_up_edits(estate: &Estate, project: &Project) -> Result<()> {
    if !project.disconnected && project.root.is_dir() {
        goal::current(estate, project)?;
        trust::offer_policy(estate, project)?;
    }
    Ok(())
}

/// What was seen without the write lock holds only if no hook has come since.
fn unless_heard_from(
    estate: &Estate,
    seen: &Session,
    change: impl FnOnce(&Tx, &mut Session) -> Result<()>,
) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let mut session = registry::load(tx, &seen.id)?;
        let is_as_seen = session.status == seen.status && session.last_seen_at == seen.last_seen_at;
        if is_as_seen { change(tx, &mut session) } else { Ok(()) }
    })
}

/// The owner is at the window, which has just opened if `is_opening`. Returns what they have yet to dismiss.
pub fn owner_looks(estate: &Estate, _: &Window, is_opening: bool) -> Result<Option<AwaySummary>> {
    let was_gone = is_opening || approval::owner_is_away(estate)?;
    if away::presence(&estate.db)?.is_return(crate::now(), was_gone) {
        // A kill is noted only when it is found, and that has to fall within the absence.
        settle(estate)?;
    }
    away::unread_after(estate, |presence, now| presence.look(now, was_gone))
}
