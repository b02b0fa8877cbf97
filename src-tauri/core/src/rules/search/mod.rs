//! What the owner typed, as an FTS5 query and as the matches within one text.

mod words;

use std::ops::Range;

use self::words::{Word, words};
use crate::{Result, base::limits, model::search::SnippetPart};

pub use self::words::indexed;

const TYPED_BYTES: usize = 1024;
const SNIPPET_BYTES: usize = 180;
const WORDS_BEFORE: usize = 5;

/// Terms that must all match. Each is a run of words, as "src/login.rs" is, and the very last word may be unfinished.
pub struct Query(Vec<Vec<String>>);

impl Query {
    /// `None` if there is no word to look for.
    pub fn read(typed: &str) -> Result<Option<Self>> {
        limits::within("The search", typed.len(), TYPED_BYTES)?;
        let term = |typed| words(typed).map(|word| word.folded).collect::<Vec<_>>();
        let terms: Vec<_> = typed.split_whitespace().map(term).filter(|it| !it.is_empty()).collect();
        Ok((!terms.is_empty()).then_some(Self(terms)))
    }

    /// Each term is quoted, and no word holds a quote, so nothing typed is read as syntax.
    pub fn expression(&self) -> String {
        let quoted: Vec<String> = self.0.iter().map(|term| format!("\"{}\"", term.join(" "))).collect();
        quoted.join(" ") + "*"
    }

    /// Whether the index would find this text.
    pub fn matches(&self, text: &str) -> bool {
        let words: Vec<Word> = words(text).collect();
        (0..self.0.len())
            .all(|term| (0..words.len()).any(|at| self.end_of_term(term, &words[at..]).is_some()))
    }

    /// One line from around the first match.
    pub fn snippet(&self, text: &str) -> Vec<SnippetPart> {
        let words: Vec<Word> = words(text).collect();
        let first = (0..words.len()).find(|index| self.match_at(&words[*index..]).is_some()).unwrap_or(0);
        let reach = words.get(first).map_or(0, |word| word.place.start.saturating_sub(SNIPPET_BYTES / 3));
        let mut lead = words.iter().take(first + 1).skip(first.saturating_sub(WORDS_BEFORE));
        let start = match lead.find(|word| word.place.start >= reach) {
            Some(word) if first > WORDS_BEFORE || reach > 0 => word.place.start,
            _ => 0,
        };
        let end = text.floor_char_boundary(start + SNIPPET_BYTES);

        let mut parts = Vec::new();
        let mut add = |text: &str, matched| {
            parts.extend((!text.is_empty()).then(|| SnippetPart { text: on_one_line(text), matched }));
        };
        add(if start > 0 { "…" } else { "" }, false);
        let mut done = start;
        for index in (first..words.len()).take_while(|index| words[*index].place.start < end) {
            if let Some(found) = self.match_at(&words[index..]).filter(|found| found.end.min(end) > done) {
                let found = found.start.max(done)..found.end.min(end);
                add(&text[done..found.start], false);
                done = found.end;
                add(&text[found], true);
            }
        }
        add(&text[done..end], false);
        add(if end < text.len() { "…" } else { "" }, false);
        parts
    }

    /// The place of the longest term with which these words begin.
    fn match_at(&self, words: &[Word]) -> Option<Range<usize>> {
        let ends = (0..self.0.len()).filter_map(|term| self.end_of_term(term, words));
        Some(words.first()?.place.start..ends.max()?)
    }

    /// Where that term ends, if these words begin with it.
    fn end_of_term(&self, term: usize, words: &[Word]) -> Option<usize> {
        let (wanted, before) = self.0[term].split_last()?;
        let last = words.get(before.len())?;
        let is_open = term + 1 == self.0.len();
        let fits = if is_open { last.folded.starts_with(wanted) } else { last.folded == *wanted };
        (fits && before.iter().zip(words).all(|(it, word)| *it == word.folded)).then_some(last.place.end)
    }
}

fn on_one_line(text: &str) -> String {
    text.replace("\r\n", "\n").replace("\n\n", "\n").replace('\n', " · ").replace('\t', " ")
}
