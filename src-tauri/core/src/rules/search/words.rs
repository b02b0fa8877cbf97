//! Splits text into the words that the index, a query and a snippet all go by. SQLite's own tokenizers fold neither
//! "ß" nor compatibility forms, and take a sentence of Chinese or Japanese for one word.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::base::text::folded;

pub struct Word {
    pub place: Range<usize>,
    /// It holds no ASCII but letters and digits.
    pub folded: String,
}

/// The words of a text with a space between each two, for FTS5's `ascii` tokenizer.
pub fn indexed(text: &str) -> String {
    words(text).map(|word| word.folded).collect::<Vec<_>>().join(" ")
}

pub fn words(text: &str) -> impl Iterator<Item = Word> {
    let mut characters = text.char_indices().peekable();
    let places = std::iter::from_fn(move || {
        let (start, first) = characters.find(|(_, it)| it.is_alphanumeric())?;
        let goes_on =
            |it: char| is_mark(it) || (it.is_alphanumeric() && !stands_alone(first) && !stands_alone(it));
        while characters.next_if(|(_, it)| goes_on(*it)).is_some() {}
        Some(start..characters.peek().map_or(text.len(), |(end, _)| *end))
    });
    places
        .map(|place| Word { folded: fold(&text[place.clone()]), place })
        .filter(|word| !word.folded.is_empty())
}

fn fold(word: &str) -> String {
    if word.is_ascii() {
        return word.to_ascii_lowercase();
    }
    // Folding can bring in punctuation, as "⑴" becomes "(1)".
    folded(word).chars().filter(|it| it.is_alphanumeric() || is_mark(*it)).collect()
}

/// With the half-width voicing marks, which Unicode counts as letters.
fn is_mark(character: char) -> bool {
    !character.is_ascii() && (is_combining_mark(character) || matches!(character, '\u{ff9e}' | '\u{ff9f}'))
}

/// Thai, Lao, kana and Han are written without spaces.
fn stands_alone(character: char) -> bool {
    matches!(character,
        '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9d}' | '\u{20000}'..='\u{3ffff}')
}
