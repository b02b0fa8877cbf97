//! A lane: a subagent inside a session.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{LaneId, ProjectId, SessionId};
use crate::model::spend::{self, Meter};
use crate::{base::time::Timestamp, model::project::Observed};

words! {
    LaneState {
        /// Let through the spawn gate, and not yet seen to start.
        Asked = "ASKED",
        Running = "RUNNING",
        Finished = "FINISHED",
        /// It ended, or its session did, with no word from it.
        Lost = "LOST",
    }
}

/// What a session asked for.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Spawn {
    /// The harness's id for the tool call.
    pub call: Option<String>,
    /// The type of lane, such as "Explore".
    pub kind: String,
    pub model: Option<String>,
    pub description: String,
    pub brief: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Lane {
    pub id: LaneId,
    pub project: ProjectId,
    pub session: SessionId,
    /// The harness's id for the lane.
    pub thread_id: Option<String>,
    pub kind: String,
    pub state: LaneState,
    /// `None` until it is certain which request started this lane.
    pub spawn: Option<Spawn>,
    /// The model seen in its transcript.
    pub model: Option<String>,
    /// What the lane said when it finished. It is a claim.
    pub result: Option<String>,
    pub tokens: Observed<i64>,
    /// Its place among the project's banked briefs.
    pub banked: Option<i64>,
    pub started_at: Timestamp,
    pub ended_at: Option<Timestamp>,
    #[serde(skip)]
    pub tracking: LaneTracking,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LaneTracking {
    pub transcript: Option<PathBuf>,
    pub meter: Meter,
    /// Its transcript has had time to be flushed, and is read no more.
    pub is_final: bool,
    /// Its start has been announced, so another start means that it was sent on again.
    pub was_announced: bool,
    /// What its session calls it.
    pub name: Option<String>,
    /// It has passed the spawn gate, whether or not a request came before it.
    pub is_admitted: bool,
}

impl Lane {
    pub fn label(&self) -> String {
        match self.spawn.as_ref().filter(|spawn| !spawn.description.is_empty()) {
            Some(spawn) => format!("{}: {}", self.kind, spawn.description),
            None => self.kind.clone(),
        }
    }
}

/// A lane that has started but is not yet matched to its request must not count twice.
pub fn at_once(lanes: &[Lane]) -> u32 {
    let count = |state, is_matched| {
        lanes.iter().filter(|it| it.state == state && it.spawn.is_some() == is_matched).count()
    };
    (count(LaneState::Running, true) + count(LaneState::Running, false).max(count(LaneState::Asked, true)))
        as u32
}

/// For a lane that has started with no request: how many have a place ahead of it. `lanes` are oldest first.
pub fn ahead_of(lane: &Lane, lanes: &[Lane]) -> u32 {
    let place = lanes.iter().position(|it| it.id == lane.id).unwrap_or(lanes.len());
    let has_place = |(at, it): &(usize, &Lane)| *at < place || *at > place && it.tracking.is_admitted;
    lanes.iter().enumerate().filter(has_place).filter(|(_, it)| it.state == LaneState::Running).count() as u32
}

/// A family such as "haiku" names each of its models, and a model names its dated releases.
pub(crate) fn names(allowed: &str, model: &str) -> bool {
    let model = model.split('[').next().unwrap_or(model);
    // Some harnesses put its provider in front.
    let bare = model.rsplit('/').next().unwrap_or(model);
    bare.split('-')
        .chain([model, spend::undated(model), bare, spend::undated(bare)])
        .any(|name| name.eq_ignore_ascii_case(allowed.split('[').next().unwrap_or(allowed)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_model_names_its_dated_releases_and_no_other_model() {
        assert!(super::names("claude-haiku-4-5", "claude-haiku-4-5-20251001"));
        assert!(!super::names("gpt-4o", "gpt-4o-realtime"));
    }
}
