//! A word after expansion.
//!
//! A part that can't be known is one private-use character, a hole, which also says which command printed
//! it. Holes travel inside the text, so they survive variables, pipes and being parsed again by `sh -c`.

use std::fmt;

const FIRST_HOLE: u32 = 0xF_0000;
pub(super) const UNKNOWN: char = '\u{10FFFD}';

pub(super) fn is_hole(character: char) -> bool {
    u32::from(character) >= FIRST_HOLE
}

/// The hole for what the command at this index prints.
pub(super) fn output_of(index: usize) -> char {
    u16::try_from(index)
        .ok()
        .and_then(|index| char::from_u32(FIRST_HOLE + u32::from(index)))
        .unwrap_or(UNKNOWN)
}

pub(super) fn without_forged_holes(text: &str) -> String {
    text.replace(is_hole, UNKNOWN.encode_utf8(&mut [0; 4]))
}

pub(super) fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Word {
    /// With quotes removed.
    pub text: String,
    /// Set when it has unquoted wildcards: the glob, with the quoted ones in brackets.
    pub pattern: Option<String>,
}

impl Word {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), pattern: None }
    }

    pub fn unknown() -> Self {
        Self::new(UNKNOWN)
    }

    pub fn known(&self) -> Option<&str> {
        (!self.text.contains(is_hole)).then_some(&self.text)
    }

    /// The text up to the first hole.
    pub fn known_start(&self) -> &str {
        self.text.split(is_hole).next().unwrap_or_default()
    }

    /// The text after the last hole.
    pub fn known_end(&self) -> &str {
        self.text.rsplit(is_hole).next().unwrap_or_default()
    }

    /// What copying it takes from the walker's allowance.
    pub(super) fn cost(&self) -> usize {
        8 + self.text.len()
    }

    pub fn file_name(&self) -> &str {
        self.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    /// The indexes of the commands whose output it holds.
    pub fn sources(&self) -> impl Iterator<Item = usize> + '_ {
        let holes = self.text.chars().filter(|&character| is_hole(character) && character != UNKNOWN);
        holes.map(|hole| (u32::from(hole) - FIRST_HOLE) as usize)
    }

    /// The index of the command whose output is the whole word.
    pub fn sole_source(&self) -> Option<usize> {
        let mut characters = self.text.trim_end().chars();
        characters.next().filter(|_| characters.next().is_none()).and_then(|_| self.sources().next())
    }
}

impl fmt::Display for Word {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text.replace(is_hole, "…"))
    }
}
