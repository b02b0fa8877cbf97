//! A handoff: a snapshot of a session's work, and the rotation that carries it to one successor.

mod crossing;
mod gist;
mod snapshot;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{Digest, HandoffId, LaunchId, ProjectId, SessionId};
use crate::model::harness::Harness;
use crate::{Code, Result, base::text, base::time::Timestamp, model::completion::Content};

pub use self::{
    crossing::{Crossing, MOST_MOVED, MoveTarget, PIECE, WorkPack},
    gist::{Gist, OwnersTurn, Proposal, Undone},
    snapshot::{Item, ItemKind, MOST_WORDS, Passage, Section, SectionName, Snapshot, word_count},
};

words! {
    HandoffState {
        Draft = "DRAFT",
        Sealed = "SEALED",
        Approved = "APPROVED",
        Delivered = "DELIVERED",
        Acknowledged = "ACKNOWLEDGED",
        Complete = "COMPLETE",
        Cancelled = "CANCELLED",
    }
}

impl HandoffState {
    pub fn is_over(self) -> bool {
        matches!(self, Self::Complete | Self::Cancelled)
    }
}

/// Who is to take over.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Heir {
    Launch {
        harness: Harness,
        model: Option<String>,
    },
    /// By its whole id.
    Session {
        #[serde(deserialize_with = "crate::base::origin::any_id")]
        #[specta(type = String)]
        id: String,
    },
    /// The session that follows the source's next `/clear`.
    NextClear,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Handoff {
    pub id: HandoffId,
    pub project: ProjectId,
    pub source: SessionId,
    pub source_title: String,
    pub checkout: PathBuf,
    pub state: HandoffState,
    #[serde(flatten)]
    pub snapshot: Snapshot,
    /// HEAD and the uncommitted files that the text describes. `None` in a plain folder.
    pub pinned: Option<Content>,
    pub heir: Option<Heir>,
    pub launch: Option<LaunchId>,
    pub successor: Option<SessionId>,
    /// What has changed between drafting and the successor's last look.
    pub drift: Vec<String>,
    /// Why the rotation has stalled. The owner can choose another successor, or cancel.
    pub problem: Option<String>,
    pub steps: Steps,
    /// For a rotation to or from another host.
    pub crossing: Option<Crossing>,
}

/// When each step was read back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Steps {
    pub drafted: Timestamp,
    pub sealed: Option<Timestamp>,
    pub approved: Option<Timestamp>,
    pub successor_seen: Option<Timestamp>,
    pub delivered: Option<Timestamp>,
    pub acknowledged: Option<Timestamp>,
    pub moved: Option<Timestamp>,
}

impl Handoff {
    /// The one function that moves a handoff.
    pub fn move_to(&mut self, next: HandoffState, now: Timestamp) -> Result<()> {
        use HandoffState::{Acknowledged, Approved, Cancelled, Complete, Delivered, Draft, Sealed};
        let steps = &mut self.steps;
        match (self.state, next) {
            (Draft, Sealed) => steps.sealed = Some(now),
            (Sealed, Draft) => steps.sealed = None,
            (Sealed, Approved) => steps.approved = Some(now),
            (Approved, Delivered) => steps.delivered = Some(now),
            (Delivered, Acknowledged) => steps.acknowledged = Some(now),
            (Acknowledged, Complete) => steps.moved = Some(now),
            (state, Cancelled) if !state.is_over() => {}
            (state, _) => {
                return Err(Code::Stale.because(
                    format!("This handoff is {state}, so it can't become {next}."),
                    "Nothing was changed. Look at where it stands now.",
                ));
            }
        }
        self.state = next;
        Ok(())
    }

    /// Whether it is the successor's end of a rotation across hosts. Its source is then no session here.
    pub fn is_arrival(&self) -> bool {
        self.crossing.as_ref().is_some_and(|it| it.is_arrival)
    }

    /// Whether it is either end of one that is under way.
    pub fn is_moving(&self) -> bool {
        self.crossing.is_some() && self.problem.is_none() && !self.state.is_over()
    }

    /// The rotation stays approved, and waits for the owner to choose again. They do that at its source's end.
    pub fn lose_successor(&mut self, why: String) {
        let state = if self.is_arrival() { HandoffState::Cancelled } else { HandoffState::Approved };
        (self.state, self.problem, self.successor, self.launch) = (state, Some(why), None, None);
        (self.steps.successor_seen, self.steps.delivered) = (None, None);
    }

    pub fn must_be(&self, digest: &Digest) -> Result<()> {
        if self.snapshot.digest == *digest {
            return Ok(());
        }
        Err(Code::Stale
            .because("That is not this handoff's digest.", "Nothing was changed. Read the handoff again."))
    }

    /// What the owner left out is not in it, even as an item that is not ticked.
    pub fn as_sent(mut self) -> Self {
        self.snapshot.sections.iter_mut().for_each(|it| it.claims.retain(|item| item.included));
        self
    }

    /// For a reader who is neither the owner, its source nor its successor.
    pub fn for_anyone(mut self) -> Self {
        if self.snapshot.items().any(|item| item.is_private) {
            self.snapshot.sections.iter_mut().for_each(|it| it.claims.retain(|item| !item.is_private));
            self.snapshot = Snapshot::of(&self.source_title, self.snapshot.sections);
        }
        self.as_sent()
    }

    pub fn must_be_draft(&self) -> Result<()> {
        match self.state {
            HandoffState::Draft => Ok(()),
            state => Err(Code::Stale.because(
                format!("This handoff is {state}, and only a draft can change."),
                "The owner can reopen it, after cancelling its rotation if it has one.",
            )),
        }
    }
}

/// How a checkout differs from the content that was pinned.
pub fn drift(pinned: &Content, now: Option<&Content>) -> Vec<String> {
    let Some(now) = now else { return vec!["its checkout can no longer be read".to_owned()] };
    let name =
        |content: &Content| content.commit.as_deref().map_or("no commit", text::short_commit).to_owned();
    let moved = (pinned.commit != now.commit)
        .then(|| format!("HEAD has moved from {} to {}", name(pinned), name(now)));
    let files: Vec<String> = pinned.differences(now).into_iter().collect();
    let changed = (!files.is_empty())
        .then(|| format!("these files have changed: {}", text::clip(&text::some_of(&files, 10), 600)));
    moved.into_iter().chain(changed).collect()
}
