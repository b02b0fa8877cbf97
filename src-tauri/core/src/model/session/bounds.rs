//! What a session's tool calls are held to, beyond its project's policy.

use serde::{Deserialize, Serialize};
use watchbill_gate::ProjectRule;

use super::{Fence, Session};
use crate::{model::assignment::Assignment, model::health::Health};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub watch_only: bool,
    pub is_main: bool,
    pub health: Health,
    pub fence: Option<Fence>,
    pub work: Option<Assignment>,
}

impl Bounds {
    /// Those of a session that has never been seen.
    pub const NEW: Self =
        Self { watch_only: false, is_main: false, health: Health::Unknown, fence: None, work: None };

    /// The commands that its task keeps for the owner.
    pub fn gates(&self) -> impl Iterator<Item = ProjectRule> {
        self.work.iter().flat_map(|work| work.gates.clone())
    }
}

impl Session {
    pub fn bounds(&self) -> Bounds {
        Bounds {
            watch_only: self.watch_only,
            is_main: self.is_main(),
            health: self.health,
            fence: self.fence.clone(),
            work: self.tracking.assignment.clone().or_else(|| self.tracking.withdrawn.clone()),
        }
    }
}
