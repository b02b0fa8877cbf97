//! `doctor`, `eval` and `drill`. Each exits with 1 if a check fails.

use watchbill_core::{
    Result,
    checkup::{Checkup, Mark},
};
use watchbill_estate::{Site, checkup};

use super::{Here, working_folder};
use crate::output::{self, Output};

pub fn doctor() -> Result<Output> {
    shown(&checkup::doctor(&Site::from_environment()?, working_folder().ok().as_deref()))
}

pub fn eval(here: &Here) -> Result<Output> {
    shown(&here.estate.eval(&here.caller)?)
}

pub fn drill() -> Result<Output> {
    shown(&checkup::drill())
}

fn shown(checkup: &Checkup) -> Result<Output> {
    let rows = checkup.checks.iter().flat_map(|check| {
        let fix = check.fix.as_ref().filter(|_| check.status != Mark::Pass);
        let fix = fix.map(|fix| [String::new(), String::new(), format!("Fix: {fix}")]);
        [[check.status.to_string(), check.name.clone(), check.detail.clone()]].into_iter().chain(fix)
    });
    Ok(Output::new(checkup, output::table(["STATUS", "CHECK", "DETAIL"], rows))?.passing(checkup.ok))
}
