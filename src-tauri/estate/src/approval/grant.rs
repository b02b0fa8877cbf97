//! Standing grants. Only the window makes or revokes one.

use watchbill_core::{
    Code, Result,
    approval::{Approval, ApprovalState, Decision},
    event::Topic,
    grant::{self, Permit, StandingGrant},
    id::{ApprovalId, Digest, GrantId},
};

use crate::{
    Estate, new_id,
    store::{Db, Keep, Tx},
    window::Window,
};

const GRANTS: &str = "standing_grants";

impl Estate {
    /// Oldest first.
    pub fn standing_grants(&self) -> Result<Vec<StandingGrant>> {
        all(&self.db)
    }

    /// Approves a card, and from now on whatever its permits cover. `shown` are those that the owner saw.
    pub fn approve_always(
        &self,
        window: &Window,
        id: &ApprovalId,
        digest: &Digest,
        shown: &[Permit],
    ) -> Result<Approval> {
        if shown.is_empty() || super::load(&self.db, id)?.permits != shown {
            return Err(
                Code::Stale.because("That is not a grant which this request offers.", "Read it again.")
            );
        }
        let card = self.decide(window, id, digest, &Decision { approve: true, words: None })?;
        // A card that is still open asks again, so the yes did not count.
        if card.state.is_open() {
            return Ok(card);
        }
        self.db.write(Keep::Fact, |tx| {
            let mut grants = all(tx)?;
            for permit in shown {
                if grant::covering(&grants, &card.project, std::slice::from_ref(permit)).is_none() {
                    grants.push(StandingGrant {
                        id: new_id(),
                        project: card.project.clone(),
                        permit: permit.clone(),
                        granted_at: tx.now,
                        uses: 0,
                        last_used_at: None,
                    });
                    tx.event(Topic::Approvals, &card.project, None, &format!("Granted: {}", permit.act))?;
                }
            }
            tx.set(GRANTS, &grants)
        })?;
        Ok(card)
    }

    pub fn revoke_standing_grant(&self, _: &Window, id: &GrantId) -> Result<()> {
        self.db.write(Keep::Fact, |tx| {
            let mut grants = all(tx)?;
            let index = grants.iter().position(|grant| grant.id == *id).ok_or_else(|| {
                Code::NotFound.because("There is no such grant.", "It may have been revoked already.")
            })?;
            let revoked = grants.remove(index);
            tx.set(GRANTS, &grants)?;
            tx.event(Topic::Approvals, &revoked.project, None, &format!("Revoked: {}", revoked.permit.act))
        })
    }
}

fn all(db: &Db) -> Result<Vec<StandingGrant>> {
    let mut grants: Vec<StandingGrant> = db.get(GRANTS)?.unwrap_or_default();
    // The first grants were stored without it.
    grants.iter_mut().for_each(|it| it.permit.is_confined = grant::is_confined(&it.permit.rule));
    Ok(grants)
}

/// Gives an open card the yes of the grants that cover it, if any do. It then goes the way of any other yes.
pub(super) fn apply(tx: &Tx, card: &mut Approval, needs: &[Permit]) -> Result<()> {
    // Work that can't be saved is never given up unseen.
    let can_be_saved = card.loss.as_ref().is_none_or(|loss| loss.unsaved.is_empty());
    card.permits = if can_be_saved { needs.to_vec() } else { Vec::new() };
    let mut grants = all(tx)?;
    let covering = grant::covering(&grants, &card.project, &card.permits);
    let Some(used) = covering.filter(|_| card.state.is_open()) else { return Ok(()) };
    for grant in grants.iter_mut().filter(|grant| used.contains(&grant.id)) {
        (grant.uses, grant.last_used_at) = (grant.uses + 1, Some(tx.now));
    }
    (card.state, card.decided_at, card.by_grant) = (ApprovalState::Approved, Some(tx.now), true);
    tx.set(GRANTS, &grants)
}
