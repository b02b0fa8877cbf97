//! A prompt that a harness puts to its own user.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{
    hook::Tool,
    id::{ApprovalId, Digest},
};

/// How long a dialog that waits for its hook is kept from whoever sits at the terminal.
const HELD_BACK: Duration = Duration::from_secs(30);

/// Its hook gets `Reply::Allow` or `Reply::Deny` from the Inbox, or else `Reply::Nothing`, which leaves the dialog.
#[derive(Debug, Clone, PartialEq)]
pub struct Dialog {
    /// What permission is asked for, as the call's other hooks name it. `None` if it asks for something else.
    pub tool: Option<Tool>,
    /// The tool's input as JSON, exactly as sent. Empty if the harness does not say.
    pub input: String,
    pub answering: Answering,
}

/// Whether a hook can answer a dialog, and what its waiting costs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Answering {
    /// The hook runs while the dialog shows, and the first answer counts.
    Alongside,
    /// The dialog shows only once the hook has returned with no answer.
    Beforehand,
    /// The hook is only told.
    TerminalOnly,
    /// Nobody will be shown it, so waiting would only delay the session.
    Unattended,
}

impl Answering {
    /// How long the hook waits for the Inbox, given the most that it may. `None` if it does not.
    pub fn patience(self, most: Duration, owner_away: bool) -> Option<Duration> {
        match self {
            Self::Alongside => Some(most),
            Self::Beforehand if !owner_away => Some(most.min(HELD_BACK)),
            _ => None,
        }
    }
}

impl Dialog {
    /// A line for the session's node and its activity.
    pub fn describe(&self) -> String {
        match &self.tool {
            Some(tool) => {
                format!("Asks in its terminal: {}", tool.describe(|path| path.display().to_string()))
            }
            None => "Asks for input in its terminal".to_owned(),
        }
    }
}

/// A dialog that has a card, for as long as it is thought to be showing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Showing {
    pub card: ApprovalId,
    /// The key of the wait that it belongs to.
    pub waiter: String,
    /// Set where other calls can start and end while it shows, so that only the end of this one closes it.
    pub call: Option<Digest>,
    /// It was approved from the Inbox, and its call has yet to end.
    pub is_answered: bool,
}

/// Closes the dialog of a call that has ended. `call` is `None` if the harness does not say which it was.
pub fn close(dialogs: &mut Vec<Showing>, waiter: &str, call: Option<&Digest>) {
    let fits = |it: &Showing| it.waiter == waiter && (call.is_none() || it.call.as_ref() == call);
    // Calls can look alike. A terminal puts its dialogs oldest first.
    let answered = dialogs.iter().position(|it| fits(it) && it.is_answered);
    if let Some(index) = answered.or_else(|| dialogs.iter().position(fits)) {
        dialogs.remove(index);
    }
}

/// Whether a dialog still waits, whatever other calls do.
pub fn is_pending(dialogs: &[Showing], waiter: &str) -> bool {
    dialogs.iter().any(|it| it.waiter == waiter && it.call.is_some() && !it.is_answered)
}
