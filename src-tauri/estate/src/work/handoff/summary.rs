//! A summary of a session's work by the owner's model, which only the owner's button asks for.

use watchbill_core::Result;
use watchbill_core::base::id::HandoffId;
use watchbill_core::model::advice::{Advice, AdviceRequest};
use watchbill_core::model::handoff::{Handoff, ItemKind, SectionName};
use watchbill_core::prompts::handoff_draft;

use super::{compose, facts};
use crate::sessions::{handoff_rows, registry};
use crate::{Estate, peers::advice, sys::window::Window};

/// The model gets the draft as it is ticked, and the end of the conversation.
pub fn begin_summary(estate: &Estate, window: &Window, id: &HandoffId) -> Result<AdviceRequest> {
    let draft = handoff_rows::load(&estate.db, id)?;
    draft.must_be_draft()?;
    let source = registry::load(&estate.db, &draft.source)?;
    advice::begin_summary(estate, window, &source, draft.for_summary(&facts::gist(&source)))
}

/// It replaces any earlier summary.
pub fn keep_summary(estate: &Estate, id: &HandoffId, advice: &Advice) -> Result<Handoff> {
    compose::revise(estate, id, |section| {
        if section.name == SectionName::Progress {
            section.claims.retain(|item| item.kind != ItemKind::Summary);
            section.claims.push(handoff_draft::summary(advice));
        }
    })
}
