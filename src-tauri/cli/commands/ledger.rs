//! `log`, `ledger` and `packet`.

use serde_json::json;
use watchbill_core::model::ledger::{Entry, EntryKind};
use watchbill_core::{Result, prompts::replies};

use super::Here;
use crate::output::{self, Output};

pub fn log(
    here: &Here,
    kind: EntryKind,
    text: String,
    evidence: Option<String>,
    goal: Option<String>,
) -> Result<Output> {
    let entry = here.client.log(here.project(), kind, text, evidence, goal)?;
    let output = Output::new(&entry, format!("Logged {} {}.", entry.kind, entry.seq))?;
    Ok(output.or_reply(&here.caller.actor, || replies::logged(&entry)))
}

pub fn list(here: &Here) -> Result<Output> {
    let row = |entry: &Entry| {
        [
            entry.seq.to_string(),
            output::time(entry.at),
            entry.kind.to_string(),
            entry.author.clone(),
            entry.text.clone(),
        ]
    };
    let entries = here.client.ledger(here.project())?;
    Output::table(
        &entries,
        ["SEQ", "AT", "KIND", "BY", "TEXT"],
        row,
        "The ledger is empty. Add to it with `watchbill log`.",
    )
}

pub fn packet(here: &Here, full: bool) -> Result<Output> {
    let packet = here.client.packet(here.project(), full)?;
    let json = json!({ "packet": packet });
    match here.caller.actor.session() {
        Some(_) => Ok(Output::Told { json, text: packet }),
        None => Output::new(&json, packet),
    }
}
