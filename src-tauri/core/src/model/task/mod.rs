//! A task: frozen when it is approved, worked on in attempts, and accepted only on a current audit.

mod attempt;
pub mod defaults;
mod draft;
mod edit;
mod integration;
pub mod list;
mod raise;
mod spec;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{Digest, ProjectId, SessionId, TaskId};
use crate::model::audit::{Audit, AuditVerdict};
use crate::model::pull_request::PullRequest;
use crate::{Code, Result, base::time::Timestamp, model::process::Process};

pub use self::{
    attempt::{Attempt, Blocker, Correction, LineComment, Party, Report, ReportResult, Review, Usage},
    draft::{ModelDraft, TaskDraft},
    edit::{Edit, Terms},
    integration::{CatchUp, Integration, IntegrationState, Landing},
    spec::{ModelChoice, ModelPolicy, Raiser, Spec},
};

words! {
    TaskState {
        Pending = "PENDING",
        Ready = "READY",
        Sent = "SENT",
        Claimed = "CLAIMED",
        Running = "RUNNING",
        Reported = "REPORTED",
        Blocked = "BLOCKED",
        Audited = "AUDITED",
        CorrectionRequired = "CORRECTION_REQUIRED",
        Accepted = "ACCEPTED",
        Stopped = "STOPPED",
    }
}

words! {
    TaskMove {
        Ready = "made ready",
        Deliver = "delivered",
        Claim = "claimed",
        Start = "started",
        Finish = "reported as finished",
        Block = "reported on",
        Audit = "audited",
        Accept = "accepted",
        Correct = "sent back for correction",
        Retry = "retried",
        Stop = "stopped",
    }
}

impl TaskState {
    /// A worker has it, and has not reported.
    pub fn is_with_worker(self) -> bool {
        matches!(self, Self::Sent | Self::Claimed | Self::Running)
    }

    pub fn after(self, step: TaskMove) -> Option<Self> {
        use TaskState::*;
        match (self, step) {
            (Pending, TaskMove::Ready) | (CorrectionRequired | Blocked, TaskMove::Retry) => Some(Ready),
            (Ready, TaskMove::Deliver) => Some(Sent),
            (Sent, TaskMove::Claim) => Some(Claimed),
            (Claimed, TaskMove::Start) => Some(Running),
            (Claimed | Running, TaskMove::Finish) => Some(Reported),
            (Sent | Claimed | Running, TaskMove::Block) => Some(Blocked),
            (Reported | Audited, TaskMove::Audit) => Some(Audited),
            (Audited, TaskMove::Accept) => Some(Accepted),
            (Audited | Accepted, TaskMove::Correct) => Some(CorrectionRequired),
            (Stopped, _) => None,
            (_, TaskMove::Stop) => Some(Stopped),
            _ => None,
        }
    }
}

/// A file, by its path from the checkout's top and the hash of its bytes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Hashed {
    pub path: String,
    /// `None` if there was no such file.
    pub hash: Option<Digest>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Task {
    pub id: TaskId,
    pub project: ProjectId,
    pub state: TaskState,
    /// Of the spec and the frozen files. The worker echoes it.
    pub digest: Digest,
    pub spec: Spec,
    /// The frozen inputs, as they were when the task was written.
    pub frozen: Vec<Hashed>,
    /// The spec's model policy, unless it has been raised since.
    pub model: ModelPolicy,
    /// The branch that the work is to be integrated into.
    pub target: Option<String>,
    pub author: String,
    /// The session that proposed it.
    pub proposer: Option<SessionId>,
    pub created_at: Timestamp,
    pub edited_at: Option<Timestamp>,
    pub approved_at: Option<Timestamp>,
    /// The worktree that Watchbill made for it.
    pub worktree: Option<PathBuf>,
    /// Oldest first.
    pub attempts: Vec<Attempt>,
    /// The detached process that gets it to a worker, audits it or integrates it.
    pub runner: Option<Process>,
    /// How many such processes in a row have gone without a word.
    #[serde(default)]
    pub cut_short: u32,
    /// Why the last delegation or audit came to nothing.
    pub problem: Option<String>,
    /// The owner's reason for accepting it against the verdict.
    pub waiver: Option<String>,
    /// It outlasts a correction, so that the next acceptance finds it.
    pub pull_request: Option<PullRequest>,
    pub integration: Option<Integration>,
    /// It is closed, and what Watchbill made for it is yet to be put away.
    #[serde(default)]
    pub has_leftovers: bool,
}

impl Task {
    pub fn digest_of(id: &TaskId, spec: &Spec, frozen: &[Hashed]) -> Digest {
        let mut parts = vec![id.as_str()];
        let words = spec.in_words();
        parts.push(&words);
        parts.extend(frozen.iter().filter_map(|file| file.hash.as_ref()).map(Digest::as_str));
        Digest::of_parts(&parts)
    }

    pub fn advance(&mut self, step: TaskMove) -> Result<()> {
        self.state = self.after(step)?;
        Ok(())
    }

    pub fn after(&self, step: TaskMove) -> Result<TaskState> {
        // Once the result is named, the target may move at any moment.
        if self.integration.as_ref().is_some_and(|it| it.commit.is_some()) || self.is_integrated() {
            return Err(Code::Refused.because(
                format!("{} is integrated, so it can't be {step}.", self.id),
                "Nothing was changed. To take it out again, revert its commit.",
            ));
        }
        let hint = match (self.state, step) {
            (TaskState::Sent, TaskMove::Finish) => "Nothing was changed. Claim it first, with its digest.",
            (TaskState::Ready, TaskMove::Claim) => "Nothing was changed. Fetch it first.",
            _ => "Nothing was changed. `watchbill status` names the next action.",
        };
        self.state.after(step).ok_or_else(|| {
            Code::Refused.because(format!("{} is {}, so it can't be {step}.", self.id, self.state), hint)
        })
    }

    /// The attempt that has been delegated and has not ended.
    pub fn open_attempt(&self) -> Option<&Attempt> {
        self.attempts.last().filter(|attempt| attempt.ended_at.is_none())
    }

    /// The audit of the work as it was last reported, unless that has been sent back since.
    pub fn audit(&self) -> Option<&Audit> {
        let has_one =
            matches!(self.state, TaskState::Audited | TaskState::Accepted | TaskState::CorrectionRequired);
        self.attempts.last().filter(|_| has_one)?.audit.as_ref()
    }

    pub fn report(&self) -> Option<&Report> {
        self.attempts.last()?.report.as_ref()
    }

    pub fn is_integrated(&self) -> bool {
        self.integration.as_ref().is_some_and(|it| it.state == IntegrationState::Done)
    }

    /// The commit that holds its work on its target.
    pub fn landed_as(&self) -> Option<&str> {
        self.integration.as_ref().filter(|_| self.is_integrated())?.commit.as_deref()
    }

    pub fn is_closed(&self) -> bool {
        self.state == TaskState::Stopped || self.is_integrated()
    }

    /// `content` is the worker's checkout as it is now, if it can be read. An audit of anything else is stale, and
    /// so is one from before the last review.
    pub fn current_audit(&self, content: Option<&Digest>) -> Option<&Audit> {
        let reviewed_at = self.attempts.last()?.review.as_ref().map(|review| review.at);
        self.audit().filter(|audit| audit.content.as_ref() == content && reviewed_at <= Some(audit.at))
    }

    pub fn accept(&mut self, content: Option<&Digest>, waiver: Option<String>) -> Result<()> {
        self.after(TaskMove::Accept)?;
        let Some(audit) = self.current_audit(content).filter(|_| self.runner.is_none()) else {
            return Err(Code::Stale.because(
                format!(
                    "The audit of {} is stale: its checkout or its review has changed, or a new audit is under way.",
                    self.id
                ),
                "Nothing was changed. Audit it again, and read that verdict.",
            ));
        };
        match (audit.verdict, &waiver) {
            (AuditVerdict::Eligible, _) => {}
            (_, Some(_)) => self.waiver = waiver,
            (verdict, None) => {
                return Err(Code::Refused.because(
                    format!("The verdict on {} is {verdict}.", self.id),
                    "Request a correction, or say in a waiver why you accept it all the same.",
                ));
            }
        }
        self.advance(TaskMove::Accept)
    }
}
