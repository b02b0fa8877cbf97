//! `away`.

use watchbill_core::Result;
use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::spend;
use watchbill_core::rules::away::{AwayGroup, AwayLine, AwaySpend, ProjectSpend};

use super::anywhere;
use crate::output::{self, Output};

/// It spans projects, so it needs no project around it.
pub fn run(since: Option<Timestamp>) -> Result<Output> {
    let summary = anywhere()?.away(since)?;
    let mut parts = vec![format!("Since {}", output::time(summary.since))];
    if summary.groups.is_empty() {
        parts.push(
            "Nothing was finished, changed, asked or denied, and nothing failed or stalled.".to_owned(),
        );
    }
    parts.extend(summary.groups.iter().map(group));
    parts.push(spent(&summary.spent));
    Output::new(&summary, parts.join("\n\n"))
}

fn group(group: &AwayGroup) -> String {
    let row = |AwayLine { subject, text, at, times }: &AwayLine| {
        let text = if *times > 1 { format!("{text} ({times} times)") } else { text.clone() };
        [output::time(*at), format!("{} {}", subject.kind, subject.id), subject.title.clone(), text]
    };
    let heading = group.outcome.as_str().to_uppercase();
    let table = output::table([&heading, "ID", "TITLE", "WHAT"], group.lines.iter().map(row));
    if group.has_more { table + "\nOlder ones are left out." } else { table }
}

fn spent(spent: &AwaySpend) -> String {
    let row = |it: &ProjectSpend| {
        [it.name.clone(), it.tokens.to_string(), spend::money(it.dollars, it.dollars_at_least)]
    };
    let heading = format!("SPENT SINCE {}", output::time(spent.counted_from));
    let known = match spent.projects[..] {
        [] => "No tokens were seen.".to_owned(),
        _ => output::table([&heading, "TOKENS", "ESTIMATE"], spent.projects.iter().map(row)),
    };
    match spent.unknown_sessions {
        0 => known,
        count => format!("{known}\nThe spend of {} is not known.", text::count(count as usize, "session")),
    }
}
