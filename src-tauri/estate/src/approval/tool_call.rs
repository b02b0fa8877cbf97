//! A hook asks the owner about a call to an MCP tool that the policy names.

use std::{path::Path, time::Instant};

use watchbill_core::{
    Result,
    approval::{self, Approval, ApprovalKind, ApprovalState, Move},
    gate::Judgement,
    hook::Reply,
    id::Digest,
    limits, secret,
    session::Session,
    text, tool_input,
};

use super::{advance, wait};
use crate::{Estate, new_id, process, store::Keep};

/// A yes is bound to the session, the folder, the tool and every byte of its input.
pub fn card(session: &Session, folder: &Path, name: &str, input: &str, judgement: &Judgement) -> Approval {
    let digest = Digest::of_parts(&[session.id.as_str(), &folder.to_string_lossy(), name, input]);
    Approval {
        session: Some(session.id.clone()),
        asker: session.title.clone(),
        summary: secret::excerpt(name, limits::LABEL),
        detail: text::clip(&tool_input::readable(input, &[]), limits::COMMAND),
        folder: folder.to_owned(),
        rule: judgement.rule.clone(),
        reason: secret::mask(&judgement.reason),
        act: judgement.act.clone().unwrap_or_default(),
        ..Approval::new(new_id(), ApprovalKind::Tool, session.project.clone(), digest, crate::now())
    }
}

impl Estate {
    /// Under Watch only, keeps what would have been asked.
    pub(crate) fn note_unasked_call(&self, card: Approval) -> Result<()> {
        self.db.write(Keep::Fact, |tx| super::save(tx, &Approval { state: ApprovalState::Watched, ..card }))
    }

    /// Returns by `deadline`, and lets the call through only on the owner's yes.
    pub(crate) fn ask_about_call(
        &self,
        card: Approval,
        safer: Option<&str>,
        harness_can_ask: bool,
        deadline: Instant,
    ) -> Result<Reply> {
        let reach = || self.reach(harness_can_ask);
        let waiter = process::this();
        let mut card = self.db.write(Keep::Fact, |tx| {
            let mut card = wait::join(tx, &card.digest)?.unwrap_or(card);
            card.waiter = waiter;
            card.deadline = Some(tx.now.plus(deadline.saturating_duration_since(Instant::now())));
            let step =
                if card.state == ApprovalState::Approved { Move::Use } else { approval::route(reach()?) };
            advance(tx, &mut card, step).map(|()| card)
        })?;
        if card.state == ApprovalState::Waiting {
            self.wait_for_button(&card.id, deadline)?;
            card = self.db.write(Keep::Fact, |tx| wait::conclude(tx, &card, reach()?, None))?;
        }
        Ok(card.reply(safer))
    }
}
