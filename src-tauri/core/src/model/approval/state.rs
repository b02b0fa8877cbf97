//! An approval's states, and the moves between them.

use crate::{Code, Result};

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
        /// Let through without a question, since little was at stake and that was saved.
        Excused = "EXCUSED",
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
            Self::Excused => "Let through unasked",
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
