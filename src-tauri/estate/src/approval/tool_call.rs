//! A hook asks the owner about a call to an MCP tool that the policy names.

use std::{path::Path, time::Instant};

use watchbill_core::{
    Result,
    approval::{self, Approval, ApprovalKind, ApprovalState, Move, Reach},
    gate::Judgement,
    hook::Reply,
    id::Digest,
    limits, secret,
    session::Session,
    text, tool_input,
};

use super::advance;
use crate::{Estate, new_id, process, store::Keep, window};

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
        let reach = || -> Result<Reach> {
            Ok(Reach {
                window_open: window::is_open(&self.site),
                owner_away: self.owner_is_away()?,
                harness_can_ask,
            })
        };
        let waiter = process::this();
        let mut card = self.db.write(Keep::Fact, |tx| {
            let mut card = match super::unsettled(tx, &card.digest)? {
                Some(mut stale) if stale.state == ApprovalState::Approved && !stale.is_usable(tx.now) => {
                    advance(tx, &mut stale, Move::Expire).map(|()| card)?
                }
                Some(earlier) => Approval { times_asked: earlier.times_asked + 1, ..earlier },
                None => card,
            };
            card.waiter = waiter;
            card.deadline = Some(tx.now.plus(deadline.saturating_duration_since(Instant::now())));
            let step =
                if card.state == ApprovalState::Approved { Move::Use } else { approval::route(reach()?) };
            advance(tx, &mut card, step).map(|()| card)
        })?;
        if card.state == ApprovalState::Waiting {
            self.wait_while(deadline, || {
                Ok(super::load(&self.db, &card.id)?.state == ApprovalState::Waiting)
            })?;
            card = self.db.write(Keep::Fact, |tx| super::command::conclude(tx, &card, reach()?, None))?;
        }
        Ok(card.reply(safer))
    }
}
