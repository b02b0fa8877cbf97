//! `check` and `approvals`. Both only read.

use watchbill_core::Result;
use watchbill_core::model::approval::Approval;

use super::{Here, anywhere, working_folder};
use crate::output::{self, Output};

pub fn check(command: &str) -> Result<Output> {
    let judgement = anywhere()?.check(command.to_owned(), working_folder()?)?;
    let rule = judgement.rule.as_ref().map(|rule| format!(" ({rule})")).unwrap_or_default();
    let safer = judgement.safer.as_ref().map(|safer| format!("\nSafer: {safer}")).unwrap_or_default();
    Output::new(&judgement, format!("{}{rule}: {}{safer}", judgement.verdict, judgement.reason))
}

pub fn list(here: &Here) -> Result<Output> {
    let row = |it: &Approval| {
        [
            output::time(it.asked_at),
            it.kind.to_string(),
            it.state.to_string(),
            it.asker.clone(),
            it.summary.clone(),
        ]
    };
    let approvals = here.client.approvals(here.project())?;
    Output::table(
        &approvals,
        ["ASKED", "KIND", "STATE", "BY", "WHAT"],
        row,
        "Nothing has needed approval yet.",
    )
}
