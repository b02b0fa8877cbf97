//! `GOAL.md`. The file is what people edit; the estate keeps its last content, in case it is lost.

use serde::{Deserialize, Serialize};
use specta::Type;
use watchbill_core::base::{id::Digest, limits, text};
use watchbill_core::model::event::Topic;
use watchbill_core::model::project::{GOAL_FILE, Project};
use watchbill_core::{Code, Error, Result};

use crate::db::store::{Db, Keep};
use crate::{Estate, sys::files};

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Goal {
    pub text: String,
    /// Given back with an edit, so that it can't overwrite a change made meanwhile.
    pub digest: Digest,
    /// Why the file could not be read. `text` is then the last that could.
    pub problem: Option<Error>,
}

/// Picks up any edit on disk.
pub fn current(estate: &Estate, project: &Project) -> Result<Goal> {
    let kept = kept(&estate.db, project)?;
    let (text, problem) = match files::read_edited(&project.file(GOAL_FILE)) {
        Ok(on_disk) => (on_disk.unwrap_or_else(|| kept.clone()), None),
        Err(problem) => (kept.clone(), Some(problem)),
    };
    if text != kept {
        estate.db.write_if_able(Keep::Fact, |tx| {
            tx.set(&key(project), &text)?;
            tx.event(Topic::Goal, &project.id, None, "The goal changed")
        })?;
    }
    Ok(Goal { digest: Digest::of(&text), text, problem })
}

pub(crate) fn save_goal(estate: &Estate, project: &Project, new: &str, edited_from: &Digest) -> Result<Goal> {
    limits::within("The goal", new.len(), limits::EDITED_FILE)?;
    let before = current(estate, project)?;
    if let Some(problem) = before.problem {
        return Err(problem);
    }
    if before.digest != *edited_from {
        return Err(changed_meanwhile(GOAL_FILE));
    }
    files::replace(&project.file(GOAL_FILE), &text::as_typed(new))?;
    current(estate, project)
}

pub(crate) fn changed_meanwhile(file: &str) -> Error {
    Code::Stale.because(
        format!("{file} has changed on disk since you began."),
        "Nothing was saved. Compare the two first.",
    )
}

pub(crate) fn kept(db: &Db, project: &Project) -> Result<String> {
    Ok(db.get(&key(project))?.unwrap_or_default())
}

fn key(project: &Project) -> String {
    format!("goal/{}", project.id)
}
