//! `spend` and `lanes`.

use watchbill_core::Result;
use watchbill_core::model::lane::Lane;
use watchbill_estate::views::spending::SpendRow;

use super::Here;
use crate::output::{self, Output};

pub fn report(here: &Here, days: u32) -> Result<Output> {
    let report = here.client.spend(here.project(), days)?;
    let row = |row: &SpendRow| {
        let mark = if row.is_history { " (history)" } else { "" };
        [format!("{}{mark}", row.label), row.total.to_string(), row.money()]
    };
    let parts = [
        ("DAY", &report.days),
        ("MODEL", &report.models),
        ("SESSION", &report.sessions),
        ("LANE", &report.lanes),
    ];
    let mut text: Vec<String> = parts
        .iter()
        .filter(|(_, rows)| !rows.is_empty())
        .map(|(name, rows)| output::table([name, "TOKENS", "ESTIMATE"], rows.iter().map(row)))
        .collect();
    if text.is_empty() {
        text.push("No tokens have been seen in this period.".to_owned());
    } else {
        text.push(format!("In all: {} tokens. Estimate: {}.", report.total.total, report.money()));
    }
    let unpriced: Vec<String> =
        report.models.iter().filter(|row| row.dollars.is_none()).map(|row| row.label.clone()).collect();
    if !unpriced.is_empty() {
        let models = watchbill_core::base::text::some_of(&unpriced, 8);
        text.push(format!("No full price for {models}. Add one under [prices] in the policy."));
    }
    if !report.unknown.is_empty() {
        let titles: Vec<String> = report.unknown.iter().map(|session| session.title.clone()).collect();
        text.push(format!("Not known in full: {}.", watchbill_core::base::text::some_of(&titles, 8)));
    }
    Output::new(&report, text.join("\n\n"))
}

pub fn lanes(here: &Here) -> Result<Output> {
    let row = |lane: &Lane| {
        let tokens = lane.tokens.known().map_or("unknown".to_owned(), i64::to_string);
        let model = lane.model.clone().unwrap_or_else(|| "unknown".to_owned());
        [output::time(lane.started_at), lane.state.to_string(), model, tokens, lane.label()]
    };
    let lanes = here.client.lanes(None)?;
    Output::table(
        &lanes,
        ["STARTED", "STATE", "MODEL", "TOKENS", "LANE"],
        row,
        "No session has started a lane yet.",
    )
}
