//! Which model is asked, and which sessions may ask it without a card.

use watchbill_core::{
    Code, Result,
    advice::{AdviceGrant, AdviceSettings, Adviser},
    approval::ApprovalKind,
    event::Topic,
    id::{ApprovalId, Digest, SessionId},
};

use crate::{
    Estate, approval,
    store::{Db, Keep, Tx},
    window::Window,
};

const ADVISER: &str = "adviser";
const GRANTS: &str = "advice_grants";

impl Estate {
    pub fn advice_settings(&self) -> Result<AdviceSettings> {
        Ok(AdviceSettings { adviser: adviser(&self.db)?, grants: grants(&self.db)? })
    }

    /// A grant was for one model's cost, so another model ends them all.
    pub fn set_adviser(&self, _: &Window, chosen: Option<Adviser>) -> Result<()> {
        let chosen = chosen.map(Adviser::checked).transpose()?;
        self.db.write(Keep::Fact, |tx| {
            if adviser(tx)? != chosen {
                tx.unset(GRANTS)?;
            }
            chosen.as_ref().map_or_else(|| tx.unset(ADVISER), |chosen| tx.set(ADVISER, chosen))?;
            tx.estate_event(Topic::Advice, "The model for advice was set")
        })
    }

    /// Allows the card's question, and its session's later ones.
    pub fn grant_advice(&self, _: &Window, id: &ApprovalId, digest: &Digest) -> Result<()> {
        self.db.write(Keep::Fact, |tx| {
            let mut card = approval::load(tx, id)?;
            let is_as_shown = card.kind == ApprovalKind::Advice
                && card.digest == *digest
                && adviser(tx)? == Some(super::load(tx, id)?.adviser);
            let session = card.session.clone().filter(|_| is_as_shown).ok_or_else(|| {
                Code::Stale.because("This is not the session's question that was shown.", "Read it again.")
            })?;
            approval::carry_out(tx, &mut card)?;
            let mut grants = grants(tx)?;
            grants.retain(|grant| grant.session != session);
            grants.push(AdviceGrant { session, title: card.asker.clone(), granted_at: tx.now });
            tx.set(GRANTS, &grants)?;
            super::decided(tx, &card)
        })
    }

    pub fn revoke_advice(&self, _: &Window, session: &SessionId) -> Result<()> {
        self.db.write(Keep::Fact, |tx| end_grant(tx, session))
    }
}

pub(super) fn adviser(db: &Db) -> Result<Option<Adviser>> {
    db.get(ADVISER)
}

pub(super) fn grants(db: &Db) -> Result<Vec<AdviceGrant>> {
    Ok(db.get(GRANTS)?.unwrap_or_default())
}

/// Also when a session closes, so that one which is resumed has to ask again.
pub(crate) fn end_grant(tx: &Tx, session: &SessionId) -> Result<()> {
    let (ended, kept): (Vec<_>, Vec<_>) = grants(tx)?.into_iter().partition(|it| it.session == *session);
    if ended.is_empty() {
        return Ok(());
    }
    tx.set(GRANTS, &kept)?;
    tx.estate_event(Topic::Advice, "A session's grant to ask a model ended")
}
