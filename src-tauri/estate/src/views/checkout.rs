//! The folder that a project, a session, a task or a worktree stands for.

use std::path::PathBuf;

use watchbill_core::model::checkout::CheckoutOf;
use watchbill_core::{Code, Result};

use crate::work::{task, worktree};
use crate::{Estate, projects::project, sessions::registry};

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
