//! An approval: one request, one decision by the owner, one use.

mod state;

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};

use crate::base::Type;
use crate::base::id::{ApprovalId, Digest, ProjectId, SessionId};
use crate::model::loss::{Loss, Saved, SavedState};
use crate::{Code, Result, base::time::Timestamp, model::grant::Permit, model::process::Process};
use crate::{model::session::Ending, model::steering::AgentQuestion};

pub use self::state::{ApprovalState, Move};

/// How long a yes that came after the hook stopped waiting stays good.
const LATE_APPROVAL_LASTS: Duration = Duration::from_secs(3600);

words! {
    ApprovalKind {
        Command = "command",
        /// A call to an MCP tool that the policy names.
        Tool = "tool",
        /// A harness's own permission prompt. It can be answered while it has a waiter, or is reached by keys.
        Prompt = "prompt",
        Policy = "policy",
        /// A second writer was refused. It is settled by choosing a way out.
        Lease = "lease",
        /// A session is filling up. It is settled by approving its handoff.
        Rotation = "rotation",
        /// A session proposes a task.
        Task = "task",
        /// A session asks the owner something. It is settled by an answer, or declined.
        Question = "question",
        /// The policy holds a peer's message for the owner.
        Message = "message",
        /// A question to a model, which costs money.
        Advice = "advice",
        /// A call that passed has wiped uncommitted work. It is settled by Restore, or left as it is.
        Loss = "loss",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Approval {
    pub id: ApprovalId,
    pub kind: ApprovalKind,
    pub state: ApprovalState,
    pub project: ProjectId,
    pub session: Option<SessionId>,
    /// What it is about: the session that holds a lease, a rotation's handoff, or a task.
    #[serde(deserialize_with = "crate::base::origin::any_id_or_none")]
    #[specta(type = Option<String>)]
    pub subject: Option<String>,
    /// The asker's title at the time.
    pub asker: String,
    /// One line, for a list or a notification.
    pub summary: String,
    /// Exactly what is asked for, with secrets masked.
    pub detail: String,
    pub folder: PathBuf,
    pub rule: Option<String>,
    /// Why it was stopped.
    pub reason: String,
    /// What the button approves, such as "force push".
    pub act: String,
    /// The answers that a question offers.
    pub choices: Vec<String>,
    /// For a prompt with the act "question", what the agent asks. One with the act "plan" has Markdown as its detail.
    #[serde(default)]
    pub questions: Vec<AgentQuestion>,
    /// The owner's answer to each of those.
    #[serde(default)]
    pub answers: Vec<String>,
    /// Its dialog is in a terminal of Watchbill's, so a question or a plan can be answered with no waiter.
    #[serde(default)]
    pub is_reached_by_keys: bool,
    /// No hook can approve this plan. Only a key in its harness's own dialog does.
    #[serde(default)]
    pub yes_takes_a_key: bool,
    /// Binds the decision to the session, the folder and the unmasked content.
    pub digest: Digest,
    pub asked_at: Timestamp,
    /// When the hook stops waiting.
    pub deadline: Option<Timestamp>,
    /// How often the same request has been made.
    pub times_asked: u32,
    pub decided_at: Option<Timestamp>,
    /// What the owner said with the decision.
    pub words: Option<String>,
    /// The hook that waits for the button.
    pub waiter: Option<Process>,
    /// What standing grants would have to cover. Empty where none may.
    #[serde(default)]
    pub permits: Vec<Permit>,
    /// Standing grants gave the yes, and the owner was not asked.
    #[serde(default)]
    pub by_grant: bool,
    /// What a command would destroy, as the card shows it.
    pub loss: Option<Loss>,
    pub saved: Option<Saved>,
    pub save_failure: Option<String>,
}

impl Approval {
    /// A request that waits, with nothing on its card yet.
    pub fn new(
        id: ApprovalId,
        kind: ApprovalKind,
        project: ProjectId,
        digest: Digest,
        now: Timestamp,
    ) -> Self {
        Self {
            id,
            kind,
            state: ApprovalState::Waiting,
            project,
            session: None,
            subject: None,
            asker: String::new(),
            summary: String::new(),
            detail: String::new(),
            folder: PathBuf::new(),
            rule: None,
            reason: String::new(),
            act: String::new(),
            choices: Vec::new(),
            questions: Vec::new(),
            answers: Vec::new(),
            is_reached_by_keys: false,
            yes_takes_a_key: false,
            digest,
            asked_at: now,
            deadline: None,
            times_asked: 1,
            decided_at: None,
            words: None,
            waiter: None,
            permits: Vec::new(),
            by_grant: false,
            loss: None,
            saved: None,
            save_failure: None,
        }
    }

    /// A clock set back to before the decision must not lengthen it.
    pub fn is_usable(&self, now: Timestamp) -> bool {
        self.state == ApprovalState::Approved
            && self.decided_at.is_some_and(|at| at <= now && now.since(at) < LATE_APPROVAL_LASTS)
    }

    /// Whether an open card has nothing left to decide, now that its session has ended in this way.
    pub fn is_moot_after(&self, ending: Option<Ending>) -> bool {
        self.state.is_open()
            && match (self.kind, ending) {
                (_, None | Some(Ending::Disconnected)) => false,
                // A headless run that is refused ends in good order, and uses a late yes when it is resumed.
                (ApprovalKind::Command | ApprovalKind::Tool, Some(ending)) => ending != Ending::Ended,
                (kind, Some(_)) => matches!(kind, ApprovalKind::Question | ApprovalKind::Lease),
            }
    }

    /// Brings the card up to date. That it asks again stays on it.
    pub fn show(&mut self, loss: &Loss) {
        let has_grown = self.loss.as_ref().is_some_and(|shown| shown.has_grown);
        self.loss = Some(Loss { has_grown, ..loss.clone() });
    }

    /// What Undo can bring back, provided that it is still the `snapshot` on screen.
    pub fn saved_work(&self, snapshot: &str) -> Result<&Saved> {
        let (code, why) =
            match self.saved.as_ref().filter(|_| self.loss.as_ref().is_some_and(|it| it.saves_work)) {
                None => (Code::NotFound, "No local work was saved for this request."),
                Some(saved) if saved.state == SavedState::Expired => {
                    (Code::NotFound, "The saved work has expired, and was deleted.")
                }
                Some(saved) if saved.snapshot != snapshot => (Code::Stale, "That has been done already."),
                Some(saved) => return Ok(saved),
            };
        Err(code.because(why, "Nothing was changed."))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Decision {
    pub approve: bool,
    pub words: Option<String>,
}
