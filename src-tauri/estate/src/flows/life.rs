//! A session's life: registered, opened again, placed in a checkout, and closed.

use std::path::Path;

use watchbill_core::model::hook::{HookEvent, Moment, StartCause};
use watchbill_core::model::launch::{Launch, LaunchState};
use watchbill_core::model::session::{self, Ending, FenceKind, Session, StatusEvent};
use watchbill_core::model::{health::Release, ledger::EntryKind, process::Process, project::Project};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Result, prompts};
use watchbill_harness::{Quirk, has_quirk};

use crate::db::store::{Db, Tx};
use crate::guard::{completion, lease};
use crate::peers::{advice, message, peer};
use crate::projects::{ledger, project};
use crate::sessions::launch::{self, TICKET, save};
use crate::sessions::{health, lane, registry, replies};
use crate::work::{handoff, task};
use crate::{db::outcomes, sys::process, views::inbox};

pub(crate) fn end_turn(tx: &Tx, session: &mut Session, how: &str, release: Release) -> Result<()> {
    session.observe(StatusEvent::TurnOver, tx.now);
    session.release = Some(release);
    // A question that was handed over, but that the harness never showed, is over with its turn.
    session.tracking.handed_over.clear();
    session.tracking.changing.retain(|it| it.call.lane.is_some() && session.vitals.live_lanes > 0);
    // Lanes that are seen to outlast the turn still write under its lease, and the last of them frees it.
    if release != Release::NotReleased || session.vitals.live_lanes == 0 {
        lease::release(tx, session)?;
    }
    registry::record(tx, session, how)
}

/// Closes a session, with a line on what it changed, unless it has said itself where its work stands.
pub(crate) fn close(tx: &Tx, session: &mut Session, ending: Ending) -> Result<()> {
    if !session.is_live() {
        return Ok(());
    }
    let ending = if std::mem::take(&mut session.tracking.is_closing) { Ending::Ended } else { ending };
    if !session.tracking.closed_out {
        let last_seen = session.last_seen_at.day_and_time(&crate::zone());
        let line =
            prompts::ledger::closing(session, ending, &last_seen, ledger::commits_by(tx, session)? as usize);
        ledger::observe_session(tx, session, EntryKind::Cushion, &line)?;
    }
    lane::lose(tx, session, |_| true)?;
    lane::forget_asked(tx, session, None)?;
    completion::let_go(tx, session)?;
    session.tracking.changing.clear();
    lease::session_closed(tx, session)?;
    handoff::session_closed(tx, session, ending == Ending::Cleared)?;
    message::session_closed(tx, session)?;
    replies::session_closed(tx, session)?;
    peer::session_closed(tx, session)?;
    advice::end_grant(tx, &session.id)?;
    health::measure(tx, session)?;
    inbox::session_closed(tx, session, ending)?;
    // Whatever was still running has lost the harness that would report its end.
    session.release =
        session.release.map(|it| if it == Release::NotReleased { Release::Unknown } else { it });
    if ending == Ending::Killed {
        let when = if session.turn_started_at.is_some() { "mid-turn" } else { "between turns" };
        outcomes::note(tx, AwayOutcome::Failed, &*session, &format!("Was killed {when}"))?;
    }
    session.observe(StatusEvent::Closed(ending), tx.now);
    let how = match ending {
        Ending::Ended => "Ended",
        Ending::Cleared => "Cleared",
        Ending::Killed => "Killed: its process is gone",
        Ending::Dismissed => "Dismissed by the owner",
        Ending::Disconnected => "No longer watched: its project was disconnected",
    };
    registry::record(tx, session, how)
}

/// Registers the session that a hook came from, or opens its row again.
pub(crate) fn open(
    tx: &Tx,
    project: &Project,
    checkout: &Path,
    event: &HookEvent,
    process: Option<Process>,
) -> Result<Session> {
    // The owner may have been quicker than this hook.
    project::load(tx, &project.id)?.must_be_connected()?;
    let known = registry::by_thread(tx, event.harness, &event.thread_id)?;
    let was_live = known.as_ref().is_some_and(Session::is_live);
    if known.is_none() {
        close_cleared(tx, project, event, process)?;
    }
    let live = registry::live_in(tx, &project.id)?;
    let mut session = match known {
        Some(session) => session,
        None => register(tx, project, checkout, event, process, &live)?,
    };
    let is_same_process =
        session.process.zip(process).is_some_and(|(before, now)| process::same(before, now));
    if std::mem::take(&mut session.is_history) {
        // By this, `place` knows that its checkout has never been looked at.
        session.last_seen_at = session.started_at;
    }
    if !was_live {
        session.take_role(&project.name, session.role_on_return(&live));
        session.tracking.closed_out = false;
        session.tracking.opening_due = has_quirk(event.harness, Quirk::LosesOpening);
    } else if is_same_process && start_trails_prompt(&session, event) {
        return Ok(session);
    }
    if !is_same_process {
        session.terminal = None;
    }
    session.process = process;
    session.observe(StatusEvent::Opened, tx.now);
    lease::release(tx, &mut session)?;
    bind(tx, &mut session)?;
    Ok(session)
}

/// A prompt from the command line has overtaken the start hook, and its turn goes on.
pub(crate) fn start_trails_prompt(session: &Session, event: &HookEvent) -> bool {
    has_quirk(event.harness, Quirk::LosesOpening)
        && matches!(event.moment, Moment::Start(_))
        && session.turn_started_at.is_some()
}

/// The only sign of a silent `/clear` is the start that follows it in the same process.
fn close_cleared(tx: &Tx, project: &Project, event: &HookEvent, process: Option<Process>) -> Result<()> {
    if event.moment != Moment::Start(StartCause::Clear) || !has_quirk(event.harness, Quirk::ClearsSilently) {
        return Ok(());
    }
    let mut held = registry::live_in(tx, &project.id)?;
    held.retain(|it| it.process.zip(process).is_some_and(|(its, ours)| process::same(its, ours)));
    let cleared = held.iter_mut().max_by_key(|it| it.last_seen_at);
    cleared.map_or(Ok(()), |session| close(tx, session, Ending::Cleared))
}

fn register(
    tx: &Tx,
    project: &Project,
    checkout: &Path,
    event: &HookEvent,
    process: Option<Process>,
    live: &[Session],
) -> Result<Session> {
    let closed = registry::recently_closed(tx, &project.id)?;
    let last_closed =
        |fits: &dyn Fn(&Session) -> bool| closed.iter().filter(|it| fits(it)).max_by_key(|it| it.closed_at);
    // After /clear the same terminal goes on under a new id, and keeps what the owner set for it.
    let is_here = |it: &Session| it.process.zip(process).is_some_and(|(its, ours)| process::same(its, ours));
    let cleared = last_closed(&|earlier| match event.moment {
        Moment::Start(StartCause::Clear) => is_here(earlier),
        // Some harnesses tell of a /clear only as the earlier session ends.
        Moment::Start(StartCause::Fresh) => {
            is_here(earlier) && earlier.ending == Some(Ending::Cleared) && !live.iter().any(is_here)
        }
        _ => false,
    });
    let (followed, cleared) = (cleared, cleared.filter(|earlier| !earlier.is_fenced(FenceKind::Archived)));
    let role = cleared.map_or_else(|| session::free_role(live), |earlier| earlier.role.clone());
    let predecessor = cleared.or_else(|| last_closed(&|earlier| earlier.is_main() && role == session::MAIN));
    let mut session = Session {
        title: cleared.map(|earlier| earlier.title.clone()).unwrap_or_default(),
        renamed: cleared.is_some_and(|earlier| earlier.renamed),
        model_asked: followed.and_then(|earlier| earlier.model_asked.clone()),
        terminal: followed.and_then(|earlier| earlier.terminal.clone()),
        process,
        predecessor: predecessor.map(|earlier| earlier.id.clone()),
        watch_only: cleared.is_some_and(|earlier| earlier.watch_only),
        ..registry::blank(tx, project, checkout, event.harness, &event.thread_id)?
    };
    session.take_role(&project.name, role);
    registry::insert(tx, &session)?;
    cleared.map_or(Ok(()), |earlier| handoff::follow_clear(tx, earlier, &mut session))?;
    Ok(session)
}

/// If Watchbill launched the session that has just opened, this is the readback.
fn bind(tx: &Tx, session: &mut Session) -> Result<()> {
    let Some(mut launch) = launch::pending_for(tx, session)?.or(ticketed(tx, session)?) else {
        return Ok(());
    };
    launch.thread_id = session.thread_id.clone();
    (launch.state, launch.session) = (LaunchState::Started, Some(session.id.clone()));
    (launch.detail, launch.command) = (None, None);
    (session.terminal, session.model_asked) =
        (launch.has_terminal.then(|| launch.id.clone()), launch.model.clone());
    if let Some(role) = &launch.role {
        registry::give_role(tx, session, &role.to_uppercase())?;
    }
    if let Some(id) = &launch.handoff {
        handoff::successor_started(tx, id, session)?;
    }
    if let Some(id) = &launch.task {
        task::worker_started(tx, id, &launch, session)?;
    }
    save(tx, &launch, true)
}

/// The launch that this hook's environment names. A daemon's environment is no one session's.
fn ticketed(db: &Db, session: &Session) -> Result<Option<Launch>> {
    let Some(ticket) = std::env::var(TICKET).ok().filter(|_| session.process.is_some()) else {
        return Ok(None);
    };
    let is_its =
        |it: &Launch| it.id.as_str() == ticket && it.state.is_pending() && it.harness == session.harness;
    Ok(launch::open(db)?.into_iter().find(is_its))
}
