//! `doctor`, `eval` and `drill`. Each exits with 1 if a check fails.

use serde_json::json;
use watchbill_core::{
    Result,
    checkup::{Checkup, Mark},
    session::Harness,
};
use watchbill_estate::{Site, checkup, harnesses};

use super::{Here, working_folder};
use crate::output::{self, Output};

pub fn doctor() -> Result<Output> {
    let checkup = checkup::doctor(&Site::from_environment()?, working_folder().ok().as_deref());
    let declared = |&harness: &Harness| {
        let capabilities = harnesses::capabilities(harness).list();
        json!({ "harness": harness, "name": harnesses::name(harness), "capabilities": capabilities })
    };
    let declared: Vec<_> = Harness::ALL.iter().map(declared).collect();
    let report = json!({ "ok": checkup.ok, "checks": checkup.checks, "harnesses": declared });
    Ok(Output::new(&report, format!("{}\n\n{}", capability_table(), findings(&checkup)))?.passing(checkup.ok))
}

/// The notes would bury the findings, so they are left to `--json`.
fn capability_table() -> String {
    const COLUMNS: usize = Harness::ALL.len() + 1;
    let lists: Vec<_> = Harness::ALL.iter().map(|harness| harnesses::capabilities(*harness).list()).collect();
    let header: [&str; COLUMNS] = std::array::from_fn(|column| {
        column.checked_sub(1).map_or("CAPABILITY", |it| harnesses::name(Harness::ALL[it]))
    });
    let rows = lists[0].iter().enumerate().map(|(row, first)| {
        std::array::from_fn(|column| {
            column.checked_sub(1).map_or(first.name, |it| lists[it][row].support.word()).to_owned()
        })
    });
    format!(
        "{}\nSettings and `watchbill doctor --json` give the reason for each gap.",
        output::table(header, rows)
    )
}

pub fn eval(here: &Here) -> Result<Output> {
    shown(&here.estate.eval(&here.caller)?)
}

pub fn drill() -> Result<Output> {
    shown(&checkup::drill())
}

fn shown(checkup: &Checkup) -> Result<Output> {
    Ok(Output::new(checkup, findings(checkup))?.passing(checkup.ok))
}

fn findings(checkup: &Checkup) -> String {
    let rows = checkup.checks.iter().flat_map(|check| {
        let fix = check.fix.as_ref().filter(|_| check.status != Mark::Pass);
        let fix = fix.map(|fix| [String::new(), String::new(), format!("Fix: {fix}")]);
        [[check.status.to_string(), check.name.clone(), check.detail.clone()]].into_iter().chain(fix)
    });
    output::table(["STATUS", "CHECK", "DETAIL"], rows)
}
