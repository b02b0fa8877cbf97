//! What the two ends of a conversation say of it, in a line each.

use watchbill_core::base::text;
use watchbill_core::model::conversation::Part;
use watchbill_gate::secret;

use super::lines::{Line, Lines, within_reach};
use super::{Place, Record, calls::ASKS, shown};

const REACH: u64 = 1 << 20;
const TITLE_BYTES: usize = 80;
const SAID_BYTES: usize = 200;
/// More than a line of either kind can show, with room to recognise a secret that starts within it.
const READ_BYTES: usize = 8 << 10;

/// Each is masked, and `None` if it was not found near its end of the record.
#[derive(Default)]
pub struct Glance {
    /// The harness's own.
    pub title: Option<String>,
    pub first_prompt: Option<String>,
    pub last_said: Option<String>,
}

pub fn glance(record: &Record, wants_first_prompt: bool) -> Glance {
    let Some(lines) = Lines::open(&record.path) else { return Glance::default() };
    let parts = |line: Line| {
        shown::items(&Place { record, lines: &lines, line: &line }).into_iter().map(|it| it.part)
    };
    let start = within_reach(lines.forwards(0), if wants_first_prompt { REACH } else { 0 });
    let end = within_reach(lines.backwards(lines.length), REACH).take_while(|it| it.text.is_some());
    Glance {
        title: (record.format().title)(record).and_then(|it| plain(&it, TITLE_BYTES)),
        first_prompt: start.flat_map(parts).find_map(asked_for),
        last_said: end.flat_map(|line| parts(line).rev()).find_map(said),
    }
}

/// Neither a slash command nor what Watchbill said itself tells what the work is.
fn asked_for(part: Part) -> Option<String> {
    let Part::Prompt { text } = part else { return None };
    let first = text.split_whitespace().next()?;
    let is_command = first.strip_prefix('/').is_some_and(|name| !name.contains(['/', '.']));
    (!is_command && first != "Watchbill:").then(|| plain(&text, TITLE_BYTES))?
}

/// A reply that ends with a question is shown by that.
fn said(part: Part) -> Option<String> {
    match part {
        Part::Reply { text } => {
            let question =
                text.trim_end().lines().last().filter(|it| it.trim_end_matches('*').ends_with('?'));
            plain(question.unwrap_or(&text), SAID_BYTES)
        }
        Part::Call(call) => plain(call.summary.strip_prefix(ASKS)?, SAID_BYTES),
        _ => None,
    }
}

/// One line, without the commonest marks of Markdown.
fn plain(whole: &str, bytes: usize) -> Option<String> {
    let masked = shown::bounded(&text::clip(whole, READ_BYTES), READ_BYTES);
    let words = masked.lines().flat_map(|line| line.trim_start_matches("# ").split_whitespace());
    let line = words.filter(|it| !it.trim_start_matches('#').is_empty()).collect::<Vec<_>>().join(" ");
    // Without its marks, a text can be recognised as a secret that it was not before.
    Some(secret::excerpt(line.replace("**", "").replace('`', "").trim(), bytes)).filter(|it| !it.is_empty())
}
