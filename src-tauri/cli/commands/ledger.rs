//! `log`, `ledger` and `packet`.

use serde_json::json;
use watchbill_core::{
    Result,
    ledger::{Draft, Entry},
    packet::Size,
};

use super::Here;
use crate::output::{self, Output};

pub fn log(here: &Here, draft: Draft) -> Result<Output> {
    let entry = here.estate.log(&here.caller, draft)?;
    Output::new(&entry, format!("Logged {} {}.", entry.kind, entry.seq))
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
    let entries = here.estate.ledger(&here.caller.project.id)?;
    Output::table(
        &entries,
        ["SEQ", "AT", "KIND", "BY", "TEXT"],
        row,
        "The ledger is empty. Add to it with `watchbill log`.",
    )
}

pub fn packet(here: &Here, full: bool) -> Result<Output> {
    let packet = here.estate.packet(&here.caller, if full { Size::Full } else { Size::Opening })?;
    Output::new(&json!({ "packet": packet }), packet.as_str())
}
