//! A launch counts as started only once a hook has come from its session.

use watchbill_core::{
    Result,
    launch::{Launch, LaunchState},
    session::Session,
};

use super::{open, order, save};
use crate::{
    handoff, registry,
    store::{Db, Tx},
};

/// If Watchbill launched the session that has just opened, this is the readback.
pub(crate) fn bind(tx: &Tx, session: &mut Session) -> Result<()> {
    let Some(mut launch) = pending_for(tx, session)?.or(ticketed(tx, session)?) else { return Ok(()) };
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
        crate::task::worker_started(tx, id, &launch, session)?;
    }
    save(tx, &launch, true)
}

pub(super) fn pending_for(db: &Db, session: &Session) -> Result<Option<Launch>> {
    let is_its = |it: &Launch| {
        it.state.is_pending() && it.harness == session.harness && it.thread_id == session.thread_id
    };
    Ok(open(db)?.into_iter().find(is_its))
}

/// The launch that this hook's environment names. A daemon's environment is no one session's.
fn ticketed(db: &Db, session: &Session) -> Result<Option<Launch>> {
    let Some(ticket) = std::env::var(order::TICKET).ok().filter(|_| session.process.is_some()) else {
        return Ok(None);
    };
    let is_its =
        |it: &Launch| it.id.as_str() == ticket && it.state.is_pending() && it.harness == session.harness;
    Ok(open(db)?.into_iter().find(is_its))
}
