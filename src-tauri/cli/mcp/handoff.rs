//! The `handoff` tool: what a session can do with its own handoff, or with one that it inherits.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use watchbill_core::Result;
use watchbill_core::model::handoff::{Handoff, SectionName, Snapshot};

use super::needed;
use crate::{commands::Here, output::Output};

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

pub fn call(here: &Here, call: HandoffCall) -> Result<Output> {
    let Here { client, caller } = here;
    let (project, id) = (caller.project.id.clone(), || needed("id", call.id.clone()).map(Into::into));
    let (handoff, reply): (Handoff, fn(&Handoff) -> _) = match call.action {
        HandoffAction::Fetch => {
            return here.tell(json!({}), "handoff", client.fetch_handoff(project, id()?)?);
        }
        HandoffAction::Draft => {
            (client.draft_handoff(needed("a session", caller.actor.session().cloned())?)?, Handoff::shown)
        }
        HandoffAction::Add => {
            let (section, text) = (needed("section", call.section)?, needed("text", call.text)?);
            (client.add_to_handoff(project, section, text)?, Handoff::added)
        }
        HandoffAction::Ack => {
            let (id, digest) = (id()?, needed("digest", call.digest)?);
            (client.acknowledge_handoff(project, id, digest.into())?, Handoff::acknowledged)
        }
    };
    let Snapshot { words, missing, .. } = &handoff.snapshot;
    let json = json!({ "id": handoff.id, "state": handoff.state, "words": words, "missing": missing });
    here.tell(json, "text", reply(&handoff))
}
