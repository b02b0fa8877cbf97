//! `doctor`, `eval` and `drill`. Each exits with 1 if a check fails.

use serde_json::json;
use watchbill_core::Result;
use watchbill_core::model::checkup::{Checkup, Mark};
use watchbill_harness::{adapter, name};

use super::{Here, anywhere, working_folder};
use crate::output::{self, Output};

pub fn doctor() -> Result<Output> {
    let checkup = anywhere()?.doctor(working_folder().ok())?;
    let declared = |harness| json!({ "harness": harness, "name": name(harness), "capabilities": adapter(harness).capabilities.list() });
    let declared: Vec<_> = watchbill_harness::all().map(declared).collect();
    let report = json!({ "ok": checkup.ok, "checks": checkup.checks, "harnesses": declared });
    Ok(Output::new(&report, format!("{}\n\n{}", capability_table(), findings(&checkup)))?.passing(checkup.ok))
}

/// The notes would bury the findings, so they are left to `--json`.
fn capability_table() -> String {
    let mut rows = vec![vec!["CAPABILITY".to_owned()]];
    for harness in watchbill_harness::all() {
        rows[0].push(name(harness));
        for (at, capability) in adapter(harness).capabilities.list().into_iter().enumerate() {
            if rows.len() == at + 1 {
                rows.push(vec![capability.name]);
            }
            rows[at + 1].push(capability.support.word().to_owned());
        }
    }
    format!("{}\nSettings and `watchbill doctor --json` give the reason for each gap.", output::grid(rows))
}

pub fn eval(here: &Here) -> Result<Output> {
    shown(&here.client.evaluate(here.project())?)
}

pub fn drill() -> Result<Output> {
    shown(&watchbill_stage::drill())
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
