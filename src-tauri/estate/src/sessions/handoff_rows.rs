//! The handoffs' rows, which a launch that fails has to change.

use watchbill_core::base::id::HandoffId;
use watchbill_core::model::{event::Topic, handoff::Handoff, search::HitKind};
use watchbill_core::rules::away::AwayOutcome;
use watchbill_core::{Code, Result};

use crate::db::store::{Db, Tx, json};
use crate::db::{index, outcomes};
use crate::sessions::registry;

pub(crate) fn load(db: &Db, id: &HandoffId) -> Result<Handoff> {
    db.doc("SELECT doc FROM handoffs WHERE id = ?", [id.as_str()])?.ok_or_else(|| {
        Code::NotFound.because(
            format!("There is no handoff with the id \"{id}\"."),
            "`watchbill handoff list` shows their whole ids.",
        )
    })
}

pub(crate) fn save(tx: &Tx, handoff: &Handoff, activity: &str) -> Result<()> {
    let active = (!handoff.state.is_over()).then_some(handoff.source.as_str());
    tx.run(
        "INSERT INTO handoffs VALUES (?1, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE SET active = ?3, doc = ?4",
        (handoff.id.as_str(), handoff.project.as_str(), active, json(handoff)?),
    )?;
    index::index(tx, HitKind::Handoff, "id = ?", [handoff.id.as_str()])?;
    let about = if handoff.is_arrival() { handoff.successor.as_ref() } else { Some(&handoff.source) };
    tx.event(Topic::Handoffs, &handoff.project, about, activity)
}

pub(crate) fn stall(tx: &Tx, id: &HandoffId, why: String) -> Result<()> {
    let mut handoff = load(tx, id)?;
    if handoff.state.is_over() {
        return Ok(());
    }
    // The source's end tells the owner, once it hears.
    if !handoff.is_arrival() {
        tx.alert(
            &registry::load(tx, &handoff.source)?,
            &format!("The rotation of {} has stalled", handoff.source_title),
        )?;
        outcomes::note(tx, AwayOutcome::Stalled, &handoff, &format!("Its rotation stalled. {why}"))?;
    }
    handoff.lose_successor(why);
    save(tx, &handoff, "")
}
