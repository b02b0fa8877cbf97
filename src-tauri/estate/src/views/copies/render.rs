//! The text of the readable copies.

use watchbill_core::base::text;
use watchbill_core::model::{lane::Lane, ledger::Entry};

use crate::views::spending::{SpendReport, SpendRow};

pub(super) const SPEND_DAYS: u32 = 30;

pub(super) fn entry(entry: &Entry) -> String {
    let commit =
        entry.commit.as_deref().map(|id| format!(" at {}", text::short_commit(id))).unwrap_or_default();
    let evidence =
        entry.evidence.as_ref().map(|evidence| format!(" (evidence: {evidence})")).unwrap_or_default();
    line(&format!("- {} [{}] {}{commit}: {}{evidence}", entry.at, entry.kind, entry.author, entry.text))
}

pub(super) fn lane(lane: &Lane) -> String {
    let ended = lane.ended_at.unwrap_or(lane.started_at);
    let result = text::clip(lane.result.as_deref().unwrap_or("no result"), 200);
    line(&format!(
        "- {ended} [{}] {} ({}), {}: {result}",
        lane.state,
        lane.label(),
        cost(lane),
        brief_name(lane)
    ))
}

pub(super) fn brief_name(lane: &Lane) -> String {
    format!("briefs/{:05}.md", lane.banked.unwrap_or_default())
}

pub(super) fn brief(lane: &Lane) -> String {
    let brief = lane.spawn.as_ref().map_or("(not seen)", |spawn| &spawn.brief);
    format!(
        "{}\n{}\n## Brief\n\n{}\n## Result, as the lane claimed it\n\n{}",
        line(&format!("# {}", lane.label())),
        line(&format!(
            "{}, in session {}. Started {}; {}.",
            lane.state,
            lane.session,
            lane.started_at,
            cost(lane)
        )),
        quoted(brief),
        quoted(lane.result.as_deref().unwrap_or("(none)")),
    )
}

pub(super) fn spend(report: &SpendReport) -> String {
    let priced = |row: &SpendRow, money| {
        line(&format!("- {}: {} tokens, estimated cost {money}", row.label, row.total))
    };
    let row = |row: &SpendRow| priced(row, row.money());
    let parts = [
        ("day", &report.days),
        ("model", &report.models),
        ("session", &report.sessions),
        ("lane", &report.lanes),
    ];
    let parts =
        parts.map(|(name, rows)| format!("\n## By {name}\n\n{}", rows.iter().map(row).collect::<String>()));
    format!(
        "# Spend in the {SPEND_DAYS} days to the last session's end\n\n{}{}",
        priced(&report.total, report.money()),
        parts.concat()
    )
}

fn cost(lane: &Lane) -> String {
    let tokens = lane.tokens.known().map_or("unknown".to_owned(), i64::to_string);
    format!("{}, {tokens} tokens", lane.model.as_deref().unwrap_or("model unknown"))
}

/// An editor's preview would take a tag for HTML, and fetch an image.
fn inert(markdown: &str) -> String {
    markdown.replace('<', "&lt;").replace("![", "!\\[")
}

pub(super) fn line(text: &str) -> String {
    inert(&text::one_line(text)) + "\n"
}

/// An indented block, in which Markdown reads nothing.
fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("    {}\n", text::one_line(line))).collect()
}
