//! The packet: what a new session needs in order to continue.

use jiff::tz::TimeZone;

use crate::{
    frame::{Framed, Line},
    ledger::{Entry, EntryKind},
    project::{Observed, TreeState},
    text,
    time::Timestamp,
};

pub const PROTOCOL: u32 = 1;
/// Room for the markers, the last line and the count of lines left out.
const RESERVED: usize = 400;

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
    pub checkout: String,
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
    let mut standing = vec![
        format!("you: {} · protocol {PROTOCOL}", facts.reader),
        format!("checkout: {} {}", facts.checkout, describe_tree(&facts.tree)),
    ];
    standing.extend(facts.cushion.iter().map(|entry| format!("auto-cushion: {}", entry.text)));
    standing.extend(others(&facts.others, size));
    standing.extend(facts.latest.iter().map(|entry| {
        let name = if entry.kind == EntryKind::Ship { "shipped" } else { entry.kind.as_str() };
        format!("last {name}: {}, {}", entry.text, when(entry))
    }));
    let history = facts
        .ledger
        .iter()
        .map(|entry| {
            format!("{} {} by {}: {}", when(entry), entry.kind, text::clip(&entry.author, 40), entry.text)
        })
        .collect();
    fit(
        standing,
        history,
        size,
        "check this against git before you continue; more: `watchbill packet --full`",
    )
}

fn others(others: &[(String, String)], size: Size) -> Vec<String> {
    let most = if size == Size::Full { others.len() } else { 3 };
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
        tree.head.branch.as_deref().map_or("a detached HEAD".to_owned(), |name| text::clip(name, 48));
    let commit = tree.head.commit.as_deref().map_or("with no commit yet".to_owned(), |id| {
        format!("at {} \"{}\"", text::short_commit(id), text::clip(tree.subject.as_deref().unwrap_or(""), 50))
    });
    format!("on {branch} {commit}, {} uncommitted", text::count(tree.dirty.len(), "file"))
}

/// Keeps `standing` from the top and `history` from its newest end, for as long as there is room.
fn fit(standing: Vec<String>, history: Vec<String>, size: Size, closing: &str) -> Framed {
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
    lines.push(Line::cut(closing));
    Framed::block("PACKET", lines)
}
