//! Sends a pull request's failures and comments back to the worker.

use watchbill_core::base::{id::ProjectId, limits};
use watchbill_core::model::pull_request::{Feedback, PullRequestState};
use watchbill_core::model::task::{Correction, Task, TaskState};
use watchbill_core::{Code, Result, prompts};
use watchbill_gate::secret;

use super::{branch, follow, route};
use crate::{Estate, db::store::Keep, flows::recover, projects::project, sys::window::Window, work::task};

const MOST_BYTES: usize = 32 * 1024;

/// Only the note is the owner's own. What they chose stays the words of whoever wrote it.
pub(crate) fn send_feedback(
    estate: &Estate,
    _: &Window,
    project: &ProjectId,
    id: &str,
    chosen: &Feedback,
) -> Result<Task> {
    limits::within("The note", chosen.note.len(), limits::ENTRY)?;
    let (whole, seen) = (project::get(estate, project)?, task::load(&estate.db, project, id)?);
    let (pull, target, note) =
        (follow::pull_of(&seen)?, route::target(&seen)?, secret::mask(chosen.note.trim()));
    must_be_free(&seen)?;
    let stale = || {
        Code::Stale
            .because("The pull request has changed since it was shown.", "Nothing was sent. Choose again.")
    };
    let look = follow::news(&estate.db, &seen)?
        .look
        .filter(|it| it.state != PullRequestState::Merged)
        .ok_or_else(stale)?;
    let is_there = |key: &String| {
        look.checks.iter().any(|it| it.key == *key) || look.remarks.iter().any(|it| it.key == *key)
    };
    if !chosen.keys.iter().all(is_there) || chosen.conflict && !look.has_conflict {
        return Err(stale());
    }
    if chosen.keys.is_empty() && !chosen.conflict && note.is_empty() {
        return Err(Code::Invalid
            .because("There is nothing to send.", "Choose a check or a comment, or write a note."));
    }
    let cause = prompts::pull_request::cause(&look, target, chosen);
    if cause.len() > MOST_BYTES {
        return Err(
            Code::TooLarge.because("That is too much to send at once.", "Nothing was sent. Choose fewer.")
        );
    }
    // A worker may have no network, so what it is to merge is fetched for it.
    if chosen.conflict {
        let tip = branch::fetch(&whole.root, &pull.route.base.remote, target)?;
        follow::catch_up(estate, &whole, &seen, &tip)?;
    }
    let theirs = (look.state == PullRequestState::Open && !pull.has_pushed(&look.head))
        .then(|| branch::fetch(&whole.root, &pull.route.head.remote, &pull.branch))
        .transpose()?;
    let catch_up = if chosen.conflict { task::catch_up(estate, &whole, &seen) } else { None };
    estate.db.write(Keep::Fact, |tx| {
        let mut task = task::load(tx, project, id)?;
        must_be_free(&task)?;
        task::send_back(&mut task, &cause, &note)?;
        let attempt = task::last_attempt(&mut task)?;
        // A cause is cut to the size of an audit's findings, and this must arrive whole.
        attempt.blocker.iter_mut().for_each(|it| it.cause.clone_from(&cause));
        attempt.correction = Some(Correction { note: note.clone(), comments: Vec::new() });
        (attempt.owners_note, attempt.catch_up) = (note, catch_up);
        if let Some(pull) = &mut task.pull_request {
            pull.sent.extend(chosen.keys.iter().cloned());
            pull.theirs = theirs.or(pull.theirs.take());
        }
        task::save(tx, &task, "was sent back from its pull request")
    })?;
    recover::send_again(estate, project, id, None)
}

fn must_be_free(task: &Task) -> Result<()> {
    if task.state == TaskState::Accepted && task.runner.is_none() && !task.is_closed() {
        return Ok(());
    }
    Err(Code::Stale.because(format!("{} is not waiting on its pull request.", task.id), "Nothing was sent."))
}
