//! Stops watching a project, and keeps its data. Connecting it again brings it back.

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::ProjectId};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_core::model::session::{Ending, FenceKind, Session};
use watchbill_core::model::task::{Task, TaskState};
use watchbill_core::model::{event::Topic, project::Project};
use watchbill_core::{Code, Result};

use crate::db::store::{Db, Keep, Tx};
use crate::flows::{life, settle};
use crate::sessions::{launch, registry};
use crate::{Estate, guard::approval, projects::project, views::copies, work::task};

#[derive(Debug, Serialize, Deserialize, Type)]
pub struct Disconnected {
    pub project: Project,
    /// How many live sessions are no longer watched. Their processes go on.
    pub sessions: u32,
}

/// Its live sessions are closed, which frees their leases. Its tasks stay as they are.
pub(crate) fn disconnect(estate: &Estate, id: &ProjectId) -> Result<Disconnected> {
    settle::settle(estate)?;
    let done = estate.db.write(Keep::Fact, |tx| {
        let project = project::load(tx, id)?;
        if project.disconnected {
            return Ok(Disconnected { project, sessions: 0 });
        }
        if let Some((what, fix)) = work_under_way(tx, id)? {
            return Err(Code::Refused.because(format!("{} was not disconnected: {what}.", project.name), fix));
        }
        settle_requests(tx, id)?;
        let live = registry::live_in(tx, id)?;
        // Closing one can leave a notice for the next, so each is read afresh.
        for seen in &live {
            life::close(tx, &mut registry::load(tx, &seen.id)?, Ending::Disconnected)?;
        }
        let project = Project { disconnected: true, ..project };
        // Its other cards leave the Inbox until it is connected again.
        tx.event(Topic::Approvals, id, None, "")?;
        project::save(tx, &project, "Disconnected")?;
        Ok(Disconnected { project, sessions: live.len() as u32 })
    })?;
    if done.sessions > 0 && done.project.root.is_dir() {
        copies::refresh_copies(estate, &done.project);
    }
    Ok(done)
}

/// What only the hooks hold together, and how to end it. A worker would go on without its scope and its gates.
fn work_under_way(db: &Db, project: &ProjectId) -> Result<Option<(String, &'static str)>> {
    let mut tasks = task::busy(db)?.into_iter().filter(|task| task.project == *project);
    let live = registry::live_in(db, project)?;
    let is_rotating =
        |it: &&Session| it.is_fenced(FenceKind::HandingOver) || it.is_fenced(FenceKind::Inheriting);
    // A report that only waits for its audit binds nobody.
    let is_at_work = |it: &Task| {
        it.state != TaskState::Reported
            || it.runner.is_some()
            || it.attempts.last().is_some_and(|it| it.usage.release.is_none())
    };
    Ok(if let Some(task) = tasks.find(is_at_work) {
        let what = if task.runner.is_some() { "is being audited or integrated" } else { "is with a worker" };
        Some((format!("{} {what}", task.id), "Let that end, or stop the task, then try again."))
    } else if let Some(work) = live.iter().find_map(|it| it.tracking.assignment.as_ref()) {
        Some((format!("{} can't be read, and has a worker", work.task), "End that session, then try again."))
    } else if let Some(session) = live.iter().find(is_rotating) {
        Some((format!("{} is in a rotation", session.title), "Let that end, or cancel it, then try again."))
    } else if launch::open(db)?.iter().any(|it| it.project == *project && it.state.is_pending()) {
        Some(("a session is being started".to_owned(), "Let it start, or cancel it, then try again."))
    } else {
        None
    })
}

/// A call that waits is refused, and no yes is left over for a session that comes back.
fn settle_requests(tx: &Tx, project: &ProjectId) -> Result<()> {
    use ApprovalKind::{Advice, Command, Lease, Prompt, Tool};
    let sql =
        "SELECT doc FROM approvals WHERE state IN ('WAITING', 'UNANSWERED', 'APPROVED') AND project = ?";
    for mut request in tx.docs::<Approval>(sql, [project.as_str()])? {
        if matches!(request.kind, Command | Tool | Prompt | Lease | Advice) {
            let step = if request.state == ApprovalState::Approved { Move::Expire } else { Move::Withdraw };
            tx.if_readable(approval::advance(tx, &mut request, step))?;
        }
    }
    Ok(())
}
