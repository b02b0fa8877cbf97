//! The goal. Anyone may have edited `GOAL.md`, so its text is the owner's only once they have confirmed it.

use serde::{Deserialize, Serialize};
use watchbill_core::base::{Type, id::Digest, limits, text};
use watchbill_core::model::project::{GOAL_FILE, KeptGoal, Project};
use watchbill_core::model::{event::Topic, search::HitKind};
use watchbill_core::{Code, Error, Result};
use watchbill_gate::secret;

use crate::db::store::{Keep, Tx};
use crate::{Estate, db::goals, db::index, sys::files};

#[derive(Debug, Clone, Serialize, Deserialize, Type)]
pub struct Goal {
    /// What the file says.
    pub text: String,
    /// What sessions are given as the owner's.
    pub confirmed: String,
    /// The two are the same.
    pub is_confirmed: bool,
    /// From that to the file, as a unified diff, unless they are the same or the file is past the limit.
    pub change: Option<String>,
    /// In bytes.
    pub limit: u32,
    /// Given back with an edit, so that it can't overwrite a change made meanwhile.
    pub digest: Digest,
    /// Why the file could not be read. `text` is then the last that could.
    pub problem: Option<Error>,
}

/// Picks up any edit on disk.
pub fn current(estate: &Estate, project: &Project) -> Result<Goal> {
    let kept = goals::load(&estate.db, &project.id)?;
    let (text, problem) = match files::read_edited(&project.file(GOAL_FILE)) {
        Ok(on_disk) => (on_disk.unwrap_or_else(|| kept.text.clone()), None),
        Err(problem) => (kept.text.clone(), Some(problem)),
    };
    if text != kept.text || kept.at.is_none() && !text.is_empty() {
        estate.db.write_if_able(Keep::Fact, |tx| {
            let confirmed = goals::load(tx, &project.id)?.confirmed;
            keep(
                tx,
                project,
                &KeptGoal { text: text.clone(), confirmed, at: Some(tx.now) },
                "The goal changed",
            )
        })?;
    }
    let now = KeptGoal { text, ..kept };
    Ok(Goal {
        is_confirmed: now.is_confirmed(),
        change: (!now.is_confirmed() && now.text.len() <= limits::GOAL)
            .then(|| files::diff(&in_lines(&now.confirmed), &in_lines(&now.text))),
        limit: limits::GOAL as u32,
        digest: Digest::of(&now.text),
        text: now.text,
        confirmed: now.confirmed,
        problem,
    })
}

/// The owner has typed `new`, or been shown it.
pub fn save_goal(estate: &Estate, project: &Project, new: &str, edited_from: &Digest) -> Result<Goal> {
    let new = text::as_typed(new);
    must_fit(&new)?;
    let before = current(estate, project)?;
    if let Some(problem) = before.problem {
        return Err(problem);
    }
    if before.digest != *edited_from {
        return Err(changed_meanwhile(GOAL_FILE));
    }
    estate.db.write(Keep::Fact, |tx| {
        let goal = KeptGoal { text: new.clone(), confirmed: new.clone(), at: Some(tx.now) };
        keep(tx, project, &goal, "The owner set the goal")?;
        if new == before.text { Ok(()) } else { files::replace(&project.file(GOAL_FILE), &new) }
    })?;
    current(estate, project)
}

/// A last line that only gained its line break is no change.
fn in_lines(text: &str) -> String {
    text.lines().map(|line| format!("{line}\n")).collect()
}

pub fn must_fit(goal: &str) -> Result<()> {
    // It is sent with its secrets masked, which can lengthen it.
    let bytes = if goal.len() > limits::GOAL { goal.len() } else { secret::mask(goal).len() };
    limits::within(&format!("The goal, at {bytes} bytes,"), bytes, limits::GOAL)
}

pub(crate) fn changed_meanwhile(file: &str) -> Error {
    Code::Stale.because(
        format!("{file} has changed on disk since you began."),
        "Nothing was saved. Compare the two first.",
    )
}

fn keep(tx: &Tx, project: &Project, goal: &KeptGoal, event: &str) -> Result<()> {
    goals::save(tx, &project.id, goal)?;
    index::index(tx, HitKind::Goal, "id = ?", [project.id.as_str()])?;
    tx.event(Topic::Goal, &project.id, None, event)
}
