//! The `handoff` tool: what a session can do with its own handoff, or with one that it inherits.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use watchbill_core::Result;
use watchbill_core::base::frame::Framed;
use watchbill_core::model::handoff::{SectionName, Snapshot};

use super::needed;
use crate::commands::Here;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum HandoffAction {
    Draft,
    Add,
    Fetch,
    Ack,
}

#[derive(Deserialize, JsonSchema)]
pub struct HandoffCall {
    action: HandoffAction,
    section: Option<SectionName>,
    text: Option<String>,
    id: Option<String>,
    digest: Option<String>,
}

pub fn call(Here { client, caller }: &Here, call: HandoffCall) -> Result<Value> {
    let id = || needed("id", call.id.clone()).map(Into::into);
    let (handoff, shown) = match call.action {
        HandoffAction::Fetch => {
            return Ok(json!({ "handoff": client.fetch_handoff(caller.project.id.clone(), id()?)? }));
        }
        HandoffAction::Draft => {
            let draft = client.draft_handoff(needed("a session", caller.actor.session().cloned())?)?;
            let shown = Framed::quote("HANDOFF", &draft.snapshot.markdown);
            (draft, shown)
        }
        HandoffAction::Add => (
            client.add_to_handoff(
                caller.project.id.clone(),
                needed("section", call.section)?,
                needed("text", call.text)?,
            )?,
            Framed::default(),
        ),
        HandoffAction::Ack => {
            let taken = client.acknowledge_handoff(
                caller.project.id.clone(),
                id()?,
                needed("digest", call.digest)?.into(),
            )?;
            let shown = taken.drift_note().then(Framed::say("the work is yours now, and you can write."));
            (taken, shown)
        }
    };
    let Snapshot { words, missing, .. } = handoff.snapshot;
    Ok(json!({ "id": handoff.id, "state": handoff.state, "words": words, "missing": missing, "text": shown }))
}
