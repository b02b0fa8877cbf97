//! A prompt that a harness puts to its own user.

use std::time::Duration;

use super::Tool;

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
    /// The same, for a question or a plan in a terminal of Watchbill's, where nobody else waits to see it.
    InPlaceOfDialog,
    /// The hook is only told.
    TerminalOnly,
    /// Nobody will be shown it, so waiting would only delay the session.
    Unattended,
}

impl Answering {
    /// How long the hook waits for the Inbox, given the most that it may. `None` if it does not.
    pub fn patience(self, most: Duration, owner_away: bool) -> Option<Duration> {
        match self {
            Self::Alongside | Self::InPlaceOfDialog => Some(most),
            Self::Beforehand if !owner_away => Some(most.min(HELD_BACK)),
            _ => None,
        }
    }
}

impl Dialog {
    /// A line for the session's node and its activity.
    pub fn describe(&self) -> String {
        match &self.tool {
            Some(tool @ Tool::Question(_)) => tool.describe(|_| String::new()),
            Some(tool) => {
                format!("Asks in its terminal: {}", tool.describe(|path| path.display().to_string()))
            }
            None => "Asks for input in its terminal".to_owned(),
        }
    }
}
