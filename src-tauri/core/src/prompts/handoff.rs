//! What a successor is told.

use crate::{base::frame::Framed, model::handoff::Handoff};

impl Handoff {
    /// All that the successor gets.
    pub fn delivery(&self) -> Framed {
        let Self { id, snapshot, .. } = self;
        let ask = format!(
            "you are to take over from {}. Read the handoff, and compare it with the project's goal and with git. Then \
             acknowledge it: the `handoff` tool with action \"ack\", id \"{id}\" and digest \"{}\". Until then you can only read.",
            self.source_title, snapshot.digest
        );
        Framed::quote("HANDOFF", &snapshot.markdown).then(self.drift_note()).then(Framed::say(&ask))
    }

    /// For a handoff too large for a hook's reply.
    pub fn announcement(&self) -> Framed {
        Framed::say(&format!(
            "you are to take over from {}. Its handoff, with digest {}, is too large to show here. Fetch it first: the \
             `handoff` tool with action \"fetch\" and id \"{}\". Until you acknowledge it you can only read.",
            self.source_title, self.snapshot.digest, self.id
        ))
    }

    pub fn drift_note(&self) -> Framed {
        self.drift.iter().map(|drift| Framed::say(&format!("since it was sealed, {drift}."))).collect()
    }
}
