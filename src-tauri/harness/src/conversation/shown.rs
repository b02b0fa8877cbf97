//! What one line shows, and that with its secrets masked and its length bounded.

use watchbill_core::base::{text, time::Timestamp};
use watchbill_core::model::conversation::{Part, ToolCall};
use watchbill_core::prompts::steering::{BELL, replies_in};
use watchbill_gate::secret;

use super::{Place, note};
use crate::fields::Fields;

const WORDS_BYTES: usize = 256 << 10;
pub const OUTPUT_BYTES: usize = 16 << 10;
const DIFF_BYTES: usize = 64 << 10;
const SUMMARY_BYTES: usize = 200;
/// Kept on each side of a cut until secrets are masked, so that the cut can't hide one.
const MARGIN: usize = 12 << 10;

pub const BROKEN: &str =
    "The transcript was cut short or rewritten here, so some of the conversation may be missing.";

/// One thing that a line shows, not yet masked.
pub struct Item {
    /// Its place among the line's own.
    pub index: usize,
    pub at: Option<Timestamp>,
    pub part: Part,
}

pub fn items(place: &Place) -> Vec<Item> {
    let (at, mut parts) = parts(place);
    let line = place.line;
    if place.record.broken_at.is_some_and(|end| (line.at + 1..=line.end).contains(&end)) {
        parts.push(note(BROKEN));
    }
    let is_blank =
        |part: &Part| matches!(part, Part::Prompt { text } | Part::Reply { text } if text.trim().is_empty());
    let numbered = parts.into_iter().enumerate().filter(|(_, part)| !is_blank(part));
    numbered.map(|(index, part)| Item { index, at, part }).collect()
}

fn parts(place: &Place) -> (Option<Timestamp>, Vec<Part>) {
    let text = match place.line.text.as_deref() {
        None => return (None, vec![note("A line of the transcript is too long to show.")]),
        Some("") => return (None, Vec::new()),
        Some(text) => text,
    };
    let (line, None) = Fields::read(text) else {
        // One notice does for a run of them.
        let is_first = place.before().next().is_none_or(|it| it.is_empty() || Fields::read(&it).1.is_none());
        let what = if place.line.end == place.lines.length && !text.ends_with('}') {
            "The transcript ends in the middle of a line."
        } else {
            "Part of the transcript can't be read."
        };
        return (None, is_first.then(|| note(what)).into_iter().collect());
    };
    let unknown = || {
        let kind = line.object("payload").label("type").or(line.label("type"));
        let kind = kind.map(|it| format!(" (\"{}\")", text::one_line(&it))).unwrap_or_default();
        vec![note(format!("The transcript has a kind of line{kind} that Watchbill can't show."))]
    };
    let parts = (place.record.format().read)(&line, place).unwrap_or_else(unknown);
    (line.get("timestamp"), parts.into_iter().flat_map(unframed).collect())
}

/// A reply from the window reads as the prompt that it was, without what Watchbill sent along with it.
fn unframed(part: Part) -> Vec<Part> {
    let Part::Prompt { text } = &part else { return vec![part] };
    match &replies_in(text)[..] {
        [] if text.trim() == BELL => vec![note("Watchbill woke it.")],
        [] => vec![part],
        replies => replies.iter().map(|(_, words)| Part::Prompt { text: (*words).to_owned() }).collect(),
    }
}

pub fn masked(part: Part) -> Part {
    match part {
        Part::Prompt { text } => Part::Prompt { text: bounded(&text, WORDS_BYTES) },
        Part::Reply { text } => Part::Reply { text: bounded(&text, WORDS_BYTES) },
        Part::Notice { text } => Part::Notice { text: bounded(&text, OUTPUT_BYTES) },
        Part::Compaction { summary } => {
            Part::Compaction { summary: summary.map(|it| bounded(&it, WORDS_BYTES)) }
        }
        Part::Call(call) => Part::Call(ToolCall {
            summary: secret::excerpt(&call.summary, SUMMARY_BYTES),
            input: (call
                .input
                .or_else(|| Some(call.summary).filter(|it| it.len() > SUMMARY_BYTES || it.contains('\n'))))
            .map(|it| bounded(&it, DIFF_BYTES)),
            output: call.output.map(|it| bounded(&it, OUTPUT_BYTES)),
            diff: call.diff.map(|it| masked_diff(&it)),
            ..call
        }),
    }
}

pub fn bounded(whole: &str, bytes: usize) -> String {
    text::ends(&secret::mask(&without_keys(&text::ends(whole, bytes + MARGIN))), bytes)
}

/// The sign at the start of a line would keep a secret after it from being recognised.
fn masked_diff(diff: &str) -> String {
    let diff = without_keys(&diff[..diff.floor_char_boundary(DIFF_BYTES + MARGIN)]);
    let mut shown = String::new();
    for line in diff.lines() {
        if shown.len() + line.len() > DIFF_BYTES {
            return shown + "\\ The rest is too long to show\n";
        }
        let (sign, rest) = line.split_at(usize::from(line.starts_with(['+', '-', ' '])));
        shown += &format!("{sign}{}\n", secret::mask(rest));
    }
    shown
}

/// Tools set a number or a sign before each line of a file, and a private key is then no longer one run of base64.
fn without_keys(text: &str) -> String {
    const HEADER_END: &str = "PRIVATE KEY-----";
    let is_base64 = |it: char| it.is_ascii_alphanumeric() || "+/=".contains(it);
    let (mut shown, mut is_within) = (String::with_capacity(text.len()), false);
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        let start = content.trim_end_matches(is_base64).len().max(usize::from(content.starts_with('+')));
        is_within &= start < content.len() && !content[..start].contains(char::is_alphabetic);
        if is_within {
            shown.extend([&line[..start], secret::MASK, &line[content.len()..]]);
        } else {
            shown += line;
            is_within = content.ends_with(HEADER_END) && content.contains("BEGIN ");
        }
    }
    shown
}
