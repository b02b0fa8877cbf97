//! The prompts of its harness's own that a session is showing.

use serde::{Deserialize, Serialize};

use crate::base::id::{ApprovalId, Digest};

/// A dialog that has a card, for as long as it is thought to be showing.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownDialog {
    pub card: ApprovalId,
    /// The key of the wait that it belongs to.
    pub waiter: String,
    /// Set where other calls can start and end while it shows, so that only the end of this one closes it.
    pub call: Option<Digest>,
    /// It was approved from the Inbox, and its call has yet to end.
    pub is_answered: bool,
}

/// Closes the dialog of a call that has ended. `call` is `None` if the harness does not say which it was.
pub fn close(dialogs: &mut Vec<ShownDialog>, waiter: &str, call: Option<&Digest>) {
    let fits = |it: &ShownDialog| it.waiter == waiter && (call.is_none() || it.call.as_ref() == call);
    // Calls can look alike. A terminal puts its dialogs oldest first.
    let answered = dialogs.iter().position(|it| fits(it) && it.is_answered);
    if let Some(index) = answered.or_else(|| dialogs.iter().position(fits)) {
        dialogs.remove(index);
    }
}

/// Whether a dialog still waits, whatever other calls do.
pub fn is_pending(dialogs: &[ShownDialog], waiter: &str) -> bool {
    dialogs.iter().any(|it| it.waiter == waiter && it.call.is_some() && !it.is_answered)
}
