//! Standing grants. Only the window makes or revokes one.

use watchbill_core::base::id::GrantId;
use watchbill_core::model::approval::{Approval, ApprovalState};
use watchbill_core::model::event::Topic;
use watchbill_core::model::grant::{self, Permit, StandingGrant};
use watchbill_core::{Code, Result};

use crate::db::store::{Db, Keep, Tx, json, parsed, word};
use crate::{Estate, sys::window::Window};

/// Oldest first.
pub fn standing_grants(estate: &Estate) -> Result<Vec<StandingGrant>> {
    all(&estate.db)
}

/// From now on, whatever these permits cover in the card's project is approved.
pub(crate) fn grant(estate: &Estate, card: &Approval, shown: &[Permit]) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        for permit in shown {
            if grant::covering(&all(tx)?, &card.project, std::slice::from_ref(permit)).is_none() {
                let row =
                    (crate::new_id::<String>(), card.project.as_str(), json(permit)?, tx.now.to_string());
                tx.run("INSERT INTO standing_grants VALUES (?, ?, ?, ?, 0, NULL)", row)?;
                tx.event(Topic::Approvals, &card.project, None, &format!("Granted: {}", permit.act))?;
            }
        }
        Ok(())
    })
}

pub fn revoke_standing_grant(estate: &Estate, _: &Window, id: &GrantId) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let revoked = all(tx)?.into_iter().find(|grant| grant.id == *id).ok_or_else(|| {
            Code::NotFound.because("There is no such grant.", "It may have been revoked already.")
        })?;
        tx.run("DELETE FROM standing_grants WHERE id = ?", [id.as_str()])?;
        tx.event(Topic::Approvals, &revoked.project, None, &format!("Revoked: {}", revoked.permit.act))
    })
}

fn all(db: &Db) -> Result<Vec<StandingGrant>> {
    let sql =
        "SELECT id, project, permit, granted_at, uses, last_used_at FROM standing_grants ORDER BY rowid";
    db.all(sql, (), |row| {
        let permit: Permit = parsed(row, 2)?;
        Ok(StandingGrant {
            id: word(row, 0)?,
            project: word(row, 1)?,
            // Format 5 stored some without it.
            permit: Permit { is_confined: watchbill_gate::extent::is_confined(&permit.rule), ..permit },
            granted_at: word(row, 3)?,
            uses: row.get(4)?,
            last_used_at: word(row, 5)?,
        })
    })
}

/// Gives an open card the yes of the grants that cover it, if any do. It then goes the way of any other yes.
pub(crate) fn apply(tx: &Tx, card: &mut Approval, needs: &[Permit]) -> Result<()> {
    // Work that can't be saved is never given up unseen.
    let can_be_saved = card.loss.as_ref().is_none_or(|loss| loss.unsaved.is_empty());
    card.permits = if can_be_saved { needs.to_vec() } else { Vec::new() };
    let covering = grant::covering(&all(tx)?, &card.project, &card.permits);
    let Some(used) = covering.filter(|_| card.state.is_open()) else { return Ok(()) };
    (card.state, card.decided_at, card.by_grant) = (ApprovalState::Approved, Some(tx.now), true);
    let sql = "UPDATE standing_grants SET uses = uses + 1, last_used_at = ? WHERE id = ?";
    used.iter().try_for_each(|id| tx.run(sql, (tx.now.to_string(), id.as_str())).map(drop))
}
