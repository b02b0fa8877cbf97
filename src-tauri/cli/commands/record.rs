//! `record`.

use watchbill_core::model::record::{NewRecord, Record, RecordKind, Ruling};
use watchbill_core::{Result, prompts::replies};

use super::Here;
use crate::args::{RecordCommand, RecordRuling, RecordText};
use crate::output::Output;

pub fn run(here: &Here, command: RecordCommand) -> Result<Output> {
    let add = |kind, RecordText { text, evidence, supersedes }| {
        here.client.add_record(here.project(), NewRecord { kind, text, evidence, supersedes })
    };
    let rule =
        |ruling, RecordRuling { id, why }| here.client.rule_on_record(here.project(), id.into(), ruling, why);
    let record = match command {
        RecordCommand::Test(text) => add(RecordKind::Test, text),
        RecordCommand::Open(text) => add(RecordKind::Open, text),
        RecordCommand::Finding(text) => add(RecordKind::Finding, text),
        RecordCommand::Decision(text) => add(RecordKind::Decision, text),
        RecordCommand::Learning(text) => add(RecordKind::Learning, text),
        RecordCommand::Accept(target) => rule(Ruling::Accept, target),
        RecordCommand::Refute(target) => rule(Ruling::Refute, target),
        RecordCommand::Close(target) => rule(Ruling::Close, target),
        RecordCommand::List => return here.framed("RECORDS", list),
    }?;
    changed(here, &record)
}

pub fn changed(here: &Here, record: &Record) -> Result<Output> {
    let output = Output::new(record, format!("{} is {}.", record.id, record.state))?;
    let output = output.or_reply(&here.caller.actor, || replies::recorded(record));
    // A ruling can be on another author's text.
    Ok(if record.outcome.is_some() { output.defused() } else { output })
}

fn list(here: &Here) -> Result<Output> {
    let row = |it: &Record| {
        [it.id.to_string(), it.kind.to_string(), it.state.to_string(), it.author.clone(), it.text.clone()]
    };
    let records = here.client.records(here.project())?;
    Output::table(&records, ["ID", "KIND", "STATE", "BY", "TEXT"], row, "There is no record yet.")
}
