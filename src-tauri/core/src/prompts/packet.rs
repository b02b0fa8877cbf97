//! The packet: what a new session needs in order to continue.

use jiff::tz::TimeZone;
use watchbill_gate::secret;

use crate::base::frame::{Framed, Line};
use crate::model::ledger::{Entry, EntryKind, WATCHBILL};
use crate::model::project::{Observed, TreeState};
use crate::model::record::{Record, RecordKind};
use crate::{base::text, base::time::Timestamp, model::checkpoint::Checkpoint, model::spend};

const PROTOCOL: u32 = 1;
/// Room for the markers, the last line and the count of lines left out.
const RESERVED: usize = 400;
const CLOSING: &str = "safe to continue once `watchbill doctor`, `watchbill eval` and git agree; more: `watchbill packet --full`";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Size {
    /// Sent to every session as it opens. Long lines are cut.
    Opening,
    /// Asked for. Long lines are wrapped.
    Full,
}

impl Size {
    pub fn bytes(self) -> usize {
        match self {
            Self::Opening => 6_000,
            Self::Full => 60_000,
        }
    }

    /// How many of a kind of record, of goal lines, or of other sessions.
    pub fn few(self) -> usize {
        match self {
            Self::Opening => 3,
            Self::Full => 100,
        }
    }

    pub fn ledger_lines(self) -> usize {
        match self {
            Self::Opening => 8,
            Self::Full => 50,
        }
    }
}

#[derive(Debug, Clone, Default)]
pub struct Facts {
    /// Who reads it, such as "shop | MAIN (claude)".
    pub reader: String,
    /// What the reader has to do, or may not.
    pub duties: Vec<String>,
    pub checkpoint: Option<Checkpoint>,
    pub checkout: String,
    pub goal: String,
    /// What is wrong with the files that people edit.
    pub problems: Vec<String>,
    /// How many records of each kind stand.
    pub card: Vec<(RecordKind, usize)>,
    pub briefs: usize,
    /// `None` if none were seen.
    pub tokens_today: Option<i64>,
    /// Oldest first within each kind.
    pub records: Vec<Record>,
    pub tree: Observed<TreeState>,
    pub cushion: Option<Entry>,
    /// Other live sessions, each as its title and checkout.
    pub others: Vec<(String, String)>,
    /// The newest entry of each kind that has a line of its own.
    pub latest: Vec<Entry>,
    /// Oldest first.
    pub ledger: Vec<Entry>,
}

pub fn build(facts: &Facts, size: Size, now: Timestamp, zone: &TimeZone) -> Framed {
    let when = |entry: &Entry| entry.at.short(now, zone);
    let mut standing = vec![format!("you: {} · protocol {PROTOCOL}", facts.reader)];
    standing.extend(facts.duties.iter().cloned());
    standing.extend(
        facts.checkpoint.iter().flat_map(|own| own.lines(&own.at.short(now, zone), size.ledger_lines())),
    );
    standing.push(format!("checkout: {} {}", facts.checkout, describe_tree(&facts.tree)));
    standing.extend(goal(&facts.goal, size));
    standing.extend(facts.problems.iter().map(|problem| format!("problem: {problem}")));
    standing.extend(facts.cushion.iter().map(|entry| format!("auto-cushion: {}", attributed(entry))));
    standing.extend(others(&facts.others, size));
    standing.extend(facts.latest.iter().map(|entry| {
        let label = if entry.kind == EntryKind::Ship { "shipped" } else { entry.kind.as_str() };
        format!("last {label}: {}, {}", attributed(entry), when(entry))
    }));
    standing.push(records(facts));
    standing.extend(facts.records.iter().map(|record| match (&record.evidence, size) {
        (Some(evidence), Size::Full) => format!("{}: {} (evidence: {evidence})", record.id, record.text),
        _ => format!("{}: {}", record.id, record.text),
    }));
    let history = facts
        .ledger
        .iter()
        .map(|entry| format!("{} {} by {}: {}", when(entry), entry.kind, author(entry), entry.text))
        .collect();
    fit(standing, history, size)
}

/// What Watchbill did not see is somebody's claim. The author goes first, where cutting the line can't lose it.
fn attributed(entry: &Entry) -> String {
    match entry.author.as_str() {
        WATCHBILL => entry.text.clone(),
        _ => format!("claimed by {}: {}", author(entry), entry.text),
    }
}

fn author(entry: &Entry) -> String {
    text::clip(&entry.author, 40)
}

/// The goal's first lines, without Markdown's heading marks or a heading that only says "Goal".
fn goal(goal: &str, size: Size) -> Vec<String> {
    let lines = goal.lines().map(|line| line.trim().trim_start_matches('#').trim_start());
    let mut said = lines.filter(|line| !matches!(&*line.to_lowercase(), "" | "goal" | "project goal"));
    let mut shown: Vec<String> =
        said.by_ref().take(size.few()).map(|line| format!("project goal: {line}")).collect();
    if said.next().is_some() {
        shown.push("the goal goes on in .watchbill/GOAL.md".to_owned());
    }
    shown
}

fn records(facts: &Facts) -> String {
    let counts = facts.card.iter().map(|&(kind, count)| match kind {
        RecordKind::Open => format!("{count} open"),
        _ => text::count(count, kind.as_str()),
    });
    let counts = Some(counts.collect::<Vec<_>>().join(", ")).filter(|counts| !counts.is_empty());
    let mut parts = vec![counts.unwrap_or_else(|| "nothing yet".to_owned())];
    parts.extend((facts.briefs > 0).then(|| text::count(facts.briefs, "brief")));
    parts.extend(facts.tokens_today.map(|tokens| format!("{} tokens today", spend::rounded(tokens))));
    format!("on the card: {}", parts.join(" · "))
}

fn others(others: &[(String, String)], size: Size) -> Vec<String> {
    let most = size.few();
    let mut lines: Vec<String> =
        others.iter().take(most).map(|(title, checkout)| format!("{title}, in {checkout}")).collect();
    if others.len() > most {
        lines.push(format!("{} more", others.len() - most));
    }
    lines.into_iter().map(|line| format!("also live, not your work: {line}")).collect()
}

pub fn describe_tree(tree: &Observed<TreeState>) -> String {
    let tree = match tree {
        Observed::Known(tree) => tree,
        Observed::Unknown => return "(git state UNKNOWN)".to_owned(),
        Observed::Unsupported => return "(no repository: git facts UNSUPPORTED)".to_owned(),
    };
    let branch =
        tree.head.branch.as_deref().map_or("a detached HEAD".to_owned(), |name| secret::excerpt(name, 48));
    let commit = tree.head.commit.as_deref().map_or("with no commit yet".to_owned(), |id| {
        format!(
            "at {} \"{}\"",
            text::short_commit(id),
            secret::excerpt(tree.subject.as_deref().unwrap_or(""), 50)
        )
    });
    format!("on {branch} {commit}, {} uncommitted", text::count(tree.dirty.len(), "file"))
}

/// Keeps `standing` from the top and `history` from its newest end, for as long as there is room.
fn fit(standing: Vec<String>, history: Vec<String>, size: Size) -> Framed {
    let mut room = size.bytes() - RESERVED;
    let mut left_out = 0;
    let mut take = |text: &String| {
        let lines = if size == Size::Full { Line::wrapped(text) } else { vec![Line::cut(text)] };
        let bytes: usize = lines.iter().map(Line::bytes).sum();
        if left_out > 0 || bytes > room {
            left_out += 1;
            return Vec::new();
        }
        room -= bytes;
        lines
    };
    let mut lines: Vec<Line> = standing.iter().flat_map(&mut take).collect();
    let newest_first: Vec<Vec<Line>> = history.iter().rev().map(&mut take).collect();
    if left_out > 0 {
        lines.push(Line::cut(&format!("({} left out for space)", text::count(left_out, "older line"))));
    }
    lines.extend(newest_first.into_iter().rev().flatten());
    lines.push(Line::cut(CLOSING));
    Framed::block("PACKET", lines)
}
