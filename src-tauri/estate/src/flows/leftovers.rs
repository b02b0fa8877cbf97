//! Puts away what Watchbill made for a task that has landed: its worker, its worktree and its branch.

use watchbill_core::Result;
use watchbill_core::base::id::ProjectId;
use watchbill_core::model::{project::Project, task::Task};

use super::steer;
use crate::sys::{files, git};
use crate::views::headlines;
use crate::work::{task, worktree};
use crate::{Estate, db::store::Keep, projects::project, sessions::registry};

/// Whatever somebody has gone on using is left alone. A worker in the middle of a turn is looked at again later.
pub(crate) fn put_away(estate: &Estate, project: &ProjectId, id: &str) -> Result<()> {
    let lock = files::open_private(&estate.layout.estate.join("runs").join(format!("{project}-leftovers")))?;
    lock.lock().ok();
    let seen = task::load(&estate.db, project, id)?;
    let launched =
        registry::load_if_named(&estate.db, seen.attempts.last().and_then(|it| it.worker.as_ref()))?
            .filter(|it| task::was_launched_for(&seen, it));
    let worker = launched.clone().filter(|it| it.is_live());
    if !seen.has_leftovers || worker.as_ref().is_some_and(|it| !it.is_at_rest()) {
        return Ok(());
    }
    let project = project::get(estate, project)?;
    let close = || {
        worker.iter().try_for_each(|it| steer::close(estate, &it.id))?;
        // Its audit has said all that there is to say.
        launched.iter().try_for_each(|it| headlines::mark_read(estate, &it.id))
    };
    let clear = || match seen.is_integrated() && is_as_landed(&project, &seen) {
        true => {
            close()?;
            remove_worktree(estate, &project, &seen)
        }
        false if seen.is_integrated() => Ok(()),
        // The queue has no more use for the worker of a stopped task, whose work stays where it is.
        false => close(),
    };
    let problem = clear().err().map(|error| format!("Its worktree was not put away. {error}"));
    estate.db.write(Keep::Fact, |tx| {
        task::save(tx, &Task { has_leftovers: false, problem, ..task::load(tx, &project.id, id)? }, "")
    })
}

fn is_as_landed(project: &Project, task: &Task) -> bool {
    task.attempts.last().is_some_and(|it| {
        !it.checkout.exists() || task::content_of(project, &it.checkout).map(|now| now.digest()) == it.left
    })
}

fn remove_worktree(estate: &Estate, project: &Project, task: &Task) -> Result<()> {
    let last = task
        .attempts
        .last()
        .filter(|it| Some(&it.checkout) == task.worktree.as_ref() && it.checkout.exists());
    let Some((attempt, report)) = last.zip(task.report()) else { return Ok(()) };
    let removal = worktree::remove(estate, project, &attempt.checkout)?;
    let is_made_for_it =
        |name: &String| attempt.checkout.ends_with(name) && Some(name) != task.target.as_ref();
    // After a squash git does not know that it is merged, but all of it is in what was reported.
    let has_landed =
        |name: &String| git::is_ancestor(&project.root, &format!("refs/heads/{name}"), &report.commit);
    let branch = removal.branch.filter(is_made_for_it).filter(has_landed);
    branch.map_or(Ok(()), |name| git::act(&project.root, &["branch", "--delete", "--force", &name]).map(drop))
}
