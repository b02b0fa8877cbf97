//! `check` and `approvals`. Both only read.

use watchbill_core::{Result, approval::Approval, policy::Policy};
use watchbill_estate::{Estate, Site, gate};

use super::{Here, working_folder};
use crate::output::{self, Output};

pub fn check(command: &str) -> Result<Output> {
    let (site, folder) = (Site::from_environment()?, working_folder()?);
    let policy = match site.has_estate() {
        true => Estate::open(site.clone())?.policy_around(&folder)?,
        false => Policy::default(),
    };
    let judgement = gate::check(command, &site.place(&folder, &policy));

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
    let approvals = here.estate.approvals(&here.caller.project.id)?;
    Output::table(
        &approvals,
        ["ASKED", "KIND", "STATE", "BY", "WHAT"],
        row,
        "Nothing has needed approval yet.",
    )
}
