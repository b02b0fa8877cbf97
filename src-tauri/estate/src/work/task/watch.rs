//! What hooks see of the work on a task, and keep for its audit.

use watchbill_core::Result;
use watchbill_core::model::session::Session;
use watchbill_core::model::task::{TaskMove, TaskState};
use watchbill_gate::{Writes, secret};

use super::{last_attempt, load, save};
use crate::{db::store::Tx, guard::lease, sessions::registry};

const EFFECTS_KEPT: usize = 50;

/// A worker's first tool call after its claim starts the task.
pub(crate) fn note_call(tx: &Tx, session: &mut Session) -> Result<()> {
    let Some(work) = &mut session.tracking.assignment else { return Ok(()) };
    work.models.extend(session.model.clone());
    if !std::mem::take(&mut work.awaits_start) {
        return Ok(());
    }
    let mut task = load(tx, &session.project, work.task.as_str())?;
    task.advance(TaskMove::Start).map_or(Ok(()), |()| save(tx, &task, "is running"))
}

/// `unapproved` is a gated command of this session's that runs with no yes. `writes` count in another's task.
pub(crate) fn note_effect(
    tx: &Tx,
    session: &Session,
    writes: &Writes,
    unapproved: Option<&str>,
) -> Result<()> {
    if unapproved.is_none() && *writes == Writes::default() {
        return Ok(());
    }
    let busy = super::busy(tx)?;
    let needs = if busy.is_empty() { Vec::new() } else { lease::needs(tx, writes)? };
    for mut task in
        busy.into_iter().filter(|it| it.open_attempt().is_some() || it.state == TaskState::Reported)
    {
        let attempt = last_attempt(&mut task)?;
        let is_workers_agent = || -> Result<bool> {
            let worker = tx.if_readable(registry::load_if_named(tx, attempt.worker.as_ref()))?.flatten();
            Ok(worker.as_ref().is_some_and(lease::has_started_us))
        };
        let is_there = needs.iter().any(|need| need.checkout == attempt.checkout);
        let effect = if attempt.was_worked_by(&session.id) || is_there && is_workers_agent()? {
            unapproved.map(|command| {
                format!("A gated command ran unapproved: {}", secret::command_excerpt(command, 200))
            })
        } else {
            is_there.then(|| format!("Another session, {}, wrote in the checkout", session.title))
        };
        if let Some(effect) =
            effect.filter(|it| !attempt.effects.contains(it) && attempt.effects.len() < EFFECTS_KEPT)
        {
            attempt.effects.push(effect);
            save(tx, &task, "")?;
        }
    }
    Ok(())
}
