//! The folder that a project, a session, a task or a worktree stands for.

use std::path::PathBuf;

use watchbill_core::model::checkout::CheckoutOf;
use watchbill_core::model::point::{PointId, Timeline};
use watchbill_core::{Code, Result};

use crate::work::{task, worktree};
use crate::{Estate, guard::points, projects::project, sessions::registry};

pub(crate) fn folder_of(estate: &Estate, checkout: &CheckoutOf) -> Result<PathBuf> {
    match checkout {
        CheckoutOf::Project { id } => Ok(project::get(estate, id)?.root),
        CheckoutOf::Session { id } => Ok(registry::load(&estate.db, id)?.checkout),
        CheckoutOf::Task { project, id } => {
            let last = task::load(&estate.db, project, id.as_str())?.attempts.pop();
            last.map(|attempt| attempt.checkout).ok_or_else(|| {
                Code::NotFound.because(format!("{id} has no checkout yet."), "Delegate it first.")
            })
        }
        CheckoutOf::Worktree { project, id } => {
            let mut paths = worktree::listed(&project::get(estate, project)?)?.into_iter().map(|it| it.path);
            paths.find(|path| worktree::id_of(path) == *id).ok_or_else(|| {
                Code::NotFound.because("That worktree is gone.", "Its commits are on its branch.")
            })
        }
    }
}

const PAGE: u32 = 100;

/// With `own`, for a session, only the points of its calls.
pub(crate) fn timeline(
    estate: &Estate,
    of: &CheckoutOf,
    own: bool,
    older_than: Option<PointId>,
) -> Result<Timeline> {
    let (project, session) = match of {
        CheckoutOf::Session { id } => (registry::load(&estate.db, id)?.project, own.then_some(id)),
        CheckoutOf::Project { id: project }
        | CheckoutOf::Task { project, .. }
        | CheckoutOf::Worktree { project, .. } => (project.clone(), None),
    };
    points::timeline(
        estate,
        &project::get(estate, &project)?,
        &folder_of(estate, of)?,
        session,
        older_than,
        PAGE,
    )
}
