//! `conversation`.

use serde::Serialize;
use watchbill_core::base::time::Timestamp;
use watchbill_core::model::conversation::{MISSING_LANE, PageAt, Part, Said, ToolCall};
use watchbill_core::{Code, Result};
use watchbill_estate::api::Client;

use crate::output::{self, Output};

#[derive(Serialize)]
struct Line {
    at: Option<Timestamp>,
    /// What neither the owner nor the agent said is the tool's.
    role: &'static str,
    kind: &'static str,
    text: String,
    /// For `--lane`.
    #[serde(skip_serializing_if = "Option::is_none")]
    lane: Option<String>,
}

pub fn run(client: &Client, session: String, lane: Option<String>) -> Result<Output> {
    client.may("conversation")?;
    let id = client.session(session)?.id;
    let (mut lines, mut next) = (Vec::new(), Some(PageAt::End));
    while let Some(at) = next {
        let page = client.conversation(id.clone(), lane.clone(), at)?;
        lines.extend(page.said.into_iter().rev().map(line));
        next = page.older.map(|cursor| PageAt::Before { cursor });
    }
    if let (Some(lane), [Line { kind: "notice", text, .. }]) = (&lane, &lines[..])
        && text == MISSING_LANE
    {
        return Err(Code::NotFound.because(
            format!("This session has no transcript of a subagent {lane:?}."),
            "Run it without --lane, which names each subagent.",
        ));
    }
    lines.reverse();
    let shown: Vec<String> = lines.iter().map(shown).collect();
    Output::new(
        &lines,
        if shown.is_empty() { "Nothing has been said yet.".to_owned() } else { shown.join("\n\n") },
    )
}

fn line(Said { at, part, .. }: Said) -> Line {
    let (role, kind, text, lane) = match part {
        Part::Prompt { text } => ("owner", "prompt", text, None),
        Part::Reply { text } => ("agent", "reply", text, None),
        Part::Notice { text } => ("tool", "notice", text, None),
        Part::Compaction { summary } => {
            ("tool", "compaction", joined([Some("The context was compacted.".to_owned()), summary]), None)
        }
        Part::Call(ToolCall { summary, input, output, diff, has_failed, lane }) => {
            let failure = has_failed.then(|| "It failed.".to_owned());
            ("tool", "call", joined([Some(summary), input, diff.or(output), failure]), lane)
        }
    };
    Line { at, role, kind, text, lane }
}

fn joined(parts: impl IntoIterator<Item = Option<String>>) -> String {
    let parts = parts.into_iter().flatten().map(|it| it.trim_end().to_owned());
    parts.filter(|it| !it.is_empty()).collect::<Vec<_>>().join("\n")
}

/// The text is indented, so that none of it can pass for a heading.
fn shown(line: &Line) -> String {
    let who = if line.kind == "notice" { line.kind } else { line.role };
    let when = line.at.map(|at| format!("  {}", output::time(at))).unwrap_or_default();
    let lane = line.lane.as_ref().map(|it| format!("  --lane {}", output::plain(it).replace('\n', " ")));
    format!("{who}{when}{}\n  {}", lane.unwrap_or_default(), line.text.replace('\n', "\n  "))
}
