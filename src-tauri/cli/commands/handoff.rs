//! `handoff`.

use serde_json::json;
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
            Output::told(&draft, draft.added())
        }
        HandoffCommand::Seal { id } => {
            let sealed = client.seal_handoff(id.into(), None)?;
            Ok(brief(&sealed)?.or_reply(&caller.actor, || sealed.standing()))
        }
        HandoffCommand::Reopen { id } => brief(&client.reopen_handoff(id.into())?),
        HandoffCommand::Cancel { id } => brief(&client.cancel_handoff(id.into())?),
        HandoffCommand::Ack { id, digest } => {
            let taken = client.acknowledge_handoff(here.project(), id.into(), digest.into())?;
            Output::told(&taken, taken.acknowledged())
        }
        HandoffCommand::Fetch { id } => {
            here.tell(json!({}), "handoff", client.fetch_handoff(here.project(), id.into())?)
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
    Ok(Output::new(handoff, &handoff.snapshot.markdown)?.or_reply(&here.caller.actor, || handoff.shown()))
}

fn brief(handoff: &Handoff) -> Result<Output> {
    let Handoff { id, state, snapshot, .. } = handoff;
    let line =
        format!("Handoff {id} is {state}, with {} words and the digest {}.", snapshot.words, snapshot.digest);
    Output::new(handoff, line)
}
