//! Which model is asked, and which sessions may ask it without a card.

use watchbill_core::base::id::{ApprovalId, Digest, SessionId};
use watchbill_core::model::advice::{AdviceGrant, AdviceSettings, Adviser};
use watchbill_core::model::{approval::ApprovalKind, event::Topic};
use watchbill_core::{Code, Result};

use crate::db::store::{Db, Keep, Tx, word};
use crate::{Estate, guard::approval, sys::window::Window};

const ADVISER: &str = "adviser";

pub fn advice_settings(estate: &Estate) -> Result<AdviceSettings> {
    Ok(AdviceSettings { adviser: adviser(&estate.db)?, grants: grants(&estate.db)? })
}

/// A grant was for one model's cost, so another model ends them all.
pub fn set_adviser(estate: &Estate, _: &Window, chosen: Option<Adviser>) -> Result<()> {
    let chosen = chosen.map(Adviser::checked).transpose()?;
    estate.db.write(Keep::Fact, |tx| {
        if adviser(tx)? != chosen {
            tx.run("DELETE FROM advice_grants", ())?;
        }
        chosen.as_ref().map_or_else(|| tx.unset(ADVISER), |chosen| tx.set(ADVISER, chosen))?;
        tx.estate_event(Topic::Advice, "The model for advice was set")
    })
}

/// Allows the card's question, and its session's later ones.
pub(crate) fn grant_advice(estate: &Estate, _: &Window, id: &ApprovalId, digest: &Digest) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| {
        let mut card = approval::load(tx, id)?;
        let is_as_shown = card.kind == ApprovalKind::Advice
            && card.digest == *digest
            && adviser(tx)? == Some(super::load(tx, id)?.adviser);
        let session = card.session.clone().filter(|_| is_as_shown).ok_or_else(|| {
            Code::Stale.because("This is not the session's question that was shown.", "Read it again.")
        })?;
        approval::carry_out(tx, &mut card)?;
        let row = (session.as_str(), &card.asker, tx.now.to_string());
        tx.run("INSERT OR REPLACE INTO advice_grants VALUES (?, ?, ?)", row)?;
        super::decided(tx, &card)
    })
}

pub(crate) fn revoke_advice(estate: &Estate, _: &Window, session: &SessionId) -> Result<()> {
    estate.db.write(Keep::Fact, |tx| end_grant(tx, session))
}

pub(super) fn adviser(db: &Db) -> Result<Option<Adviser>> {
    db.get(ADVISER)
}

pub(super) fn grants(db: &Db) -> Result<Vec<AdviceGrant>> {
    db.all("SELECT session, title, granted_at FROM advice_grants ORDER BY rowid", (), |row| {
        Ok(AdviceGrant { session: word(row, 0)?, title: row.get(1)?, granted_at: word(row, 2)? })
    })
}

/// Also when a session closes, so that one which is resumed has to ask again.
pub(crate) fn end_grant(tx: &Tx, session: &SessionId) -> Result<()> {
    if tx.run("DELETE FROM advice_grants WHERE session = ?", [session.as_str()])? == 0 {
        return Ok(());
    }
    tx.estate_event(Topic::Advice, "A session's grant to ask a model ended")
}
