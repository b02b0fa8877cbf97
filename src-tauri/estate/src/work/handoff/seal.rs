//! Sealing a handoff exactly as it was shown, and reopening it.

use watchbill_core::base::id::{Digest, HandoffId};
use watchbill_core::model::handoff::{Handoff, HandoffState};
use watchbill_core::{Code, Result, prompts::handoff_draft};

use super::{compose, facts};
use crate::db::store::{Keep, Tx};
use crate::sessions::handoff_rows::{load, save};
use crate::sessions::registry::{self, Actor};
use crate::{Estate, projects::project};

/// Fixes the content under its digest, and starts nothing. `previewed` is the digest of what the caller read.
pub fn seal_handoff(
    estate: &Estate,
    actor: &Actor,
    id: &HandoffId,
    previewed: Option<&Digest>,
) -> Result<Handoff> {
    let draft = super::show(estate, actor, id)?;
    let previewed = previewed.unwrap_or(&draft.snapshot.digest);
    draft.must_be(previewed)?;
    if *actor == Actor::Owner {
        must_lack_nothing(estate, &draft)?;
    }
    let handoff = estate.db.write(Keep::Fact, |tx| {
        let mut handoff = load(tx, id)?;
        handoff.must_be(previewed)?;
        seal(tx, &mut handoff)?;
        save(tx, &handoff, "Its handoff was sealed").map(|()| handoff)
    })?;
    estate.outdate_copies(&handoff.project);
    Ok(super::as_read_by(actor, handoff))
}

pub(super) fn seal(tx: &Tx, handoff: &mut Handoff) -> Result<()> {
    handoff.move_to(HandoffState::Sealed, tx.now)?;
    handoff.snapshot.must_fit()
}

/// Nothing is added to a text once it is shown. A later change in git is told beside it, but for the owner's later
/// words and a newly failing check the owner has to look again.
pub(super) fn must_lack_nothing(estate: &Estate, shown: &Handoff) -> Result<()> {
    if shown.state > HandoffState::Sealed {
        return Ok(());
    }
    let session = registry::load(&estate.db, &shown.source)?;
    let facts = facts::gather(estate, &session, &shown.checkout, true)?;
    let fresh = handoff_draft::compose(&facts, Some(&shown.snapshot));
    let Some(news) = handoff_draft::news(&shown.snapshot, &fresh) else { return Ok(()) };
    if shown.state == HandoffState::Sealed {
        return Err(Code::Stale.because(
            format!("This handoff was sealed without {news}."),
            "Nothing was sent. Reopen it, which keeps your words and ticks.",
        ));
    }
    compose::draft_handoff(estate, &Actor::Owner, &shown.source)?;
    Err(Code::Stale.because(
        format!("The draft lacked {news}, and has been brought up to date."),
        "Nothing was sealed or sent. Read it again.",
    ))
}

/// Gives a draft with the words and ticks of one that is sealed or cancelled. A cancelled one stays in the history.
pub fn reopen_handoff(estate: &Estate, id: &HandoffId) -> Result<Handoff> {
    let source = load(&estate.db, id)?.source;
    compose::must_have_work(&registry::load(&estate.db, &source)?)?;
    let draft = estate.db.write(Keep::Fact, |tx| {
        let mut handoff = load(tx, id)?;
        match handoff.state {
            HandoffState::Cancelled if super::active(tx, &source)?.is_some() => {
                return Err(Code::Refused.because(
                    format!("{} has another handoff by now.", handoff.source_title),
                    "Nothing was changed. Use that one, or cancel it first.",
                ));
            }
            HandoffState::Cancelled => {
                handoff = compose::new_draft(tx, &registry::load(tx, &source)?, handoff.snapshot);
            }
            HandoffState::Sealed => handoff.move_to(HandoffState::Draft, tx.now)?,
            state => {
                return Err(Code::Stale.because(
                    format!("This handoff is {state}, and only a sealed or cancelled one can be reopened."),
                    "Nothing was changed. If its rotation is under way, cancel that first.",
                ));
            }
        }
        save(tx, &handoff, "Its handoff was reopened").map(|()| handoff)
    })?;
    if draft.id == *id {
        // Only a sealed handoff has a copy, and the owner may be about to untick some of this one.
        std::fs::remove_file(project::get(estate, &draft.project)?.file(&format!("handoffs/{id}.md"))).ok();
    }
    compose::draft_handoff(estate, &Actor::Owner, &source)
}
