//! What only the window can do.

use watchbill_core::{
    Code, Result,
    approval::{Approval, ApprovalKind, Decision, Move},
    event::Topic,
    id::{ApprovalId, Digest},
    limits, secret,
};

use crate::{Estate, advice, message, policy, process, registry, store::Keep, task, window::Window};

const WORDS_BYTES: usize = 2048;

impl Estate {
    /// `digest` is that of the card on screen, so a button never decides anything but what it showed.
    pub fn decide(
        &self,
        _: &Window,
        id: &ApprovalId,
        digest: &Digest,
        decision: &Decision,
    ) -> Result<Approval> {
        let words = decision.words.as_deref().map(str::trim).filter(|words| !words.is_empty());
        limits::within("The note", words.map_or(0, str::len), WORDS_BYTES)?;
        self.db.write(Keep::Fact, |tx| {
            let mut approval = super::load(tx, id)?;
            if approval.digest != *digest {
                return Err(
                    Code::Stale.because("The request has changed since it was shown.", "Read it again.")
                );
            }
            super::prompt::require_listener(tx, &approval)?;
            let is_late = !approval.waiter.is_some_and(process::is_alive);
            (approval.decided_at, approval.words) = (Some(tx.now), words.map(secret::mask));
            super::advance(tx, &mut approval, if decision.approve { Move::Approve } else { Move::Deny })?;
            match approval.kind {
                ApprovalKind::Command | ApprovalKind::Tool if is_late => {
                    registry::tell(tx, approval.session.as_ref(), approval.late_notice())?
                }
                ApprovalKind::Lease | ApprovalKind::Rotation | ApprovalKind::Question if decision.approve => {
                    return Err(Code::Invalid
                        .because("This card takes more than a yes.", "Use one of its own buttons."));
                }
                ApprovalKind::Policy if decision.approve => {
                    policy::trust_offered(tx, &approval)?;
                    super::advance(tx, &mut approval, Move::Use)?;
                }
                ApprovalKind::Task | ApprovalKind::Message | ApprovalKind::Question => {
                    let decided =
                        if approval.kind == ApprovalKind::Task { task::decided } else { message::decided };
                    decided(tx, &approval)?;
                    if decision.approve {
                        super::advance(tx, &mut approval, Move::Use)?;
                    }
                }
                ApprovalKind::Advice => {
                    advice::decided(tx, &approval)?;
                    if decision.approve {
                        super::advance(tx, &mut approval, Move::Use)?;
                    }
                }
                _ => {}
            }
            super::set_owner_away(tx, false)?;
            Ok(approval)
        })
    }

    pub fn owner_is_back(&self, _: &Window) -> Result<()> {
        if !self.owner_is_away()? {
            return Ok(());
        }
        self.db.write(Keep::Fact, |tx| {
            super::set_owner_away(tx, false)?;
            tx.estate_event(Topic::Approvals, "The owner is back")
        })
    }
}
