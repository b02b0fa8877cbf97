//! What only the window can do.

use watchbill_core::base::id::{ApprovalId, Digest};
use watchbill_core::base::limits;
use watchbill_core::model::approval::{Approval, ApprovalKind, Decision, Move};
use watchbill_core::model::grant::Permit;
use watchbill_core::{Code, Result, prompts::steering};
use watchbill_gate::secret;

use super::keys;
use crate::guard::{approval, trust};
use crate::peers::{advice, message};
use crate::{Estate, db::store::Keep, sessions::registry, sys::process, sys::window::Window, work::task};

const WORDS_BYTES: usize = 2048;

/// `digest` is that of the card on screen, so a button never decides anything but what it showed.
pub fn decide(
    estate: &Estate,
    _: &Window,
    id: &ApprovalId,
    digest: &Digest,
    decision: &Decision,
) -> Result<Approval> {
    let words = decision.words.as_deref().map(str::trim).filter(|words| !words.is_empty());
    limits::within("The note", words.map_or(0, str::len), WORDS_BYTES)?;
    let seen = approval::load(&estate.db, id)?;
    if decision.approve && seen.yes_takes_a_key && seen.digest == *digest {
        return keys::approve_plan(estate, id, words);
    }
    let mut dialog = None;
    let card = estate.db.write(Keep::Fact, |tx| {
        let mut approval = approval::load(tx, id)?;
        if approval.digest != *digest {
            return Err(Code::Stale.because("The request has changed since it was shown.", "Read it again."));
        }
        approval::require_listener(tx, &approval)?;
        let is_late = !approval.waiter.is_some_and(process::is_alive);
        (approval.decided_at, approval.words) = (Some(tx.now), words.map(secret::mask));
        approval::advance(tx, &mut approval, if decision.approve { Move::Approve } else { Move::Deny })?;
        match approval.kind {
            ApprovalKind::Command | ApprovalKind::Tool if is_late => {
                registry::tell(tx, approval.session.as_ref(), approval.late_notice())?
            }
            ApprovalKind::Prompt if decision.approve && !approval.questions.is_empty() => {
                return Err(
                    Code::Invalid.because("This card takes more than a yes.", "Answer its questions.")
                );
            }
            ApprovalKind::Prompt if approval.is_reached_by_keys && is_late => {
                dialog = keys::answer_by_reply(tx, &approval, &steering::late_no(&approval, words))?
            }
            ApprovalKind::Command | ApprovalKind::Tool | ApprovalKind::Prompt
                if decision.approve && words.is_some() =>
            {
                registry::tell(tx, approval.session.as_ref(), approval.words_with_yes())?
            }
            ApprovalKind::Lease | ApprovalKind::Rotation | ApprovalKind::Question | ApprovalKind::Loss
                if decision.approve =>
            {
                return Err(
                    Code::Invalid.because("This card takes more than a yes.", "Use one of its own buttons.")
                );
            }
            ApprovalKind::Policy if decision.approve => {
                trust::trust_offered(tx, &approval)?;
                approval::advance(tx, &mut approval, Move::Use)?;
            }
            ApprovalKind::Task | ApprovalKind::Message | ApprovalKind::Question => {
                let decided =
                    if approval.kind == ApprovalKind::Task { task::decided } else { message::decided };
                decided(tx, &approval)?;
                if decision.approve {
                    approval::advance(tx, &mut approval, Move::Use)?;
                }
            }
            ApprovalKind::Advice => {
                advice::decided(tx, &approval)?;
                if decision.approve {
                    approval::advance(tx, &mut approval, Move::Use)?;
                }
            }
            _ => {}
        }
        approval::set_owner_away(tx, false)?;
        Ok(approval)
    })?;
    keys::close_dialog(estate, dialog).map(|()| card)
}

/// Approves a card, and from now on whatever its permits cover. `shown` are those that the owner saw.
pub fn approve_always(
    estate: &Estate,
    window: &Window,
    id: &ApprovalId,
    digest: &Digest,
    shown: &[Permit],
) -> Result<Approval> {
    if shown.is_empty() || approval::load(&estate.db, id)?.permits != shown {
        return Err(Code::Stale.because("That is not a grant which this request offers.", "Read it again."));
    }
    let card = decide(estate, window, id, digest, &Decision { approve: true, words: None })?;
    // A card that is still open asks again, so the yes did not count.
    if card.state.is_open() {
        return Ok(card);
    }
    approval::grant(estate, &card, shown).map(|()| card)
}
