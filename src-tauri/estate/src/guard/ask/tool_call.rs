//! A hook asks the owner about a call to an MCP tool that the policy names.

use std::{path::Path, time::Instant};

use watchbill_core::Result;
use watchbill_core::base::{id::Digest, limits, text};
use watchbill_core::model::approval::{Approval, ApprovalKind, ApprovalState, Move};
use watchbill_core::model::session::Session;
use watchbill_core::rules::{self, tool_input};
use watchbill_gate::{Judgement, secret};

use crate::guard::approval::{advance, conclude, join, save, wait_for_button};
use crate::{Estate, db::store::Keep, sys::process};

/// A yes is bound to the session, the folder, the tool and every byte of its input.
pub(crate) fn card(
    session: &Session,
    folder: &Path,
    name: &str,
    input: &str,
    judgement: &Judgement,
) -> Approval {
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
        ..Approval::new(crate::new_id(), ApprovalKind::Tool, session.project.clone(), digest, crate::now())
    }
}

/// Under Watch only, keeps what would have been asked.
pub(crate) fn note_unasked_call(estate: &Estate, card: Approval) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| save(tx, &Approval { state: ApprovalState::Watched, ..card }))
}

/// Returns by `deadline`, with the card as it then stands.
pub(crate) fn ask_about_call(
    estate: &Estate,
    card: Approval,
    harness_can_ask: bool,
    deadline: Instant,
) -> Result<Approval> {
    let reach = || crate::guard::approval::reach(estate, harness_can_ask);
    let waiter = process::this();
    let mut card = estate.db.write(Keep::Fact, |tx| {
        let mut card = join(tx, &card.digest)?.unwrap_or(card);
        card.waiter = waiter;
        card.deadline = Some(tx.now.plus(deadline.saturating_duration_since(Instant::now())));
        let step =
            if card.state == ApprovalState::Approved { Move::Use } else { rules::reach::route(reach()?) };
        advance(tx, &mut card, step).map(|()| card)
    })?;
    if card.state == ApprovalState::Waiting {
        wait_for_button(estate, &card.id, deadline)?;
        card = estate.db.write(Keep::Fact, |tx| conclude(tx, &card, reach()?, None))?;
    }
    Ok(card)
}
