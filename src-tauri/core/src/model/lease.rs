//! Each file has one writer at a time; or, where the policy says so, each checkout has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{ProjectId, SessionId, TaskId};
use crate::{base::time::Timestamp, model::process::Process};

words! {
    LeaseState {
        /// Nobody has written there yet.
        Free = "FREE",
        Held = "HELD",
        Released = "RELEASED",
        /// A worker died holding it. Nothing is routed there until that is settled.
        Conflict = "CONFLICT",
    }
}

words! {
    /// What is exclusive to one writer.
    #[derive(Default)]
    OneWriter {
        Checkout = "checkout",
        #[default]
        File = "file",
    }
}

/// Counts a checkout's grants. Each has a higher one than the last.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Type)]
#[serde(transparent)]
pub struct Epoch(pub u32);

impl std::fmt::Display for Epoch {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// What a write needs, or a holder has.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Claim {
    pub whole: bool,
    /// From the checkout's top. A folder stands for all that is in it.
    pub files: BTreeSet<String>,
}

impl Claim {
    pub fn of_file(file: &str) -> Self {
        Self { whole: false, files: [file.to_owned()].into() }
    }

    pub fn is_empty(&self) -> bool {
        !self.whole && self.files.is_empty()
    }

    /// What is left of it beside another.
    pub fn without(mut self, other: &Self) -> Self {
        self.whole = false;
        self.files.retain(|file| !Self::of_file(file).meets(other));
        self
    }

    pub fn meets(&self, other: &Self) -> bool {
        let nested =
            |one: &String, two: &String| Path::new(one).starts_with(two) || Path::new(two).starts_with(one);
        self.whole
            || other.whole
            || self.files.iter().any(|one| other.files.iter().any(|two| nested(one, two)))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Hold {
    pub session: SessionId,
    pub epoch: Epoch,
    pub claim: Claim,
    pub since: Timestamp,
    /// Set for a worker's hold, which lasts for its task and not for a turn.
    pub task: Option<TaskId>,
}

/// A write that was refused. Its session is told once nothing stands in its way.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Waiter {
    pub session: SessionId,
    pub claim: Claim,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Lease {
    pub checkout: PathBuf,
    pub project: ProjectId,
    pub state: LeaseState,
    /// That of the last grant.
    pub epoch: Epoch,
    /// No two of them meet.
    pub holds: Vec<Hold>,
    #[serde(default)]
    pub waiting: Vec<Waiter>,
    /// The process that is integrating work there, or undoing a command. Nobody writes while it lives.
    pub integrator: Option<Process>,
}

impl Lease {
    pub fn new(project: ProjectId, checkout: PathBuf) -> Self {
        Self {
            checkout,
            project,
            state: LeaseState::Free,
            epoch: Epoch::default(),
            holds: Vec::new(),
            waiting: Vec::new(),
            integrator: None,
        }
    }

    pub fn hold_of(&self, session: &SessionId) -> Option<&Hold> {
        self.holds.iter().find(|hold| hold.session == *session)
    }

    /// The others' holds that stand in a claim's way.
    pub fn rivals<'a>(&'a self, session: &'a SessionId, claim: &'a Claim) -> impl Iterator<Item = &'a Hold> {
        self.holds.iter().filter(move |hold| hold.session != *session && hold.claim.meets(claim))
    }

    /// Grants the claim and returns the holds that it displaced; or changes nothing and returns the hold that stands.
    pub fn take(
        &mut self,
        session: &SessionId,
        claim: Claim,
        lapsed: &[SessionId],
        now: Timestamp,
    ) -> Result<Vec<Hold>, Hold> {
        let rivals: Vec<Hold> = self.rivals(session, &claim).cloned().collect();
        if let Some(standing) =
            rivals.iter().find(|hold| hold.task.is_some() || !lapsed.contains(&hold.session))
        {
            return Err(standing.clone());
        }
        self.holds.retain(|hold| !rivals.contains(hold));
        if !claim.is_empty() {
            self.grant(session, claim, now);
        }
        Ok(rivals)
    }

    /// Gives a free checkout to a worker, whole.
    pub fn take_for(&mut self, task: &TaskId, worker: &SessionId, now: Timestamp) -> Option<Epoch> {
        if !self.holds.is_empty() {
            return None;
        }
        self.grant(worker, Claim { whole: true, ..Claim::default() }, now);
        self.holds[0].task = Some(task.clone());
        Some(self.epoch)
    }

    pub fn is_held_for(&self, task: &TaskId) -> bool {
        self.holds.iter().any(|hold| hold.task.as_ref() == Some(task))
    }

    /// What is held for a task outlasts the turn.
    pub fn release(&mut self, session: &SessionId) {
        self.drop_holds(|hold| hold.session == *session && hold.task.is_none());
    }

    pub fn release_for(&mut self, task: &TaskId) {
        self.drop_holds(|hold| hold.task.as_ref() == Some(task));
    }

    fn drop_holds(&mut self, is_over: impl Fn(&Hold) -> bool) {
        self.holds.retain(|hold| !is_over(hold));
        if self.holds.is_empty() && self.state != LeaseState::Free {
            self.state = LeaseState::Released;
        }
    }

    /// Where files are shared, a folder or the whole checkout is held only while a command that needs it runs.
    pub fn narrow(&mut self, session: &SessionId, is_folder: impl Fn(&str) -> bool) {
        for hold in self.holds.iter_mut().filter(|hold| hold.session == *session && hold.task.is_none()) {
            hold.claim.whole = false;
            hold.claim.files.retain(|file| !is_folder(file));
        }
        self.drop_holds(|hold| hold.claim.is_empty());
    }

    /// Takes back what was granted for a call that never ran.
    pub fn give_back(&mut self, session: &SessionId, gained: &Claim) {
        for hold in self.holds.iter_mut().filter(|hold| hold.session == *session && hold.task.is_none()) {
            hold.claim.files.retain(|file| !gained.files.contains(file));
            // Any other file was written under it, by a lane or a call beside this one.
            hold.claim.whole &= !(gained.whole && hold.claim.files.is_empty());
        }
        self.drop_holds(|hold| hold.claim.is_empty());
    }

    /// Moves a hold to a successor, under a new epoch.
    pub fn pass(&mut self, from: &SessionId, to: &SessionId, now: Timestamp) {
        let is_settled = self.state != LeaseState::Conflict;
        let Some(passed) = self.hold_of(from).filter(|_| is_settled).cloned() else { return };
        let own = self.hold_of(to).map(|hold| hold.claim.clone());
        self.holds.retain(|hold| hold.session != *from && hold.session != *to);
        [passed.claim].into_iter().chain(own).for_each(|claim| self.grant(to, claim, now));
        self.holds
            .iter_mut()
            .filter(|hold| hold.session == *to)
            .for_each(|hold| hold.task = passed.task.clone());
    }

    fn grant(&mut self, session: &SessionId, claim: Claim, now: Timestamp) {
        if self.state != LeaseState::Conflict {
            self.state = LeaseState::Held;
        }
        if let Some(own) = self.holds.iter_mut().find(|hold| hold.session == *session) {
            own.claim.whole |= claim.whole;
            own.claim.files.extend(claim.files);
        } else {
            self.epoch.0 += 1;
            self.holds.push(Hold {
                session: session.clone(),
                epoch: self.epoch,
                claim,
                since: now,
                task: None,
            });
        }
    }
}
