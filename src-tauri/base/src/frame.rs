//! The frame around everything that a session is told. Quoted text can't close it or pass for an order.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text;

const MARGIN: &str = "| ";
/// No quoted line can start with this, since each starts with the margin.
pub const OWNER: &str = "WATCHBILL OWNER ";
/// The longest line inside a frame, with its margin.
const LINE_BYTES: usize = 200;
const ROOM: usize = LINE_BYTES - MARGIN.len();

/// Text that is safe to send to a session. A hook's reply accepts nothing else.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Framed(String);

impl Framed {
    /// One line in Watchbill's own voice. Names and paths inside it can't break out of the line.
    pub fn say(line: &str) -> Self {
        Self(format!("Watchbill: {}", defused(line)))
    }

    /// Somebody's text between two markers, wrapped so that nothing is lost.
    pub fn quote(name: &'static str, body: &str) -> Self {
        Self::block(name, body.lines().flat_map(Line::wrapped))
    }

    /// The owner's words, exactly as typed. `mark` is made after they are, so they can't hold their own end.
    pub fn owners(mark: &str, words: &str) -> Self {
        Self(format!("{OWNER}{mark}\n{words}\n{OWNER}{mark} END"))
    }

    pub fn block(name: &'static str, lines: impl IntoIterator<Item = Line>) -> Self {
        let body: String = lines.into_iter().map(|line| line.0 + "\n").collect();
        Self(format!("WATCHBILL {name}\n{body}WATCHBILL {name} END"))
    }

    pub fn then(self, next: Self) -> Self {
        match (self.is_empty(), next.is_empty()) {
            (true, _) => next,
            (_, true) => self,
            _ => Self(format!("{}\n{}", self.0, next.0)),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromIterator<Framed> for Framed {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        parts.into_iter().fold(Self::default(), Self::then)
    }
}

/// Each mark and its words, in something that a session was told.
pub fn owners_in(told: &str) -> Vec<(&str, &str)> {
    let (mut found, mut rest) = (Vec::new(), told);
    while let Some((line, after)) = rest.split_once('\n') {
        let framed = line
            .strip_prefix(OWNER)
            .and_then(|mark| Some((mark, after.split_once(&format!("\n{OWNER}{mark} END"))?)));
        rest = framed.map_or(after, |(_, (_, beyond))| beyond);
        found.extend(framed.map(|(mark, (words, _))| (mark, words)));
    }
    found
}

/// One line inside a frame, with its margin.
#[derive(Debug, Clone)]
pub struct Line(String);

impl Line {
    pub fn cut(text: &str) -> Self {
        // Cleaning never shortens text by more than half, so the rest can't reach the line.
        let start = &text[..text.floor_char_boundary(4 * LINE_BYTES)];
        Self(format!("{MARGIN}{}", text::clip(&defused(start), ROOM)))
    }

    pub fn wrapped(text: &str) -> Vec<Self> {
        let cleaned = defused(text);
        let mut rest = cleaned.as_str();
        let mut lines = Vec::new();
        while rest.len() > ROOM {
            let most = rest.floor_char_boundary(ROOM);
            let end = rest[..most].rfind(' ').map_or(most, |space| space + 1);
            lines.push(Self(format!("{MARGIN}{}", &rest[..end])));
            rest = &rest[end..];
        }
        lines.push(Self(format!("{MARGIN}{rest}")));
        lines
    }

    /// Its size in a frame, with its line break.
    pub fn bytes(&self) -> usize {
        self.0.len() + 1
    }
}

/// For JSON that holds somebody's words and goes to a session.
pub fn defuse_all(value: &mut Value) {
    match value {
        Value::String(text) => *text = defused(text),
        Value::Array(items) => items.iter_mut().for_each(defuse_all),
        Value::Object(fields) => fields.values_mut().for_each(defuse_all),
        _ => {}
    }
}

/// One line, in which no `<` could open a tag. A comparison such as `a < b` is left as it is.
pub fn defused(text: &str) -> String {
    let line = text::one_line(text);
    let last_close = line.rfind('>');
    let mut cleaned = String::with_capacity(line.len());
    let mut in_tag = false;
    for (at, character) in line.char_indices() {
        let compares = || {
            line[at + 1..].starts_with(|next: char| next == ' ' || next == '=' || next.is_ascii_digit())
                && last_close.is_none_or(|close| close < at)
        };
        cleaned.push(match character {
            '<' if !compares() => {
                in_tag = true;
                '‹'
            }
            '>' if in_tag => {
                in_tag = false;
                '›'
            }
            other => other,
        });
    }
    cleaned
}
