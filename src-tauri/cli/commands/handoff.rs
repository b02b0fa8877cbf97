//! `handoff`.

use serde_json::json;
use watchbill_core::base::frame::Framed;
use watchbill_core::model::handoff::Handoff;
use watchbill_core::{Code, Result};
use watchbill_estate::work::handoff::HandoffSummary;

use super::Here;
use crate::args::HandoffCommand;
use crate::output::{self, Output};

pub fn run(here: &Here, command: HandoffCommand) -> Result<Output> {
    let Here { client, caller } = here;
    match command {
        HandoffCommand::Draft { from } => {
            let named = from.map(|from| client.session(from)).transpose()?.map(|session| session.id);
            let nobody = || Code::Invalid.because("No session was named.", "Give its id with --from.");
            let source = named.or(caller.actor.session().cloned()).ok_or_else(nobody)?;
            whole(here, &client.draft_handoff(source)?)
        }
        HandoffCommand::Show { id } => whole(here, &client.handoff(id.into())?),
        HandoffCommand::Add { section, text } => {
            let draft = client.add_to_handoff(here.project(), section, text)?;
            Output::new(&draft, draft.added().as_str())
        }
        HandoffCommand::Seal { id } => brief(&client.seal_handoff(id.into(), None)?),
        HandoffCommand::Reopen { id } => brief(&client.reopen_handoff(id.into())?),
        HandoffCommand::Cancel { id } => brief(&client.cancel_handoff(id.into())?),
        HandoffCommand::Ack { id, digest } => {
            let taken = client.acknowledge_handoff(here.project(), id.into(), digest.into())?;
            Output::new(&taken, taken.acknowledged().as_str())
        }
        HandoffCommand::Fetch { id } => {
            let text = client.fetch_handoff(here.project(), id.into())?;
            Output::new(&json!({ "handoff": text }), text.as_str())
        }
        HandoffCommand::List => {
            let row = |it: &HandoffSummary| {
                [
                    it.id.to_string(),
                    output::time(it.steps.drafted),
                    it.state.to_string(),
                    it.source_title.clone(),
                ]
            };
            let handoffs = client.handoffs()?;
            Output::table(&handoffs, ["ID", "DRAFTED", "STATE", "FROM"], row, "There is no handoff yet.")
        }
    }
}

/// The owner gets Markdown to keep. A session gets it in a frame.
fn whole(here: &Here, handoff: &Handoff) -> Result<Output> {
    let markdown = &handoff.snapshot.markdown;
    let framed = here.caller.actor.session().map(|_| handoff.shown());
    Output::new(handoff, framed.as_ref().map_or(markdown.as_str(), Framed::as_str))
}

fn brief(handoff: &Handoff) -> Result<Output> {
    let Handoff { id, state, snapshot, .. } = handoff;
    let line =
        format!("Handoff {id} is {state}, with {} words and the digest {}.", snapshot.words, snapshot.digest);
    Output::new(handoff, line)
}
