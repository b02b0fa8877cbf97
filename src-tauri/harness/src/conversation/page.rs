//! Pages of a conversation, and the cursors that lead from one to the next.

use std::hash::{DefaultHasher, Hasher};

use watchbill_core::model::conversation::{ConversationPage, PageAt, Said};

use super::lines::{Line, Lines};
use super::shown::{self, BROKEN};
use super::{Place, Record, note};

const MOST_SAID: usize = 50;
/// A page that has this many things ends once it has taken this much reading.
const FEWEST_SAID: usize = 8;
const USUAL_BYTES: u64 = 128 << 10;
/// Past this a page ends, even with nothing on it.
const MOST_BYTES: u64 = 4 << 20;

/// A line's place, and a place among the things that it shows.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Cursor(pub u64, pub usize);

impl Cursor {
    /// It carries a hash of how its line starts, which a rewritten file no longer has there.
    pub fn write(self, lines: &Lines) -> String {
        let mut mark = DefaultHasher::new();
        mark.write(&lines.mark(self.0));
        format!("{}.{}.{:08x}", self.0, self.1, mark.finish() as u32)
    }

    fn read(text: &str, lines: &Lines) -> Option<Self> {
        let mut numbers = text.split('.');
        let cursor = Self(numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?);
        (cursor.0 < lines.length && cursor.write(lines) == text).then_some(cursor)
    }
}

/// A page that says only this.
pub fn notice(text: &str) -> ConversationPage {
    ConversationPage { said: vec![unplaced(text)], ..ConversationPage::default() }
}

fn unplaced(text: &str) -> Said {
    Said { cursor: "notice".to_owned(), at: None, part: note(text) }
}

pub fn page(record: &Record, at: &PageAt) -> ConversationPage {
    let Some(lines) = Lines::open(&record.path) else {
        return notice(&format!("The transcript is missing, or can't be read: {}", record.path.display()));
    };
    if lines.length == 0 && record.broken_at.is_some() {
        return notice(BROKEN);
    }
    let reader = Reader { record, lines: &lines };
    let (PageAt::Before { cursor: given }
    | PageAt::After { cursor: given }
    | PageAt::Around { cursor: given }) = at
    else {
        return reader.last();
    };
    let Some(cursor) = Cursor::read(given, &lines) else {
        let mut page = reader.last();
        page.said.insert(0, unplaced("That place is no longer in the transcript. This is how it ends now."));
        return page;
    };
    let edge = |said: Option<&Said>| Some(said.map_or(given, |it| &it.cursor).clone());
    match at {
        PageAt::Before { .. } => {
            let (said, older) = reader.before(cursor);
            ConversationPage { newer: edge(said.last()), said, older }
        }
        PageAt::After { .. } => {
            let (said, newer) = reader.from(Cursor(cursor.0, cursor.1.saturating_add(1)));
            ConversationPage { older: edge(said.first()), said, newer }
        }
        _ => {
            let ((earlier, older), (later, newer)) = (reader.before(cursor), reader.from(cursor));
            ConversationPage { said: [earlier, later].concat(), older, newer }
        }
    }
}

struct Reader<'a> {
    record: &'a Record,
    lines: &'a Lines,
}

/// Oldest first, and the cursor that leads further if there is more.
type Stretch = (Vec<Said>, Option<String>);

impl Reader<'_> {
    fn last(&self) -> ConversationPage {
        let (said, older) = self.back(self.lines.backwards(self.lines.length), Cursor(u64::MAX, 0));
        ConversationPage { said, older, newer: None }
    }

    fn before(&self, cursor: Cursor) -> Stretch {
        let start = self.lines.start_of(cursor.0, u64::MAX).unwrap_or_default();
        let own = self.lines.forwards(start).take(usize::from(cursor.1 > 0));
        self.back(own.chain(self.lines.backwards(start)), cursor)
    }

    fn back(&self, lines: impl Iterator<Item = Line>, before: Cursor) -> Stretch {
        let (mut gathered, last) = self.gather(lines, |it| it < before);
        gathered.reverse();
        (gathered.concat(), last.map(|line| Cursor(line, 0).write(self.lines)))
    }

    fn from(&self, cursor: Cursor) -> Stretch {
        let start = self.lines.start_of(cursor.0, u64::MAX).unwrap_or_default();
        let (gathered, last) = self.gather(self.lines.forwards(start), |it| it >= cursor);
        (gathered.concat(), last.map(|line| Cursor(line, usize::MAX).write(self.lines)))
    }

    /// What a page's worth of lines show, and the place of the last of them unless nothing lies beyond.
    fn gather(
        &self,
        lines: impl Iterator<Item = Line>,
        is_wanted: impl Fn(Cursor) -> bool,
    ) -> (Vec<Vec<Said>>, Option<u64>) {
        let (mut gathered, mut count, mut bytes, mut last) = (Vec::new(), 0, 0, None);
        for line in lines {
            let mut items = shown::items(&Place { record: self.record, lines: self.lines, line: &line });
            items.retain(|item| is_wanted(Cursor(line.at, item.index)));
            let is_full = count >= MOST_SAID || count >= FEWEST_SAID && bytes >= USUAL_BYTES;
            if is_full && !items.is_empty() {
                return (gathered, last);
            }
            // Finding the other end of a line that is too long is left to the next page.
            bytes += if line.text.is_none() && !items.is_empty() { MOST_BYTES } else { line.bytes() };
            (count, last) = (count + items.len(), Some(line.at));
            let said = items.into_iter().map(|item| Said {
                cursor: Cursor(line.at, item.index).write(self.lines),
                at: item.at,
                part: shown::masked(item.part),
            });
            gathered.push(said.collect());
            if bytes >= MOST_BYTES {
                return (gathered, last);
            }
        }
        (gathered, None)
    }
}
