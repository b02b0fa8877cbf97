//! An approval: one request, one decision by the owner, one use.

use std::{path::PathBuf, time::Duration};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Code, Result,
    frame::Framed,
    grant::Permit,
    hook::Reply,
    id::{ApprovalId, Digest, ProjectId, SessionId},
    loss::{Loss, Saved, SavedState},
    session::Process,
    time::Timestamp,
};

/// How long a yes that came after the hook stopped waiting stays good.
pub const LATE_APPROVAL_LASTS: Duration = Duration::from_secs(3600);
/// How long before the harness's own time limit a hook gives up. A hook that is timed out lets the command run.
const MARGIN: Duration = Duration::from_secs(5);

words! {
    ApprovalKind {
        Command = "command",
        /// A call to an MCP tool that the policy names.
        Tool = "tool",
        /// A harness's own permission prompt. It can be answered only while it has a waiter.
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
    }
}

words! {
    ApprovalState {
        /// Somebody waits for the button now.
        Waiting = "WAITING",
        /// The session was told no for now. The owner can still decide.
        Unanswered = "UNANSWERED",
        /// Approved, and not yet used.
        Approved = "APPROVED",
        /// Approved, and let through.
        Used = "USED",
        Denied = "DENIED",
        /// The window was closed, so the harness's own prompt got the question.
        HandedOver = "HANDED_OVER",
        /// Let through without a question, under Watch only.
        Watched = "WATCHED",
        /// Approved, and not used in time.
        Expired = "EXPIRED",
        /// Approved, but by then more would have been lost than the card showed. A new card asks again.
        Outgrown = "OUTGROWN",
        /// Refused after all, because the work that it would destroy could not be saved.
        NotSaved = "NOT_SAVED",
        /// Whoever asked stopped asking.
        Withdrawn = "WITHDRAWN",
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Move {
    AskAgain,
    GiveUp,
    HandOver,
    Withdraw,
    Approve,
    Deny,
    Use,
    Expire,
    Outgrow,
    FailToSave,
}

impl ApprovalState {
    /// The owner can still press a button.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Waiting | Self::Unanswered)
    }

    pub fn in_words(self) -> &'static str {
        match self {
            Self::Waiting => "Asked you",
            Self::Unanswered => "Refused for now, with no answer",
            Self::Approved => "Approved",
            Self::Used => "Let through",
            Self::Denied => "Denied",
            Self::HandedOver => "Asked in its terminal",
            Self::Watched => "Let through under Watch only",
            Self::Expired => "Approval expired",
            Self::Outgrown => "Asked again, as the loss had grown",
            Self::NotSaved => "Refused, as the work could not be saved",
            Self::Withdrawn => "Withdrawn",
        }
    }

    pub fn after(self, step: Move) -> Result<Self> {
        match (self, step) {
            (Self::Waiting | Self::Unanswered, Move::AskAgain) => Ok(Self::Waiting),
            (Self::Waiting | Self::Unanswered, Move::GiveUp) => Ok(Self::Unanswered),
            (Self::Waiting | Self::Unanswered, Move::HandOver) => Ok(Self::HandedOver),
            (Self::Waiting | Self::Unanswered, Move::Withdraw) => Ok(Self::Withdrawn),
            (Self::Waiting | Self::Unanswered, Move::Approve) => Ok(Self::Approved),
            (Self::Waiting | Self::Unanswered, Move::Deny) => Ok(Self::Denied),
            (Self::Approved, Move::Use) => Ok(Self::Used),
            (Self::Approved, Move::Outgrow) => Ok(Self::Outgrown),
            (Self::Used | Self::HandedOver, Move::FailToSave) => Ok(Self::NotSaved),
            (Self::Approved, Move::Expire) => Ok(Self::Expired),
            _ => Err(Code::Stale.because(
                format!("This request is already settled: it is {self}."),
                "Nothing was changed. Its outcome is in the Inbox's history.",
            )),
        }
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

    /// What the hook answers once it has stopped waiting. `safer` is another way to the same end.
    pub fn reply(&self, safer: Option<&str>) -> Reply {
        let safer = safer.map(Framed::say).unwrap_or_default();
        let refused = |why: &str| {
            let line = format!("this {} needs the owner's approval, and {why} {}", self.act, self.reason);
            let advice =
                "Do not work around this. Go on with other work; you will be told if it is approved.";
            Reply::Deny(Framed::say(&line).then(Framed::say(advice)).then(safer.clone()))
        };
        match self.state {
            // Nobody has read the rest of the command, so the harness's own prompts still apply to it.
            ApprovalState::Used if self.by_grant => Reply::Nothing,
            ApprovalState::Used => {
                Reply::Allow(Framed::say(&format!("the owner approved this {}.", self.act)))
            }
            ApprovalState::HandedOver => {
                let loss = self.loss.as_ref().map(|loss| format!(" {}", loss.in_words())).unwrap_or_default();
                Reply::Ask(Framed::say(&format!("approve this {}? {}{loss}", self.act, self.reason)))
            }
            ApprovalState::NotSaved => Reply::Deny(Framed::say(&format!(
                "refused, because the work that this would destroy could not be saved first. {} Do not work \
                 around this. Tell the owner.",
                self.save_failure.as_deref().unwrap_or_default()
            ))),
            ApprovalState::Denied => Reply::Deny(self.denial().then(safer)),
            ApprovalState::Unanswered => refused("the owner has not answered. It is queued in their Inbox."),
            _ => refused("this call has none."),
        }
    }

    fn denial(&self) -> Framed {
        let no = Framed::say(&format!(
            "the owner denied this {}. Do not try another way to the same effect.",
            self.act
        ));
        no.then(self.owners_words())
    }

    /// What a session is told about a decision that came after its hook stopped waiting.
    pub fn late_notice(&self) -> Framed {
        let is_tool = self.kind == ApprovalKind::Tool;
        let verdict = match self.state {
            ApprovalState::Approved if is_tool => Framed::say(
                "the owner has now approved your call to the tool below. If it is still right, call it again \
                 with exactly the same input. It will pass once, within the hour.",
            )
            .then(self.owners_words()),
            ApprovalState::Approved => Framed::say(
                "the owner has now approved the command below. If it is still right, run exactly the same \
                 command in the same folder. It will pass once, within the hour.",
            )
            .then(self.owners_words()),
            _ => self.denial(),
        };
        verdict.then(Framed::quote(if is_tool { "TOOL" } else { "COMMAND" }, &self.summary))
    }

    pub fn owners_words(&self) -> Framed {
        self.words.iter().map(|words| Framed::quote("OWNER'S WORDS", words)).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Type)]
pub struct Decision {
    pub approve: bool,
    pub words: Option<String>,
}

/// Who can be reached when a request is made.
#[derive(Debug, Clone, Copy)]
pub struct Reach {
    pub window_open: bool,
    /// A request went unanswered, and the owner has not touched the window since.
    pub owner_away: bool,
    /// The harness can put the question to a person itself.
    pub harness_can_ask: bool,
}

/// Where a request goes. Silence is never consent, so no answer here lets anything through.
pub fn route(reach: Reach) -> Move {
    match reach {
        Reach { window_open: true, owner_away: false, .. } => Move::AskAgain,
        Reach { window_open: false, harness_can_ask: true, .. } => Move::HandOver,
        _ => Move::GiveUp,
    }
}

/// How long a hook may wait for the button.
pub fn patience(policy: Duration, harness_limit: Duration) -> Duration {
    policy.min(harness_limit.saturating_sub(MARGIN))
}
